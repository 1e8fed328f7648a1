"""A zone's recent stoppages, in the pieces that have a reason or can be given one."""

from typing import NamedTuple

from repcam.journal.history.snapshot import LAG_MS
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
