"""A report as one HTML page, with no script and nothing to fetch. `page.html` has the markup."""

from collections.abc import Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from repcam.events import REPEATING
from repcam.journal.history.bookings import Booking
from repcam.reports import inside, losses, words
from repcam.reports.charts import Charts, Mark, Plot
from repcam.reports.distribution import PERCENTILES, distributions
from repcam.reports.figures import figures_of, texts_of
from repcam.reports.lines import Line, RaisedAlarm, Stoppage, Timed, WorkSet
from repcam.reports.period_table import PeriodTable
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

_LISTED, _SETS, _SETS_OF_REPS = 10, 30, 10
_LOSSES = {"planned": "Planned stops", "scrap": "Scrap"}


class _Zone(NamedTuple):
    line: Line
    ideal_cycle_s: float | None
    timeline: list[Mark]
    plot: Plot | None
    sets: list[WorkSet]
    inside: dict[str, list[Any]]
    reasons: dict[str, list[losses.Row]]
    corrections: Sequence[Booking]


def render(report: Report) -> str:
    import jinja2  # the daemon loads this module, and leaves rendering to a child

    charts, periods, zones = Charts(report), PeriodTable(report), []
    for zone in report.zones:
        with zone.unpacked():
            line = next(report.whole().lines_of(zone))
            plot = charts.cycle_times(zone, line.cycles)
            sets = [report.set(one) for one in zone.sets(_SETS)] if zone.has_sets else []
            within: dict[str, list[Any]] = {
                "times": distributions(zone),
                "steps": list(inside.steps(report.whole(), zone)),
                "odd": inside.odd_cycles(report, zone, _LISTED),
                "reps": [row for row in inside.reps(report, zone, _SETS_OF_REPS) if row["out_s"] is not None],
            }
            entered = _losses(report, zone), zone.booked.corrections[-_LISTED:]
            zones.append(_Zone(line, zone.ideal_cycle_s, charts.timeline(zone), plot, sets, within, *entered))
            if report.by:
                periods.add(zone)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        words=words,
        when=_when,
        figures_of=figures_of,
        texts_of=texts_of,
        REPEATING=REPEATING,
        PERCENTILES=PERCENTILES,
    )
    return templates.get_template("page.html").render(
        report=report,
        span=_span(report),
        ticks=charts.ticks,
        zones=zones,
        stoppages=_stoppages(report),
        alarms=_alarms(report),
        periods=periods.shown(),
        most_sets=_SETS,
        most_listed=_LISTED,
        has_entries=any(zone.has_entries for zone in report.zones),
    )


def _losses(report: Report, zone: ZoneHistory) -> dict[str, list[losses.Row]]:
    found: dict[str, list[losses.Row]] = {}
    for row in losses.reasons(report.whole(), zone) if zone.has_entries else ():
        found.setdefault(_LOSSES.get(row["kind"], "Why it stood"), []).append(row)
    return found


def _span(report: Report) -> str:
    began, ended = report.stamp(report.since), report.stamp(report.until)
    length = words.lasting((report.until - report.since) / 1000)
    if not (began and ended):
        return f"A recording of {length}"
    return f"{words.moment(began)[:16]} to {words.moment(ended)[:16]} (UTC{ended[19:]}) · {length}"


def _stoppages(report: Report) -> list[tuple[str, Stoppage]]:
    found = [(zone.name, one) for zone in report.zones for one in report.stoppages(zone, _LISTED)]
    return nlargest(_LISTED, found, lambda pair: pair[1].duration_s or 0)


def _alarms(report: Report) -> list[tuple[str, RaisedAlarm]]:
    found = sorted((one.raised, zone.name, one) for zone in report.zones for one in zone.alarms(_LISTED))
    return [(name, report.alarm(one)) for _, name, one in found[-_LISTED:]]


def _when(item: Timed) -> str:
    began, ended, _ = words.ends(item)
    if ended == words.NOT_YET:
        return f"{began}, not yet over"
    day, space, _ = began.partition(" ")
    return f"{began} to {ended.removeprefix(day + space) if space else ended}"
