"""A few made-up frames that reach every kernel, so that all compiling is done before the real ones."""

from collections.abc import Iterator

import numpy as np

from repcam.bouts.tracker import Tracker
from repcam.jit.kernels import compile_healing
from repcam.motion.moments import MaskSetting
from repcam.motion.tracer import trace_frames
from repcam.recognition.features.describe import Describer
from repcam.recognition.features.travel import is_travelling
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.sources.frame import Frame


def warm_up(model: Model | None) -> None:
    """Compiles or loads every kernel that this model can need, so that no frame waits for one."""
    compile_kernels(model.recipe if model else None, strokes=bool(model and model.rest_s))


def compile_kernels(recipe: Recipe | None, *, strokes: bool) -> None:
    """With no recipe, only what counting needs."""
    compile_healing(lambda: _run(recipe, strokes))


def _run(recipe: Recipe | None, strokes: bool) -> None:
    masks = [MaskSetting(20, 3)] if recipe and recipe.reads_moments else []
    trace = trace_frames(_frames(), masks, bool(recipe and recipe.colour))
    tracker = Tracker(next(trace.samples()), rest_s=float(strokes))
    for sample in trace.samples():
        tracker.feed(sample)
    is_travelling(trace)
    if recipe:
        Describer(recipe)(trace)


def _frames() -> Iterator[Frame]:
    """A jolt of the camera, then a block that goes to and fro."""
    wall = np.kron(np.random.default_rng(0).integers(40, 120, (17, 21), np.uint8), np.ones((4, 4), np.uint8))
    for i in range(60):
        jolt = 2 * (i == 0)
        luma = wall[jolt : jolt + 64, jolt : jolt + 80].copy()
        left = 16 + 5 * abs(i % 10 - 5)
        luma[24:40, left : left + 16] = 230
        yield Frame(i / 15, luma, False, np.dstack([luma] * 3))
