"""Learns what the empty belt looks like on the line, and tells what covers it."""

import math

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.odometer import Step, outside
from repcam.motion.strip import ALONG, ON_LINE

_AVERAGES = 4
_GRAIN_SPAN = 4  # cells on each side of the line


class Background:
    """Running averages of the slice on the line, each weighed by the travel over which it was seen."""

    def __init__(self, cells: np.ndarray) -> None:
        self._tones = np.tile(cells[ON_LINE], (_AVERAGES, 1))
        self._grains = np.tile(_grain(cells), (_AVERAGES, 1))
        self._weights = np.zeros(_AVERAGES)
        self._belt = self._matched = self._matched_for = 0
        self._spread = np.median(abs(cells[2:] - cells[:-2]), axis=0) / math.sqrt(2)
        self._motion = np.zeros(ALONG, np.float32)
        # A tone that a neighbouring place had is no news: the camera shakes.
        self._near = np.clip(np.arange(ALONG) + np.arange(-1, 2)[:, None], 0, ALONG - 1)

    def cover(self, cells: np.ndarray, step: Step, elapsed_s: float) -> tuple[np.ndarray, float]:
        """The places on the line that are covered, and the evidence for them. It learns from the slice."""
        tone, grain, travel, belt = cells[ON_LINE], _grain(cells), abs(step.shift), self._belt
        if step.light is not None:
            self._tones += step.light
        self._motion = np.maximum(self._motion * (1 - tuned.FOLLOW_SLOWLY) ** travel, step.motion)
        limit = np.maximum(tuned.SPREADS * self._spread, tuned.CONTRAST)
        contrast = np.maximum(
            outside(tone, self._tones.take(self._near, axis=1).swapaxes(0, 1)) / limit,
            (self._grains - grain) / np.maximum(tuned.GRAIN_LOSS * self._grains, tuned.CONTRAST),
        )
        covered = (contrast[belt] > 1) & (self._motion >= tuned.MIN_MOTION)
        places, residual = covered.nonzero()[0], tone - self._tones[belt]
        self._weights *= 1 - travel / tuned.MEMORY
        if len(places) < tuned.MIN_COVER:
            self._learn(belt, tone, grain, travel)
            self._weights[belt] += max(tuned.HEAD_START - self._weights[belt], 0) * min(
                elapsed_s / tuned.WAIT_S, 1
            )
            if travel:
                self._spread += tuned.FOLLOW_SLOWLY * (np.minimum(abs(residual), limit / 2) - self._spread)
            return places[:0], 0.0
        residual[places] = 0
        self._tones[belt] += tuned.FOLLOW_SLOWLY * residual
        self._challenge(((contrast > 1).sum(1) < tuned.MIN_COVER).tolist(), tone, grain, travel)
        return places, float(np.minimum(contrast[belt], 3).dot(covered))

    def adopt(self, cells: np.ndarray) -> None:
        self._tones[self._belt], self._grains[self._belt] = cells[ON_LINE], _grain(cells)

    def _challenge(self, fits: list[bool], tone: np.ndarray, grain: np.ndarray, travel: int) -> None:
        """What covers the line may be the belt itself, if the camera began on an item or was knocked."""
        rivals = sorted(set(range(_AVERAGES)) - {self._belt}, key=self._weights.item, reverse=True)
        rival = next((rival for rival in rivals if fits[rival]), rivals[-1])
        if not fits[rival]:
            self._tones[rival], self._grains[rival], self._weights[rival] = tone, grain, 0
        self._learn(rival, tone, grain, travel)
        if self._weights[rival] > tuned.HEAD_START / 2:
            # Items can fill more of the belt than their gaps do, but they have an outline and it has none.
            variation = abs(self._tones[:, 1:] - self._tones[:, :-1]).sum(1)
            odds = 2 ** min((variation[self._belt] - variation[rival]) / tuned.OUTLINE, 1)
            if self._weights[rival] * odds > tuned.TAKEOVER * self._weights[self._belt]:
                self._belt = rival

    def _learn(self, average: int, tone: np.ndarray, grain: np.ndarray, travel: int) -> None:
        self._tones[average] += tuned.FOLLOW * (tone - self._tones[average])
        self._weights[average] += travel
        self._matched_for = self._matched_for + travel if average == self._matched else 0
        self._matched = average
        if self._matched_for >= _GRAIN_SPAN:  # any sooner, the last item's edge would pass for grain
            self._grains[average] += 2 * tuned.FOLLOW_SLOWLY * (grain - self._grains[average])


def _grain(cells: np.ndarray) -> np.ndarray:
    """(place) the median second difference across the line, which neither a slope nor one edge raises."""
    near = cells[ON_LINE - _GRAIN_SPAN : ON_LINE + _GRAIN_SPAN + 1]
    bends = abs(near[1:-1] - (near[2:] + near[:-2]) / 2)
    bends.sort(0)
    return bends[_GRAIN_SPAN - 1]
