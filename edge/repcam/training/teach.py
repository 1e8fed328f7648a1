"""Teaching from traces in one call, as the device does it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from repcam.bundle.clips import Clip
from repcam.bundle.write import write_bundle
from repcam.recognition.model import Model
from repcam.recognition.recipe import DEFAULT, Recipe
from repcam.training.examples import make_example
from repcam.training.validate import BUILD_FOLDS
from repcam.training.verdict.findings import Findings, find
from repcam.training.verdict.trial import run_trial


class Taught(NamedTuple):
    model: Model
    findings: Findings
    recipe: Recipe
    clips: Sequence[Clip]

    def write(self, path: Path) -> None:
        """Replaces `path` in one step, once the new bundle is on the disk and loads."""
        write_bundle(path, self.model, self.findings.accuracy, self.recipe, self.clips)


def teach(clips: Sequence[Clip], recipe: Recipe = DEFAULT) -> Taught:
    """Raises InputError, in words for the user, if nothing can be learned. Each clip needs its own name."""
    examples = [make_example(clip, recipe) for clip in clips]
    trial = run_trial(examples, recipe, BUILD_FOLDS)
    return Taught(trial.model, find(trial), recipe, clips)
