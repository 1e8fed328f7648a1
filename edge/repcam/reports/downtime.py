"""Gives each piece of a zone's stoppages its cause: a reason, a changeover, or none.

A reason holds from its time to the end of that stoppage, or to the next reason or job. So a stoppage is split
by giving a later time in it another reason, and one that is still under way keeps its reason as it grows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.bookings import HOLDS_MS, Booking
from repcam.journal.history.jobs import FAR, Jobs

UNEXPLAINED, CHANGEOVER = -1, -2


class Pieces(NamedTuple):
    """In order and apart."""

    began: np.ndarray
    ended: np.ndarray
    cause: np.ndarray
    """The place of its reason among the zone's, or UNEXPLAINED or CHANGEOVER."""

    def only(self, wanted: np.ndarray) -> "Pieces":
        return Pieces(*(column[wanted] for column in self))

    def inside(self, others: np.ndarray) -> "Pieces":
        """Their parts within these (span, began or ended)."""
        began, ended = spans.common(self.began, self.ended, others)
        return Pieces(began, ended, self.cause[self.began.searchsorted(began, "right") - 1])

    def seconds(self, edges: np.ndarray) -> np.ndarray:
        return spans.overlap(self.began, self.ended, edges) / 1000


def explain(began: np.ndarray, ended: np.ndarray, reasons: Sequence[Booking], jobs: Jobs) -> Pieces:
    """`began` and `ended` are the stoppages, in order and apart."""
    given = np.array([one.at for one in reasons], np.int64)
    known_until = given + np.array([one.lasts or 0 for one in reasons], np.int64)
    # Its stoppage's ends may have moved by a late cycle, so it takes the last that it touched.
    holds_until = np.minimum.reduce(
        [
            np.append(0, ended)[began.searchsorted(known_until)],
            np.append(given[1:], FAR)[: len(given)],
            np.append(jobs.began, FAR)[jobs.runs_at(given)],
            given + HOLDS_MS,
        ]
    )
    edges = np.unique(np.concatenate([[0, FAR], given, holds_until[holds_until > given], jobs.edges]))
    began, ended, _ = spans.cut(began, ended, edges)
    last = given.searchsorted(began, "right") - 1
    is_named = np.array([one.name is not None for one in reasons] + [False])
    has_reason = is_named[last] & (began < np.append(holds_until, 0)[last])
    otherwise = np.where(spans.within(jobs.changeovers, began), CHANGEOVER, UNEXPLAINED)
    return Pieces(began, ended, np.where(has_reason, last, otherwise))
