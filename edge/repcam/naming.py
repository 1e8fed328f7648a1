"""Gives motion a name from a bundle, over several looks, so that one odd window decides nothing."""

from typing import NamedTuple

import numpy as np

from repcam.events import UNKNOWN
from repcam.model import Activity, Look, Model
from repcam.trace import Trace

_NEWEST = 0.5  # the newest look's share in the running mean
_LENIENCE = 1.1  # a look is shorter than the clips that set the radii, and lies about this much further out


class Opinion(NamedTuple):
    name: str
    """An activity, or `unknown`."""
    nearest: Activity
    reach: float
    confidence: float
    looks: int
    """How many looks in a row have led to this name."""


class Namer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._labels = {activity.name: label for label, activity in enumerate(model.activities)}
        self.forget()

    def forget(self) -> None:
        self._distances: np.ndarray | None = None
        self._last, self._looks = UNKNOWN, 0

    def judge(self, trace: Trace, look: Look) -> Opinion:
        model = self._model
        distances = model.distances(trace, look) / (_LENIENCE if model.recipe.metric == "learned" else 1)
        if self._distances is not None:
            distances = self._distances + _NEWEST * (distances - self._distances)
        self._distances = distances
        verdict = model.classifier.decide(distances)
        name = model.name(verdict)
        self._last, self._looks = name, self._looks + 1 if name == self._last else 1
        return Opinion(name, model.activities[verdict.label], verdict.reach, verdict.confidence, self._looks)

    def reach(self, name: str) -> float:
        """How far out the looks so far lie from this activity, in its radii."""
        if self._distances is None:
            return 0.0
        return self._model.classifier.reach(self._distances, self._labels[name])
