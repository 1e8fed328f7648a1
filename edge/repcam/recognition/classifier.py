"""The radius based classifier: hard in the features' own space, as published, or soft in a learned one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

SOFTNESS = 0.1
"""In the learned space, members count less by a factor of e for each this much of squared distance."""
MAX_RADIUS = 1.2
"""In the learned space, where unrelated motion lies about 1.4 away."""


class Verdict(NamedTuple):
    label: int
    """The nearest class."""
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
    centre: np.ndarray | None = None
    projection: np.ndarray | None = None
    """float32 (feature, dimension), into the learned space; None for the published classifier."""
    temperature: float = SOFTNESS
    """Fitted so that confidence is the share of such verdicts that are right."""

    def place(self, features: np.ndarray) -> np.ndarray:
        """Where features lie among the members. The learned space is a sphere: only direction counts."""
        if self.projection is None:
            return features
        points = (features - self.centre) @ self.projection
        return points / (np.sqrt(np.square(points).sum(axis=-1, keepdims=True)) + 1e-9)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """From (..., feature) to (..., class)."""
        firsts, sizes = self._classes
        if self.projection is not None:
            weights = np.exp((self.place(features) @ self.members.T - 1) * (2 / SOFTNESS))
            return np.sqrt(np.maximum(-SOFTNESS * np.log(np.add.reduceat(weights, firsts, -1) / sizes), 0))
        apart = np.linalg.norm(self.members - features[..., None, :], axis=-1)
        return radius_distances(apart / self.radii[self.labels], firsts, sizes)

    def decide(self, distances: np.ndarray) -> Verdict:
        """`distances` may be a mean over several windows."""
        label = int(distances.argmin())
        relative_distance = self.relative_distance(distances, label)
        if self.projection is None:
            shares = np.maximum(1 - distances, 0)
            return Verdict(label, relative_distance, float(shares[label] / max(shares.sum(), 1e-9)))
        # "None of them" competes as if it lay on the radius.
        rivals = np.append(distances, self.radii[label]).astype(np.float64) ** 2
        odds = np.exp((rivals.min() - rivals) / self.temperature)
        return Verdict(label, relative_distance, float(odds[label] / odds.sum()))

    def relative_distance(self, distances: np.ndarray, label: int) -> float:
        return float(distances[label] / (1 if self.projection is None else self.radii[label]))

    @cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.labels, return_index=True)[1], np.bincount(self.labels)
