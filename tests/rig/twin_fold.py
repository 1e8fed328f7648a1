"""A fold, and the sums that are weighed of it, in plain NumPy."""

from types import SimpleNamespace

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.lattice import AREA, DOWN, LIGHT, RIGHT
from repcam.cycles.template import STATES
from tests.rig import twin_decoder

GAINS = np.array([1, 1, tuned.NODE_LIGHT, 0])


def halo(lattice, area):
    return np.minimum(lattice.blur @ area / (tuned.FAINT * area.max()), 1)


def rating(lattice, agreement):
    shared, energy = agreement @ lattice.blur
    similarity = np.maximum(shared, 0) / (energy + 0.003 * energy.max() + 1)
    best = max(np.average(similarity, weights=shared * similarity**2), 0.2)
    return similarity / best


def fold(history, edges, old):
    lattice, n, raw = history.lattice, len(edges), history.motion(edges).astype(float)
    moved = raw[:, :, AREA] @ old.focus / (old.area.sum() / STATES)
    rows = np.array([[twin_decoder.features(lattice, step, old.focus) for step in one] for one in raw])
    weights = np.minimum(moved, 1)[..., None]
    rows -= (weights * rows).sum(axis=(0, 1)) / weights.sum()
    rows *= weights / np.linalg.norm(rows, axis=2, keepdims=True)
    others = 1 - np.eye(n)
    likeness = np.einsum("ab,akf,bkf", others, rows, rows) / np.einsum("ab,akf,bkf", others, weights, weights)

    steps, nets = raw * np.minimum(2 / moved, 1)[..., None, None], raw.sum(axis=1)
    mean, steady = steps.mean(axis=0), GAINS**2 @ np.square(nets.mean(axis=0) / STATES)
    energy = GAINS**2 @ np.square(steps).mean(axis=(0, 1)) - steady
    common = GAINS**2 @ np.square(mean).mean(axis=0) - steady
    rated = rating(lattice, 8 * np.array([(n * common - energy) / (n - 1), energy]))
    focus = np.minimum(rated / tuned.FOCUSED, 1) * np.minimum(4 * lattice.blur @ old.focus, 1)
    focus *= np.sqrt(halo(lattice, mean[:, AREA].sum(axis=0) * focus * ((rated > tuned.CORE) | (n < 3))))

    area, sizes = np.sort(nets[:, AREA] @ focus)[n // 2], mean[:, AREA] @ focus
    shares = np.minimum(np.sort(moved, axis=0)[n // 2], 2) + 1e-3
    ends, state = np.append(0, shares.cumsum()) * STATES / shares.sum(), np.arange(STATES)[:, None]
    even = np.tensordot(np.diff(np.clip(ends, state, state + 1)) / sizes, mean, 1) * area / STATES
    slip = nets[:, LIGHT].var(axis=0)
    return SimpleNamespace(
        likeness=likeness, focus=focus, steps=mean * area / sizes.sum(), even=even, slip=slip
    )


def evidence(fold):
    """The terms that come of a cycle's shape."""
    steps, focus, near = fold.steps.astype(float), fold.template.focus, fold.template.halo**2
    net, places = steps.sum(axis=0), steps[:, AREA] * focus
    turning = (
        np.hypot(net[RIGHT], net[DOWN]) @ focus / (np.hypot(steps[:, RIGHT], steps[:, DOWN]) @ focus).sum()
    )
    slip, spread = fold.slip @ near, (steps - net / STATES)[:, LIGHT].cumsum(axis=0).var(axis=0) @ near
    powers = np.linalg.svd(((steps - net / STATES) * GAINS[:, None] * focus).reshape(STATES, -1))[1] ** 2
    return {
        "slip": turning**2 * slip / (slip + 2 * spread),
        "richness": np.log(np.log(max(powers.sum() ** 2 / (powers @ powers), 1.03)) + 0.05),
        "solidity": np.log((abs(steps[:, LIGHT]) @ focus).sum() / fold.template.area.sum() + 0.1),
        "travel": np.log(1.01 - np.square(places.mean(axis=0)).sum() * STATES / np.square(places).sum()),
    }
