"""The bouts in a recorded trace, found by the very code that runs live."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from repcam.bouts.grouping import Grouper
from repcam.bouts.reporting import Reporter
from repcam.config.schema import WHOLE_PICTURE
from repcam.cycles.counter import Counter
from repcam.cycles.lattice import Lattice
from repcam.cycles.memory import Memory
from repcam.cycles.span import Span
from repcam.cycles.track import Counted
from repcam.events import REPEATING, Start, Stop
from repcam.motion.trace import Sample, Trace
from repcam.pipeline import track_bouts
from repcam.recognition.model import Model
from repcam.rect import WHOLE_FRAME

_REST_S, _UNEVEN = 1.0, 1.5  # strokes rest for longer than this, and their pace varies by this ratio
_THROUGHOUT = 0.9  # of a clip


class FoundBout(NamedTuple):
    start_s: float
    end_s: float
    cycles: list[Span]
    cadence_hz: float | None
    is_trimmed: bool
    """It is believed only because it fills a short clip from end to end."""

    @property
    def rest_s(self) -> float:
        """The longest, if the bout is of single strokes at no steady pace; else 0."""
        rests_s = [then.began_t - one.ended_t for one, then in pairwise(self.cycles)]
        paces_s = [then.ended_t - one.ended_t for one, then in pairwise(self.cycles)]
        is_strokes = rests_s and median(rests_s) > _REST_S and max(paces_s) > _UNEVEN * min(paces_s)
        return max(rests_s) if is_strokes else 0.0


class Count(NamedTuple):
    cycles: int = 0
    cadence_hz: float | None = None
    estimated: bool = False
    """It rests on the clip being trimmed to its work."""


class _Keeper(Reporter):
    """For a whole recording. It keeps the spans, and estimates a count at the end if there is none."""

    def __init__(self, first: Sample, rest_s: float, left_out: Sequence[int] = ()) -> None:
        counter = Counter(Lattice(first.grid, WHOLE_FRAME), first.since, Memory())
        super().__init__(counter, first, None, [REPEATING], rest_s)
        self.spans: list[Span] = []
        self.is_trimmed, self._left_out = False, left_out
        self.movers: dict[int, list[Span]] = defaultdict(list)
        """The cycles of each, whether or not it had the bout."""

    def flush(self) -> Sequence[Span]:
        if (spans := super().flush()) or self.spans:
            return spans
        self.is_trimmed = True
        return self.report(self.counter.estimate(), is_last=True)

    def report(self, cycles: Sequence[Counted], is_last: bool = False) -> list[Span]:
        for one in cycles:
            self.movers[one.span.mover].append(one.span)
        cycles = [one for one in cycles if one.span.mover not in self._left_out]
        self.spans += (spans := super().report(cycles, is_last))
        return spans


def find_bouts(trace: Trace, rest_s: float = 0.0, *, is_lesson: bool = False) -> list[FoundBout]:
    """With `rest_s`, a bout waits at least that long for its next cycle.

    A lesson is not of what runs from end to end, such as a fan, if other work begins and fills most of it.
    """
    if (first := next(trace.samples(), None)) is None:
        return []
    bouts = _bouts(trace, keeper := _Keeper(first, rest_s))
    if not is_lesson:
        return bouts
    shares = {
        mover: (spans[-1].ended_t - spans[0].began_t) / trace.duration_s
        for mover, spans in keeper.movers.items()
    }
    steady = [mover for mover, share in shares.items() if share > _THROUGHOUT]
    if steady and any(0.5 < share <= _THROUGHOUT for share in shares.values()):
        return _bouts(trace, _Keeper(first, rest_s, steady))
    return bouts


def _bouts(trace: Trace, keeper: _Keeper) -> list[FoundBout]:
    grouper = Grouper(keeper, "all", 1, None)
    events = [
        *(event for sample in trace.samples() for event in grouper.feed(sample)),
        *grouper.finish("ended"),
    ]
    spans, is_trimmed = iter(keeper.spans), keeper.is_trimmed
    return [
        FoundBout(
            stop.began_t, stop.ended_t, [next(spans) for _ in range(stop.count)], stop.cadence_hz, is_trimmed
        )
        for stop in events
        if isinstance(stop, Stop)
    ]


def named_bouts(trace: Trace, model: Model) -> list[tuple[Start, Stop]]:
    """Those that `run` reports with this model."""
    if (first := next(trace.samples(), None)) is None:
        return []
    bouts = track_bouts(first, WHOLE_PICTURE, model)
    events = [*(event for sample in trace.samples() for event in bouts.feed(sample)), *bouts.finish("ended")]
    starts = (event for event in events if isinstance(event, Start))
    return list(zip(starts, (event for event in events if isinstance(event, Stop)), strict=True))


def count_cycles(bouts: Sequence[FoundBout]) -> Count:
    timed = [(len(bout.cycles), len(bout.cycles) / bout.cadence_hz) for bout in bouts if bout.cadence_hz]
    cadence_hz = sum(cycles for cycles, _ in timed) / sum(seconds for _, seconds in timed) if timed else None
    return Count(sum(len(bout.cycles) for bout in bouts), cadence_hz, any(bout.is_trimmed for bout in bouts))
