"""Weighs whether some passes are work. That is all that stands between a passer-by or a tree and a relay.

Chance has two ways to repeat. People who move about now and then do the same thing, but roughly, seldom and
among other motion. What sways does so all the time, but unevenly, and on the spot. Each has a logistic
score of its own, and work must beat both.
"""

import math
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.fold import MARKS, Fold
from repcam.cycles.lattice import AREA, DOWN, LIGHT, RIGHT
from repcam.cycles.template import STATES
from repcam.kernels import frame_kernel
from repcam.motion.lanes import f32

_BEFORE = np.linspace(-32, 0, 17)  # frames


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
    template, history, edges, times = fold.template, fold.history, fold.edges, fold.times
    focus, halo, pixels = template.focus, template.halo, float(template.area.sum()) + 1e-6
    cycles = sum(min(whole / 0.85, 1) for whole in fold.passes["whole"].tolist())
    rows = np.zeros((STATES, AREA * len(focus)), f32)
    flow, shine, turning, slip, stays = _measure(fold.steps, focus, halo, fold.slip, rows)
    products = rows @ rows.T
    directions = products.trace() ** 2 / (np.vdot(products, products) + 1e-12)
    own, total = sum(fold.sizes[::2]), fold.areas.sum(axis=0)
    before = np.maximum(edges[0, 0] + _BEFORE, 0)
    first = min(history.seconds(before).searchsorted(min(times[0, 1] - 1, times[0, 0])), len(before) - 1)
    earlier = history.motion(np.array((before[first], before[-1])))[0, AREA]
    length = math.log(template.period_s + 0.1)
    # Rests take no frames, so a press is even by its frames however long it waits.
    unevenness = math.log(min(_unevenness(times), _unevenness(edges) + 0.01, 0.4) + 0.02)
    evidence = Evidence(
        likeness=fold.likeness,
        exactness=-math.log(1.02 - min(fold.likeness, 1)),
        variation=math.sqrt(fold.variation),
        fewness=1 / (min(max(cycles, 1.2), 20) - 0.7),
        unevenness=unevenness,
        steadiness=max(-unevenness - 2.5, 0) * math.log(max(cycles, 1)),
        own=min(own / float(total @ np.maximum(halo, focus) + 1e-6), 1),
        slip=turning**2 * slip,
        slowness=min(max(length, -0.5), 1.5),
        quickness=max(-0.5 - length, 0),
        richness=math.log(math.log(max(directions, 1.03)) + 0.05),
        solidity=math.log(shine / pixels + 0.1),
        prelude=min(float(earlier @ focus * (times[-1, -1] - times[0, 1])) / own, 1),
        travel=math.log(1.01 - min(stays, 1)),
    )
    share, onset = min(own / float(total.sum() + 1e-3), 1), own / (own + float(earlier.sum()) + 1e-6)
    is_cycle = (
        flow + shine > tuned.BLURRED * pixels and share > tuned.LEAST_SHARE and _can_be_work(fold, pixels)
    )
    score = min(evidence.against(tuned.AIMLESS), evidence.against(tuned.SWAY)) if is_cycle else -math.inf
    return Hypothesis(fold, evidence, score, cycles, share, onset)


@frame_kernel
def _measure(
    steps: np.ndarray, focus: np.ndarray, halo: np.ndarray, slips: np.ndarray, rows: np.ndarray
) -> tuple[float, float, float, float, float]:
    """A cycle's flow and light, and three shares: of flow that goes one way, of the picture that does not
    return, and of motion that stays in its place. `rows` gets each state's flow and light, less the mean."""
    flow = shine = one_way = slip = spread = usual = places = 0.0
    for node in range(len(focus)):
        right = down = light = area = picture = pictures = squares = 0.0
        weight = focus[node]
        for k in range(STATES if halo[node] or weight else 0):
            step = steps[k, :, node]
            right, down, light, area = (
                right + step[RIGHT],
                down + step[DOWN],
                light + step[LIGHT],
                area + step[AREA],
            )
            flow += weight * np.sqrt(step[RIGHT] ** 2 + step[DOWN] ** 2)
            shine, places = shine + weight * abs(step[LIGHT]), places + (weight * step[AREA]) ** 2
        for k in range(STATES if area else 0):
            brighter = steps[k, LIGHT, node] - light / STATES
            picture += brighter
            pictures, squares = pictures + picture / STATES, squares + picture * picture / STATES
            rows[k, AREA * node] = weight * (steps[k, RIGHT, node] - right / STATES)
            rows[k, AREA * node + 1] = weight * (steps[k, DOWN, node] - down / STATES)
            rows[k, AREA * node + 2] = weight * brighter * tuned.NODE_LIGHT
        one_way, usual = one_way + weight * np.sqrt(right**2 + down**2), usual + (weight * area) ** 2 / STATES
        slip, spread = (
            slip + slips[node] * halo[node] ** 2,
            spread + (squares - pictures**2) * halo[node] ** 2,
        )
    return (
        flow,
        shine,
        one_way / (flow + 1e-6),
        max(slip, 0) / (max(slip, 0) + 2 * spread + 1e-6),
        usual / (places + 1e-9),
    )


def _unevenness(marks: np.ndarray) -> float:
    """From some states to the same in the next pass, less the worst quarter, which a stop may spoil."""
    lengths = sorted((marks[1:, MARKS] - marks[:-1, MARKS]).ravel().tolist())
    usual = max(lengths[len(lengths) // 2], 0) + 1e-3
    errors = sorted([abs(math.log((max(one, 0) + 1e-3) / usual)) for one in lengths])[
        : 3 * len(lengths) // 4 + 1
    ]
    return sum(errors) / len(errors)


def _can_be_work(fold: Fold, pixels: float) -> bool:
    """However well they repeat, a light that comes and goes is no work, nor are things that pass.

    What goes one way is let through if it does so alone and within the zone, as the mark on a disc does.
    """
    template, marks = fold.template, fold.times[:, STATES // 2]
    right, down, light, _ = (fold.steps @ template.focus).T.tolist()
    is_seen = (
        marks[-1] - marks[0] > tuned.FEWEST_FRAMES * fold.history.frame_s * (len(marks) - 1) * template.loops
    )
    if not is_seen or sum(map(abs, light)) >= tuned.GLOW * pixels:
        return False
    if math.hypot(sum(right), sum(down)) < tuned.ONE_WAY * (
        sum(map(math.hypot, right, down)) + 0.15 * pixels
    ):
        return True
    is_alone = STATES * template.step_s < tuned.COVERED * template.period_s
    is_within = template.area[template.lattice.border].max() < tuned.FAINT * template.area.max()
    return bool(is_alone and is_within and template.frames > tuned.LEAPING_FRAMES)
