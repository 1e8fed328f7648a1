"""Gives each piece of a zone's stoppages its cause: a reason, a changeover, or none.

A reason holds for the piece that it was given for, up to the next reason. So a stoppage is split by giving a
later time in it another. One that is still under way keeps its reason as it grows, until a job is started.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.bookings import Booking
from repcam.journal.history.jobs import FAR, Jobs

UNEXPLAINED, CHANGEOVER = -1, -2


class Times(NamedTuple):
    """Seconds in each period, but for the number of stops."""

    running: np.ndarray
    planned: np.ndarray
    """The part of `running` in which work was planned."""
    stopped: np.ndarray
    resting: np.ndarray
    """At a planned stop."""
    blind: np.ndarray
    stops: np.ndarray
    changeover: np.ndarray
    """A part of `stopped`."""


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


class Downtime:
    def __init__(
        self,
        stoppages: tuple[np.ndarray, np.ndarray],
        seen: tuple[np.ndarray, np.ndarray],
        planned: np.ndarray,
        reasons: Sequence[Booking],
        jobs: Jobs,
        down_after_s: float | None,
    ) -> None:
        """The `stoppages`, and so the pieces, reach beyond the report's time; `seen` does not."""
        self.pieces = _explain(*stoppages, reasons, jobs)
        self.counted = np.column_stack(spans.common(*seen, planned))
        """The (span, began or ended) in which standing is lost time: seen, and with work planned."""
        self._explained = self.pieces.only(self.pieces.cause >= 0)
        self.excused = self._explained.only(
            np.array([one.is_planned for one in reasons], bool)[self._explained.cause]
        )
        """The pieces that have a planned reason."""
        self._stops, self._jobs, self._down_after_s = spans.common(*stoppages, planned), jobs, down_after_s

    def lost_s(self) -> np.ndarray:
        """Each piece's counted time."""
        began, ended = self.counted.T
        return spans.overlap_each(began, ended, np.column_stack(self.pieces[:2])) / 1000

    def are_down(self) -> np.ndarray:
        """Whether each piece is long enough to wait for a reason."""
        return (
            self.lost_s() > self._down_after_s
            if self._down_after_s
            else np.zeros(len(self.pieces.began), bool)
        )

    def with_reasons(self, times: Times, edges: np.ndarray) -> Times:
        """A planned reason makes its time a planned stop, and any reason takes it out of a changeover."""
        excused_s = self.excused.inside(self.counted).seconds(edges)
        other_s = self._explained.inside(self.counted).inside(self._jobs.changeovers).seconds(edges)
        began, ended = self._stops
        excused_ms = spans.overlap_each(self.excused.began, self.excused.ended, np.column_stack(self._stops))
        no_stops = began[excused_ms == ended - began]
        return times._replace(
            stopped=(times.stopped - excused_s).clip(0),
            resting=times.resting + excused_s,
            stops=(times.stops - np.diff(no_stops.searchsorted(edges))).clip(0),
            changeover=(times.changeover - other_s).clip(0),
        )


def _explain(began: np.ndarray, ended: np.ndarray, reasons: Sequence[Booking], jobs: Jobs) -> Pieces:
    """`began` and `ended` are the stoppages, in order and apart."""
    given = np.array([one.at for one in reasons], np.int64)
    known_until = given + np.array([one.lasts or 0 for one in reasons], np.int64)
    # A start that is dated back into what she has explained does not take that away.
    next_start = np.append(jobs.began, FAR)[jobs.began.searchsorted(known_until)]
    grown_until = np.minimum(np.append(0, ended)[began.searchsorted(known_until)], next_start)
    most = given + np.array([one.may_last for one in reasons], np.int64)
    holds_until = np.minimum.reduce([grown_until, np.append(given[1:], FAR)[: len(given)], most])
    is_named = np.array([one.name is not None for one in reasons], bool) & (given < holds_until)
    held = np.column_stack([given, holds_until])[is_named]
    edges = np.concatenate([[0, FAR], held.ravel(), jobs.edges[~spans.within(held, jobs.edges)]])
    began, ended, _ = spans.cut(began, ended, np.unique(edges))
    otherwise = np.where(spans.within(jobs.changeovers, began), CHANGEOVER, UNEXPLAINED)
    return Pieces(
        began, ended, np.where(spans.within(held, began), given.searchsorted(began, "right") - 1, otherwise)
    )
