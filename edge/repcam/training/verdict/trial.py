"""What a verdict rests on: a model of all the clips, and how each clip fared when left out."""

from collections.abc import Sequence
from typing import NamedTuple

from repcam.bundle.clips import Clip
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example
from repcam.training.train import check_trainable, train
from repcam.training.validate import Outcome, cross_validate
from repcam.training.verdict.copies import find_copies


class Trial(NamedTuple):
    examples: Sequence[Example]
    recipe: Recipe
    """As it was given, with its open settings still open."""
    model: Model
    outcomes: list[Outcome]
    copies: list[list[Clip]]


def run_trial(examples: Sequence[Example], recipe: Recipe, folds: int) -> Trial:
    check_trainable(examples)
    copies = find_copies([example.clip for example in examples if example.work.wholes])
    # A clip that was tested against its own copy would always be right.
    originals = {clip.name: same[0].name for same in copies for clip in same}
    apart = [
        e._replace(clip=e.clip._replace(group=e.clip.group or originals.get(e.clip.name, "")))
        for e in examples
    ]
    return Trial(
        examples, recipe, train(examples, recipe).model, cross_validate(apart, recipe, folds), copies
    )
