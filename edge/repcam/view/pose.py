"""How far the camera has moved from the view on which the zones were drawn."""

from typing import NamedTuple

import numpy as np

from repcam.rect import Rect

_POINTS = np.linspace(0.05, 0.95, 10)


class Pose(NamedTuple):
    """What lay in the middle of the picture now lies so far `right` and `down`, in fractions of it."""

    right: float = 0.0
    down: float = 0.0
    zoom: float = 0.0
    roll: float = 0.0
    """In radians, clockwise."""

    def terms(self, aspect: float) -> tuple[float, float, float, float, float, float]:
        """(a, b, c, d, e, f): the point (x, y) is now at (ax + by + c, dx + ey + f), all in fractions.

        `aspect` is the picture's width over its height.
        """
        a, b, d = 1 + self.zoom, -self.roll / aspect, self.roll * aspect
        return a, b, self.right + (1 - a - b) / 2, d, a, self.down + (1 - d - a) / 2

    def distance(self, other: "Pose") -> float:
        """Roughly the farthest that any point lies from where the other has it."""
        right, down, zoom, roll = (a - b for a, b in zip(self, other, strict=True))
        return max(abs(right), abs(down)) + (abs(zoom) + abs(roll)) / 2

    def share_in_view(self, area: Rect, aspect: float) -> float:
        a, b, c, d, e, f = self.terms(aspect)
        x = area.left + (area.right - area.left) * _POINTS
        y = area.top + (area.bottom - area.top) * _POINTS[:, None]
        return float(np.mean((abs(a * x + b * y + c - 0.5) <= 0.5) & (abs(d * x + e * y + f - 0.5) <= 0.5)))


UNMOVED = Pose()
