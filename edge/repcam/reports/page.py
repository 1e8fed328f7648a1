"""A report as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from html import escape
from importlib.resources import files

from repcam.events import REPEATING
from repcam.reports import words
from repcam.reports.charts import Charts
from repcam.reports.lines import Line, Work
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

_LISTED, _SETS, _PERIOD_ROWS = 10, 30, 2000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_KINDS = {
    "running": "running",
    "stopped": "stopped",
    "planned": "break or no shift",
    "blind": "camera blind",
    "off": "repcam off",
}
_PACE_HEADS = "Parts", "Cycles", "Cycle time", "Spread", "Drift", "Running"


def render(report: Report) -> str:
    title = escape(report.recording.name) if report.recording else "Production report"
    charts, timelines, zones, periods = Charts(report), [], [], []
    shown = report.last(_PERIOD_ROWS // len(report.zones))
    for zone, lately in zip(report.zones, shown.zones, strict=True):
        with zone.unpacked():
            timelines.append(f"<b>{escape(zone.name)}</b>{charts.timeline(zone)}")
            zones.append(_zone(report, charts, zone, next(report.whole().lines_of(zone))))
            if report.by:
                periods.append(list(shown.lines_of(zone if shown.since == report.since else lately)))
    keys = "".join(f'<span><i class="{kind}"></i>{text}</span>' for kind, text in _KINDS.items())
    rows = "".join(timelines)
    sections = [
        f"<header><h1>{title}</h1><p>{_span(report)}</p></header>",
        f'<section><h2>Timeline</h2><div class="timelines">{rows}<b></b>{charts.axis()}</div>'
        f'<p class="keys">{keys}</p></section>',
        *zones,
        *_stoppages(report),
        *_alarms(report),
        *_periods(report, periods),
    ]
    if damage := report.warnings.get("damage"):
        sections.insert(1, f'<section role="alert"><h2>Not whole</h2><p>{damage.capitalize()}.</p></section>')
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{files(__package__).joinpath('page.css').read_text()}</style></head>\n"
        f"<body><main>{chr(10).join(sections)}</main></body></html>\n"
    )


def _span(report: Report) -> str:
    began, ended = report.stamp(report.since), report.stamp(report.until)
    length = words.lasting((report.until - report.since) / 1000)
    if not (began and ended):
        return f"A recording of {length}"
    return f"{words.moment(began)[:16]} to {words.moment(ended)[:16]} (UTC{ended[19:]}) &middot; {length}"


def _zone(report: Report, charts: Charts, zone: ZoneHistory, line: Line) -> str:
    figures = {
        "Parts": words.amount(line.parts),
        "Cycles": words.amount(line.cycles) if line.cycles != line.parts else None,
        "Cycle time": words.seconds(line.cycle_s),
        "Spread": words.seconds(line.spread_s),
        "Drift": words.seconds(line.drift_s, "+"),
        "Running": words.lasting(line.running_s),
        f"Stopped, {line.stops:,}&times;" if line.stops else "Stopped": words.lasting(line.stopped_s),
        "Blind": words.lasting(line.blind_s) if line.blind_s >= 1 else None,
        "Inferred cycles": words.amount(line.inferred_cycles) if line.inferred_cycles else None,
        "Availability": words.percent(line.availability) if zone.ideal_cycle_s else None,
        "Performance": words.percent(line.performance) if zone.ideal_cycle_s else None,
    }
    cards = "".join(f"<div><dt>{name}</dt><dd>{text}</dd></div>" for name, text in figures.items() if text)
    parts = [f"<section><h2>{escape(zone.name)}</h2><dl>{cards}</dl>"]
    if zone.check:
        parts.append(f"<p>It was {escape(words.checked(zone.check))}</p>")
    chart, caption = charts.cycle_times(zone, line.cycles)
    if chart:
        parts.append(f'<p class="keys">{caption}</p><div class="chart">{chart}{charts.axis()}</div>')
    if line.activities.keys() - {REPEATING}:
        rows = ([name, *_pace(work)] for name, work in line.activities.items())
        parts.append(_table(["Activity", *_PACE_HEADS], rows, 1))
    if zone.has_sets and (sets := zone.sets(_SETS)):
        rows = ([one.activity, *words.ends(report.set(one))[::2], str(one.reps)] for one in sets)
        parts.append(f"<h3>{'Last sets' if len(sets) == _SETS else 'Sets'}</h3>")
        parts.append(_table(["Activity", "Began", "Lasted", "Reps"], rows, 2))
    return "".join(parts) + "</section>"


def _stoppages(report: Report) -> Iterator[str]:
    found = [(zone.name, one) for zone in report.zones for one in report.stoppages(zone, _LISTED)]
    rows = [
        [name, *words.ends(one)]
        for name, one in nlargest(_LISTED, found, lambda pair: pair[1].duration_s or 0)
    ]
    table = _table(["Zone", "From", "To", "Lasted"], rows, 3) if rows else "<p>There were none.</p>"
    yield f"<section><h2>Longest stoppages</h2>{table}</section>"


def _alarms(report: Report) -> Iterator[str]:
    found = sorted((one.raised, zone.name, one) for zone in report.zones for one in zone.alarms(_LISTED))
    if rows := [[name, one.alarm, *words.ends(report.alarm(one))] for _, name, one in found[-_LISTED:]]:
        table = _table(["Zone", "Alarm", "Raised", "Cleared", "Lasted"], rows, 4)
        yield f"<section><h2>{'Last alarms' if len(found) >= _LISTED else 'Alarms'}</h2>{table}</section>"


def _periods(report: Report, zones: list[list[Line]]) -> Iterator[str]:
    if not report.by:
        return
    has_ideal = any(zone.ideal_cycle_s for zone in report.zones)
    heads = [report.by.title(), "Zone", *_PACE_HEADS, "Stopped", *["Availability", "Performance"] * has_ideal]
    rows = (
        [
            f"{line.period} {line.shift or 'no shift'}{' (part)' * line.partial}"
            if report.by == "shift"
            else line.period,
            line.zone,
            *_pace(line),
            words.lasting(line.stopped_s),
            *[words.percent(line.availability), words.percent(line.performance)] * has_ideal,
        ]
        for lines in zip(*zones, strict=True)
        for line in lines
    )
    is_cut = len(zones[0]) < len(report.periods)
    note = f"<p>The last {len(zones[0]):,} of {len(report.periods):,}; the CSV has all.</p>" * is_cut
    yield f"<section><h2>By {report.by}</h2>{note}{_table(heads, rows, 2)}</section>"


def _pace(work: Work | Line) -> list[str]:
    times = words.seconds(work.cycle_s), words.seconds(work.spread_s), words.seconds(work.drift_s, "+")
    return [words.amount(work.parts), words.amount(work.cycles), *times, words.lasting(work.running_s)]


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]], texts: int) -> str:
    """The first `texts` columns are set left, and the figures right."""
    head = "".join(f"<th>{one}</th>" for one in heads)
    body = "".join(f"<tr><td>{'<td>'.join(map(escape, row))}" for row in rows)
    return f'<div class="scroll"><table class="t{texts}"><thead><tr>{head}</thead><tbody>{body}</table></div>'
