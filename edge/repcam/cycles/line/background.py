"""Learns what the empty belt looks like on the line, and tells what covers it."""

import math

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.odometer import Step, outside
from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import f32, span
from repcam.motion.strip import ALONG, ON_LINE

_AVERAGES = 4
_GRAIN_SPAN = 4  # cells on each side of the line
_BENDS = 2 * _GRAIN_SPAN - 1
_STATE = np.dtype(
    [
        *((name, f32, (_AVERAGES, ALONG)) for name in ("tones", "grains", "contrasts")),
        *((name, f32, ALONG) for name in ("spread", "motion", "grain")),
        ("bends", f32, (_BENDS, ALONG)),
        ("weights", float, _AVERAGES),
        *((name, int) for name in ("belt", "matched", "returns", "steps")),
        *((name, float) for name in ("matched_for", "covered_for")),
    ],
    align=True,
)


class Background:
    """Running averages of the slice on the line, each weighed by the travel over which it was seen."""

    def __init__(self, cells: np.ndarray) -> None:
        self._state, self._covered = np.zeros(1, _STATE), np.zeros(ALONG, f32)
        self._state["spread"] = np.median(abs(cells[2:] - cells[:-2]), axis=0) / math.sqrt(2)
        for average in range(_AVERAGES):
            _adopt(self._state, cells, average)

    def cover(self, cells: np.ndarray, step: Step, elapsed_s: float) -> np.ndarray | None:
        """(place) the contrast of what covers the line, or 0; None if nothing does. It also learns."""
        is_covered = _cover(
            self._state, cells, abs(float(step.travel)), step.motion, step.light, elapsed_s, self._covered
        )
        return self._covered if is_covered else None

    def adopt(self, cells: np.ndarray) -> None:
        _adopt(self._state, cells, self._state["belt"].item())


@frame_kernel
def _adopt(states: np.ndarray, cells: np.ndarray, average: int) -> None:
    state = states[0]
    _measure_grain(cells, state["bends"], state["grain"])
    for place in range(ALONG):
        state["tones"][average, place] = cells[ON_LINE, place]
        state["grains"][average, place] = state["grain"][place]


@frame_kernel
def _cover(
    states: np.ndarray,
    cells: np.ndarray,
    travel: float,
    motion: np.ndarray,
    light: np.ndarray,
    elapsed_s: float,
    covered: np.ndarray,
) -> bool:
    state, tone, places = states[0], span(cells, ON_LINE, 0, ALONG), 0
    belt, weights, spread, moving = state["belt"], state["weights"], state["spread"], state["motion"]
    _measure_grain(cells, state["bends"], state["grain"])
    _compare(states, tone, light)
    tones, fading = state["tones"][belt], (1 - tuned.FOLLOW_SLOWLY) ** travel
    for place in range(ALONG):
        contrast = state["contrasts"][belt, place]
        moving[place] = max(moving[place] * fading, motion[place])
        covered[place] = contrast if contrast > 1 and moving[place] >= tuned.MIN_MOTION else 0
        places += covered[place] > 0
    for average in range(_AVERAGES):
        weights[average] *= 1 - travel / tuned.MEMORY
    if places >= tuned.MIN_COVER:
        for place in range(ALONG):
            # The plain face of a long item shows no motion, and must not seep into the belt.
            is_beside = covered[place] == 0 and state["contrasts"][belt, place] <= tuned.BESIDE
            tones[place] += tuned.FOLLOW_SLOWLY * (tone[place] - tones[place]) * is_beside
        state["covered_for"] += travel
        _challenge(states, tone, travel)
        return True
    # The first guess at the spread is from things that may never move, so it must fade quickly.
    state["steps"] += travel > 0
    rate = max(tuned.FOLLOW_SLOWLY, 1 / (state["steps"] + 3))
    for place in range(ALONG if travel else 0):
        most = max(tuned.SPREADS * spread[place], tuned.CONTRAST) / 2
        spread[place] += rate * (min(abs(tone[place] - tones[place]), most) - spread[place])
    _learn(states, belt, tone, travel)
    weights[belt] += max(tuned.HEAD_START - weights[belt], 0) * min(elapsed_s / tuned.WAIT_S, 1)
    state["returns"] += state["covered_for"] > 2 * tuned.MIN_PIECE
    state["covered_for"] = 0
    return False


@helper
def _compare(states: np.ndarray, tone: np.ndarray, light: np.ndarray) -> None:
    """A place differs from an average in tone, or has lost its grain. Above 1, that is clear."""
    state = states[0]
    for average in range(_AVERAGES):
        tones, grains = state["tones"][average], state["grains"][average]
        for place in range(ALONG):
            tones[place] += light[place] * (state["covered_for"] == 0)  # or else it is an item's shading
        for place in range(ALONG):
            # A tone that a neighbouring place had is no news: the camera shakes.
            off = outside(
                tone[place], tones[max(place - 1, 0)], tones[place], tones[min(place + 1, ALONG - 1)]
            )
            lost = (grains[place] - state["grain"][place]) / max(
                tuned.GRAIN_LOSS * grains[place], tuned.CONTRAST
            )
            limit = max(tuned.SPREADS * state["spread"][place], tuned.CONTRAST)
            state["contrasts"][average, place] = max(off / limit, lost)


@helper
def _challenge(states: np.ndarray, tone: np.ndarray, travel: float) -> None:
    """What covers the line may be the belt itself, if the camera began on an item or was knocked."""
    state, rival, lightest = states[0], -1, -1
    belt, weights, tones = state["belt"], state["weights"], state["tones"]
    for average in range(_AVERAGES):
        if average != belt:
            misfits = 0
            for place in range(ALONG):
                misfits += state["contrasts"][average, place] > 1
            if misfits < tuned.MIN_COVER and (rival < 0 or weights[average] > weights[rival]):
                rival = average
            if lightest < 0 or weights[average] <= weights[lightest]:
                lightest = average
    if rival < 0:
        rival, weights[lightest] = lightest, 0
        for place in range(ALONG):
            tones[rival, place], state["grains"][rival, place] = tone[place], state["grain"][place]
    _learn(states, rival, tone, travel)
    # Items can fill more of the belt than their gaps do, but they have an outline and it has none.
    rougher = 0.0
    for place in range(1, ALONG):
        rougher += abs(tones[belt, place] - tones[belt, place - 1]) - abs(
            tones[rival, place] - tones[rival, place - 1]
        )
    odds = 2 ** min(rougher / tuned.OUTLINE, 1)
    # One that reaches past the line has no outline either, and would pass for the belt.
    reaches_past = max(state["contrasts"][belt, 0], state["contrasts"][belt, ALONG - 1]) > 1
    may_be_an_item = state["covered_for"] <= tuned.LONGEST and (reaches_past or rougher < tuned.OUTLINE)
    if state["returns"] and may_be_an_item:  # a belt that has shown between items will do so again
        return
    if weights[rival] > tuned.LEAST_WEIGHT and weights[rival] * odds > tuned.TAKEOVER * weights[belt]:
        state["belt"], state["returns"] = rival, 0


@helper
def _learn(states: np.ndarray, average: int, tone: np.ndarray, travel: float) -> None:
    state = states[0]
    state["weights"][average] += travel
    state["matched_for"] = state["matched_for"] + travel if average == state["matched"] else 0
    state["matched"], tones, grains = average, state["tones"][average], state["grains"][average]
    # Any sooner, the last item's edge would pass for grain.
    rate = 2 * tuned.FOLLOW_SLOWLY * (state["matched_for"] >= _GRAIN_SPAN)
    for place in range(ALONG):
        tones[place] += tuned.FOLLOW * (tone[place] - tones[place])
        grains[place] += rate * (state["grain"][place] - grains[place])


@helper
def _measure_grain(cells: np.ndarray, bends: np.ndarray, grain: np.ndarray) -> None:
    """The median second difference across the line, which neither a slope nor one edge raises."""
    for number in range(_BENDS):
        row = ON_LINE - _GRAIN_SPAN + 1 + number
        for place in range(ALONG):
            bends[number, place] = abs(
                cells[row, place] - (cells[row - 1, place] + cells[row + 1, place]) / 2
            )
    for sweep in range(_GRAIN_SPAN):  # each carries the largest that is left to the end
        for number in range(_BENDS - 1 - sweep):
            low, high = span(bends, number, 0, ALONG), span(bends, number + 1, 0, ALONG)
            for place in range(ALONG):
                low[place], high[place] = min(low[place], high[place]), max(low[place], high[place])
    for place in range(ALONG):
        grain[place] = bends[_GRAIN_SPAN - 1, place]
