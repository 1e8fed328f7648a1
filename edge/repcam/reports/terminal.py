"""A report as tables for the terminal."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from typing import Any

import numpy as np

from repcam.events import REPEATING
from repcam.journal.shifts import DAY
from repcam.reports import distribution, inside, losses, words
from repcam.reports.formats import items
from repcam.reports.listings import Listing
from repcam.reports.report import Report

_SHOWN, _BAR = 10, 40
_DETAILED = 32 * DAY  # a longer report would take too long over these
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
    for part in report.parts():
        yield from _figures(part)
    if any(zone.has_entries for zone in report.zones):
        yield from _losses(report.whole())
    yield from _notes(report)
    if report.until - report.since <= _DETAILED:
        yield from _inside(report.whole())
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
    return (
        _table("", heads, cells)
        if rows
        else iter(
            [f"There are no {what}." if what.endswith("s") else f"There is nothing to list for {what}."]
        )
    )


def _figures(report: Report) -> Iterator[str]:
    """Columns are as wide as the longest period needs, so that a long report need not be held."""
    periods, activities = report.periods, {one for zone in report.zones for one in zone.activities}
    has_ideal = any(zone.ideal_cycle_s or zone.jobs for zone in report.zones)
    has_names, has_entries = bool(activities - {REPEATING}), any(zone.has_entries for zone in report.zones)
    names = _aligned(
        {one: one for one in ("zone", *(zone.name for zone in report.zones))}
        | {(one,): f"  {one}" for one in activities if has_names}
    )
    keys = [
        ("period", None, False),
        ("", None, False),
        *zip(periods.labels, periods.shifts, periods.are_partial(), strict=True),
    ]
    texts = {key: f"{key[0]} {key[1] or ''}{' (part)' * key[2]}".rstrip() + "  " for key in keys}
    labels = _aligned(texts if report.by else dict.fromkeys(keys, ""))
    longest_s = int(np.diff(periods.edges).max()) // 1000
    count, time = max(len(str(longest_s)) + 1, 6), len(words.clock(longest_s))
    widths = count, count, 7, 6, 6, time, time, count - 1, time, time, time
    # Without an ideal, the last two columns are cut to nothing.
    form = "%s%s" + "".join(f"  %{width}s" for width in widths) + ("  %6s  %5s" if has_ideal else "%.0s%.0s")
    shop = f"  %5s  %5s  %{count}s  %{count}s  %{count}s  %{count}s  %s"
    heads = shop % ("qual.", "OEE", "corr.", "scrap", "good", "target", "job") * has_entries
    yield form % (labels["period", None, False], names["zone"], *_HEADS, "avail.", "perf.") + heads
    for line in report.lines(lists=(), activities=has_names):
        row = form % (
            labels[line.period, line.shift, line.partial],
            names[line.zone],
            line.cycles,
            line.parts,
            _fixed(line.cycle_s),
            _fixed(line.spread_s),
            _signed(line.drift_s),
            words.clock(round(line.running_s)),
            words.clock(round(line.stopped_s)),
            line.stops,
            words.clock(round(line.planned_stop_s)),
            words.clock(round(line.blind_s)),
            words.clock(round(line.off_s)),
            _percent(line.availability),
            _percent(line.performance),
        )
        if has_entries:
            target = words.NONE if line.target_parts is None else round(line.target_parts)
            counts = line.correction, line.scrap, line.good_parts, target
            row += shop % (
                _percent(line.quality),
                _percent(line.oee),
                *counts,
                _printable(line.job or words.NONE),
            )
        yield row
        for name, work in line.activities.items():
            if name != REPEATING or len(line.activities) > 1:
                pace = _fixed(work.cycle_s), _fixed(work.spread_s), _signed(work.drift_s)
                cells = work.cycles, work.parts, *pace, words.clock(round(work.running_s)), *[""] * 7
                yield (form % (labels["", None, False], names[name,], *cells)).rstrip()


def _losses(report: Report) -> Iterator[str]:
    rows = (
        [zone.name, row["kind"], words.loss(row), words.size_of_loss(row), str(row["times"])]
        for zone in report.zones
        for row in losses.reasons(report, zone)
    )
    yield from _table(
        "Reasons (by period: --list reasons)", ["zone", "kind", "reason", "lost", "times"], rows
    )
    rows = (
        [zone.name, words.moment(report.stamp(one.at)), words.signed(one.parts), one.note]
        for zone in report.zones
        for one in zone.booked.corrections[-_SHOWN:]
    )
    yield from _table("Last corrections (all: --list entries)", ["zone", "at", "parts", "note"], rows)


def _inside(report: Report) -> Iterator[str]:
    for zone in report.zones:
        for one in distribution.distributions(zone):
            yield from [
                "",
                f"Cycle times of {_printable(zone.name)}"
                + f", {_printable(one.activity)}" * (one.activity != REPEATING),
            ]
            yield "  ".join(
                f"{key[1:-2]}% {_fixed(one.percentiles[key])} s" for key in distribution.PERCENTILES
            )
            most = max(bar["cycles"] for bar in one.bars)
            bars = (
                [
                    f"{bar['from_s']:g} to {bar['to_s']:g}",
                    str(bar["cycles"]),
                    "#" * -(-_BAR * bar["cycles"] // most),
                ]
                for bar in one.bars
            )
            yield from _table("", ["seconds", "cycles", ""], bars)
    rows = (
        [row["zone"], row["activity"], row["step"], *(_cell(key, row[key]) for key in inside.STEP_KEYS)]
        for zone in report.zones
        for row in inside.steps(report, zone)
    )
    yield from _table(
        "Steps", ["zone", "activity", "step", "done", "median s", "spread", "waiting", "left out"], rows
    )
    rows = (
        [
            zone.name,
            words.moment(row["ended"], row.get("ended_t")),
            _fixed(row["duration_s"]),
            words.oddity(row),
        ]
        for zone in report.zones
        for row in inside.odd_cycles(report, zone, _SHOWN)
    )
    yield from _table("Last odd cycles (all: --list odd)", ["zone", "ended", "cycle s", "why"], rows)
    rows = (
        [zone.name, row["activity"], *(_cell(key, row[key]) for key in inside.REP_KEYS[1:])]
        for zone in report.zones
        for row in inside.reps(report, zone, 1)
        if row["out_s"] is not None
    )
    heads = ["zone", "activity", "rep", "size", "out s", "held s", "back s", "odd"]
    yield from _table("The last set (all: --list reps)", heads, rows)


def _notes(report: Report) -> Iterator[str]:
    """On how far each zone's count can be trusted."""
    notes = []
    for zone in report.zones:
        if inferred := int(zone.inferred(report.periods.edges[[0, -1]])[0][0]):
            notes.append(
                f"{_printable(zone.name)}: of its cycles, {inferred:,} inferred while it was hidden."
            )
        if zone.check:
            notes.append(f"{_printable(zone.name)}: {words.checked(zone.check)}")
    yield from ["", *notes] if notes else []


def _aligned(texts: dict[Any, str]) -> dict[Any, str]:
    width = max(_width(_printable(text)) for text in texts.values())
    return {key: _padded(text, width) for key, text in texts.items()}


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if not (cells := [[_printable(cell) for cell in row] for row in rows]):
        return
    widths = [max(map(_width, column)) for column in zip(heads, *cells, strict=True)]
    yield from ["", title] if title else []
    for row in (heads, *cells):
        yield "  ".join(map(_padded, row, widths)).rstrip()


def _cell(key: str, value: object) -> str:
    if key in ("began", "ended", "at", "entered") and isinstance(value, str):
        return words.moment(value)
    if isinstance(value, list):
        return ", ".join(value) or words.NONE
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


def _padded(text: str, width: int) -> str:
    return (text := _printable(text)) + " " * (width - _width(text))


# The same few values come again and again in a long report.
_fixed = lru_cache(4096)(lambda value: words.NONE if value is None else f"{value:.2f}")
_signed = lru_cache(4096)(lambda value: words.NONE if value is None else f"{round(value, 2) + 0.0:+.2f}")
_percent = lru_cache(1024)(words.percent)
