"""Teaching from traces in one call, as the device does it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from repcam.bundle.clips import Clip
from repcam.bundle.write import write_bundle
from repcam.motion.trace import EVERYWHERE, Box, Trace
from repcam.recognition.model import Model
from repcam.recognition.recipe import DEFAULT, Recipe
from repcam.training.examples import choices, make_example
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


SAME_WORK = 0.9
"""Two bouts of one activity before one camera usually have vectors closer than this."""


def bout_vector(trace: Trace, box: Box = EVERYWHERE) -> np.ndarray:
    """For grouping bouts that have no name: `trace` is one bout, and distance is Euclidean."""
    describe = choices(DEFAULT)[0]
    return (describe(trace, box) / describe.scales() / np.sqrt(describe.size)).astype(np.float32)
