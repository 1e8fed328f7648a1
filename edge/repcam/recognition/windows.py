"""The part of a trace that is classified as one, chosen from cycles alike for training and for `run`."""

import math
from collections.abc import Sequence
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
_MARGIN = 0.25  # of a lone cycle on each side, since a spectrum gives little weight to a window's ends


class Window(NamedTuple):
    start_s: float
    end_s: float
    box: Box = EVERYWHERE
    period_s: float = 0.0
    """Of its cycles, if it has any."""


def last_window(cycles: Sequence[Span], recipe: Recipe, t: float = math.inf) -> Window:
    """Over the last few cycles, as far as they are known at `t`. It spans no rest longer than a cycle."""
    last, first = cycles[-1], len(cycles) - 1
    # The published method takes a number of frames, and cuts the window to that itself.
    least_s, most_s = (math.inf, _LONGEST_S) if recipe.reads_moments else (WINDOW_S, _MOST_S)
    while first and (len(cycles) - first < WINDOW_CYCLES or last.ended_t - cycles[first].began_t < least_s):
        before = cycles[first - 1]
        rest_s = cycles[first].began_t - before.ended_t
        if rest_s > before.ended_t - before.began_t or last.ended_t - before.began_t > most_s:
            break
        first -= 1
    if first < len(cycles) - 1:
        began_t = cycles[first].began_t
        return Window(
            began_t, min(last.ended_t, t), last.box, (last.ended_t - began_t) / (len(cycles) - first)
        )
    period_s = last.ended_t - last.began_t
    margin_s = min(_MARGIN * period_s, 1.0)
    if last.ended_t + margin_s > t and first:
        return last_window(cycles[:-1], recipe, t)
    end_s = min(last.ended_t + margin_s, t)
    return Window(max(last.began_t - margin_s, end_s - _LONGEST_S), end_s, last.box, period_s)


def all_windows(cycles: Sequence[Span], recipe: Recipe) -> list[Window]:
    """Those of one bout, from end to end, a second or more apart until the last."""
    windows: list[Window] = []
    for count in range(min(WINDOW_CYCLES, len(cycles)), len(cycles) + 1):
        if not windows or count == len(cycles) or cycles[count - 1].ended_t >= windows[-1].end_s + 1:
            windows.append(last_window(cycles[:count], recipe))
    return windows
