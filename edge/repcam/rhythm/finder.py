"""Searches for a rhythm while none is being counted, a little at each step, and keeps the best under watch."""

from repcam.rhythm.counter import Counter
from repcam.rhythm.evidence import is_convincing, is_too_quick
from repcam.rhythm.history import TICK_HZ, History
from repcam.rhythm.period import STRIDES, find_period
from repcam.rhythm.strokes import find_stroke

STEP_TICKS = 4
# One search a step: the longer the periods, the less often they need a look.
_TURNS = tuple(STRIDES[i] for i in (0, 1, 2, 0, 1, 3, 0, 1, 2, 0, 1, 4, 0, 1, 2, 3))
_SAME_PERIOD = 1.25
_SUSPECT = 0.45  # of the evidence that would do without a bundle
_RESTING = 2.5  # strokes rest if they come this many of their own lengths apart


class Finder:
    def __init__(self, history: History, rest_s: float) -> None:
        """With `rest_s` above 0 it also finds single strokes, up to that far apart."""
        self._history, self._rest_s = history, rest_s
        self._turn = 0
        self._searched = self._refined_at = 0
        self.counter: Counter | None = None
        """The rhythm that is going on."""
        self.steady: Counter | None = None
        self.strokes: Counter | None = None

    def step(self, frame_hz: float) -> None:
        self._turn += 1
        self.counter, self.steady, self.strokes = map(_advanced, (self.counter, self.steady, self.strokes))
        counter = self.counter
        if (
            counter
            and self._turn % 16 == 0
            and counter.cadence_hz > 2
            and is_too_quick(counter, self._history, frame_hz * 1.1)
        ):
            counter = self.counter = None
        if self._rest_s and not (counter and (counter.is_strokes or counter.period < 0.6 * TICK_HZ)):
            self._seek_strokes()
        if counter and not counter.is_late and counter.evidence > 0:
            self.steady = None
        else:
            self._seek_steady()

        strokes, steady = self.strokes, self.steady = self._refined(self.strokes), self._refined(self.steady)
        if strokes and is_convincing(strokes) and strokes.period > _RESTING * strokes.length:
            self.counter, self.strokes = strokes, None
        elif steady and is_convincing(steady) and not (counter and counter.is_strokes):
            if not is_too_quick(steady, self._history, frame_hz):
                self.counter = steady
            self.steady = None

    def suspect(self, frame_hz: float) -> Counter | None:
        """A rhythm too ragged to be believed on its own."""
        steady = self.steady
        if steady and is_convincing(steady, _SUSPECT) and not is_too_quick(steady, self._history, frame_hz):
            return steady
        return None

    def adopt(self, counter: Counter) -> None:
        self.counter, self.steady = counter, None

    def _refined(self, counter: Counter | None) -> Counter | None:
        """Reads the past again whenever a promising counter gains a swing, until it is sure."""
        if (
            counter
            and counter.evidence > 0.2
            and counter.swings[-1].seen > self._refined_at + counter.length / 4
        ):
            self._refined_at = counter.swings[-1].seen
            refined = counter.refined()
            return counter if refined.is_over else refined
        return counter

    def _seek_steady(self) -> None:
        pattern = find_period(self._history, _TURNS[self._turn % len(_TURNS)])
        best = self.steady
        if pattern is None:
            return
        if (
            best
            and best.evidence > 0.3
            and not best.is_late
            and 1 / _SAME_PERIOD < pattern.period / best.period < _SAME_PERIOD
        ):
            return
        self.steady = _better(best, Counter(self._history, pattern))

    def _seek_strokes(self) -> None:
        history = self._history
        pattern = find_stroke(history, min(history.tick - self._searched, 4 * STEP_TICKS))
        self._searched = history.tick
        if pattern and not (self.strokes and history.tick - self.strokes.end < 2 * pattern.period):
            self.strokes = _better(self.strokes, Counter(history, pattern, rest_s=self._rest_s))


def _advanced(counter: Counter | None) -> Counter | None:
    if counter:
        counter.advance()
    return None if counter is None or counter.is_over else counter


def _better(best: Counter | None, rival: Counter) -> Counter | None:
    if rival.is_over:
        return best
    return rival if best is None or _merit(rival) > _merit(best) else best


def _merit(counter: Counter) -> tuple[bool, float, int]:
    return not counter.is_late, counter.evidence, len(counter.swings)
