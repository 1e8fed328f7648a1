"""Finds where a cycle begins. A seed is cut anywhere, so its template must be turned."""

import math

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.fold import Fold
from repcam.cycles.lattice import AREA
from repcam.cycles.template import STATES, Template, features

_ANCHOR = 3 * STATES // 4  # by this state the first pass is in step, even if it had to skip to get there
_REST = 4  # states' time


def from_its_beginning(fold: Fold) -> tuple[Template, float]:
    """The template, turned to begin where the work did or at a rest near that; and a position before it."""
    state, position, is_plain = _beginning(fold)
    times = np.append(fold.times[:, :-1], fold.times[-1, -1])  # a gap belongs to the state before it
    around_s = np.append(0, times[2:] - times[:-2]).reshape(-1, STATES)  # each edge but the first
    dwell = np.roll(np.log(np.maximum(np.sort(around_s, axis=0)[len(around_s) // 2], 1e-4)), -state)
    apart = np.minimum(np.arange(STATES), STATES - np.arange(STATES)) / STATES
    costs = tuned.ORIGIN * (1 + is_plain) * (2 * apart) ** 3
    return fold.template.beginning_at(state + int((dwell - costs).argmax())), position


def _beginning(fold: Fold) -> tuple[int, float, bool]:
    """Follows the template back from the first pass. Gives the state in which the work began, a position
    before that, and whether it is plain, as it came out of stillness."""
    history, template, last = fold.history, fold.template, fold.edges[0, _ANCHOR]
    first = min(max(history.earliest(template.frames), last - 2.5 * template.frames), last)
    positions = np.linspace(last, first, 5 * STATES)
    moved = np.append(0, (1e-3 - history.motion(positions)[:, AREA] @ template.focus).cumsum())
    marks = np.arange(_ANCHOR + STATES) * template.area.sum() / STATES
    edges = np.interp(marks[: max(marks.searchsorted(moved[-1]) + 1, 2)], moved, positions)
    states, earlier = template.states[0], features(template, history.motion(edges[::-1]))[::-1]
    threshold = tuned.STRICTNESS * template.likeness
    gains = earlier @ states[(_ANCHOR - 1 - np.arange(2 * STATES)) % STATES].T - threshold
    steps_s = -np.diff(history.seconds(edges))
    is_plain = steps_s > template.period_s
    is_plain[-1] |= edges[-1] == 0 and steps_s[-1] > _REST * template.step_s
    scores, best = np.append([-math.inf, 0], np.full(2 * STATES, -math.inf)), (-math.inf, 0, 0)
    for sample in range(np.append(is_plain[:-1], True).argmax() + 1):
        scores[2:] = gains[sample] + np.maximum(scores[1:-1], np.maximum(scores[2:], scores[:-2]) - threshold)
        scores[1] = -math.inf
        best = max(best, (scores.max() + _REST * is_plain[sample], sample, int(scores.argmax()) - 1))
    _, sample, back = best
    return _ANCHOR - back, max(first, edges[sample + 1] - template.frames / 2), bool(is_plain[sample])
