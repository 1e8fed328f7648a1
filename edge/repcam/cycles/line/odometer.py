"""Measures how far things have travelled across the line."""

from typing import NamedTuple

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import f32, span
from repcam.motion.strip import ACROSS, ALONG

_SHIFTS, _CELLS = 4 * tuned.MAX_SHIFT + 1, ACROSS * ALONG  # shifts go by half cells
_NONE = _SHIFTS // 2
_SEEN, _KEY, _NOW, _CHANGE, _WEIGHTS, _PLANES = range(6)
_MOTION, _LIGHT, _STILL = _SHIFTS, _SHIFTS + 1, _SHIFTS + 2  # rows of the work, after one for each shift
_SAME, _NO_STEP, _TRAVEL, _OTHER = range(4)


class Step(NamedTuple):
    travel: float
    """Cells toward the normal. 0 for a change that is not travel."""
    motion: np.ndarray
    """(place) the share of the change that the shift explains."""
    light: np.ndarray
    """(place) how much brighter the whole strip has become, when no shift explains the change."""


class Odometer:
    """Block matching against the strip of the last step. Each place along the line votes for the shifts that
    explain its change, so rails and floor, which stand still, have no say."""

    def __init__(self, cells: np.ndarray) -> None:
        self._planes, self._work = np.zeros((_PLANES, ACROSS, ALONG), f32), np.zeros((_STILL + 1, ALONG), f32)
        self._planes[_SEEN] = cells
        _blur(cells, self._planes[_KEY])
        self._motion, self._light = self._work[_MOTION], self._work[_LIGHT]
        self._shift = self._speed = 0  # the last shift voted for, and the last believed

    def step(self, cells: np.ndarray) -> Step | None:
        """None until something has travelled about a cell, or changed in another way. It is lent."""
        outcome, shift, rest = _match(cells, self._planes, self._work)
        if outcome == _SAME:
            return None
        before, self._shift = self._shift, shift
        # A lamp that goes out seems to leap from the strip, so a new speed has to be seen twice.
        if min(abs(shift), abs(shift - self._speed)) > tuned.MIN_LENGTH and shift * before <= 0:
            shift = 0
        self._speed = shift or self._speed
        return (
            None if outcome == _NO_STEP else Step(shift + rest if shift else 0.0, self._motion, self._light)
        )


@frame_kernel
def _match(cells: np.ndarray, planes: np.ndarray, work: np.ndarray) -> tuple[int, int, float]:
    """What has happened, the shift that was voted for, and the part of a cell by which that falls short."""
    new, seen, changed = span(cells, 0, 0, _CELLS), span(planes[_SEEN], 0, 0, _CELLS), 0
    for i in range(_CELLS):
        changed += abs(new[i] - seen[i]) > tuned.CHANGE
    if changed < tuned.MIN_COVER:
        return _SAME, 0, 0.0
    key, now = planes[_KEY], planes[_NOW]
    _blur(cells, now)
    _weigh(key, now, planes[_CHANGE], planes[_WEIGHTS])
    best = _vote(key, now, planes[_WEIGHTS], work)
    shift = int((best - _NONE) / 2)
    for place in range(ALONG):
        work[_MOTION, place], work[_LIGHT, place] = work[best, place], 0
    rest = _rest(key, now, planes[_WEIGHTS], span(work, _MOTION, 0, ALONG), shift)
    # It may be the first part of a cell's travel.
    outcome = _TRAVEL if shift else _OTHER if _unexplained(key, now) >= 3 * tuned.MIN_COVER else _NO_STEP
    if outcome == _OTHER:
        _common_light(planes[_CHANGE], span(work, _LIGHT, 0, ALONG))
    old, blurred = span(key, 0, 0, _CELLS), span(now, 0, 0, _CELLS)
    for i in range(_CELLS):
        seen[i], old[i] = new[i], old[i] if outcome == _NO_STEP else blurred[i]
    return outcome, shift, rest


@frame_kernel
def _blur(cells: np.ndarray, out: np.ndarray) -> None:
    """Blurred, a fine pattern such as rollers cannot seem to run backward."""
    for row in range(ACROSS):
        first, last = max(row - 1, 0), min(row + 2, ACROSS)
        for place in range(ALONG):
            out[row, place] = 0
        for near in range(first, last):
            for place in range(ALONG):
                out[row, place] += cells[near, place] * f32(1 / (last - first))


@helper
def _weigh(key: np.ndarray, now: np.ndarray, change: np.ndarray, weights: np.ndarray) -> None:
    """Only cells in or beside a change can tell one shift from another."""
    weights[:] = 0
    for row in range(ACROSS):
        for place in range(ALONG):
            change[row, place] = now[row, place] - key[row, place]
        for near in range(max(row - 2, 0), min(row + 3, ACROSS)):
            share, out, own = f32((3 - abs(near - row)) / 9), span(weights, near, 0, ALONG), change[row]
            for place in range(ALONG):
                out[place] += share * min(
                    max(abs(own[place]) - f32(tuned.CHANGE / 2), f32(0)), f32(tuned.CHANGE)
                )


@helper
def _vote(key: np.ndarray, now: np.ndarray, weights: np.ndarray, work: np.ndarray) -> int:
    """The row of `work` for the best shift. Each row gets the share of each place's change that it explains.

    At whole cells only, a dense row of items could match better a whole item away.
    """
    work[:] = 0
    still, gains, light = (
        span(work, _STILL, 0, ALONG),
        span(work, _LIGHT, 0, ALONG),
        span(work, _MOTION, 0, ALONG),
    )
    for row in range(ACROSS):
        new, weight = span(now, row, 0, ALONG), span(weights, row, 0, ALONG)
        for place in range(ALONG):
            gains[place], light[place] = gains[place] + new[place], light[place] + key[row, place]
        for number in range(_SHIFTS):
            twice = 2 * row + _NONE - number
            old = span(key, min(max(twice // 2, 0), ACROSS - 1), 0, ALONG)
            other = span(key, min(max((twice + 1) // 2, 0), ACROSS - 1), 0, ALONG)
            costs = span(work, number, 0, ALONG)
            for place in range(ALONG):
                costs[place] += weight[place] * abs((old[place] + other[place]) * f32(0.5) - new[place])
    # On a shaded surface a change of light looks like a shift, so a shift must beat that too.
    for place in range(ALONG):
        gains[place] = (gains[place] + f32(1)) / (light[place] + f32(1))
    for row in range(ACROSS):
        for place in range(ALONG):
            still[place] += weights[row, place] * abs(now[row, place] - gains[place] * key[row, place])
    for place in range(ALONG):
        still[place] = min(still[place], work[_NONE, place])
    best, best_votes, most = 0, f32(0), -1.0
    for number in range(_SHIFTS):
        explained, votes = span(work, number, 0, ALONG), f32(0)
        for place in range(ALONG):
            share = max(still[place] - explained[place], f32(0)) / (still[place] + f32(tuned.MATCH_FLOOR))
            explained[place], votes = share, votes + share * share * share * share
        score = votes * (1 - tuned.SHIFT_PENALTY * abs(number - _NONE) / 2)
        if score > most and abs(number - _NONE) != 1:
            best, best_votes, most = number, votes, score
    return best if best_votes >= tuned.MIN_VOTES else _NONE


@helper
def _rest(key: np.ndarray, now: np.ndarray, weights: np.ndarray, motion: np.ndarray, shift: int) -> float:
    """By least squares on the gradient, after Lucas and Kanade."""
    along, steep = f32(0), f32(1)
    for row in range(1 + max(shift, 0), ACROSS - 1 + min(shift, 0)):
        was = row - shift
        for place in range(ALONG):
            slope = (
                key[was + 1, place] - key[was - 1, place] + now[row + 1, place] - now[row - 1, place]
            ) / f32(4)
            weighed = weights[row, place] * motion[place] * motion[place] * slope
            along, steep = along + weighed * (key[was, place] - now[row, place]), steep + weighed * slope
    return min(max(along / steep, -0.8), 0.8)


@helper
def _unexplained(key: np.ndarray, now: np.ndarray) -> int:
    """The cells that travel by a part of a cell cannot have changed so."""
    count = 0
    for row in range(ACROSS):
        before, after = max(row - 1, 0), min(row + 1, ACROSS - 1)
        for place in range(ALONG):
            count += (
                outside(now[row, place], key[before, place], key[row, place], key[after, place])
                > tuned.CHANGE
            )
    return count


@helper
def _common_light(change: np.ndarray, light: np.ndarray) -> None:
    """What three quarters of the slices agree on: an item that jumps too far to be matched is not light."""
    for place in range(ALONG):
        sort_column(change, place, ACROSS)
        light[place] = min(max(f32(0), change[ACROSS // 4, place]), change[ACROSS - 1 - ACROSS // 4, place])


@helper
def sort_column(values: np.ndarray, column: int, rows: int) -> None:
    for row in range(1, rows):
        value, to = values[row, column], row
        while to and values[to - 1, column] > value:
            values[to, column], to = values[to - 1, column], to - 1
        values[to, column] = value


@helper
def outside(value: float, first: float, second: float, third: float) -> float:
    """How far `value` lies outside the range of the three."""
    return max(value - max(first, second, third), min(first, second, third) - value)
