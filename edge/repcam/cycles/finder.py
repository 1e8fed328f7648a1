"""Searches for a rhythm while none is being counted, a little at each step, and watches the best."""

from collections.abc import Iterator

from repcam.cycles.counter import Counter
from repcam.cycles.evidence import is_convincing, is_too_quick, returns
from repcam.cycles.history import TICK_HZ, History
from repcam.cycles.light import is_light
from repcam.cycles.period import STRIDES, find_period
from repcam.cycles.strokes import find_stroke
from repcam.cycles.tone import guided

STEP_TICKS = 4
# One search a step: the longer the periods, the less often they need a look.
_TURNS = tuple(STRIDES[i] for i in (0, 1, 2, 0, 1, 3, 0, 1, 2, 0, 1, 4, 0, 1, 2, 3))
_SAME_PERIOD = 1.25
# Evidence at which the past is read again, and at which rivals are not tried.
_PROMISING, _FOLLOWED = 0.2, 0.3
_SUSPECT = 0.45  # of the evidence that would do without a bundle
_SLOWEST_SUSPECT_S = 1.5  # tidying up has chance rhythms at slower paces
_LONGEST_BEAT_S = 2.0  # a rhythm quicker than this may be the frames' beat with a much quicker one
_RESTING = 2.5  # strokes rest if they come this many of their own lengths apart
_SPREAD_ABOVE_HZ = 20  # frames at which putting work off to the next one delays nothing much


class Finder:
    def __init__(self, history: History, rest_s: float) -> None:
        """With `rest_s` above 0 it also finds single strokes, up to that far apart."""
        self._history, self._rest_s = history, rest_s
        self._turn = self._searched = self._refined_at = self._counted_until = 0
        self._unfinished: Iterator[None] | None = None
        self._steady: Counter | None = None
        self._strokes: Counter | None = None
        self.counter: Counter | None = None
        """The rhythm that is going on."""

    def step(self, frame_hz: float, *, in_doubt: bool = False, is_steady: bool = False) -> bool:
        """Whether the step is done. A costly one asks to be called again, so that no frame bears it all.

        `in_doubt` makes it look for a better rhythm even while the present one goes on.
        `is_steady` says that the motion is known not to be single strokes, whatever it looks like.
        """
        if is_steady:
            self._strokes = None
            self.counter = None if self.counter and self.counter.is_strokes else self.counter
        work, self._unfinished = self._unfinished or self._step(frame_hz, in_doubt, is_steady), None
        for _ in work:
            if frame_hz > _SPREAD_ABOVE_HZ:
                self._unfinished = work
                return False
        return True

    def suspect(self, frame_hz: float) -> Counter | None:
        """A rhythm too ragged to be believed on its own."""
        steady = self._steady
        if not steady or steady.period > _SLOWEST_SUSPECT_S * TICK_HZ:
            return None
        return steady if is_convincing(steady, _SUSPECT) and self._is_countable(steady, frame_hz) else None

    def is_forming(self) -> bool:
        """Whether a new rhythm is on its way to being believed."""
        steady = self._steady
        if not steady or steady.evidence < _FOLLOWED or not returns(steady):
            return False
        return self._history.tick - steady.end < steady.period

    def adopt(self, counter: Counter) -> Counter:
        """Believes in a rhythm. Knowing that it is there, it looks for its earlier cycles less warily."""
        counter.trusted = True
        again, first = counter.refined(), counter.swings[0].begin - counter.period / 4
        finds_more = not again.is_over and not again.is_late and again.swings[0].begin < first
        self.counter, self._steady = again if finds_more else counter, None
        return self.counter

    def _step(self, frame_hz: float, in_doubt: bool, is_steady: bool) -> Iterator[None]:
        self._turn += 1
        self.counter, self._steady, self._strokes = map(
            _advanced, (self.counter, self._steady, self._strokes)
        )
        counter = self.counter
        is_quick = counter and self._turn % 16 == 0 and counter.cadence_hz > 2
        if counter and is_quick and is_too_quick(counter, self._history, frame_hz * 1.1):
            counter = self.counter = None
        is_steady = is_steady or bool(counter and counter.period < 0.6 * TICK_HZ)
        if self._rest_s and not is_steady and not (counter and counter.is_strokes):
            self._seek_strokes()
        if counter and counter.is_late:
            self._counted_until = counter.end
        is_sound = counter and not counter.is_late and counter.evidence > 0
        if is_sound and not in_doubt:
            self._steady = None
        else:
            self._seek_steady(frame_hz)

        refined_at = self._refined_at
        strokes, steady = self._strokes, self._steady = (
            self._refined(self._strokes),
            self._refined(self._steady),
        )
        if self._refined_at != refined_at:
            yield
        if strokes and is_convincing(strokes) and strokes.period > _RESTING * strokes.length:
            self.counter, self._strokes = strokes if self._is_countable(strokes, frame_hz) else counter, None
        elif steady and is_convincing(steady) and not (counter and counter.is_strokes):
            self._steady = None
            is_same = counter and is_sound and _is_same_period(steady.period, counter.period)
            # Just after a bout, any multiple of its period still seems to be going on.
            is_stale = not is_sound and steady.swings[-1].half_way < self._counted_until
            if not is_same and not is_stale and self._is_countable(steady, frame_hz):
                self.adopt(steady)
                yield

    def _is_countable(self, counter: Counter, frame_hz: float) -> bool:
        return not (
            is_too_quick(counter, self._history, frame_hz) or is_light(counter, self._history, frame_hz)
        )

    def _refined(self, counter: Counter | None) -> Counter | None:
        """Reads the past again whenever a promising counter gains a swing, until it is sure."""
        if not counter or counter.evidence <= _PROMISING:
            return counter
        if counter.swings[-1].seen <= self._refined_at + counter.length / 4:
            return counter
        self._refined_at = counter.swings[-1].seen
        refined = counter.refined()
        return counter if refined.is_over else refined

    def _seek_steady(self, frame_hz: float) -> None:
        pattern, best = find_period(self._history, _TURNS[self._turn % len(_TURNS)]), self._steady
        if pattern is None:
            return
        may_be_beat = pattern.period < _LONGEST_BEAT_S * TICK_HZ
        if may_be_beat and (leaping := guided(self._history, pattern, frame_hz)):
            pattern, best = leaping, best if best and best.is_guided else None
        elif best and best.is_guided and not best.is_late:
            return
        is_followed = best and best.evidence > _FOLLOWED and not best.is_late
        if not (best and is_followed and _is_same_period(pattern.period, best.period)):
            self._steady = _better(best, Counter(self._history, pattern))

    def _seek_strokes(self) -> None:
        history = self._history
        pattern = find_stroke(history, min(history.tick - self._searched, 4 * STEP_TICKS))
        self._searched = history.tick
        if pattern and not (self._strokes and history.tick - self._strokes.end < 2 * pattern.period):
            self._strokes = _better(self._strokes, Counter(history, pattern, rest_s=self._rest_s))


def _is_same_period(one: float, other: float) -> bool:
    return 1 / _SAME_PERIOD < one / other < _SAME_PERIOD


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
