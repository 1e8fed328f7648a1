"""Makes a model from examples, choosing by cross-validation whatever the recipe leaves open."""

from collections.abc import Iterator, Sequence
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
from repcam.training.others import other_motion
from repcam.training.radii import LetIn, Trial, fit_temperature, hard_radius, let_in, soft_radius

_LEARNED_FOLDS, _PUBLISHED_FOLDS = 5, 20
_REST_MARGIN = 1.5  # on the longest rest between strokes, since a few clips seldom show the longest there is


class Trained(NamedTuple):
    model: Model
    choice: int
    """Which of each example's `rows` it reads."""
    let_in: LetIn = LetIn()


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
    choice = int(np.argmax([score for score, *_ in fits]))
    _, classifier, admitted = fits[choice]
    activities = tuple(
        _activity(name, float(radius), [example for example in examples if example.clip.activity == name])
        for name, radius in zip(names, classifier.radii, strict=True)
    )
    lessons = tuple(example.clip.lesson for example in examples if example.clip.cycles)
    model = Model(choices(recipe)[choice].recipe, activities, classifier, lessons=lessons)
    return Trained(model, choice, admitted)


_Folds = list[tuple[list[int], list[int]]]


def _published(
    examples: list[Example], names: list[str], recipe: Recipe, choice: int, folds: _Folds
) -> tuple[float, Classifier, LetIn]:
    members = np.concatenate([example.rows[choice].whole for example in examples])
    labels = np.array([names.index(example.clip.activity) for example in examples], np.int32)
    apart = np.array([np.linalg.norm(members - member, axis=1) for member in members.astype(float)])
    score, radius = hard_radius(apart, labels, folds, recipe.radius)
    return score, Classifier(members, labels, np.full(len(names), radius)), LetIn()


def _learned(
    examples: list[Example], names: list[str], recipe: Recipe, choice: int, folds: _Folds
) -> tuple[float, Classifier, LetIn]:
    kept, ignored = (
        set(range(len(examples))),
        {i for i, e in enumerate(examples) if e.clip.activity == IGNORE},
    )
    taught = [name for name in names if name != IGNORE]
    if len(taught) > 1 and not recipe.radius:
        for first in range(min(len(taught), _LEARNED_FOLDS)):
            left_out = [i for i, e in enumerate(examples) if e.clip.activity in taught[first::_LEARNED_FOLDS]]
            folds = [*folds, (sorted(kept - set(left_out)), left_out)]
    trials = [
        trial
        for train_on, tests in folds
        for trial in _trials(
            [examples[i] for i in train_on],
            [examples[i] for i in tests if i not in ignored],
            names,
            recipe,
            choice,
        )
    ]
    space = _space(examples, recipe, choice)[1]
    others = space.distances(_others(recipe, choice)[1::2])[:, np.isin(names, taught)].min(axis=1)
    radius = recipe.radius or round(soft_radius(trials, others), 4)
    right = sum(int(trial.distances.argmin()) == trial.label for trial in trials)
    temperature = round(fit_temperature(trials, radius), 4)
    return (
        right,
        replace(space, radii=np.full(len(names), radius), temperature=temperature),
        let_in(trials, others, radius),
    )


def _trials(
    examples: list[Example], tests: list[Example], names: list[str], recipe: Recipe, choice: int
) -> Iterator[Trial]:
    """Each test is judged by its first window or whole, whichever is nearer, as `run` has both chances."""
    present, space = _space(examples, recipe, choice)
    for test in tests if present != [IGNORE] else ():
        name, rows = test.clip.activity, test.rows[choice]
        views = np.full((2, len(names)), np.inf)
        found = space.distances(np.vstack([rows.whole, rows.windows[0]]))
        views[:, np.searchsorted(names, present)] = np.where(np.isin(present, IGNORE), np.inf, found)
        yield Trial(names.index(name) if name in present else None, min(views, key=np.min))


def _space(examples: list[Example], recipe: Recipe, choice: int) -> tuple[list[str], Classifier]:
    """It sees every second of the other motions, which leaves the rest to test it."""
    names = sorted({example.clip.activity for example in examples})
    labels = np.array([names.index(example.clip.activity) for example in examples])
    scales = choices(recipe)[choice].scales() if recipe.normalisation == "log" else None
    ignored = names.index(IGNORE) if IGNORE in names else None
    rows = [example.rows[choice] for example in examples]
    return names, learn_space(rows, labels, ignored, scales, _others(recipe, choice)[::2])


def _others(recipe: Recipe, choice: int) -> np.ndarray:
    return other_motion(choices(recipe)[choice])


def _activity(name: str, radius: float, examples: list[Example]) -> Activity:
    """How a class moves is what most of its clips show."""
    bouts = [bout for example in examples for bout in example.bouts if not bout.is_trimmed]
    cadences = [bout.cadence_hz for bout in bouts if bout.cadence_hz]
    if name == IGNORE:
        return Activity(name, len(examples), radius)
    rest_s = 0.0
    if 2 * sum(any(bout.rest_s for bout in example.bouts) for example in examples) >= len(examples):
        rest_s = max(
            _REST_MARGIN * max((bout.rest_s for bout in bouts), default=0), 2 / median(cadences or [1])
        )
    travels = 2 * sum(example.work.travels for example in examples) > len(examples)
    cadence_hz = round(median(cadences), 3) if cadences and not travels else None
    return Activity(name, len(examples), radius, cadence_hz, round(rest_s, 1), travels)
