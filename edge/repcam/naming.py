"""Gives motion a name from a bundle, over several looks, so that one odd window decides nothing."""

from typing import NamedTuple

import numpy as np

from repcam.classifier import MAX_RADIUS
from repcam.events import UNKNOWN
from repcam.model import Activity, Look, Model
from repcam.trace import Trace

_NEWEST = 0.5  # the newest look's share in the running mean
_LENIENCE = 1.15  # a look is shorter than the clips that set the radii, and from another camera


class Opinion(NamedTuple):
    name: str
    """An activity, or `unknown`."""
    nearest: Activity
    reach: float
    confidence: float
    looks: int
    """How many looks in a row have led to this name."""
    latest: str
    """The name by the newest look alone."""


class Namer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._labels = {activity.name: label for label, activity in enumerate(model.activities)}
        room = max(MAX_RADIUS / float(model.classifier.radii.max()), 1.0)
        self._lenience = min(_LENIENCE, room) if model.recipe.metric == "learned" else 1.0
        self.forget()

    def forget(self) -> None:
        self._distances: np.ndarray | None = None
        self._last, self._looks = UNKNOWN, 0

    def judge(self, trace: Trace, look: Look, if_known: bool = False) -> Opinion:
        """With `if_known`, a look that fits no activity changes nothing."""
        model = self._model
        distances = model.distances(trace, look) / self._lenience
        latest = model.classifier.decide(distances)
        if if_known and model.name(latest) == UNKNOWN:
            return Opinion(UNKNOWN, model.activities[latest.label], latest.reach, 0.0, 0, UNKNOWN)
        verdict = latest
        if self._distances is not None:
            distances = self._distances + _NEWEST * (distances - self._distances)
            verdict = model.classifier.decide(distances)
        self._distances, name = distances, model.name(verdict)
        self._last, self._looks = name, self._looks + 1 if name == self._last else 1
        nearest = model.activities[verdict.label]
        return Opinion(name, nearest, verdict.reach, verdict.confidence, self._looks, model.name(latest))

    def reach(self, name: str) -> float:
        """How far out the looks so far lie from this activity, in its radii."""
        if self._distances is None:
            return 0.0
        return self._model.classifier.reach(self._distances, self._labels[name])
