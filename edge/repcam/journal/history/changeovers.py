"""Finds and stores where each job's changeover ended, while its single cycles are still kept."""

import math

import numpy as np

from repcam.journal.history.blocks import ENDED, Table
from repcam.journal.history.bookings import REACH_MS, Booking
from repcam.journal.history.facts import Kind
from repcam.journal.history.jobs import FAR, STEADY_CYCLES, steady_from
from repcam.journal.history.recut import recut
from repcam.journal.history.tables import HistoryTables
from repcam.journal.shifts import HOUR


def settle_changeovers(tables: HistoryTables, zone: str, since: int, now: int) -> None:
    """Of the job at `since`, and all later ones."""
    starts = tables.bookings.in_force("job", zone, since, FAR)
    series = tables.numbers_of(zone)
    unfolded = [np.zeros((0, 2), np.int64)]
    for facts in tables.unfolded():
        own = facts[(facts["kind"] <= Kind.FIRST_CYCLE) & np.isin(facts["series"], series)]
        unfolded.append(np.column_stack([own["ended"], own["length"]]))
    for job, until in zip(starts, [*(one.at for one in starts[1:]), None], strict=False):
        if job.name and (job.lasts is None or job.at >= now - REACH_MS):
            lasts = _changeover(tables, series, unfolded, job, until, now)
            if lasts != job.lasts:
                tables.bookings.end_changeover(job.id, lasts)
                recut(tables, zone, job.at + (lasts or 0))


def _changeover(
    tables: HistoryTables,
    series: list[int],
    unfolded: list[np.ndarray],
    job: Booking,
    until: int | None,
    now: int,
) -> int | None:
    """A job that ended without steady cycles, such as a batch of two, began with its first."""
    needed = min(STEADY_CYCLES, math.ceil(job.quantity / job.parts)) if job.quantity else STEADY_CYCLES
    reached, end = job.at, now if until is None else until
    ended = length = np.zeros(0, np.int64)
    while reached < end:  # most are found in the first hour, and a job may have millions of cycles
        reached = min(job.at + 2 * (reached - job.at) + HOUR, end)
        folded = [tables.rows(Table.CYCLES, one, job.at - 1, reached)[:, :2] for one in series]
        rows = np.concatenate([*folded, *unfolded])
        rows = rows[(job.at <= rows[:, ENDED]) & (rows[:, ENDED] < reached)]
        ended, length = rows[rows[:, ENDED].argsort()].T
        if (steady := steady_from(ended, length, needed)) is not None:
            return max(steady - job.at, 0)
    if until is None:
        return None
    return max(int(ended[0] - length[0]) - job.at, 0) if len(ended) else until - job.at
