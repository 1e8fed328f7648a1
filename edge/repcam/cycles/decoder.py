"""Follows several templates through the history at once, and gives out their passes. See `viterbi`."""

import math

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History
from repcam.cycles.template import FEATURES, STATES, Template
from repcam.cycles.trellis import KEPT, LANE, PASS, SLOT
from repcam.cycles.viterbi import decode
from repcam.motion.trace import CELL_COLUMNS, Sample

_NO_CELLS = np.zeros((0, CELL_COLUMNS), np.uint8)
_GIVEN = 96


def _mirrors(turn: int) -> np.ndarray:
    """A stroke that turns after a share of its way out has the same share of its way back to go."""
    mirrors, back = np.full(STATES, -1), np.arange(turn + 2, STATES - 1)
    if turn:
        mirrors[back] = np.round((STATES - back) * turn / (STATES - turn)) - 1
    return mirrors


class Decoder:
    def __init__(self, history: History, templates: int) -> None:
        """It has a slot for each of so many templates, and as many lanes."""
        self._history, lattice = history, history.lattice
        self.slots, self.lanes = np.zeros(templates, SLOT), np.zeros(templates, LANE)
        self.slots["lane"], self.lanes["read"], self._busy_t = -1, -1, self.lanes["busy_t"]
        self._focuses, self._given = np.zeros((templates, lattice.nodes), np.float32), np.zeros(_GIVEN, PASS)
        work = np.zeros((3, max(history.totals.shape[1], FEATURES)), np.float32)
        self._passes = np.zeros(templates * KEPT + 1, PASS)
        self._buffers = (
            *(lattice.columns, history.totals, history.times, lattice.pools, self._focuses, work),
            *(self.slots, self.lanes, self._passes, self._given),
        )

    def feed(self, sample: Sample) -> np.ndarray | None:
        """Adds the frame to the history. Returns the passes that are now given out, if there are any."""
        history = self._history
        if len(sample.cells):
            history.frame += 1
            history.frames[history.frame % len(history.frames)] = sample.since, sample.t
        count = decode(sample.cells, sample.since, sample.t, history.frame, *self._buffers)
        return self._given[:count].copy() if count else None

    def drain(self, t: float = math.inf) -> np.ndarray:
        """The passes that would be given out by `t`, if nothing more moved."""
        return self._given[: decode(_NO_CELLS, t, t, self._history.frame, *self._buffers)].copy()

    def busy_t(self, lane: int) -> float:
        """The last time at which a pass that is yet to be given out may have been under way."""
        return self._busy_t.item(lane)

    def followed(self, slot: int) -> float:
        """Where its lane's best path ends, if that is with a pass of its own, given out or not; or else 0."""
        number = self.lanes["cold_pass"].item(self.slots["lane"].item(slot))
        last = self._passes[number % (len(self._passes) - 1)]
        return last["edges"][-1] if number and (last["number"], last["slot"]) == (number, slot) else 0.0

    def expect(self, slot: int, pause_s: float, warm_s: float) -> None:
        """The rests that end its bout, and that leave it cold, at the present pace."""
        self.slots["pause_s"][slot], self.slots["warm_s"][slot] = pause_s, warm_s

    def stirred_t(self, lane: int) -> float:
        """When anything last moved in its mover's place."""
        return self.lanes["stirred_t"].item(lane)

    def put(self, slot: int, template: Template, lane: int, is_lenient: bool = False) -> None:
        """Paths that are in the slot carry on. A lenient one takes any pace, size and rest."""
        row, self._focuses[slot], likeness = self.slots[slot], template.focus, template.likeness
        row["least_s"] = 0 if is_lenient else sorted(template.seconds.tolist())[2] / tuned.SWAMPED
        row["states"], row["mean"] = template.states
        row["lane"], row["step"], row["step_s"] = lane, template.area.sum() / STATES + 1e-3, template.step_s
        # What leaps from frame to frame skips many states, so less is asked of the others.
        asked = (
            min(likeness, tuned.ALIKE)
            if is_lenient
            else likeness * min(template.frames / tuned.LEAPING_FRAMES, 1)
        )
        row["likeness"], row["threshold"] = likeness, tuned.STRICTNESS * asked
        row["pause_s"], row["mirrors"] = math.inf, _mirrors(0 if is_lenient else template.turn)
        if is_lenient:
            row["first"], row["tolerance"], row["warm_s"] = 2 * tuned.AGAIN, math.inf, math.inf
        else:
            row["first"] = max(tuned.SURE * likeness, tuned.LONE) - row["threshold"]
            row["tolerance"] = tuned.UNUSUAL + 1 - likeness + 1 / template.frames
            row["refund"] = row["first"] - tuned.AGAIN
            row["has_steps"] = template.loops > 1
            row["warm_s"] = tuned.WARM_CYCLES * template.period_s

    def rewind(self, lane: int, position: float, at_work: int | None = None) -> None:
        """The lane reads the history again from here. The slot `at_work` is taken to have just had a pass."""
        self.lanes[lane], t = (
            (position, position, position, 0, -math.inf, -math.inf, 0),
            self._history.seconds(np.array(position)),
        )
        for slot in np.flatnonzero(self.slots["lane"] == lane):
            row = self.slots[slot]
            row["scores"], row["pending"], row["moved"], row["samples"] = -math.inf, 0, 0, 0
            row["warm"], row["warm_pass"] = 0 if slot == at_work else -math.inf, 0
            row["has_counted"] = slot == at_work
            row["positions"][0], row["times"][0] = position, t
