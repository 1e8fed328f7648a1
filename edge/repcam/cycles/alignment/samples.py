"""The lattice's motion as vectors, at a chosen rate."""

from collections import deque
from typing import NamedTuple, TypeVar

import numpy as np

from repcam.cycles.alignment import parameters as tuned
from repcam.cycles.history import AREA, CHANNELS, PIXEL, TICK_HZ

_Energy = TypeVar("_Energy", float, np.ndarray)


class Motion(NamedTuple):
    t: float
    """The middle of the time that it spans."""
    vector: np.ndarray
    """float32 (node, channel): normal flow to the right and down, and the change of brightness."""


class Sampler:
    def __init__(self, stride: int) -> None:
        """`stride` is in ticks."""
        self.stride, self.step_s = stride, stride / TICK_HZ
        self._totals: deque[np.ndarray] = deque(maxlen=min(tuned.SPAN, stride + 1) + 1)

    def sample(self, totals: np.ndarray, t: float) -> Motion:
        """From the history's totals at `t`, once a stride."""
        self._totals.append(totals)
        moved = (totals - self._totals[0]).reshape(-1, CHANNELS)[:, :AREA].astype(np.float32) / PIXEL
        scale = (np.einsum("ij,ij->i", moved, moved) + 1) ** ((tuned.COMPRESSION - 1) / 2)
        return Motion(t - (len(self._totals) - 1) * self.step_s / 2, moved * scale[:, None])


def mass(energy: _Energy, typical_energy: float) -> _Energy:
    """Near 1 for motion at any speed, and near 0 for stillness."""
    return energy / (energy + tuned.QUIET**2 * typical_energy + tuned.FLOOR**2)


def contrast(similarity: np.ndarray, mean: np.ndarray | float) -> np.ndarray:
    """What is left of a similarity once that which holds at any phase is taken off."""
    common = np.maximum(mean, 0)
    return (similarity - common) / (1 - np.minimum(common, tuned.MOST_COMMON))
