"""Finds the part of a clip that shows its activity, leaving out idling, and walking in and out."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from repcam.clip.bouts import FoundBout
from repcam.cycles.span import Span as Cycle
from repcam.motion.trace import EVERYWHERE, Trace
from repcam.recognition.features import travel
from repcam.recognition.movers import movers
from repcam.recognition.recipe import Recipe
from repcam.recognition.windows import SHORT_WINDOW_S, WINDOW_S, Window, all_windows, last_window

SHORTEST_S = 0.8
"""Less motion than this says nothing about an activity."""
_LONGEST_S = 10.0  # of one window
_STEP_S = 0.2
_IDLE_S = 1.0  # stillness that splits a clip
_STILL_PIXELS, _STILL_SHARE = 8, 0.03  # in one step; the share is of the clip's busier steps
_STROKE_GAP = 2  # frames, as where it turns back
_CROSSING = 3.0  # sizes that a subject must cover to be walking rather than reaching

Span = tuple[float, float]


class Work(NamedTuple):
    wholes: list[Window]
    """They cover the activity from end to end. None if nothing moves."""
    windows: list[Window]
    """Like those of `run`."""
    travels: bool


def find_work(trace: Trace, bouts: list[FoundBout], recipe: Recipe) -> Work:
    staying, crossing = moving_spans(trace)
    travels = not bouts and _length(staying) < max(1.5, 0.3 * _length(crossing)) and _length(crossing) > 0
    spans = crossing if travels else staying
    longest_s = _LONGEST_S
    if recipe.reads_moments:
        longest_s = recipe.window_frames * trace.duration_s / max(len(trace.moments), 1)
    windows = [movers(trace, window)[0] for bout in bouts for window in all_windows(bout.cycles, recipe)]
    for bout in (bout for bout in bouts if bout.rest_s and not recipe.reads_moments):
        windows += [movers(trace, last_window([stroke], recipe))[0] for stroke in _strokes(trace, bout)]
    if bouts and _length([(bout.start_s, bout.end_s) for bout in bouts]) > 0.5 * _length(spans):
        return Work(_longest(windows) if recipe.reads_moments else windows, windows, False)
    wholes = [Window(*piece, EVERYWHERE) for span in spans for piece in _pieces(span, longest_s, 1)]
    for start_s, end_s in spans:
        length_s = SHORT_WINDOW_S if travels or end_s - start_s < 1.3 * WINDOW_S else WINDOW_S
        if end_s - start_s > 1.15 * length_s:
            windows += [Window(*piece) for piece in _pieces((start_s, end_s), length_s, 0.5)]
    return Work(wholes, windows, travels)


def _strokes(trace: Trace, bout: FoundBout) -> Iterator[Cycle]:
    """The briskest movement in each cycle that has several. A camera may learn that alone as the cycle,
    where the clip's has a hand that reaches in as well."""
    for cycle in bout.cycles:
        part = trace.between(cycle.began_t, cycle.ended_t)
        cells = np.diff(part.offsets)
        if len(runs := _runs(cells > 0, _STROKE_GAP)) > 1:
            first, last = max(runs, key=lambda run: cells[run[0] : run[1]].mean())
            yield cycle._replace(began_t=float(part.times[first]), ended_t=float(part.times[last]))


def _longest(windows: list[Window]) -> list[Window]:
    """Without those that a later one covers, as the published method's windows grow."""
    return [
        one for one, then in pairwise([*windows, None]) if one and not (then and then.start_s <= one.start_s)
    ]


def moving_spans(trace: Trace) -> tuple[list[Span], list[Span]]:
    """When something moves on the spot, and when it crosses the picture."""
    times, moments = trace.times, travel.sample_moments(trace)
    edges = np.append(np.arange(times[0], times[-1] - _STEP_S / 2, _STEP_S), times[-1])
    areas = np.diff(np.interp(edges, times, np.append(0, moments[:, 0].cumsum())))
    if not len(areas):
        return [], []
    moving = areas > max(_STILL_PIXELS, _STILL_SHARE * np.quantile(areas, 0.9))
    steps = round(travel.WINDOW_S / _STEP_S)
    speeds = np.zeros(len(areas))
    for i in range(max(len(areas) - steps + 1, 1)):
        first, last = times[1:].searchsorted((edges[i], edges[min(i + steps, len(areas))]), "right")
        if speed := travel.travel_speed(times[1:][first:last], moments[first:last]):
            speeds[i : i + steps] = speed
    crossing = np.zeros(len(areas), bool)
    for way in (speeds > 0, speeds < 0):
        for first, last in _runs(way & moving, 1):
            crossing[first:last] = abs(speeds[first:last].sum()) * _STEP_S > _CROSSING
    staying, crossed = (
        [
            (float(edges[a]), float(edges[b]))
            for a, b in _runs(steps_on, gap)
            if edges[b] - edges[a] >= SHORTEST_S - 1e-6
        ]
        for steps_on, gap in ((moving & ~crossing, round(_IDLE_S / _STEP_S)), (crossing, 1))
    )
    return staying, crossed


def _runs(flags: np.ndarray, gap: int) -> list[tuple[int, int]]:
    """(first, after last) of each run of true flags, where a run ends at `gap` false ones."""
    places = np.flatnonzero(flags)
    runs = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


def _pieces(span: Span, length_s: float, hop: float) -> list[Span]:
    """Pieces of `length_s` that cover the span evenly, at most `hop` lengths apart."""
    start_s, end_s = span
    if end_s - start_s <= length_s:
        return [span]
    count = int(np.ceil((end_s - start_s - length_s) / (hop * length_s))) + 1
    return [(float(t), float(t + length_s)) for t in np.linspace(start_s, end_s - length_s, count)]


def _length(spans: list[Span]) -> float:
    return sum(end_s - start_s for start_s, end_s in spans)
