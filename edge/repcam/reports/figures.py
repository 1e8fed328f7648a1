"""The figures that the page shows of a zone, a period or an activity."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from repcam.reports import words
from repcam.reports.lines import Line, Work


class Figure(NamedTuple):
    head: str
    key: str
    form: Callable[[Any], str]
    matters: Callable[[Any], bool] = lambda line: True

    def of(self, line: Line | Work) -> str:
        return self.form(getattr(line, self.key))


# The most important first, since a phone shows only a table's first columns.
_FIGURES = (
    Figure("Parts", "parts", words.amount),
    Figure("Stopped", "stopped_s", words.lasting),
    Figure("Running", "running_s", words.lasting),
    Figure("Break or no shift", "planned_stop_s", words.lasting, lambda line: line.planned_stop_s >= 1),
    Figure("Blind", "blind_s", words.lasting, lambda line: line.blind_s >= 1),
    Figure("Off", "off_s", words.lasting, lambda line: line.off_s >= 1),
    Figure("Stoppages", "stops", words.amount, lambda line: line.stops > 0),
    Figure("Availability", "availability", words.percent, lambda line: line.availability is not None),
    Figure("Performance", "performance", words.percent, lambda line: line.performance is not None),
    Figure("Cycle time", "cycle_s", words.seconds),
    Figure("Spread", "spread_s", words.seconds),
    Figure("Drift", "drift_s", partial(words.seconds, sign="+")),
    Figure("Cycles", "cycles", words.amount, lambda line: line.cycles != line.parts),
    Figure("Inferred cycles", "inferred_cycles", words.amount, lambda line: line.inferred_cycles > 0),
    Figure("Odd cycles", "odd_cycles", words.amount, lambda line: line.odd_cycles > 0),
)


def figures_of(lines: Collection[Line | Work]) -> list[Figure]:
    """Those that say something about any of the lines."""
    return [one for one in _FIGURES if any(hasattr(line, one.key) and one.matters(line) for line in lines)]
