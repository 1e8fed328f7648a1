"""A zone's recent stoppages, in the pieces that have a reason or can be given one."""

from typing import NamedTuple

from repcam.journal.history.snapshot import LAG_MS
from repcam.journal.shifts import Calendar, day_around
from repcam.reports.downtime import UNEXPLAINED
from repcam.reports.zone import ZoneHistory


class Piece(NamedTuple):
    began: int
    ended: int
    is_ongoing: bool
    lost_s: float
    reason: str | None
    is_waiting: bool
    is_down: bool


def made_at(history: ZoneHistory, calendar: Calendar, at: int) -> int:
    """Scrap that is found while a machine stands is of the parts before, if those are of this job and shift.

    It is booked with them, and so stays with its job when the next one's start is dated back.
    """
    pieces = pieces_of(history)
    standing = [one for one in pieces if one.began <= at and (at < one.ended or one.is_ongoing)]
    if not standing:
        return at
    began = standing[0].began
    for one in reversed(pieces):
        began = one.began if one.ended == began else began
    this, last = calendar.this_and_last(at)
    starts = history.jobs.began[history.jobs.began <= at][-1:].tolist()
    earliest = max([*starts, shift.began if (shift := this or last) else day_around(at)[0]])
    return began - 1 if began > earliest else at


def pieces_of(history: ZoneHistory) -> list[Piece]:
    downtime, reasons = history.downtime, history.booked.reasons
    is_recent = downtime.pieces.ended > history.since
    columns = (one[is_recent] for one in (*downtime.pieces, downtime.lost_s(), downtime.are_down()))
    return [
        Piece(
            began,
            ended,
            ended == history.seen_until > history.until - LAG_MS,
            lost_s,
            reasons[cause].name if cause >= 0 else None,
            is_down and cause == UNEXPLAINED,
            is_down,
        )
        for began, ended, cause, lost_s, is_down in zip(*(one.tolist() for one in columns), strict=True)
    ]
