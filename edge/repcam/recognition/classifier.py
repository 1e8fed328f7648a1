"""The radius based classifier: hard in the features' own space, as published, or soft in a learned one.

In the soft form each member's vote fades with its distance, and has a learned weight for each class. The
sum is given back as a distance: that at which a single member would cast such a vote.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from repcam.recognition.metric import Metric

SOFTNESS = 0.67
"""In the learned space, members count less by a factor of e for each this much of squared distance."""
TEMPERATURE = 0.14
"""Of confidence, where a bundle's own clips say nothing else."""
NONE_WEIGHT = 0.5
"""Of "none of them", against a class as far away: two in three of the starts at the radius are right."""


class Verdict(NamedTuple):
    label: int
    relative_distance: float
    """How far out it lies, in that class's radii: inside is below 1."""
    confidence: float


def radius_distances(apart: np.ndarray, firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The papers' equations 6 and 7: 1 less the share of each class's members that lie within the radius.

    `apart` is (..., member) in radii, and `firsts` is where each class begins. The nearest member breaks
    ties, and ranks the classes that have none within the radius.
    """
    within, nearest = np.add.reduceat(apart < 1, firsts, -1, int), np.minimum.reduceat(apart, firsts, -1)
    return np.where(within > 0, (1 - within / sizes) + 1e-7 * nearest.astype(float), nearest)


@dataclass(frozen=True)
class Classifier:
    members: np.ndarray
    """float32 (member, dimension), sorted by class."""
    labels: np.ndarray
    radii: np.ndarray
    """One for each class."""
    metric: Metric | None = None
    """None for the published classifier."""
    weights: np.ndarray | None = None
    """float32 (member, class), of the soft votes."""
    temperature: float = TEMPERATURE
    """Fitted so that confidence is the share of such verdicts that are right."""
    softness: float = SOFTNESS

    def place(self, features: np.ndarray) -> np.ndarray:
        """Where features lie among the members."""
        return self.metric.place(features) if self.metric else features

    def votes(self, points: np.ndarray) -> np.ndarray:
        """(..., member) in a learned space: 0 for a point at right angles to the member."""
        return np.exp((points @ self.members.T - 1) * (2 / self.softness)) - np.exp(-2 / self.softness)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """From (..., feature) to (..., class)."""
        if self.metric:
            votes = self.votes(self.place(features)) @ self.weights
            unrelated = np.exp(-2 / self.softness)
            nearness = np.clip(unrelated + (1 - unrelated) * votes, unrelated**2, 1)
            return np.sqrt(-self.softness * np.log(nearness))
        firsts, sizes = self._classes
        apart = np.linalg.norm(self.members - features[..., None, :], axis=-1)
        return radius_distances(apart / self.radii[self.labels], firsts, sizes)

    def decide(self, distances: np.ndarray, label: int | None = None) -> Verdict:
        """On the class with that `label`, or else on the nearest."""
        label = int(distances.argmin()) if label is None else label
        relative_distance = self.relative_distance(distances, label)
        if self.metric is None:
            shares = np.maximum(1 - distances, 0)
            return Verdict(label, relative_distance, float(shares[label] / max(shares.sum(), 1e-9)))
        # "None of them" competes as if it lay on the radius.
        rivals = np.append(distances, self.radii[label]).astype(np.float64) + 1e-6
        odds = (rivals.min() / rivals) ** (1 / self.temperature)
        odds[-1] *= NONE_WEIGHT
        return Verdict(label, relative_distance, float(odds[label] / odds.sum()))

    def relative_distance(self, distances: np.ndarray, label: int) -> float:
        return float(distances[label] / (1 if self.metric is None else self.radii[label]))

    @cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.labels, return_index=True)[1], np.bincount(self.labels)
