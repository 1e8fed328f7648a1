"""What the device knows: the part of a bundle that recognition needs."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from repcam.cycles.lessons import Lesson
from repcam.errors import InputError
from repcam.events import IDLE, REPEATING, UNKNOWN
from repcam.motion.moments import MaskSetting
from repcam.recognition.classifier import Classifier, Verdict
from repcam.recognition.features.describe import Describer
from repcam.recognition.recipe import Recipe

IGNORE = "_ignore"
"""The class of motion to turn away."""


def activity_name(typed: str, known: Iterable[str] = ()) -> str:
    """Spelt as in `known`, so that a stray capital or space makes no second activity."""
    name = unicodedata.normalize("NFC", " ".join(typed.encode(errors="replace").decode().split()))
    if not 0 < len(name) <= 64 or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InputError("Give the activity a name of 1 to 64 characters.")
    if name.casefold() in (IDLE, UNKNOWN, REPEATING, IGNORE):
        raise InputError(f"repcam uses the name {name!r} itself; choose another.")
    return {unicodedata.normalize("NFC", one).casefold(): one for one in known}.get(name.casefold(), name)


class Activity(Struct, frozen=True, forbid_unknown_fields=True):
    """A class, with what its clips showed of how it moves."""

    name: Annotated[str, Meta(min_length=1)]
    clips: int
    radius: Annotated[float, Meta(gt=0, le=1e12)]
    cadence_hz: float | None = None
    """Its usual cadence; None if its clips have no rhythm on the spot."""
    rest_s: Annotated[float, Meta(ge=0, le=600)] = 0.0
    """For single strokes at no steady pace, the longest rest between two."""
    travels: bool = False
    """It crosses the picture, like walking, so it starts without a rhythm on the spot."""


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    activities: tuple[Activity, ...]
    """In the order of the classifier's labels."""
    classifier: Classifier
    digest: str = ""
    lessons: tuple[Lesson, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """The names that can start."""
        return tuple(activity.name for activity in self.activities if activity.name != IGNORE)

    @property
    def needs_colour(self) -> bool:
        return self.recipe.colour

    @property
    def rest_s(self) -> float:
        """The longest rest between single strokes, or 0 if no activity is of that kind."""
        return max(activity.rest_s for activity in self.activities)

    def rest_of(self, name: str | None) -> float:
        return next((activity.rest_s for activity in self.activities if activity.name == name), 0.0)

    @property
    def masks(self) -> list[MaskSetting]:
        recipe = self.recipe
        return [MaskSetting(recipe.threshold or 0, recipe.neighbours or 0)] if recipe.reads_moments else []

    @cached_property
    def describe(self) -> Describer:
        return Describer(self.recipe)

    def name(self, verdict: Verdict) -> str:
        name = self.activities[verdict.label].name
        return name if verdict.relative_distance < 1 and name != IGNORE else UNKNOWN

    def closed_verdict(self, distances: np.ndarray) -> Verdict:
        """The nearest activity, leaving out the class to turn away."""
        ignored = [activity.name == IGNORE for activity in self.activities]
        return self.classifier.decide(np.where(ignored, np.inf, distances))

    def doubt(self, verdict: Verdict) -> float:
        """The confidence in `unknown`."""
        return verdict.confidence if self.activities[verdict.label].name == IGNORE else 1 - verdict.confidence
