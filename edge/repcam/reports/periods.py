"""Cuts a report's time into periods that follow each other with no gap, so that their sums agree."""

import time
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from repcam.errors import InputError
from repcam.journal import shifts
from repcam.journal.shifts import Calendar
from repcam.reports.query import By

_LABELS = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "shift": "%Y-%m-%d %H:%M", "job": "all", None: "all"}


@dataclass(frozen=True)
class Periods:
    edges: np.ndarray
    labels: list[str]
    """When each would have begun, had the report not cut it short."""
    shifts: list[str | None]
    cut: frozenset[int] = frozenset()
    """The edges, of the outer two, that lie within a shift."""

    def __len__(self) -> int:
        return len(self.labels)

    def are_partial(self) -> list[bool]:
        edges = self.edges.tolist()
        return [began in self.cut or ended in self.cut for began, ended in pairwise(edges)]

    def of(self, times: list[int]) -> list[int]:
        return list((self.edges.searchsorted(times, "right") - 1).tolist())


def job_periods(since: int, until: int, began: np.ndarray) -> Periods:
    """One for each time that a job was started or ended in a zone."""
    inner = np.unique(began[(since < began) & (began < until)]).tolist()
    starts = [*(began[began <= since][-1:].tolist() or [since]), *inner]
    labels = [time.strftime(_LABELS["shift"], time.localtime(start // 1000)) for start in starts]
    return Periods(np.array([since, *inner, until]), labels, [None] * len(starts))


def cut_periods(since: int, until: int, by: By | None, calendar: Calendar) -> Periods:
    """Jobs are each zone's own, so by job there is one period here, which `Report.parts` cuts."""
    names: dict[int, str] = {}
    cut = frozenset[int]()
    if by == "shift":
        if not calendar.has_shifts:
            raise InputError("--by shift needs `shifts` in the config; add them, or use --by hour or day")
        found = calendar.shifts(since, until)
        names = {shift.began: shift.name for shift in found}
        cut = frozenset(end for end in (since, until) for one in found if one.began < end < one.ended)
        edges = np.unique(np.array([edge for one in found for edge in (one.began, one.ended)], np.int64))
    else:
        finder = {"hour": shifts.hour_edges, "day": shifts.day_edges}.get(by or "")
        edges = finder(since, until) if finder else np.zeros(0, np.int64)
    inner = edges[(since < edges) & (edges < until)].tolist()
    starts = [*(edges[edges <= since][-1:].tolist() or [since]), *inner]
    labels = [time.strftime(_LABELS[by], time.localtime(start // 1000)) for start in starts]
    return Periods(np.array([since, *inner, until]), labels, [names.get(start) for start in starts], cut)
