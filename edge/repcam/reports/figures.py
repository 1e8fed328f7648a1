"""The figures that the page shows of a zone, a period or an activity."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

from repcam.reports import words
from repcam.reports.lines import Line, Work


class Figure(NamedTuple):
    head: str
    key: str
    form: Callable[..., str]
    matters: Callable[[Any], bool] = lambda line: True

    beside: str = ""
    """The key of a second value that `form` takes."""

    def of(self, line: Line | Work) -> str:
        value = getattr(line, self.key)
        return self.form(value, getattr(line, self.beside)) if self.beside else self.form(value)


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
# Once jobs, scrap or reasons are in use. Blind time stands beside the OEE, which leaves it out.
_OF_THE_SHOP = (
    Figure("OEE", "oee", words.percent, lambda line: line.oee is not None),
    Figure("Blind", "blind_s", words.lasting),
    Figure("Good parts", "good_parts", words.amount),
    Figure(
        "Against target",
        "good_parts",
        words.against_target,
        lambda line: bool(line.target_parts),
        "target_parts",
    ),
    Figure("Parts by camera", "parts", words.amount),
    Figure("Correction", "correction", words.signed, lambda line: line.correction != 0),
    Figure("Scrap", "scrap", words.amount),
    Figure("Changeover", "changeover_s", words.lasting, lambda line: line.changeover_s >= 1),
    Figure("Planned stop", "planned_stop_s", words.lasting, lambda line: line.planned_stop_s >= 1),
    Figure("Quality", "quality", words.percent, lambda line: line.quality is not None),
)


def texts_of(line: Line | Work, figures: Sequence[Figure]) -> list[str]:
    return [figure.of(line) for figure in figures]


def figures_of(lines: Collection[Line | Work], has_entries: bool = False) -> list[Figure]:
    """Those that say something about any of the lines."""
    first = _OF_THE_SHOP if has_entries else ()
    figures = [*first, *(one for one in _FIGURES if all(one.key != other.key for other in first))]
    return [one for one in figures if any(hasattr(line, one.key) and one.matters(line) for line in lines)]
