"""Lays the classes out as circles, with each tested clip at its true distance from its own.

The classifier's space has too many dimensions to flatten, so only that distance is to scale. Units are radii.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.recognition.model import IGNORE, Model
from repcam.training.validate import Outcome
from repcam.training.verdict.scores import is_right

FARTHEST = 1.35
_APART = 3.3  # leaves room for the farthest clips and a name
_FAN, _WIDEST_FAN = 0.3, 1.4  # radians between clips that point the same way, and for all of them


class Dot(NamedTuple):
    place: complex
    outcome: Outcome
    is_right: bool


class ClipMap(NamedTuple):
    centres: dict[str, complex]
    dots: list[Dot]
    size: complex


def lay_out(model: Model, outcomes: Sequence[Outcome]) -> ClipMap:
    members, labels = model.classifier.members, model.classifier.labels
    means = [members[labels == i].mean(axis=0) for i, a in enumerate(model.activities) if a.name != IGNORE]
    places, size = _on_a_grid(np.array(means))
    centres = dict(zip(model.classes, places, strict=True))
    fans = defaultdict(list)
    for outcome in outcomes:
        if outcome.truth != IGNORE and outcome.example.work.wholes:
            rivals = [name for name in outcome.relative_distances if name not in (outcome.truth, IGNORE)]
            fans[outcome.truth, min(rivals, key=outcome.relative_distances.__getitem__, default=None)].append(
                outcome
            )
    dots = []
    for (name, rival), fan in fans.items():
        step = min(_FAN, _WIDEST_FAN / len(fan)) if rival else math.tau / len(fan)
        towards = np.angle(centres[rival] - centres[name]) if rival else 0.0
        for i, outcome in enumerate(fan):
            way = complex(np.exp(1j * (towards + step * (i - (len(fan) - 1) / 2))))
            dots.append(
                Dot(
                    centres[name] + min(outcome.relative_distances[name], FARTHEST) * way,
                    outcome,
                    is_right(outcome),
                )
            )
    return ClipMap(centres, dots, size)


def _on_a_grid(means: np.ndarray) -> tuple[list[complex], complex]:
    """Rows follow the classes' main difference and columns the next, so like ones tend to be neighbours."""
    axes = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0]
    columns = math.ceil(math.sqrt(len(means)))
    order, places = np.argsort(axes[:, 0]), [0j] * len(means)
    for row, first in enumerate(range(0, len(means), columns)):
        some = sorted(order[first : first + columns], key=lambda i: axes[i, min(1, axes.shape[1] - 1)])
        for column, i in enumerate(some):
            places[i] = _APART * complex(column + (columns - len(some) + 1) / 2, row + 0.5)
    return places, _APART * complex(columns, math.ceil(len(means) / columns))
