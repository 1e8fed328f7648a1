"""What went on inside a zone's cycles, as flat rows: its steps, its odd cycles and its sets' reps."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from repcam.journal.history.blocks import BUSY, CYCLES, ENDED, Table
from repcam.journal.history.facts import EXTRA
from repcam.journal.history.inside import ODDITIES
from repcam.reports.pace import measure_pace
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory, periods_of

STEP_KEYS = "done", "median_s", "spread_s", "waiting_s", "times_left_out"
REP_KEYS = "set", "rep", "size", "out_s", "held_s", "back_s", "odd"

Row = dict[str, Any]


def steps(report: Report, zone: ZoneHistory) -> Iterator[Row]:
    """For each period, those that were done or left out in it."""
    periods, timed, left_out, columns = report.periods, zone.steps(), zone.left_out(), {}
    for step in sorted({*timed, *left_out}):
        rows, missing = timed.get(step, Table.STEPS.empty()), left_out.get(step, Table.LEFT_OUT.empty())
        period = periods_of(rows, periods.edges)
        done, waiting = (np.bincount(period, rows[:, one], len(periods)) for one in (CYCLES, BUSY))
        pace, waiting_s = measure_pace(rows, period, len(periods)), waiting / 1000 / np.maximum(done, 1)
        lacks = np.bincount(periods.edges[1:-1].searchsorted(missing[:, ENDED], "right"), None, len(periods))
        columns[step] = np.column_stack([done, pace.median, pace.high - pace.low, waiting_s, lacks]).round(3)
    for at, (label, shift) in enumerate(zip(periods.labels, periods.shifts, strict=True)):
        for (activity, _, name), figures in columns.items():
            count, *times_s, lacking = figures[at].tolist()
            if count or lacking:
                values = int(count), *(times_s if count else [None] * 3), int(lacking)
                names = {
                    "zone": zone.name,
                    "period": label,
                    "shift": shift,
                    "activity": activity,
                    "step": name,
                }
                yield names | dict(zip(STEP_KEYS, values, strict=True))


def odd_cycles(report: Report, zone: ZoneHistory, most: int | None = None) -> list[Row]:
    """The newest. Without `most` it is the whole list, and warns if that cannot be had."""
    count = most or report.most_listed
    kept = zone.cycles(Table.ODD, most)
    found = sorted((row, name) for name, rows in kept.items() for row in rows[-count:].tolist())[-count:]
    if not most and len(found) < zone.odd(report.periods.edges).sum():
        report.warnings["odd"] = "some odd cycles are too old or too many to list; the sums have them"
    left_out = {step[2]: set(rows[:, ENDED].tolist()) for step, rows in sorted(zone.left_out().items())}
    return [
        {
            "zone": zone.name,
            "activity": activity,
            "why": [one for bit, one in enumerate(ODDITIES) if why >> bit & 1],
            "left_out": [name for name, ends in left_out.items() if ended in ends],
        }
        | report.times(ended - length, ended)
        for (ended, length, why), activity in found
    ]


def reps(report: Report, zone: ZoneHistory, most_sets: int | None = None) -> list[Row]:
    """Of the newest sets, which are numbered from 1. Without `most_sets` it warns if some are missing."""
    most, found = report.most_listed, list[Row]()
    sets = zone.sets(most_sets or most) if zone.has_sets else []
    recent = zone.from_on(max(sets[0].began, zone.since)) if sets else None
    kept, odd = (recent.cycles(table) if recent else {} for table in (Table.REPS, Table.ODD))
    kept = {name: rows[rows[:, ENDED].argsort()] for name, rows in kept.items()}
    odd_ends = {ended for rows in odd.values() for ended in rows[:, ENDED].tolist()}
    for number, one in reversed([*enumerate(sets, 1)]):
        rows = kept.get(one.activity, Table.REPS.empty())
        first, last = rows[:, ENDED].searchsorted([one.began, one.ended], "right")
        if not most_sets and (len(found) >= most or last - first < one.reps):
            report.warnings["reps"] = "some reps are too old or too many to list, or lie in a long run"
        if len(found) >= most:
            break
        before = one.reps - (last - first) if one.began < zone.since else 0
        found[:0] = (
            {"zone": zone.name, "activity": one.activity}
            | report.times(row[0] - row[1], row[0])
            | dict(zip(REP_KEYS, (number, place, *_figures(*row[1:]), row[0] in odd_ends), strict=True))
            for place, row in enumerate(rows[first:last].tolist(), int(before) + 1)
        )
    return found


def _figures(length: int, size: int, out: int, held: int) -> list[float | None]:
    shares = out, held, EXTRA - out - held
    return [
        size / 100,
        *(round(max(share, 0) * length / EXTRA / 1000, 2) if out else None for share in shares),
    ]
