"""Crossings as cycles, each named for the way that it went."""

from collections.abc import Iterable, Sequence

from repcam.config.schema import LINE_PAUSE_S
from repcam.cycles.balance import Balance
from repcam.cycles.line.crossings import CrossingDetector
from repcam.cycles.line.passers import Passers
from repcam.cycles.line.runs import Crossing
from repcam.cycles.span import UNREPORTED, Span
from repcam.motion.strip import Line
from repcam.motion.trace import Sample


def ways(line: Line) -> tuple[str, str]:
    """Toward the line's normal, and away from it."""
    x1, y1, x2, y2 = line
    right, down = y2 - y1, x1 - x2
    if abs(right) >= abs(down):
        return ("rightward", "leftward") if right > 0 else ("leftward", "rightward")
    return ("downward", "upward") if down > 0 else ("upward", "downward")


class LineCounter:
    def __init__(self, line: Line, names: Sequence[str]) -> None:
        """Only the ways in `names` are counted."""
        self._detector, self._ways, self._names = CrossingDetector(), ways(line), names
        self._passers, self._balance = Passers(), Balance()

    @property
    def busy_until(self) -> float:
        return self._detector.busy_until

    def items_fill_line(self) -> bool:
        return self._passers.usual_reach >= 1

    def feed(self, sample: Sample) -> list[Span]:
        return self._spans(self._detector.feed(sample.strip) if sample.strip else ())

    def drain(self) -> list[Span]:
        return []

    def flush(self) -> list[Span]:
        return self._spans(self._detector.flush())

    def _spans(self, crossings: Iterable[Crossing]) -> list[Span]:
        spans = []
        for began_t, ended_t, side, _, _, resumed_t in self._passers.without(crossings):
            net, way = self._balance.add(side), self._ways[side < 0]
            if way not in self._names:
                way = UNREPORTED
            elif len(self._names) == 1:  # the user has said which way counts
                net = 1
            spans.append(Span(way, began_t, ended_t, 1.0, LINE_PAUSE_S, resumed_t=resumed_t, net=net))
        return spans
