"""A report as JSON lines and as CSV."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec

from repcam.errors import InputError
from repcam.journal.history.blocks import ENDED, IS_FIRST, LENGTH
from repcam.reports import distribution, inside, losses
from repcam.reports.lines import Line, Timed, Work
from repcam.reports.listings import Listing
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

MOST_CYCLES = 100_000
_AT_ONCE = 1000
_OF_A_ZONE: dict[str, Callable[[Report, ZoneHistory], Iterable[dict[str, Any]]]] = {
    "odd": inside.odd_cycles,
    "steps": inside.steps,
    "reps": inside.reps,
    "percentiles": lambda _, zone: (one.percentiles for one in distribution.distributions(zone)),
    "histogram": lambda _, zone: (bar for one in distribution.distributions(zone) for bar in one.bars),
    "reasons": losses.reasons,
    "entries": losses.entries,
}
_Cells = tuple[Sequence[str], Sequence[Any], str]
"""Texts, numbers, and the job that follows the sums."""
_FIGURES = Line.__struct_fields__[5:-6]
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"(?![^\W\d_])|(true|false|wahr|falsch)\s*$|(jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\w*\W*\d",
    re.IGNORECASE,
)


def json_lines(report: Report, listing: Listing | None = None) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    return map(encoder.encode_lines, _batches(items(report, listing) if listing else report.lines()))


def csv_lines(
    report: Report, listing: Listing | None = None, *, decimal_comma: bool = False
) -> Iterator[bytes]:
    """With the mark by which Excel knows UTF-8. The last columns name the device."""
    rows: Iterable[_Cells]
    if listing == "activities":
        heads = ["zone", "period", "shift", "activity", *Work.__struct_fields__]
        rows = (
            (
                (_text(line.zone), _period(line.period), _text(line.shift), _text(name)),
                msgspec.structs.astuple(work),
                "",
            )
            for line in report.lines(lists=())
            for name, work in line.activities.items()
        )
    elif listing:
        heads = _heads(report, listing)
        rows = (_item_cells(item, heads) for item in items(report, listing))
    else:
        heads = ["zone", "period", "shift", "from", "to", *_FIGURES, "job"]
        rows = map(_line_cells, report.lines(lists=(), activities=False))
    gap = ";" if decimal_comma else ","
    yield f"\N{BYTE ORDER MARK}{gap.join([*heads, 'host', 'device'])}\r\n".encode()
    job_gap, end = gap * (not listing), f"{gap}{_text(report.host)}{gap}{_text(report.device)}\r\n"
    for batch in _batches(rows):
        # The JSON encoder writes numbers many times faster than the csv module.
        numbers = msgspec.json.encode([figures for _, figures, _ in batch]).decode().replace("null", "")
        if decimal_comma:
            numbers = numbers.replace(",", ";").replace(".", ",")
        pairs = zip(batch, numbers[2:-2].split(f"]{gap}["), strict=True)
        yield "".join(
            [f"{gap.join(texts)}{gap}{figures}{job_gap}{job}{end}" for (texts, _, job), figures in pairs]
        ).encode()


def items(report: Report, listing: Listing) -> Iterator[dict[str, Any]]:
    """One flat row for each."""
    if listing == "cycles":
        return _cycles(report)
    if listing in _OF_A_ZONE:
        return (
            row for part in report.parts() for zone in part.zones for row in _OF_A_ZONE[listing](part, zone)
        )
    if listing == "activities":
        return (
            {"zone": line.zone, "period": line.period, "shift": line.shift, "activity": name}
            | msgspec.structs.asdict(work)
            for line in report.lines(lists=())
            for name, work in line.activities.items()
        )
    return (
        {"zone": line.zone, "period": line.period, "shift": line.shift} | msgspec.to_builtins(item)
        for line in report.lines(lists=[listing], activities=False)
        for item in getattr(line, listing)
    )


def _cycles(report: Report) -> Iterator[dict[str, Any]]:
    counted = sum(line.cycles for line in report.whole().lines(lists=()))
    if counted > MOST_CYCLES:
        raise InputError(
            f"{counted:,} cycles are over the {MOST_CYCLES:,} that can be listed; give a later --since"
        )
    rows = [
        (row, zone.name, name)
        for zone in report.zones
        for name, one in zone.cycles().items()
        for row in one.tolist()
    ]
    if len(rows) < counted:
        report.warnings["cycles"] = (
            f"only {len(rows):,} of the {counted:,} cycles are at hand; give a later --since"
        )
    return (
        {"zone": zone, "activity": activity, "first": bool(row[IS_FIRST])}
        | report.times(row[ENDED] - row[LENGTH], row[ENDED])
        for row, zone, activity in sorted(rows)
    )


def _heads(report: Report, listing: Listing) -> list[str]:
    """Text comes before numbers."""
    times = list(Timed.__struct_fields__[: None if report.recording else 3])
    if listing in _OF_A_ZONE:
        return {
            "odd": ["zone", "activity", "why", "left_out", *times],
            "reps": ["zone", "activity", *times, *inside.REP_KEYS],
            "steps": ["zone", "period", "shift", "activity", "step", *inside.STEP_KEYS],
            "percentiles": ["zone", "activity", "cycles", *distribution.PERCENTILES],
            "histogram": ["zone", "activity", "from_s", "to_s", "cycles"],
            "reasons": ["zone", "period", "shift", "job", "kind", "reason", *losses.REASON_KEYS],
            "entries": ["zone", "kind", "name", "note", "login", "id", "at", "entered", *losses.ENTRY_KEYS],
        }[listing]
    own = {
        "stoppages": [*times, "ongoing"],
        "sets": ["activity", *times, "reps"],
        "alarms": ["alarm", *times],
    }
    if listing == "cycles":
        return ["zone", "activity", *times, "first"]
    return ["zone", "period", "shift", *own[listing]]


def _line_cells(line: Line) -> _Cells:
    texts = _text(line.zone), _period(line.period), _text(line.shift), _time(line.began), _time(line.ended)
    return texts, msgspec.structs.astuple(line)[5:-6], _text(line.job)


def _item_cells(item: dict[str, Any], heads: list[str]) -> _Cells:
    texts = [_WRITERS[head](item[head]) for head in heads if head in _WRITERS]
    return texts, [item.get(head) for head in heads[len(texts) :]], ""


@lru_cache(256)
def _text(name: str | None) -> str:
    if not name:
        return ""
    return '"{}{}"'.format("'" * bool(_NOT_TEXT.match(name)), name.replace('"', '""'))


def _period(label: str) -> str:
    return label.lstrip("+")


def _time(stamp: str | None) -> str:
    """Local, and with no offset, which no spreadsheet reads."""
    return f"{stamp[:10]} {stamp[11:19]}" if stamp else ""


_WRITERS: dict[str, Any] = dict.fromkeys(["zone", "shift", "activity", "alarm", "step"], _text)
_WRITERS |= dict.fromkeys(["why", "left_out"], lambda names: _text(", ".join(names)))
_WRITERS |= dict.fromkeys(["job", "kind", "reason", "name", "note", "login", "id"], _text)
_WRITERS |= {"period": _period} | dict.fromkeys(["began", "ended", "at", "entered"], _time)


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    rows = iter(rows)
    return iter(lambda: list(islice(rows, _AT_ONCE)), [])
