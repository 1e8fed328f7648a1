"""Which job a zone had at any time, and when its changeover ended."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from repcam.journal.history.bookings import Booking

FAR = 1 << 43  # the year 2248
STEADY_CYCLES = 5
_UNEVEN = 2  # the longest of steady cycles against the shortest
_GROUPS = 1, 5, 25


class Jobs:
    """A run is the time from one start to the next. Run 0 is the time before the first, with no job."""

    def __init__(self, starts: Sequence[Booking] = ()) -> None:
        self.starts = starts
        self.began = np.array([one.at for one in starts], np.int64)
        self.names = [None, *(one.name for one in starts)]
        jobs = [None, *(one if one.name else None for one in starts)]
        self._parts = np.array([one.parts if one else np.nan for one in jobs])
        self._ideals = np.array([one.ideal_cycle_s if one else np.nan for one in jobs])
        steady = np.array([FAR if one.lasts is None else one.at + one.lasts for one in starts], np.int64)
        ended = np.minimum(steady, np.append(self.began[1:], FAR))
        self.changeovers = np.column_stack([self.began, ended])[np.isfinite(self._ideals[1:])]
        """(span, began or ended), in order."""

    def __bool__(self) -> bool:
        return bool(self.starts)

    @property
    def last(self) -> Booking | None:
        """The job that runs, if one does."""
        return self.starts[-1] if self.names[-1] else None

    @property
    def edges(self) -> np.ndarray:
        """Where the history's slots must be cut."""
        return np.union1d(self.began, self.changeovers[:, 1])

    def runs_at(self, times: np.ndarray | int) -> np.ndarray:
        return np.asarray(self.began.searchsorted(times, "right"))

    def parts_at(self, times: np.ndarray | int, own: float) -> np.ndarray:
        """A cycle's parts. `own` is the zone's number, whose sign tells a cycle that ran backwards."""
        return np.asarray(np.nan_to_num(np.sign(own) * self._parts, nan=own)[self.runs_at(times)])

    def ideal_at(self, times: np.ndarray, own: float) -> np.ndarray:
        """The ideal cycle time, which is the zone's `own` where there is no job."""
        return np.asarray(np.nan_to_num(self._ideals, nan=own)[self.runs_at(times)])


def steady_from(ended: np.ndarray, length: np.ndarray, needed: int) -> int | None:
    """When the first `needed` cycles began that follow each other evenly, as trial pieces do not.

    Work that pauses every few cycles, as for loading, is even when they are taken in groups.
    """
    found = []
    for group in _GROUPS:
        if len(ended) > (reach := group * (needed - 1)):
            marks = sliding_window_view(ended, reach + 1)[:, ::group]
            paces = np.diff(marks)
            is_even = paces.max(axis=1, initial=0) <= _UNEVEN * paces.min(axis=1, initial=FAR)
            found += [(first + reach, first) for first in np.flatnonzero(is_even)[:1].tolist()]
    # The one that was complete first, so that later cycles never change the answer.
    return int((ended - length)[min(found)[1]]) if found else None
