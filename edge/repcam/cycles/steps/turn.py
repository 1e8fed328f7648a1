"""Times a stroke's way out, its hold at the turn, and its way back."""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING, History, locate
from repcam.cycles.lattice import AREA, CHANNELS, PIXEL
from repcam.cycles.span import Span
from repcam.cycles.template import STATES, Template
from repcam.events import Inside, Rep
from repcam.kernels import frame_kernel
from repcam.motion.lanes import f32, i32


def time_stroke(
    history: History, template: Template, edges: np.ndarray, span: Span, moved: float, t: float
) -> Span:
    """A rest near either end of the pass tells better than its states where the stroke began and ended.

    `moved` is the whole stroke's pixels, and `t` the time now.
    """
    least_rate, turn = tuned.HELD * moved / (span.ended_t - span.began_t + 1e-6), template.turn
    marks, beyond = edges.tolist(), (edges[-1] - edges[0]) / 4
    out, back = (marks[0] + marks[turn]) / 2, (marks[turn] + marks[-1]) / 2
    before, held, after = (
        stillest(history, first, last, template.focus, least_rate)
        for first, last in ((max(marks[0] - beyond, 0.0), out), (out, back), (back, marks[-1] + beyond))
    )
    moved_t = history.times.item(history.frame % RING, 0)
    if marks[-1] + beyond >= history.frame and t - moved_t > after[1] - after[0]:  # it is resting now
        after = moved_t, t
    if held[0] == held[1]:
        held = stillest(history, marks[turn - 1], marks[turn + 1], template.focus, least_rate)
    near_s = STATES * template.step_s / 2  # a rest farther out lies beyond other motion
    began_t = before[1] if max(before[0], span.began_t - near_s) < before[1] else span.began_t
    ended_t = max(after[0] if after[0] < min(after[1], span.ended_t + near_s) else span.ended_t, began_t)
    first_t, last_t = (min(max(t, began_t), ended_t) for t in held)
    rep = Rep(first_t - began_t, last_t - first_t, ended_t - last_t)
    return span.inspected(began_t, ended_t, Inside(rep=rep))


def stillest(
    history: History, first: float, last: float, focus: np.ndarray, least_rate: float
) -> tuple[float, float]:
    """Between two positions: the times in which the motion falls farthest short of so many pixels a second;
    or else its slowest moment."""
    return _stillest(
        history.totals, history.times, history.frame, float(first), float(last), focus, float(least_rate)
    )


@frame_kernel
def _stillest(
    totals: np.ndarray,
    times: np.ndarray,
    frame: int,
    first: float,
    last: float,
    focus: np.ndarray,
    least_rate: float,
) -> tuple[float, float]:
    position, nodes = float(int(first)), totals.shape[1] // CHANNELS
    best, short, since_t, found = -np.inf, 0.0, 0.0, (0.0, 0.0)
    while position < min(last, frame):
        before, after, _, level = locate(position, frame, len(times) // RING)
        position, moved = float((int(position) >> level) + 1 << level), 0.0
        for node in range(nodes):
            j = AREA * nodes + node
            moved += focus[node] * f32(i32(totals[after, j] - totals[before, j])) / PIXEL
        began_t, ended_t = times[before, 0], times[after, 0]
        moving_t = max(ended_t - times[after, 1] * (1 << level), began_t)
        for from_t, to_t, pixels in (began_t, moving_t, 0.0), (moving_t, ended_t, moved):
            if to_t - from_t > 1e-6:
                since_t = since_t if short > 0 else from_t
                short = max(short, 0) + least_rate * (to_t - from_t) - pixels
                if short > best:
                    best, found = (
                        short,
                        (since_t, to_t) if short > 0 else ((from_t + to_t) / 2, (from_t + to_t) / 2),
                    )
    return found
