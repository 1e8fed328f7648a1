"""Finds a cycle by aligning the motion with its own past, at one rate.

Still samples are left out, so a hold, a rest or a press's dwell changes nothing. Each new sample is compared
with those from SHORTEST_LAG to LONGEST_LAG before it. As in YIN, the mean similarity at shorter lags is taken
off, so that steady traffic earns nothing. A Viterbi search over the lags sums the similarity above chance,
and may begin afresh at any time, as in Smith and Waterman's local alignment. That evidence is per cycle, so
the searches at different rates can be compared.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from repcam.cycles.alignment import parameters as tuned
from repcam.cycles.alignment.samples import Motion, contrast, mass

_KEPT = 8 * tuned.LONGEST_LAG  # samples, among which a template looks for the first cycles
_MOST_EVIDENCE = 2 * tuned.EVIDENCE


class Hypothesis(NamedTuple):
    score: float
    """Its similarity, less a little for a longer cycle or a coarser rate."""
    lag: int
    is_believed: bool


class Search:
    def __init__(self, shortest_lag: int, cycle_s: float) -> None:
        self.past: deque[Motion] = deque(maxlen=_KEPT)
        """The samples that moved."""
        self.best: Hypothesis | None = None
        self._lags, self._cycle_s = np.arange(shortest_lag, tuned.LONGEST_LAG + 1), cycle_s
        change = self._lags[:, None] - self._lags
        self._warp = np.where(np.abs(change) <= 2, tuned.WARP * (change / self._lags[:, None]) ** 2, np.inf)
        # For the best path to each lag.
        self._evidence, self._cycles, self._similarity = np.zeros((3, len(self._lags)))
        # For the last samples, the newest first.
        self._units = np.zeros((tuned.LONGEST_LAG, 0), np.float32)
        self._masses, self._times = np.zeros(tuned.LONGEST_LAG), np.full(tuned.LONGEST_LAG, -1e9)
        self._typical = 0.0

    def add(self, motion: Motion) -> None:
        vector = motion.vector.ravel()
        energy = float(vector @ vector)
        weight = mass(energy, self._typical)
        self._typical += (energy - self._typical) * (weight + 0.1) / tuned.RECENT
        if weight < tuned.STILL:
            return
        unit = vector * np.float32(np.sqrt(weight / energy))
        if not self.past:
            self._units = np.zeros((tuned.LONGEST_LAG, len(unit)), np.float32)
        self._advance(2 * (self._units @ unit) / (self._masses + weight), weight, motion.t)
        self.past.append(motion)
        for kept, newest in ((self._units, unit), (self._masses, weight), (self._times, motion.t)):
            kept[1:], kept[0] = kept[:-1], newest

    def forget(self) -> None:
        self._evidence[:], self.best = 0, None

    def _advance(self, similarities: np.ndarray, weight: float, t: float) -> None:
        at = self._lags - 1
        similarity = contrast(similarities[at], similarities.cumsum()[at] / self._lags)
        share = weight / np.maximum(self._masses.cumsum()[at], weight)  # of a cycle
        length = (t - self._times[at]) / self._cycle_s
        gain = np.where(length < 1 / tuned.MEANT_WITHIN, -1, similarity - tuned.CHANCE)
        # A cycle that is too long may hold a stoppage, so it only earns nothing.
        gain = np.where(length > tuned.MEANT_WITHIN, np.minimum(gain, 0), gain)

        options = self._evidence - self._warp
        before = options.argmax(axis=1)
        carried = np.maximum(options[np.arange(len(before)), before], 0)
        cycles = self._cycles = np.where(carried > 0, self._cycles[before], 0) + share
        so_far = np.where(carried > 0, self._similarity[before], 0)
        self._similarity = so_far + (similarity - so_far) * share / np.minimum(cycles, 2)
        self._evidence = np.clip(carried + gain * share, 0, _MOST_EVIDENCE)

        scores = self._similarity - tuned.PARSIMONY * np.log2(length) + tuned.DETAIL * np.log2(self._lags)
        scores[(self._evidence < tuned.RIVAL) | (gain <= 0)] = -np.inf
        best = int(scores.argmax())
        is_believed = self._evidence[best] >= tuned.EVIDENCE and 1 + cycles[best] >= tuned.LEAST_CYCLES
        if np.isfinite(scores[best]):
            self.best = Hypothesis(float(scores[best]), int(self._lags[best]), bool(is_believed))
        elif self._evidence.max() < tuned.RIVAL:
            self.best = None
