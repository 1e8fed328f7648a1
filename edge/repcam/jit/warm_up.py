"""A few made-up frames that reach every kernel, so that all compiling is done before the real ones."""

from collections.abc import Iterator

import numpy as np

from repcam.clip.bouts import find_bouts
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
    compile_kernels(model.recipe if model else None)


def compile_kernels(recipe: Recipe | None) -> None:
    """With no recipe, only what counting needs."""
    compile_healing(lambda: _run(recipe))


def _run(recipe: Recipe | None) -> None:
    masks = [MaskSetting(20, 3)] if recipe and recipe.reads_moments else []
    trace = trace_frames(_frames(), masks, bool(recipe and recipe.colour))
    find_bouts(trace)
    if recipe:
        is_travelling(trace)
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
