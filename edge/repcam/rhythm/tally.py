"""The count of one bout, which may be handed from counter to counter as the motion changes."""

from collections import deque

from repcam.rhythm.counter import PAUSE, Counter, Swing
from repcam.rhythm.history import PIXEL, TICK_HZ

# Above the first, two unlike beats make one cycle, as a jumping jack's two hops do, or a left and a right
# punch. The second keeps a bout from going back and forth.
_PAIRED, _UNPAIRED = 0.12, 0.07
_FAINT = 200 * PIXEL  # a smaller swing differs from the last by the flicker of the light
_QUICKEST_PAIRED = 8  # ticks: quicker cycles differ by where the frames fall


class Tally:
    """Times are in ticks."""

    def __init__(self, after: float = -1e9) -> None:
        """Counts the swings that are half way after that tick."""
        self.cycles = 0
        """Never falls, since pulses for it may have gone out."""
        self.begin: int | None = None
        self.end = 0
        self.last_half_way = after
        self.rest_s = 0.0
        """The longest, between single strokes."""
        self.sureness = 1.0
        """The least that its counters have had."""
        self.beats = 1
        """Pairs of swings to a cycle."""
        self._swings = self._number = 0
        self._counter: Counter | None = None
        self._recent: deque[float] = deque(maxlen=2)
        self._timed, self._timed_ticks = 0, 0.0
        self._compared, self._alternation = 0, 0.0

    @property
    def cadence_hz(self) -> float | None:
        """Over the whole bout, leaving out pauses."""
        return TICK_HZ * self._timed / self._timed_ticks / self.beats if self._timed else None

    def take(self, counter: Counter, *, final: bool = False) -> None:
        """Adds the counter's new swings up to its last clean one; if `final`, one still under way too."""
        if counter is not self._counter:
            self._counter, known = counter, self.last_half_way + counter.length / 4
            self._number = max(
                (swing.number for swing in counter.swings if swing.half_way <= known), default=0
            )
            self._recent.clear()
        fresh: list[Swing] = []
        for swing in reversed(counter.swings):
            if swing.number <= self._number:
                break
            under_way = final and not swing.closed and swing.begin <= counter.end + counter.length / 2
            if fresh or swing.clean or under_way:
                fresh.append(swing)
        for swing in reversed(fresh):
            self._add(swing, counter)
        if fresh:
            self.sureness = min(self.sureness, counter.sureness)
            alternation = self._alternation / (self._compared + 1)
            self.beats = 2 if alternation > (_PAIRED if self.beats == 1 else _UNPAIRED) else 1
            # Rounding up, since the first or the last swing is often lost in coming or going.
            self.cycles = max(self.cycles, (self._swings + self.beats) // (2 * self.beats))

    def _add(self, swing: Swing, counter: Counter) -> None:
        if self.begin is None:
            self.begin, self.end, self._number = swing.begin, swing.begin, swing.number - 1
        if len(self._recent) == 2:
            ticks = swing.half_way - self._recent[0]
            if counter.is_strokes or ticks < PAUSE * counter.period:
                self._timed, self._timed_ticks = self._timed + 1, self._timed_ticks + ticks
        self._recent.append(swing.half_way)
        if swing.alternation is not None and not counter.is_strokes and counter.period >= _QUICKEST_PAIRED:
            self._compared += 1
            self._alternation += swing.alternation * (swing.area > _FAINT)
        if counter.is_strokes:
            self.rest_s = max(self.rest_s, (swing.begin - self.end) / TICK_HZ)
        self._swings += swing.number - self._number
        self._number, self.last_half_way, self.end = swing.number, swing.half_way, swing.end
