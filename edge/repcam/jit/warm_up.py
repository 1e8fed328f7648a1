"""A few made-up frames that reach every kernel, so that all compiling is done before the real ones."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from repcam.clip.bouts import find_bouts
from repcam.cycles.history import History
from repcam.cycles.lattice import Lattice
from repcam.cycles.lessons import Lesson, shown
from repcam.cycles.line.crossings import CrossingDetector
from repcam.cycles.steps.alignment import align
from repcam.cycles.steps.reading import Line
from repcam.cycles.steps.script import Mark
from repcam.cycles.steps.turn import stillest
from repcam.kernels import compile_healing
from repcam.motion.moments import MaskSetting
from repcam.motion.strip import StripMeter
from repcam.motion.trace import Trace
from repcam.motion.tracer import trace_frames
from repcam.recognition.features.describe import Describer
from repcam.recognition.features.travel import is_travelling
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.rect import WHOLE_FRAME
from repcam.sources.frame import Frame
from repcam.view.correction import Corrector
from repcam.view.cover import Cover
from repcam.view.lookout import Lookout
from repcam.view.pose import UNMOVED, Pose


def warm_up(model: Model | None, *, places: bool = False, lines: bool = False) -> None:
    """Compiles or loads every kernel that this model can need, so that no frame waits for one.

    Those for zones that are `places`, and for `lines`, take memory, and so must be asked for.
    """
    compile_kernels(model.recipe if model else None)
    compile_healing(lambda: _look(places))
    if lines:
        compile_healing(_cross)


def compile_kernels(recipe: Recipe | None) -> None:
    """Those from frames to names. With no recipe, only what counting needs."""
    compile_healing(lambda: _run(recipe))


def _run(recipe: Recipe | None) -> None:
    masks = [MaskSetting(20, 3)] if recipe and recipe.reads_moments else []
    trace = trace_frames(_frames(), masks, bool(recipe and recipe.colour))
    find_bouts(trace)
    _inspect(trace)
    if recipe:
        is_travelling(trace)
        Describer(recipe)(trace)


def _inspect(trace: Trace) -> None:
    lesson = Lesson("", trace, ((0.0, 2.0),), steps=(Mark("out", 1.0), Mark("back", 2.0)))
    kept = shown(lesson, lattice := Lattice(trace.grid, WHOLE_FRAME), WHOLE_FRAME)
    assert kept and kept.script
    align(kept.script.states @ kept.script.states.T, (line := Line(kept.script)).states, line.tolls, 1)
    stillest(History(lattice, 1, 0), 0, 0, kept.template.focus, 0)


def _look(places: bool) -> None:
    lookout, cover, pose = Lookout(), Cover(WHOLE_FRAME), Pose(right=0.1)
    lookout.mount.watch([WHOLE_FRAME] * places)
    for frame in islice(_frames(), 20):
        if lookout.look(frame):
            cover.look(frame.t, lookout)
            Corrector()(frame, pose if places else UNMOVED)


def _cross() -> None:
    """A row of discs, which touch, runs over a line."""
    y, x = np.indices((64, 400))
    belt = np.where(np.hypot(x % 16 - 7.5, y - 32) < 10, 200, 60).astype(np.uint8)
    belt[:, -80:] = 60
    meter, detector = StripMeter((0.5, 0.2, 0.5, 0.8)), CrossingDetector()
    for i in range(150):
        if strip := meter.feed(Frame(i / 15, belt[:, 320 - 2 * i :][:, :80])):
            detector.feed(strip)


def _frames() -> Iterator[Frame]:
    """A jolt of the camera, then a block that goes to and fro."""
    wall = np.kron(np.random.default_rng(0).integers(40, 120, (17, 21), np.uint8), np.ones((4, 4), np.uint8))
    for i in range(60):
        jolt = 2 * (i == 0)
        luma = wall[jolt : jolt + 64, jolt : jolt + 80].copy()
        left = 16 + 5 * abs(i % 10 - 5)
        luma[24:40, left : left + 16] = 230
        yield Frame(i / 15, luma, False, np.dstack([luma] * 3))
