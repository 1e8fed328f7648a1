"""Follows one script through the history, and finds in detail each cycle that the decoder has counted.

The decoder's pass may be out by a whole step at either end. So the cycle is sought in a wider stretch, and
waits until it has been seen to end.
"""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History
from repcam.cycles.steps.reading import Line, Reading
from repcam.cycles.steps.script import Script
from repcam.cycles.steps.slices import Slicer
from repcam.cycles.template import STATES

_KEPT_CYCLES = 5


class Follower:
    def __init__(self, history: History, script: Script, position: float) -> None:
        """From this position on."""
        self.script, self._line, self._states = script, Line(script), len(script.rows)
        self.slicer = Slicer(history, script.gauge, position, _KEPT_CYCLES * self._states)
        self._ended = -1  # the number of the slice that follows the last cycle
        self._asked = self._sought = 0  # slices, when it last looked for a slip, and for a unit
        self.misfits = 0
        """Cycles in a row that have not kept to the script."""

    def find(self, edges: np.ndarray, t: float, *, must_end: bool) -> Reading | None:
        """The cycle of the pass with these edges, or None while it may still go on."""
        self.slicer.read(t, edges[-1] + 2 * np.ptp(edges))
        number, slices, rows = self.slicer.since(max(self._ended, 0))
        began, middle, ended = slices["position"].searchsorted(edges[:: STATES // 2]).tolist()
        first = began - self._states // 3 if began > 2 * self._states // 3 else 0
        if ended - began < self._states / 4:  # it was held for so long that its slices are gone
            return Reading(self._line, slices[:0], rows[:0], follows=False)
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
        self.misfits = (self.misfits + 1) * (not reading.is_legible or reading.strayed > tuned.STRAYED)
        return reading

    def overlooked(self, t: float, rest_s: float) -> np.ndarray | None:
        """The edges of a finished unit that the decoder has not counted, though all has stood for `rest_s`.

        The decoder holds back an unusual cycle until a usual one follows, and none may.
        """
        self.slicer.read(t)
        if self.slicer.count == self._sought or t - self.slicer.moved_t < rest_s:
            return None
        self._sought = self.slicer.count
        reading = self._since_last()
        if not reading.is_plainly_done:
            return None
        return np.linspace(reading.slices["position"][0], reading.slices["position"][-1], STATES + 1)

    def pass_over(self, t: float) -> None:
        """The motion up to this time was other work."""
        self.slicer.read(t)
        number, slices, _ = self.slicer.since(max(self._ended, 0))
        self._ended = number + int(slices["began_t"].searchsorted(t))

    def has_slipped(self, t: float) -> bool:
        """Whether the cycle after the last has newly shown a step to be left out, or out of turn."""
        self.slicer.read(t)
        if self.slicer.count < self._asked + self._states // 16:
            return False
        self._asked = self.slicer.count
        return (reading := self._since_last()).is_legible and reading.has_slipped

    def _since_last(self) -> Reading:
        number, slices, rows = self.slicer.since(
            max(self._ended, self.slicer.count - 3 * self._states // 2, 0)
        )
        return Reading(self._line, slices, rows, follows=number == max(self._ended, 0))
