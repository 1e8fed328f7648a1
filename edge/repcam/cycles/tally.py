"""The count of one bout, which may be handed from counter to counter as the motion changes."""

import math
from collections import deque
from dataclasses import dataclass, field

from repcam.cycles.counter import PAUSE, Counter, Swing
from repcam.cycles.history import PIXEL, TICK_HZ

# Above the first, two unlike beats make one cycle, as a jumping jack's two hops do, or a left and a right
# punch. The second keeps a bout from going back and forth.
_PAIRED, _UNPAIRED = 0.12, 0.07
_ALIKE = 0.5  # a swing that is like neither of the last two says nothing
_BOTH = 0.2  # of the pairing threshold, on each side: one quick swing may alternate by where the frames fall
_FAINT = 200 * PIXEL  # a smaller swing differs from the last by the flicker of the light
_QUICKEST_PAIRED = 8  # ticks: quicker cycles differ by where the frames fall
_PAIRING_SWINGS = 16  # after these the pairing stands, or the count would stall or leap
_OTHER_PACE = 1.5  # times quicker or slower
_PACE_LEARNING = 0.1
_HALVED = 0.6  # alternation granted to a pace of half the last cycle: four even swings outweigh it


@dataclass
class _Pace:
    """Swings at about one period. A counter at another may see as two beats what this one sees as one."""

    period: float
    beats: int = 1
    alternation: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """Summed, for each side."""
    compared: int = 0
    swings: int = 0
    timed: int = 0
    is_settled: bool = False


class Tally:
    """Times are in ticks."""

    def __init__(self, after: float = -1e9) -> None:
        """Counts the swings that are half way after that tick."""
        self.ends: deque[float] = deque()
        """When each whole cycle ended, for the caller to take out. One that is half done has no end yet."""
        self._whole, self._last_end = 0, 0.0
        self._tail: float | None = None
        self.cycles = 0
        """Never falls, since pulses for it may have gone out."""
        self.begin: int | None = None
        self.end = 0
        self.last_half_way = after
        self.rest_s = 0.0
        """The longest, between single strokes."""
        self.sureness = 1.0
        """The least that its counters have had."""
        self._number = 0
        self.counter: Counter | None = None
        """The last whose swings were taken."""
        self._recent: deque[float] = deque(maxlen=2)
        self._pace = _Pace(0.0)
        self._earlier_halves = self._earlier_timed = 0.0  # at earlier paces
        self._timed_ticks = 0.0

    @property
    def beats(self) -> int:
        """Pairs of swings to a cycle."""
        return self._pace.beats

    @property
    def cadence_hz(self) -> float | None:
        """Over the whole bout, leaving out pauses."""
        timed = self._earlier_timed + self._pace.timed / self.beats
        return TICK_HZ * timed / self._timed_ticks if timed else None

    def take(self, counter: Counter, *, final: bool = False, until: float = math.inf) -> None:
        """Adds the counter's new swings up to its last clean one; if `final`, one still under way too."""
        if counter is not self.counter:
            self.counter, known = counter, self.last_half_way + counter.length / 4
            self._number = max(
                (swing.number for swing in counter.swings if swing.half_way <= known), default=0
            )
            self._recent.clear()
        fresh: list[Swing] = []
        for swing in reversed(counter.swings):
            if swing.number <= self._number:
                break
            under_way = final and not swing.closed and swing.begin <= counter.end + counter.length / 2
            if swing.half_way < until and (fresh or swing.clean or under_way):
                fresh.append(swing)
        steps = []
        for swing in reversed(fresh):
            self._add(swing, counter)
            steps.append((swing, self._earlier_halves, self._pace.swings, self._pace))
        if fresh:
            self.sureness = min(self.sureness, counter.sureness)
            self._settle_beats()
            # Rounding up, since the first or the last swing is often lost in coming or going.
            halves = self._earlier_halves + self._pace.swings / self.beats
            self.cycles = max(self.cycles, int((halves + 1) / 2))
        for swing, earlier, swings, pace in steps:
            if (whole := int((earlier + swings / pace.beats) / 2)) > self._whole:
                self._end_cycles(whole, self._end_of(swing))

    def flush(self) -> None:
        """Ends the cycle that is half done."""
        self._end_cycles(self.cycles, self.end)

    def _end_of(self, swing: Swing) -> float:
        """A fixed time after its middle, which is measured far more finely than its end."""
        if self._tail is None:
            self._tail = min(swing.half_way - swing.begin, swing.end - swing.half_way)
        return min(swing.half_way + self._tail, swing.end)

    def _end_cycles(self, whole: int, end: float) -> None:
        """Cycles that were hidden share the time evenly."""
        while self._whole < whole:
            self._last_end += max(end - self._last_end, 0) / (whole - self._whole)
            self._whole += 1
            self.ends.append(self._last_end)

    def _add(self, swing: Swing, counter: Counter) -> None:
        if self.begin is None:
            self.begin, self.end, self._number = swing.begin, swing.begin, swing.number - 1
            self._pace.period, self._last_end = swing.period, swing.begin
        may_pair = not (counter.is_strokes or counter.is_guided) and swing.period >= _QUICKEST_PAIRED
        if counter.is_strokes:
            self.rest_s = max(self.rest_s, (swing.begin - self.end) / TICK_HZ)
        else:
            self._follow_pace(swing.period, may_pair)
        pace = self._pace
        if len(self._recent) == 2:
            ticks = swing.half_way - self._recent[0]
            if counter.is_strokes or ticks < PAUSE * swing.period:
                pace.timed, self._timed_ticks = pace.timed + 1, self._timed_ticks + ticks
        self._recent.append(swing.half_way)
        pace.swings += swing.number - self._number
        if swing.alternation is not None and may_pair:
            pace.compared += 1
            if swing.area > _FAINT and swing.likeness > _ALIKE:
                pace.alternation[pace.swings % 2] += swing.alternation
        self._number, self.last_half_way, self.end = swing.number, swing.half_way, swing.end

    def _follow_pace(self, period: float, may_pair: bool) -> None:
        pace = self._pace
        if 1 / _OTHER_PACE < period / pace.period < _OTHER_PACE:
            pace.period += _PACE_LEARNING * (period - pace.period)
            return
        self._settle_beats()
        self._earlier_halves += pace.swings / pace.beats
        self._earlier_timed += pace.timed / pace.beats
        is_halved = may_pair and period < pace.period * pace.beats / _OTHER_PACE
        self._pace = _Pace(period, 2, [_HALVED / 2] * 2) if is_halved else _Pace(period)

    def _settle_beats(self) -> None:
        pace = self._pace
        if pace.compared > _PAIRING_SWINGS and pace.is_settled:
            return
        pace.is_settled = True
        least = (_PAIRED if pace.beats == 1 else _UNPAIRED) * (pace.compared + 1)
        pace.beats = 2 if sum(pace.alternation) > least and min(pace.alternation) > _BOTH * least else 1
