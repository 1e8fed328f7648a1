"""How long each part of a cycle takes, and at which phase the cycle is best counted.

A cycle's ends lie in rests, where the phase says little of the time. So it is timed where the mover is quick,
and its ends are put a usual time before and after that.
"""

import math

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.alignment import Folded, Path
from repcam.cycles.hypothesis import median, moving_seconds


class Timing:
    def __init__(self, phases: int, period_s: float, path: Path, folded: Folded | None) -> None:
        """`folded` is the path's, if that is longer than a cycle."""
        self._phases = phases
        # For each step of the template: without holds and rests, and with them.
        self._moving = self._dwell = np.full(phases, period_s / phases)
        if folded:
            turns = folded.seconds[len(folded.seconds) % phases :].reshape(-1, phases)
            self._moving = np.roll(moving_seconds(folded, phases), path.phases[-1])
            self._dwell = np.roll(turns.mean(axis=0), path.phases[-1])
        self.gauge = round(tuned.GAUGE * phases)
        """The steps before the counting phase, over which the pace is measured."""
        self._pace = 1.0
        self.count_at(0)

    @property
    def head_s(self) -> float:
        """Of motion, up to the counting phase."""
        return self._pace * self._head_s

    @property
    def tail_s(self) -> float:
        """The same from there on."""
        return self._pace * self._tail_s

    def step_s(self, phase: float) -> float:
        return self._pace * self._moving.item(math.floor(phase) % self._phases)

    def count_at(self, phase: float) -> None:
        seconds, tail = np.roll(self._moving, -round(phase)), round((1 - tuned.COUNTED_AT) * self._phases)
        self._head_s, self._tail_s = float(seconds[tail:].sum()), float(seconds[:tail].sum())
        self._gauge_s = float(seconds[-self.gauge :].sum()) + 1e-6

    def learn(self, gauge_s: float) -> None:
        """From the time that a cycle took over the gauge. A hold there must not pass for a slower pace."""
        self._pace += tuned.PACE_LEARNING * (min(gauge_s / self._gauge_s, 1.5 * self._pace) - self._pace)

    def after_rest(self, phase: float) -> float:
        """A counting phase near this one, such that the cycle begins where the mover lingers, if it does."""
        origin, reach = phase - tuned.COUNTED_AT * self._phases, round(tuned.NEAR_REST * self._phases)
        near = round(origin) + np.arange(-reach, reach + 1)
        dwell = (self._dwell[(near - 1) % self._phases] + self._dwell[near % self._phases]) / 2
        lingers = dwell.max() > tuned.LINGERING * median(self._dwell)
        return phase + float(near[dwell.argmax()] - origin) if lingers else phase

    def at_stroke(self, phase: float) -> float:
        """A phase in a far quicker part of the cycle, if there is one.

        A press's stroke is surer, and better timed, than the hand that feeds it.
        """
        third, seconds = self._phases // 3, np.roll(self._moving, -round(phase))
        spells = np.convolve(np.tile(seconds, 2), np.ones(third), "valid")[: self._phases]
        first, within = int(spells.argmin()), third * 3 // 4
        return phase + first + within if spells[-within] > tuned.STROKE * spells[first] else phase
