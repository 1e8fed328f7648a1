"""Weighs whether some passes are work. That is all that stands between a passer-by or a tree and a relay.

Chance has two ways to repeat. People who move about now and then do the same thing, but roughly, seldom and
among other motion. What sways does so all the time, but unevenly, and on the spot. Each has a logistic
score of its own, and work must beat both.
"""

import math
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.fold import Fold
from repcam.cycles.lattice import AREA, DOWN, LIGHT, RIGHT
from repcam.cycles.template import STATES

_GAINS = np.array([[1], [1], [tuned.NODE_LIGHT]], np.float32)


class Evidence(NamedTuple):
    likeness: float
    exactness: float
    """The same, but stretched near 1, which only machines reach."""
    variation: float
    """Of the cycles' sizes."""
    fewness: float
    unevenness: float
    """Of the cycles' lengths."""
    steadiness: float
    """It grows with each cycle for which they stay even."""
    own: float
    """The share of the motion around the mover that is in its cycles."""
    slip: float
    """For what turns: how far the picture fails to return, as it does if a mark has moved on."""
    slowness: float
    """Given long enough, anyone passes the same way again."""
    quickness: float
    """Nothing in the wind sways many times a second."""
    richness: float
    """How many directions the cycle has. What only sways has one."""
    solidity: float
    """How far whole nodes brighten or dim, as they do behind a solid thing and not behind leaves."""
    travel: float
    """How far the motion changes its place within a cycle."""
    prelude: float
    """How much the mover moved in the second before its first cycle, against one within them."""
    constant: float = 1.0

    def against(self, weights: dict[str, float]) -> float:
        return sum(weight * getattr(self, name) for name, weight in weights.items())


class Hypothesis(NamedTuple):
    fold: Fold
    evidence: Evidence
    score: float
    """Log-odds that it is work."""
    cycles: float
    share: float
    """That its cycles have of all the motion in the zone."""
    onset: float
    """The same of theirs and the second before them. It is low for a tremble at the end of a stroke."""


def weigh(fold: Fold) -> Hypothesis:
    template, history, edges = fold.template, fold.history, fold.edges
    focus, halo, steps = template.focus, template.halo, fold.steps
    pixels, cycles = (
        float(template.area.sum()) + 1e-6,
        float(np.minimum(fold.passes["whole"] / 0.85, 1).sum()),
    )
    net, light, places = steps.sum(axis=0), steps[:, LIGHT], steps[:, AREA] * focus
    flow, shine = (
        np.hypot(steps[:, RIGHT], steps[:, DOWN]).sum(axis=0) @ focus,
        abs(light).sum(axis=0) @ focus,
    )
    turning = np.hypot(net[RIGHT], net[DOWN]) @ focus / (flow + 1e-6)
    picture = (light - net[LIGHT] / STATES).cumsum(axis=0)
    slip, spread = max(fold.slip @ halo**2, 0), picture.var(axis=0) @ halo**2
    rows = ((steps[:, :AREA] - net[:AREA] / STATES) * (focus * _GAINS)).reshape(STATES, -1)
    products, usual = rows @ rows.T, places.sum(axis=0)
    directions = products.trace() ** 2 / (np.vdot(products, products) + 1e-12)
    own, total = fold.areas[::2].sum(axis=0) @ focus, fold.areas.sum(axis=0)
    before = np.linspace(max(edges[0, 0] - 32, 0), edges[0, 0], 17)
    before = before[history.seconds(before) >= min(fold.times[0, 1] - 1, fold.times[0, 0])]
    earlier = history.motion(before[[0, -1]])[0, AREA]
    length = math.log(template.period_s + 0.1)
    # Rests take no frames, so a press is even by its frames however long it waits.
    unevenness = math.log(min(_unevenness(fold.times), _unevenness(edges) + 0.01, 0.4) + 0.02)
    evidence = Evidence(
        likeness=fold.likeness,
        exactness=-math.log(1.02 - min(fold.likeness, 1)),
        variation=math.sqrt(fold.variation),
        fewness=1 / (min(max(cycles, 1.2), 20) - 0.7),
        unevenness=unevenness,
        steadiness=max(-unevenness - 2.5, 0) * math.log(max(cycles, 1)),
        own=min(float(own / (total @ np.maximum(halo, focus) + 1e-6)), 1),
        slip=float(turning**2 * slip / (slip + 2 * spread + 1e-6)),
        slowness=min(max(length, -0.5), 1.5),
        quickness=max(-0.5 - length, 0),
        richness=math.log(math.log(max(directions, 1.03)) + 0.05),
        solidity=math.log(shine / pixels + 0.1),
        prelude=min(float(earlier @ focus * (fold.times[-1, -1] - fold.times[0, 1]) / (own + 1e-6)), 1),
        travel=math.log(1.01 - min(usual @ usual / STATES / (np.vdot(places, places) + 1e-9), 1)),
    )
    share = min(float(own / (total.sum() + 1e-6)), 1)
    onset = float(own / (own + earlier.sum() + 1e-6))
    is_cycle = (
        flow + shine > tuned.BLURRED * pixels and share > tuned.LEAST_SHARE and _can_be_work(fold, pixels)
    )
    score = min(evidence.against(tuned.AIMLESS), evidence.against(tuned.SWAY)) if is_cycle else -math.inf
    return Hypothesis(fold, evidence, score, cycles, share, onset)


def _unevenness(marks: np.ndarray) -> float:
    """From some states to the same in the next pass, less the worst quarter, which a stop may spoil."""
    lengths = np.sort(np.log(marks[1:, 4:-3:4] - marks[:-1, 4:-3:4] + 1e-3), axis=None)
    errors = np.sort(abs(lengths - lengths[len(lengths) // 2]))[: 3 * len(lengths) // 4 + 1]
    return float(errors.sum()) / len(errors)


def _can_be_work(fold: Fold, pixels: float) -> bool:
    """However well they repeat, a light that comes and goes is no work, nor are things that pass.

    What goes one way is let through if it does so alone and within the zone, as the mark on a disc does.
    """
    template, marks = fold.template, fold.times[:, STATES // 2]
    sums = fold.steps @ template.focus
    is_seen = marks[-1] - marks[0] > tuned.FEWEST_FRAMES * fold.history.frame_s * (len(marks) - 1)
    if not is_seen or abs(sums[:, LIGHT]).sum() >= tuned.GLOW * pixels:
        return False
    flow = sums[:, :LIGHT]
    if math.hypot(*flow.sum(axis=0)) < tuned.ONE_WAY * (np.hypot(*flow.T).sum() + 0.15 * pixels):
        return True
    is_alone = STATES * template.step_s < tuned.COVERED * template.period_s
    is_within = template.area[template.lattice.border].max() < tuned.FAINT * template.area.max()
    return bool(is_alone and is_within and template.frames > tuned.LEAPING_FRAMES)
