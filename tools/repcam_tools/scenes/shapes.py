"""Items for a belt that are no boxes."""

from collections.abc import Callable

import cv2
import numpy as np

Shape = Callable[[np.random.Generator], np.ndarray]
"""Gives an item's grey levels, with 0 where it is not. It travels along the columns."""

_ACROSS, _ALONG = np.indices((96, 96)) / 47.5 - 1


def bottle(rng: np.random.Generator) -> np.ndarray:
    """From the side: dull glass with a glint, a cap, and a label that each has turned its own way."""
    half_width = np.interp(_ACROSS, (-1, -0.6, -0.25, 1), (0.35, 0.35, 1, 1))
    grey = 105 - 18 * _ALONG**2 + 35 * np.exp(-(((_ALONG + 0.4) / 0.2) ** 2)) + rng.normal(0, 3)
    label = 150 + 22 * np.sin(2 * _ALONG + rng.uniform(0, 2 * np.pi)) - 25 * _ALONG**2
    grey = np.where(_ACROSS < -0.85, 190, np.where(abs(_ACROSS - 0.35) < 0.3, label, grey))
    return np.where(abs(_ALONG) <= half_width, grey, 0)


def can(rng: np.random.Generator) -> np.ndarray:
    """From above: a bright rim, and a tab that points anywhere."""
    radius, angle = np.hypot(_ACROSS, _ALONG), rng.uniform(0, 2 * np.pi)
    tab = np.hypot(_ACROSS - 0.4 * np.sin(angle), _ALONG - 0.4 * np.cos(angle)) < 0.25
    return np.where(radius > 1, 0, np.where(radius > 0.8, 200, np.where(tab, 110, 150)))


def bone(rng: np.random.Generator) -> np.ndarray:
    """A white part with a waist."""
    return np.where(abs(_ACROSS) < np.where(abs(_ALONG) < rng.uniform(0.2, 0.3), 0.35, 1), 235, 0)


def bracket(rng: np.random.Generator) -> np.ndarray:
    """A white U, with its arms ahead or behind."""
    return np.where((abs(_ACROSS) > 0.45) | (rng.choice((-1, 1)) * _ALONG > 0.5), 235, 0)


def tee(rng: np.random.Generator) -> np.ndarray:
    """A white part that steps from narrow to wide, or back."""
    return np.where((abs(_ACROSS) < 0.4) | (rng.choice((-1, 1)) * _ALONG > 0), 235, 0)


class Cutout:
    def __init__(self, levels: np.ndarray, size_px: tuple[float, float]) -> None:
        size = round(size_px[0]), round(size_px[1])
        planes = np.dstack([levels, levels > 0]).astype(np.float32)
        self._planes = cv2.resize(planes, size, interpolation=cv2.INTER_AREA)

    def place(self, canvas: np.ndarray, x: float, y: float, angle: float) -> None:
        height, width = self._planes.shape[:2]
        if not (-width < x < canvas.shape[1] + width and -width < y < canvas.shape[0] + width):
            return
        matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -np.degrees(angle), 1)
        matrix[:, 2] += np.array((x - (width - 1) / 2, y - (height - 1) / 2))
        paint, cover = cv2.split(cv2.warpAffine(self._planes, matrix, canvas.shape[::-1]))
        canvas[:] = canvas * (1 - cover) + paint
