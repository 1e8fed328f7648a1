"""Follows one script through the history, and finds in detail each cycle that the decoder has counted.

The decoder's pass may be out by a whole step at either end. So the cycle is sought in a wider stretch, and
waits until it has been seen to end.
"""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History
from repcam.cycles.steps.alignment import GAP, align
from repcam.cycles.steps.reading import Line, Reading
from repcam.cycles.steps.script import MOST_STATES, Script, gauge_for
from repcam.cycles.steps.slices import Slicer
from repcam.cycles.template import STATES

_KEPT_CYCLES = 5
_LEAST_STATES = 12


class Follower:
    def __init__(self, history: History, script: Script, position: float) -> None:
        """From this position on."""
        self.script, self._line, self._states = script, Line(script), len(script.rows)
        self.slicer = Slicer(history, script.gauge, position, _KEPT_CYCLES * self._states)
        self._ended = -1  # the number of the slice that follows the last cycle
        self._position = 0.0  # at which that ended
        self._asked = 0  # slices, when it last looked for a slip
        self.misfits = 0
        """Cycles in a row that have not kept to the script."""

    def find(self, edges: np.ndarray, t: float, *, must_end: bool) -> Reading | None:
        """The cycle of the pass with these edges, or None while it may still go on."""
        self.slicer.read(t, edges[-1] + 2 * np.ptp(edges))
        number, slices, rows = self.slicer.since(max(self._ended, 0))
        began, middle, ended = slices["position"].searchsorted(edges[:: STATES // 2]).tolist()
        first = began - self._states // 3 if began > 2 * self._states // 3 else 0
        follows, more = number + first == self._ended, self._states // 3
        # Where much has happened since, it reads on by stages, as it would have at the time.
        for last in range(ended + more, ended + 3 * more + 1, more):
            reading = Reading(self._line, slices[first:last], rows[first:last], follows, middle - first)
            if reading.is_over(t - self.slicer.moved_t if last >= len(slices) else 0):
                break
            if last >= len(slices):
                if must_end:
                    break
                return None
        self._ended = number + (first + reading.used if reading.is_legible else ended)
        self._position = reading.slices["position"][-1] if reading.is_legible else 0.0
        self.misfits = (self.misfits + 1) * (not reading.is_legible or reading.strayed > tuned.STRAYED)
        return reading

    def has_found(self, edges: np.ndarray) -> bool:
        """Whether this pass lies mostly within the last cycle, as much rework can look like another."""
        return bool(edges[STATES // 2] < self._position)

    def has_slipped(self, t: float) -> bool:
        """Whether the cycle after the last has newly shown a step to be left out, or out of turn."""
        self.slicer.read(t)
        if self.slicer.count < self._asked + self._states // 16:
            return False
        self._asked = self.slicer.count
        number, slices, rows = self.slicer.since(max(self._ended, self._asked - 3 * self._states // 2, 0))
        reading = Reading(self._line, slices, rows, number == self._ended)
        return self._ended >= 0 and reading.is_legible and reading.has_slipped


def script_of_work(history: History, focus: np.ndarray, edges: np.ndarray, then: np.ndarray) -> Script | None:
    """From the first of two passes in a row. It begins after the longest rest near the pass's beginning, and
    ends where the motion that followed that rest comes again."""
    gauge, frames = gauge_for(history, edges[0], edges[-1], focus), float(np.ptp(edges))
    since = max(edges[0] - frames / 3, history.earliest(frames))
    slicer = Slicer(history, gauge, since, 4 * MOST_STATES)
    slicer.read(-np.inf, then[-1])
    _, slices, rows = slicer.since(0)
    began, ended = slices["position"].searchsorted([edges[0], then[0]]).tolist()
    if (reach := (ended - began) // 4) < _LEAST_STATES / 4:
        return None
    rests_s = slices["began_t"] - np.append(history.seconds(np.array(since)), slices["ended_t"][:-1])
    near = max(began - reach, 0)
    first = near + int(rests_s[near : began + reach].argmax())
    draft, near = (
        Script(gauge, rows[first : first + 4 * reach], 0),
        max(ended + first - began - 2 * reach, first + reach),
    )
    line = np.array([GAP, *range(reach), GAP])
    similarities = draft.centred(rows[near : near + 5 * reach]) @ draft.states.T
    path = align(similarities, line, np.full(len(line) + 1, np.inf, np.float32), 1)
    last = near + int(np.argmax(path > 0))
    if path[-1] < reach or not _LEAST_STATES <= last - first <= MOST_STATES:
        return None
    return Script(gauge, rows[first:last].copy(), float(slices["moved"][first:last].sum()))
