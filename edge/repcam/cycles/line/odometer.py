"""Measures how far things have travelled across the line."""

from typing import NamedTuple

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.motion.strip import ACROSS, ALONG


class Step(NamedTuple):
    shift: int
    """Cells travelled toward the normal. 0 for a change that is not travel."""
    motion: np.ndarray
    """(place) the share of the change that the shift explains."""
    light: np.ndarray | None = None
    """(place) how much brighter the whole strip has become, when no shift explains the change."""


class Odometer:
    """Block matching against the strip of the last step. Each place along the line votes for the shifts that
    explain its change, so rails and floor, which stand still, have no say."""

    def __init__(self, cells: np.ndarray) -> None:
        shifts, slices = np.arange(-tuned.MAX_SHIFT, tuned.MAX_SHIFT + 1), np.arange(ACROSS)
        apart = abs(slices[:, None] - slices)
        self._sources = np.clip(slices - shifts[:, None], 0, ACROSS - 1)
        self._prior = 1 - tuned.SHIFT_PENALTY * abs(shifts)
        # Blurred, a fine pattern such as rollers cannot seem to run backward.
        self._blur = ((apart <= 1) / (apart <= 1).sum(1, keepdims=True)).astype(np.float32)
        self._window = (np.maximum(3 - apart, 0) / 9).astype(np.float32)
        self._across, self._along = np.ones(ACROSS, np.float32), np.ones(ALONG, np.float32)
        self._seen, self._key = cells, self._blur.dot(cells)
        self._shift = self._speed = 0  # the last shift voted for, and the last believed

    def step(self, cells: np.ndarray) -> Step | None:
        """None until something has travelled about a cell, or changed in another way."""
        if np.count_nonzero(abs(cells - self._seen) > tuned.CHANGE) < tuned.MIN_COVER:
            return None
        self._seen, key, cells = cells, self._key, self._blur.dot(cells)
        change = cells - key
        weights = self._window.dot(np.minimum(np.maximum(abs(change) - tuned.CHANGE / 2, 0), tuned.CHANGE))
        errors = key.take(self._sources, axis=0)
        errors -= cells
        costs = np.einsum("sap,ap->sp", np.abs(errors, out=errors), weights)
        # On a shaded surface a change of light looks like a shift, so a shift must beat that too.
        relit = key * ((self._across.dot(cells) + 1) / (self._across.dot(key) + 1))
        still = np.minimum(costs[tuned.MAX_SHIFT], self._across.dot(abs(cells - relit) * weights))
        explained = np.maximum(still - costs, 0) / (still + tuned.MATCH_FLOOR)
        votes = np.square(np.square(explained)).dot(self._along)
        best = int((votes * self._prior).argmax())
        shift = best - tuned.MAX_SHIFT if votes[best] >= tuned.MIN_VOTES else 0
        before, self._shift = self._shift, shift
        if shift:
            self._key = cells
            # A lamp that goes out seems to leap from the strip, so a new speed has to be seen twice.
            if min(abs(shift), abs(shift - self._speed)) > tuned.MIN_LENGTH and shift * before <= 0:
                return Step(0, explained[best])
            self._speed = shift
            return Step(shift, explained[best])
        near = key.take(self._sources[tuned.MAX_SHIFT - 1 : tuned.MAX_SHIFT + 2], axis=0)
        if np.count_nonzero(outside(cells, near) > tuned.CHANGE) < 3 * tuned.MIN_COVER:
            return None  # it may be the first part of a cell's travel
        self._key = cells
        change.sort(0)
        # What three quarters of the slices agree on: an item that jumps too far to be matched is not light.
        return Step(0, explained[tuned.MAX_SHIFT], np.clip(0, change[ACROSS // 4], change[-1 - ACROSS // 4]))


def outside(values: np.ndarray, three: np.ndarray) -> np.ndarray:
    """How far `values` lie outside the range of `three`, which is (three, ...) like them."""
    first, second, third = three
    low, high = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    return np.maximum(values - high, low - values)
