"""Sets radii by what they let in, and confidence, from clips that were left out of training.

A wrong name is worse than none, so a radius never reaches the nearest few of the rendered other motions.
Within that limit it holds most left-out clips of the taught activities. If an activity that is left out
whole lands further away still, there is room, and most of it is taken: the mounted camera will see things
otherwise than the clips did. All classes share the radius, as a few clips cannot give each its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.recognition.classifier import NONE_WEIGHT, TEMPERATURE, radius_distances

_OTHERS_LET_IN = 0.05
_STRANGERS_LET_IN = 0.1  # of the clips of activities that were left out whole
_HELD = 0.9  # of the left-out clips of taught activities
_ROOM_TAKEN = 0.75
_LEAST, _MOST = 0.4, 0.97  # on the sphere, unrelated motion lies about 1.4 away
_MOST_ALONE = 0.82  # with no second activity to show how near other work comes
_TEMPERATURES = TEMPERATURE * np.geomspace(0.25, 4, 25)
_PRIOR_TRIALS = 3  # how strongly the temperature is held to the usual one


class Trial(NamedTuple):
    """A clip that was left out."""

    label: int | None
    """None if its whole activity was left out."""
    distances: np.ndarray
    """To each class; infinite to one that had no clip left."""


def soft_radius(trials: Sequence[Trial], others: np.ndarray) -> float:
    """`others` is how near each of the other motions comes to any class."""
    own = [trial.distances.min() for trial in trials if trial.distances.argmin() == trial.label]
    strangers = [trial.distances.min() for trial in trials if trial.label is None]
    limit = _MOST if strangers else _MOST_ALONE
    if len(others):
        limit = min(np.quantile(others, _OTHERS_LET_IN), limit)
    needed = np.quantile(own, _HELD) if own else _LEAST
    clear = min(np.quantile(strangers, _STRANGERS_LET_IN), limit) if strangers else limit
    return float(max(min(needed + _ROOM_TAKEN * max(clear - needed, 0), limit), _LEAST))


class LetIn(NamedTuple):
    """The shares of untaught motion that lie inside the radius; None where there was none to try."""

    activities: float | None = None
    """Of each activity's clips, when it is left out whole."""
    other_motion: float | None = None


def let_in(trials: Sequence[Trial], others: np.ndarray, radius: float) -> LetIn:
    strangers = [trial.distances.min() for trial in trials if trial.label is None]
    return LetIn(
        *(
            round(float(np.less(some, radius).mean()), 4) if len(some) else None
            for some in (strangers, others)
        )
    )


def fit_temperature(trials: Sequence[Trial], radius: float) -> float:
    """The one under which the truth is likeliest, for the trials that would have been given a name."""
    named = [trial for trial in trials if trial.distances.min() < radius]
    if not named:
        return TEMPERATURE
    nearest = np.array([trial.distances.min() for trial in named]) + 1e-6
    rivals = np.array([np.append(np.sort(trial.distances)[1:], radius) for trial in named]) + 1e-6
    signs = np.array([1 if trial.distances.argmin() == trial.label else -1 for trial in named])

    def cost(temperature: float) -> float:
        odds = (nearest[:, None] / rivals) ** (1 / temperature)
        against = np.log(odds[:, :-1].sum(axis=1) + NONE_WEIGHT * odds[:, -1] + 1e-300)
        return np.logaddexp(0, signs * against).sum() + _PRIOR_TRIALS * np.log(temperature / TEMPERATURE) ** 2

    return float(min(_TEMPERATURES, key=cost))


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
