"""Makes a model from examples, choosing by cross-validation whatever the recipe leaves open."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from repcam.errors import InputError
from repcam.recognition.classifier import Classifier
from repcam.recognition.model import IGNORE, Activity, Model
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, choices
from repcam.training.folds import split
from repcam.training.metric import learn_space
from repcam.training.radii import Trial, fit_temperature, hard_radius, soft_radii

_LEARNED_FOLDS, _PUBLISHED_FOLDS = 5, 20
_REST_MARGIN = 1.5  # on the longest rest between strokes, since a few clips seldom show the longest there is


class Trained(NamedTuple):
    model: Model
    choice: int
    """Which of each example's `rows` it reads."""


def check_trainable(examples: Sequence[Example]) -> None:
    names = {example.clip.activity for example in examples} - {IGNORE}
    if not names:
        raise InputError(f"there are clips in {IGNORE} only; add a folder for each activity")
    if still := names - {example.clip.activity for example in examples if example.work.wholes}:
        raise InputError(f"{min(still)}: nothing moves in any of its clips; film it closer, or in more light")


def train(examples: Sequence[Example], recipe: Recipe) -> Trained:
    """Clips in which nothing moves are left out."""
    examples = sorted((example for example in examples if example.work.wholes), key=lambda e: e.clip.activity)
    names = sorted({example.clip.activity for example in examples})
    fit = _learned if recipe.metric == "learned" else _published
    folds = list(split(examples, _LEARNED_FOLDS if recipe.metric == "learned" else _PUBLISHED_FOLDS))
    fits = [fit(examples, names, recipe, choice, folds) for choice in range(len(choices(recipe)))]
    choice = int(np.argmax([score for score, _ in fits]))
    classifier = fits[choice][1]
    activities = tuple(
        _activity(name, float(radius), [example for example in examples if example.clip.activity == name])
        for name, radius in zip(names, classifier.radii, strict=True)
    )
    return Trained(Model(choices(recipe)[choice].recipe, activities, classifier), choice)


_Folds = list[tuple[list[int], list[int]]]


def _published(
    examples: list[Example], names: list[str], recipe: Recipe, choice: int, folds: _Folds
) -> tuple[float, Classifier]:
    members = np.concatenate([example.rows[choice].whole for example in examples])
    labels = np.array([names.index(example.clip.activity) for example in examples], np.int32)
    apart = np.array([np.linalg.norm(members - member, axis=1) for member in members.astype(float)])
    score, radius = hard_radius(apart, labels, folds, recipe.radius)
    return score, Classifier(members, labels, np.full(len(names), radius))


def _learned(
    examples: list[Example], names: list[str], recipe: Recipe, choice: int, folds: _Folds
) -> tuple[float, Classifier]:
    trials = []
    for kept, left_out in folds:
        present, space = _space([examples[i] for i in kept], recipe, choice)
        for example in (examples[i] for i in left_out):
            name, rows = example.clip.activity, example.rows[choice]
            if name in present and name != IGNORE:
                distances = np.full((1 + len(rows.windows), len(names)), np.inf)
                distances[:, np.searchsorted(names, present)] = space.distances(
                    np.vstack([rows.whole, rows.windows])
                )
                trials.append(Trial(names.index(name), distances))
    radii = (
        np.full(len(names), recipe.radius)
        if recipe.radius
        else soft_radii(trials, _strangers(examples, recipe, choice), len(names)).round(4)
    )
    right = sum(int(trial.distances[0].argmin()) == trial.label for trial in trials)
    classifier = _space(examples, recipe, choice)[1]
    return right, replace(classifier, radii=radii, temperature=round(fit_temperature(trials, radii), 4))


def _strangers(examples: list[Example], recipe: Recipe, choice: int) -> list[float]:
    """For each clip, how near it comes to another class when its own is left out."""
    examples = [example for example in examples if example.clip.activity != IGNORE]
    names, nearest = sorted({example.clip.activity for example in examples}), []
    for first in range(min(len(names), _LEARNED_FOLDS) if len(names) > 1 else 0):
        left_out = names[first::_LEARNED_FOLDS]
        space = _space([e for e in examples if e.clip.activity not in left_out], recipe, choice)[1]
        wholes = np.concatenate([e.rows[choice].whole for e in examples if e.clip.activity in left_out])
        nearest += space.distances(wholes).min(axis=1).tolist()
    return nearest


def _space(examples: list[Example], recipe: Recipe, choice: int) -> tuple[list[str], Classifier]:
    names = sorted({example.clip.activity for example in examples})
    labels = np.array([names.index(example.clip.activity) for example in examples])
    scales = choices(recipe)[choice].scales() if recipe.normalisation == "log" else None
    ignored = names.index(IGNORE) if IGNORE in names else None
    return names, learn_space([example.rows[choice] for example in examples], labels, scales, ignored)


def _activity(name: str, radius: float, examples: list[Example]) -> Activity:
    """How a class moves is what most of its clips show."""
    bouts = [bout for example in examples for bout in example.bouts]
    cadences = [bout.cadence_hz for bout in bouts if bout.cadence_hz]
    if name == IGNORE:
        return Activity(name, len(examples), radius)
    rest_s = 0.0
    if 2 * sum(any(bout.rest_s for bout in example.bouts) for example in examples) >= len(examples):
        rest_s = max(_REST_MARGIN * max(bout.rest_s for bout in bouts), 2 / median(cadences or [1]))
    travels = 2 * sum(example.work.travels for example in examples) > len(examples)
    cadence_hz = round(median(cadences), 3) if cadences and not travels else None
    return Activity(name, len(examples), radius, cadence_hz, round(rest_s, 1), travels)
