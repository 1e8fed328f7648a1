"""Watches what hid a zone when repcam last stopped, until work is seen there.

No look of a machine outlasts a restart, since a worker would show in it. So the first look is taken to be of
the thing in front, and the zone is in sight while most of its place has looked different for some seconds.
"""

import numpy as np

from repcam.view.tiles import UNIT

_SAME = 0.7  # a likeness
_GONE_S = 5.0  # someone may pass before it, or the camera be knocked


class Screen:
    def __init__(self, t: float, tiles: np.ndarray, place: np.ndarray) -> None:
        """`place` says how much the work moves in each of the tiles."""
        self._tiles, self._place, self._seen_t = tiles.astype(np.int32), place, t
        self.hidden_t: float | None = t

    def look(self, t: float, tiles: np.ndarray) -> None:
        is_same = (tiles * self._tiles).sum(axis=1) > _SAME * UNIT**2
        if 2 * self._place @ is_same > self._place.sum():
            self._seen_t, self.hidden_t = t, t if self.hidden_t is None else self.hidden_t
        elif t - self._seen_t > _GONE_S:
            self.hidden_t = None
