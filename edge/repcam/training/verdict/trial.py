"""What a verdict rests on: a model of all the clips, and how each clip fared when left out."""

from collections.abc import Sequence
from typing import NamedTuple

from repcam.bundle.clips import Clip
from repcam.clip.bouts import named_bouts
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, mask_settings
from repcam.training.radii import LetIn
from repcam.training.train import Trained, check_trainable, train
from repcam.training.validate import Outcome, judge, trained_folds
from repcam.training.verdict.copies import find_copies


class Trial(NamedTuple):
    examples: Sequence[Example]
    recipe: Recipe
    """As it was given, with its open settings still open."""
    model: Model
    outcomes: list[Outcome]
    copies: list[list[Clip]]
    started: dict[str, list[str]]
    """For each clip by name, the activities that `run` started on it, with the model that tested it.
    A clip that could not be tested meets the model of all the clips."""
    let_in: LetIn


def run_trial(examples: Sequence[Example], recipe: Recipe, folds: int) -> Trial:
    check_trainable(examples)
    copies = find_copies([example.clip for example in examples if example.work.wholes])
    # A clip that was tested against its own copy would always be right.
    originals = {clip.name: same[0].name for same in copies for clip in same}
    apart = [
        e._replace(clip=e.clip._replace(group=e.clip.group or originals.get(e.clip.name, "")))
        for e in examples
    ]
    outcomes, whole = [], train(examples, recipe)
    started: dict[str, list[str]] = {}
    for trained, tests in trained_folds(apart, recipe, folds):
        outcomes += [judge(trained, example) for example in tests]
        started |= {example.clip.name: _started(trained, example, recipe) for example in tests}
    started |= {e.clip.name: _started(whole, e, recipe) for e in examples if e.clip.name not in started}
    outcomes.sort(key=lambda outcome: outcome.example.clip.name)
    return Trial(examples, recipe, whole.model, outcomes, copies, started, whole.let_in)


def _started(trained: Trained, example: Example, given: Recipe) -> list[str]:
    if example.bouts and not example.has_rhythm:
        return []
    trace, model = example.clip.trace, trained.model
    # A training trace has every mask that `build` tries, and a live one only the chosen.
    masks = [mask_settings(given).index(mask) for mask in model.masks]
    bouts = named_bouts(trace._replace(moments=trace.moments[:, masks]), model)
    return list(dict.fromkeys(start.activity for start, _ in bouts))
