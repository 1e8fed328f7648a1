"""Sets radii and confidence from clips that were left out, since trained ones always lie too close."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.recognition.classifier import MAX_RADIUS, SOFTNESS, radius_distances

_HELD, _LET_IN = 0.88, 0.02  # the shares of a class's own new clips, and of other classes', inside a radius
_WIDENING, _WIDE, _WIDEST = 1.35, 0.92, 1.0  # where it is safe, a radius grows by this factor, within these
_SAFE_ALONE = 0.95  # with no other class to try
_LEAST = 0.5
_BORROWED_CLIPS = 40
_TEMPERATURES = np.geomspace(0.04, 0.5, 24)


class Trial(NamedTuple):
    """A clip that was left out."""

    label: int
    distances: np.ndarray
    """(window, class), the whole clip first; infinite to a class that had no clip left."""


def soft_radii(trials: Sequence[Trial], strangers: Sequence[float], classes: int) -> np.ndarray:
    """Radii that hold most new clips of each class, and beyond that are as wide as is safe.

    The mounted camera sees things otherwise than the training clips did, so width is worth having.
    `strangers` is how near the clips of classes that were left out whole came to any other.
    """
    right = [trial for trial in trials if trial.distances[0].argmin() == trial.label]
    safe = float(np.quantile(strangers, _LET_IN)) if len(strangers) else _SAFE_ALONE
    if not right:
        return np.full(classes, min(max(safe, _LEAST), _WIDE))
    labels = np.array([trial.label for trial in right])
    own = np.array([trial.distances[0, trial.label] for trial in right])
    needed = float(np.quantile(own, _HELD))
    shared = max(needed, min(safe, max(_WIDENING * needed, _WIDE), _WIDEST))
    # A class with few clips borrows from the others.
    sizes, sums = np.bincount(labels, minlength=classes), np.bincount(labels, own - own.mean(), classes)
    return np.clip(shared + sums / (sizes + _BORROWED_CLIPS), _LEAST, MAX_RADIUS)


def fit_temperature(trials: Sequence[Trial], radii: np.ndarray) -> float:
    """The one under which the left-out windows' true classes are likeliest."""
    if not trials:
        return SOFTNESS
    squares = np.concatenate([trial.distances for trial in trials]) ** 2
    labels = np.concatenate([[trial.label] * len(trial.distances) for trial in trials])
    rivals = np.column_stack([squares, radii[squares.argmin(axis=1)] ** 2])
    gaps = rivals[np.arange(len(labels)), labels, None] - rivals
    return float(
        min(_TEMPERATURES, key=lambda temperature: np.logaddexp.reduce(gaps / temperature, axis=1).mean())
    )


def hard_radius(
    apart: np.ndarray, labels: np.ndarray, folds: Sequence[tuple[list[int], list[int]]], radius: float | None
) -> tuple[float, float]:
    """The share of left-out clips that the published classifier names rightly at its best radius, and that.

    `apart` is (clip, clip), sorted by label. A given `radius` is the only one tried.
    """
    distances = apart[apart > 0]
    if not len(distances):
        return 0.0, radius or 1.0
    if not folds:
        return 0.0, radius or float(distances.min() / 2)
    radii = np.array([radius]) if radius else np.quantile(distances, np.geomspace(0.005, 1, 60)) * 1.001
    right = np.zeros(len(radii))
    for train, test in folds:
        present, firsts, sizes = np.unique(labels[train], return_index=True, return_counts=True)
        for i, candidate in enumerate(radii):
            ranks = radius_distances(apart[np.ix_(test, train)] / candidate, firsts, sizes)
            right[i] += ((present[ranks.argmin(axis=1)] == labels[test]) & (ranks.min(axis=1) < 1)).sum()
    # Smoothing prefers a broad plateau to a lucky peak.
    best = int(np.convolve(np.pad(right, 1, "edge"), (0.25, 0.5, 0.25), "valid").argmax())
    return float(right[best] / len(labels)), float(radii[best])
