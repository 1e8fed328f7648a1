"""The bouts in a recorded trace, found by the very code that runs live."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from repcam.bouts.grouping import Grouper
from repcam.bouts.selection import Selector, window
from repcam.cycles.finder import Finder
from repcam.cycles.span import Span
from repcam.events import REPEATING, Stop
from repcam.motion.trace import Sample, Trace
from repcam.recognition.model import Window

_WINDOW_EVERY_S = 1.0
_RESTING = 3.0  # strokes rest if they come this many of their own lengths apart


class FoundBout(NamedTuple):
    start_s: float
    end_s: float
    cycles: list[Span]
    cadence_hz: float | None
    is_trimmed: bool
    """It is believed only because it fills a short clip from end to end."""

    @property
    def rest_s(self) -> float:
        """The longest, if the bout is of single strokes; else 0."""
        rests_s = [then.began_t - one.ended_t for one, then in pairwise(self.cycles)]
        length_s = median(cycle.ended_t - cycle.began_t for cycle in self.cycles)
        return max(rests_s) if rests_s and median(rests_s) > max(_RESTING * length_s, 1) else 0.0

    @property
    def windows(self) -> list[Window]:
        """What `run` would classify along the way."""
        windows: list[Window] = []
        for cycle in self.cycles[min(1, len(self.cycles) - 1) :]:
            if not windows or cycle.ended_t > windows[-1].end_s + _WINDOW_EVERY_S:
                windows.append(window(None, self.start_s, cycle, cycle.ended_t, 0))
        return windows


class Count(NamedTuple):
    cycles: int = 0
    cadence_hz: float | None = None
    estimated: bool = False
    """It rests on the clip being trimmed to its work."""


class _Keeper(Selector):
    def __init__(self, first: Sample, rest_s: float) -> None:
        super().__init__(Finder(first), first, None, [REPEATING], rest_s)
        self.spans: list[Span] = []

    def _select(self, is_last: bool) -> list[Span]:
        self.spans += (spans := super()._select(is_last))
        return spans


def find_bouts(trace: Trace, rest_s: float = 0.0) -> list[FoundBout]:
    """With `rest_s`, a bout waits at least that long for its next cycle."""
    if (first := next(trace.samples(), None)) is None:
        return []
    keeper = _Keeper(first, rest_s)
    grouper = Grouper(keeper, "all", 1, None)
    events = [
        *(event for sample in trace.samples() for event in grouper.feed(sample)),
        *grouper.finish("ended"),
    ]
    spans, is_trimmed = iter(keeper.spans), bool(keeper.rhythm and keeper.rhythm.is_trimmed)
    return [
        FoundBout(
            stop.began_t, stop.ended_t, [next(spans) for _ in range(stop.count)], stop.cadence_hz, is_trimmed
        )
        for stop in events
        if isinstance(stop, Stop)
    ]


def count_cycles(bouts: Sequence[FoundBout]) -> Count:
    timed = [(len(bout.cycles), len(bout.cycles) / bout.cadence_hz) for bout in bouts if bout.cadence_hz]
    cadence_hz = sum(cycles for cycles, _ in timed) / sum(seconds for _, seconds in timed) if timed else None
    return Count(sum(len(bout.cycles) for bout in bouts), cadence_hz, any(bout.is_trimmed for bout in bouts))
