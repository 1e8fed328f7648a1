"""What a clip shows, as `classify` tells it."""

from typing import NamedTuple

import numpy as np

from repcam.clip.bouts import Count, count_cycles, find_bouts, named_bouts
from repcam.clip.spans import find_work
from repcam.events import IDLE, UNKNOWN, Start, Stop
from repcam.motion.trace import Trace
from repcam.recognition.features.describe import Describer
from repcam.recognition.model import Model
from repcam.recognition.windows import Window


class Answer(NamedTuple):
    activity: str
    confidence: float
    count: Count  # type: ignore[assignment]


def describe_windows(describe: Describer, trace: Trace, windows: list[Window]) -> np.ndarray:
    """(window, feature)."""
    rows = [describe(trace.between(window.start_s, window.end_s), window.box) for window in windows]
    return np.array(rows, np.float32).reshape(len(windows), describe.size)


def classify_trace(model: Model, trace: Trace, *, closed_set: bool = False) -> Answer:
    """The activity that `run` reports for longest. A clip that is too short for `run`, or whose subject
    travels, is judged as one.

    With `closed_set` it is the nearest to the whole clip, however far that is, and even if nothing moves.
    """
    if not closed_set and (named := [bout for bout in named_bouts(trace, model) if bout[1].count]):
        return _as_run(named)
    bouts = find_bouts(trace, model.rest_s)
    work = find_work(trace, bouts, model.recipe)
    if not work.wholes and not closed_set:
        return Answer(IDLE, 1.0, Count())
    windows = work.wholes or [Window(trace.times[0], trace.times[-1])]
    distances = model.classifier.distances(describe_windows(model.describe, trace, windows).mean(axis=0))
    verdict = model.closed_verdict(distances) if closed_set else model.classifier.decide(distances)
    name = model.activities[verdict.label].name if closed_set else model.name(verdict)
    if not (closed_set or count_cycles(bouts).estimated or model.activities[verdict.label].travels):
        name = UNKNOWN  # `run` found no rhythm, or turned it away
    confidence = verdict.confidence if name in model.classes else model.doubt(verdict)
    return Answer(name, confidence, count_cycles(bouts))


def _as_run(bouts: list[tuple[Start, Stop]]) -> Answer:
    names = dict.fromkeys(stop.activity for _, stop in bouts)
    name = max(names, key=lambda name: sum(stop.duration_s for _, stop in bouts if stop.activity == name))
    own = [bout for bout in bouts if bout[1].activity == name]
    start, longest = max(own, key=lambda bout: bout[1].duration_s)
    return Answer(name, start.confidence, Count(sum(stop.count for _, stop in own), longest.cadence_hz))
