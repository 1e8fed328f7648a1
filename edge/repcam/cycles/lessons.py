"""Makes a template from cycles that the user has shown."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.fold import Fold
from repcam.cycles.history import RING, History
from repcam.cycles.lattice import AREA, Lattice
from repcam.cycles.memory import Kept
from repcam.cycles.spotting import Spotter
from repcam.cycles.steps.script import Mark, Script, StillStepError, gauge_for, shown_script
from repcam.cycles.template import Template, cut, seed
from repcam.cycles.trellis import PASS
from repcam.motion.trace import Trace, regrid
from repcam.rect import WHOLE_FRAME, Rect


class Lesson(NamedTuple):
    activity: str
    trace: Trace
    cycles: tuple[tuple[float, float], ...]
    """When each began and ended, by the trace's clock."""
    view: Rect = WHOLE_FRAME
    """The part of the frame that the trace covers."""
    steps: tuple[Mark, ...] = ()
    """Those of the first cycle."""


def shown(lesson: Lesson, lattice: Lattice, view: Rect) -> Kept | None:
    """For a zone with this lattice and view; None if a cycle has no motion there."""
    if not (template := shown_template(lesson, lattice, view)):
        return None
    history, _ = _played(lesson._replace(cycles=lesson.cycles[:1]), lattice, view)
    anchor = seed(history, 0, history.frame, template.focus).states[0]
    kept = Kept(template, lesson.activity, is_shown=True, is_whole=True, anchor=anchor)
    # A step may lie outside this zone. The cycle then counts all the same.
    for steps in (lesson.steps,) * bool(lesson.steps) + ((),) * template.has_movements:
        with suppress(StillStepError):
            kept.script = kept.script or _script(lesson._replace(steps=steps), history, view, template.focus)
    return kept


def check_steps(lesson: Lesson) -> None:
    """Raises StillStepError for a step that could not be found again."""
    lattice = Lattice(lesson.trace.grid, WHOLE_FRAME)
    history, _ = _played(lesson._replace(cycles=lesson.cycles[:1]), lattice, lesson.view)
    _script(lesson, history, lesson.view, _all_that_moved(history))


def shown_template(lesson: Lesson, lattice: Lattice, view: Rect) -> Template | None:
    """For a zone with this lattice and view; None if a cycle has no motion there."""
    history, spans = _played(lesson, lattice, view)
    if any(last - first < 2 for first, last in spans):
        return None
    focus = _all_that_moved(history)
    template = seed(history, *spans[0], focus)
    if len(spans) > 1:
        marked = np.zeros(len(spans), PASS)
        marked["edges"] = [cut(history, *span, focus) for span in spans]
        marked["whole"], marked["pace"] = 1, math.log(template.step_s)
        # Marks are set by eye, so the cycles may agree better where the decoder finds them.
        folds, spotter = [Fold(history, marked, template)], Spotter(history)
        for start in template, replace(folds[0].template, likeness=tuned.SEED_LIKENESS):
            if len(passes := spotter.spot(start, 0)) == len(spans):
                folds.append(Fold(history, passes, start))
        template = max(folds, key=lambda fold: fold.likeness).template
    # So few cycles cannot tell how much the work varies, so it is lenient until it has counted some.
    period_s = float(np.median([ended - began for began, ended in lesson.cycles]))
    return replace(template, period_s=period_s, likeness=tuned.SEED_LIKENESS)


def _played(lesson: Lesson, lattice: Lattice, view: Rect) -> tuple[History, list[tuple[int, int]]]:
    """A history of just its cycles, and the positions at which each began and ended."""
    trace = regrid(lesson.trace, lesson.view, lattice.grid, view)
    history = History(lattice, (len(trace.moments) // RING).bit_length() + 2, lesson.cycles[0][0])
    decoder, spans = Decoder(history, 1), []
    for times in lesson.cycles:
        first = history.frame
        for sample in trace.between(*times).samples():
            decoder.feed(sample)
        spans.append((first, history.frame))
    return history, spans


def _script(lesson: Lesson, history: History, view: Rect, focus: np.ndarray) -> Script:
    """`history` is that of its first cycle."""
    trace = regrid(lesson.trace.between(*lesson.cycles[0]), lesson.view, history.lattice.grid, view)
    return shown_script(trace, history.lattice, gauge_for(history, 0, history.frame, focus), lesson.steps)


def _all_that_moved(history: History) -> np.ndarray:
    return history.lattice.halo(history.motion(np.array([0, history.frame]))[0, AREA])
