"""The learned space: a sphere, on which the differences between takes of one activity count for little."""

from typing import NamedTuple

import numpy as np


class Metric(NamedTuple):
    """Standardises features, and then changes them along a few axes only, which keeps it small and quick."""

    centre: np.ndarray
    spread: np.ndarray
    axes: np.ndarray
    """(axis, feature), orthonormal."""
    mixing: np.ndarray
    """(axis, axis): what is added to a point's coordinates on the axes, for each unit of them."""

    def place(self, features: np.ndarray) -> np.ndarray:
        """From (..., feature) to points of length 1."""
        points = (features - self.centre) / self.spread
        points += points @ self.axes.T @ self.mixing @ self.axes
        return points / (np.sqrt(np.square(points).sum(axis=-1, keepdims=True)) + 1e-9)
