"""The part of a trace that is classified as one, chosen from cycles alike for training and for `run`."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from repcam.cycles.span import Span
from repcam.motion.trace import EVERYWHERE, Box
from repcam.recognition.recipe import Recipe

WINDOW_CYCLES, WINDOW_S = 3, 3.0
"""A window on a rhythm covers the longer of these."""
SHORT_WINDOW_S = 1.6
"""A window on motion with no rhythm covers this."""
_MOST_S = 15.0  # of several cycles
_LONGEST_S = 60.0  # of one: the live trace remembers little more
_SHORT_REST = 2.0  # times the motion that follows it
_STEADY = 1.2  # the ratio of two periods in a row
_READYING = 1.25  # a first cycle that is larger than this also holds the getting ready
_MARGIN = 0.25  # of a lone cycle on each side, since a spectrum gives little weight to a window's ends


class Window(NamedTuple):
    start_s: float
    end_s: float
    box: Box = EVERYWHERE
    period_s: float = 0.0
    """Of its cycles, if it has any."""


def last_window(cycles: Sequence[Span], recipe: Recipe, t: float = math.inf) -> Window:
    """Over the last few cycles, as far as they are known at `t`. It spans no long, uneven rest.

    It goes by the decoder's times, like the windows that bundles were trained on.
    """
    cycles = [
        one._replace(began_t=one.decoded[0], ended_t=one.decoded[1]) if one.decoded else one for one in cycles
    ]
    if len(cycles) > 2 and cycles[0].size > _READYING:
        cycles = cycles[1:]
    last, first = cycles[-1], len(cycles) - 1
    # The published method takes a number of frames, and cuts the window to that itself.
    least_s, most_s = (math.inf, _LONGEST_S) if recipe.reads_moments else (WINDOW_S, _MOST_S)
    while _follows(cycles, first) and last.ended_t - _began(cycles, first - 1) <= most_s:
        if len(cycles) - first >= WINDOW_CYCLES and last.ended_t - _began(cycles, first) >= least_s:
            break
        first -= 1
    began_t = _began(cycles, first)
    period_s = (last.ended_t - began_t) / (len(cycles) - first)
    if first < len(cycles) - 1:
        return Window(began_t, min(last.ended_t, t), last.box, period_s)
    margin_s = min(_MARGIN * period_s, 1.0)
    if last.ended_t + margin_s > t and first:
        return last_window(cycles[:-1], recipe, t)
    end_s = min(last.ended_t + margin_s, t)
    return Window(max(began_t - margin_s, end_s - _LONGEST_S), end_s, last.box, period_s)


def _follows(cycles: Sequence[Span], place: int) -> bool:
    """Whether this cycle comes after another, with a short rest between or at a steady pace."""
    if not 0 < place < len(cycles):
        return False
    cycle = cycles[place]
    if cycle.began_t - cycles[place - 1].ended_t <= _SHORT_REST * (cycle.ended_t - cycle.began_t):
        return True
    paces_s = [then.ended_t - one.ended_t for one, then in pairwise(cycles[max(place - 2, 0) :][:3])]
    return len(paces_s) == 2 and max(paces_s) < _STEADY * min(paces_s)


def _began(cycles: Sequence[Span], place: int) -> float:
    """Such a rest belongs to the cycle after it, so that a window holds whole periods."""
    return cycles[place - 1].ended_t if _follows(cycles, place) else cycles[place].began_t


def _ended(cycle: Span) -> float:
    return cycle.decoded[1] if cycle.decoded else cycle.ended_t


def all_windows(cycles: Sequence[Span], recipe: Recipe) -> list[Window]:
    """Those of one bout, from end to end, a second or more apart until the last."""
    windows: list[Window] = []
    for count in range(min(WINDOW_CYCLES, len(cycles)), len(cycles) + 1):
        if not windows or count == len(cycles) or _ended(cycles[count - 1]) >= windows[-1].end_s + 1:
            windows.append(last_window(cycles[:count], recipe))
    return windows
