"""A report as tables for the terminal."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest

from repcam.events import REPEATING
from repcam.reports import words
from repcam.reports.formats import Listing, items
from repcam.reports.lines import Line
from repcam.reports.report import Report

_SHOWN = 10
_HEADS = (
    "cycles",
    "parts",
    "cycle s",
    "spread",
    "drift",
    "running",
    "stopped",
    "stops",
    "planned",
    "blind",
    "off",
)


def summary(report: Report) -> Iterator[str]:
    began, ended = report.stamp(report.since), report.stamp(report.until)
    span = f"{words.moment(began)} to {words.moment(ended)}" if began else ""
    if report.recording:
        length = words.lasting((report.until - report.since) / 1000)
        span = ", ".join(filter(None, [_printable(report.recording.name), length, span]))
    yield span
    yield ""
    yield from _figures(report)
    stoppages = [(zone, one) for zone in report.zones for one in report.stoppages(zone, _SHOWN)]
    longest = nlargest(_SHOWN, stoppages, key=lambda pair: pair[1].duration_s or 0)
    rows = ([zone.name, *words.ends(one)] for zone, one in longest)
    yield from _table("Longest stoppages (all: --list stoppages)", ["zone", "from", "to", "for"], rows)
    alarms = sorted((one.raised, zone.name, one) for zone in report.zones for one in zone.alarms(_SHOWN))
    rows = ([name, one.alarm, *words.ends(report.alarm(one))] for _, name, one in alarms[-_SHOWN:])
    yield from _table("Last alarms (all: --list alarms)", ["zone", "alarm", "from", "to", "for"], rows)
    sets = sorted((one, zone.name) for zone in report.zones if zone.has_sets for one in zone.sets(_SHOWN))
    rows = ([name, one.activity, str(one.reps), *words.ends(report.set(one))] for one, name in sets[-_SHOWN:])
    yield from _table("Last sets (all: --list sets)", ["zone", "activity", "reps", "from", "to", "for"], rows)


def listing(report: Report, what: Listing) -> Iterator[str]:
    rows = list(items(report, what))
    idle = {"began", "ended"} if report.recording else set()
    idle |= {None: {"period", "shift"}, "shift": set()}.get(report.by, {"shift"})
    heads = [key for key in next(iter(rows), ()) if key not in idle]
    cells = ([_cell(key, row.get(key)) for key in heads] for row in rows)
    return _table("", heads, cells) if rows else iter([f"There are no {what}."])


def _figures(report: Report) -> Iterator[str]:
    """Columns are as wide as the longest period needs, so that a long report need not be held."""
    has_ideal = any(zone.ideal_cycle_s for zone in report.zones)
    names = [name for zone in report.zones for name in (zone.name, *(f"  {one}" for one in zone.activities))]
    zone_width = max(map(_width, ["zone", *map(_printable, names)]))
    labels = [
        " ".join(filter(None, (label, shift)))
        for label, shift in zip(report.periods.labels, report.periods.shifts, strict=True)
    ]
    label_width = max(map(_width, ["period", *labels])) + 2 if report.by else 0
    longest_s = int((report.periods.edges[1:] - report.periods.edges[:-1]).max()) // 1000
    count, time = max(len(str(longest_s)) + 1, 6), len(words.clock(longest_s))
    widths = count, count, 7, 6, 6, time, time, count - 1, time, time, time
    form = "%s%s" + "".join(f"  %{width}s" for width in widths)

    @lru_cache(1)
    def head(label: str, shift: str | None) -> str:
        return _padded(f"{label} {shift}" if shift else label, label_width) if report.by else ""

    yield form % (head("period", None), _padded("zone", zone_width), *_HEADS) + "  avail.  perf." * has_ideal
    has_names = any(set(zone.activities) - {REPEATING} for zone in report.zones)
    for line in report.lines(lists=False, activities=has_names):
        text = form % (head(line.period, line.shift), _padded(line.zone, zone_width), *_cells(line))
        yield (
            f"{text}  {_percent(line.availability):>6}  {_percent(line.performance):>5}"
            if has_ideal
            else text
        )
        for name, work in (
            () if REPEATING in line.activities and len(line.activities) == 1 else line.activities.items()
        ):
            pace = (
                _fixed(work.cycle_s),
                _fixed(work.spread_s),
                _signed(work.drift_s),
                _clock(work.running_s),
            )
            start = " " * label_width, _padded(f"  {name}", zone_width)
            yield (form % (*start, work.cycles, work.parts, *pace, *[""] * 5)).rstrip()


def _cells(line: Line) -> tuple[object, ...]:
    return (
        line.cycles,
        line.parts,
        _fixed(line.cycle_s),
        _fixed(line.spread_s),
        _signed(line.drift_s),
        _clock(line.running_s),
        _clock(line.stopped_s),
        line.stops,
        _clock(line.planned_stop_s),
        _clock(line.blind_s),
        _clock(line.off_s),
    )


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if not (cells := [[_printable(cell) for cell in row] for row in rows]):
        return
    widths = [max(map(_width, column)) for column in zip(heads, *cells, strict=True)]
    yield from ["", title] if title else []
    for row in (heads, *cells):
        yield "  ".join(map(_padded, row, widths)).rstrip()


def _cell(key: str, value: object) -> str:
    if key in ("began", "ended") and isinstance(value, str):
        return words.moment(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return words.NONE if value is None else str(value)


def _printable(name: str) -> str:
    """A bundle's names may hold a terminal's control codes."""
    return name if name.isprintable() else repr(name)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


@lru_cache(256)
def _padded(text: str, width: int) -> str:
    return (text := _printable(text)) + " " * (width - _width(text))


# The same few values come again and again in a long report.
_fixed = lru_cache(4096)(lambda value: words.NONE if value is None else f"{value:.2f}")
_signed = lru_cache(4096)(lambda value: words.NONE if value is None else f"{round(value, 2) + 0.0:+.2f}")
_percent = lru_cache(1024)(words.percent)


def _clock(seconds: float) -> str:
    return words.clock(round(seconds))
