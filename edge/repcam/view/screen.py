"""Watches what hid a zone when repcam last stopped, until it goes.

No look of a machine outlasts a restart, since a worker would show in it. So the first look is taken to be of
the thing in front, and the zone is in sight again once most of its place looks different.
"""

import numpy as np

from repcam.view.tiles import UNIT

_SAME = 0.7  # a likeness


class Screen:
    def __init__(self, t: float, tiles: np.ndarray, place: np.ndarray) -> None:
        """`place` says how much the work moves in each of the tiles."""
        self.since_t, self._tiles, self._place = t, tiles.astype(np.int32), place

    def is_there(self, tiles: np.ndarray) -> bool:
        is_same = (tiles * self._tiles).sum(axis=1) > _SAME * UNIT**2
        return bool(2 * self._place @ is_same > self._place.sum())
