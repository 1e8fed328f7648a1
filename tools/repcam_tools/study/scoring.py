"""Answers questions with closed-set accuracies. A recipe is trained once for all that is asked of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from repcam.clip.answer import describe_windows
from repcam.errors import InputError
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, choices, describe_clip
from repcam.training.train import Trained, train
from repcam.training.validate import trained_folds
from repcam_tools.study.changes import PLAIN, Change, change_measurements
from repcam_tools.study.rivals import rival_names
from repcam_tools.study.takes import Take, Takes
from repcam_tools.training.reading import on_all_cores

FOLDS = 5


class Question(NamedTuple):
    recipe: Recipe
    change: Change = PLAIN
    rival: str = ""
    """A classifier to use in place of the recipe's own."""


def answer(questions: Collection[Question], takes: Takes) -> dict[Question, float]:
    asked = defaultdict(list)
    for question in questions:
        asked[question.recipe].append(question)
    jobs = [
        (some, {change: takes[change] for change in (PLAIN, *(q.change.footage for q in some))})
        for some in sorted(
            asked.values(), key=lambda some: -len(choices(some[0].recipe))
        )  # the longest first
    ]
    return dict(item for answers in on_all_cores(_answer, jobs, "Training") for item in answers.items())


def _answer(job: tuple[list[Question], Takes]) -> dict[Question, float]:
    questions, takes = job
    recipe = questions[0].recipe
    examples = [_example(take, recipe) for take in takes[PLAIN]]
    right: dict[Question, list[bool]] = {question: [] for question in questions}
    for trained, tests in trained_folds(examples, recipe, FOLDS, _train):
        for question in questions if tests else ():
            right[question] += _test(question, trained, examples, tests, takes)
    if not all(right.values()):
        raise InputError("too few clips to test; give each activity two or more, from more than one group")
    return {question: fmean(results) for question, results in right.items()}


def _train(examples: Sequence[Example], recipe: Recipe) -> Trained:
    """In a learned space the radii change no closed-set answer, and finding them is most of the work."""
    if recipe.metric == "learned":
        recipe = replace(recipe, radius=1.0)
        if len(choices(recipe)) == 1:  # one group, so no inner folds
            examples = [example._replace(clip=example.clip._replace(group="all")) for example in examples]
    return train(examples, recipe)


def _test(
    question: Question, trained: Trained, examples: list[Example], tests: list[Example], takes: Takes
) -> Iterator[bool]:
    left_out = {example.clip.name for example in tests}
    if question.rival:
        known = trained.model.classes
        training = [
            e for e in examples if e.work.wholes and e.clip.name not in left_out and e.clip.activity in known
        ]
        names = rival_names(question.rival, trained, training, tests)
        yield from (name == example.clip.activity for name, example in zip(names, tests, strict=True))
        return
    model, describe = trained.model, choices(question.recipe)[trained.choice]
    for take in takes[question.change.footage]:
        if take.clip.name in left_out:
            trace, windows = change_measurements(
                take.clip.trace, take.works[question.recipe.base], question.change
            )
            distances = model.classifier.distances(describe_windows(describe, trace, windows).mean(axis=0))
            yield model.activities[model.closed_verdict(distances).label].name == take.clip.activity


def _example(take: Take, recipe: Recipe) -> Example:
    work = take.works[recipe.base]
    if recipe.metric == "euclidean":
        work = work._replace(windows=work.windows[:1])  # it trains on whole clips alone
    rows = [describe_clip(describe, take.clip, work) for describe in choices(recipe)]
    return Example(take.clip, take.bouts, work, rows)
