"""Takes a glance about twice a second, for the camera's mount and for the zones' covers."""

import math

import numpy as np

from repcam.sources.frame import Frame
from repcam.view.correction import Corrector
from repcam.view.glance import COLUMNS, ROWS, Glance
from repcam.view.mount import Mount
from repcam.view.pose import UNMOVED
from repcam.view.tiles import LENGTH, TILES, describe, find_stirred

_LEAST_S, _SPREAD_S = 0.3, 0.4  # between looks: an even pace would see only a few phases of a steady machine
_GOLDEN = (math.sqrt(5) - 1) / 2
_SMALLEST = 16  # pixels
_NONE = np.zeros(TILES, bool)


class Lookout:
    def __init__(self) -> None:
        self.mount, self._correct = Mount(), Corrector()
        self.tiles, self.is_new = np.zeros((TILES, LENGTH), np.int8), False
        """Of the last look, and whether they differ from those before."""
        self.stirred = _NONE
        """Those that something has newly passed through."""
        self._before, self._unrest = self.tiles.copy(), np.zeros(TILES)
        self.has_shifted = False
        """Whether that look changed the pose, so that the corrected frames jump."""
        self._edges, self._glance = np.zeros((3, ROWS, COLUMNS), np.float32), Glance(_SMALLEST, _SMALLEST)
        self._looks, self._looked_t, self._due_t, self._pose = 0, -math.inf, -math.inf, UNMOVED

    def look(self, frame: Frame) -> bool:
        """Whether a look was due."""
        if self._looked_t <= frame.t < self._due_t or min(frame.luma.shape) < _SMALLEST:
            return False
        self._looks, self._looked_t = self._looks + 1, frame.t
        self._due_t = frame.t + _LEAST_S + _SPREAD_S * (self._looks * _GOLDEN % 1)
        if frame.luma.shape != self._glance.shape:
            self._glance = Glance(*frame.luma.shape)
        is_new = self._glance.take(frame)
        self.mount.look(self._glance, frame.t, is_new=is_new)
        pose = self.mount.bearings.pose
        self.has_shifted, self._pose = pose != self._pose, pose
        self.is_new = is_new or self.has_shifted
        self.stirred = np.empty(TILES, bool) if self.is_new else _NONE
        if self.is_new:
            describe(self._glance.edges(pose, self._edges), self.tiles)
            find_stirred(self.tiles, self._before, self._unrest, self._looks, self.stirred)
        return True

    def corrected(self, frame: Frame) -> Frame:
        return self._correct(frame, self._pose)
