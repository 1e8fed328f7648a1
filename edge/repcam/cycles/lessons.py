"""Makes a template from cycles that the user has shown."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.fold import Fold
from repcam.cycles.history import RING, History
from repcam.cycles.lattice import AREA, Lattice
from repcam.cycles.spotting import Spotter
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


def shown_template(lesson: Lesson, lattice: Lattice, view: Rect) -> Template | None:
    """For a zone with this lattice and view; None if a cycle has no motion there."""
    trace = regrid(lesson.trace, lesson.view, lattice.grid, view)
    history = History(lattice, (len(trace.moments) // RING).bit_length() + 2, lesson.cycles[0][0])
    decoder, spans = Decoder(history, 1), []
    for times in lesson.cycles:
        first = history.frame
        for sample in trace.between(*times).samples():
            decoder.feed(sample)
        spans.append((first, history.frame))
    if any(last - first < 2 for first, last in spans):
        return None
    focus = lattice.halo(history.motion(np.array([0, history.frame]))[0, AREA])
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
