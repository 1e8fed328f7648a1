"""A shift's report in a few lines of plain text."""

from collections.abc import Iterator
from itertools import islice

from repcam.reports import losses, words
from repcam.reports.figures import figures_of
from repcam.reports.report import Report

_REASONS = 3
_LEFT_OUT = "spread_s", "drift_s"


def summary(report: Report) -> Iterator[str]:
    for zone in report.zones:
        line = next(report.lines_of(zone, activities=False))
        figures = (one for one in figures_of([line], zone.has_entries) if one.key not in _LEFT_OUT)
        yield from ["", zone.name]
        if jobs := list(dict.fromkeys(filter(None, zone.jobs.names))):
            yield f"Jobs: {', '.join(jobs)}"
        yield from (f"{figure.head}: {figure.of(line)}" for figure in figures)
        rows = losses.reasons(report, zone) if zone.has_entries else ()
        if lost := list(islice((row for row in rows if row["kind"] not in ("planned", "scrap")), _REASONS)):
            yield "Why it stood: " + ", ".join(f"{words.loss(row)} {words.size_of_loss(row)}" for row in lost)
    yield from (f"Note: {warning}." for warning in report.warnings.values())
