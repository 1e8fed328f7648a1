"""Tells a rhythm of light, such as a lamp's or what is left of flicker, from one of motion."""

from itertools import pairwise

import numpy as np

from repcam.cycles.counter import Counter
from repcam.cycles.history import (
    AREA,
    CHANNELS,
    DOWN,
    LIGHT,
    LIGHT_SHARE,
    RIGHT,
    TICK_HZ,
    TICKS,
    History,
)

_ONE_SIGNED, _AIMED = 0.9, 0.62  # shares of a swing's pixels
_SWEEP = 0.15  # nodes


def is_light(counter: Counter, history: History, frame_hz: float) -> bool:
    """Whether the last two cycles were light that came and went, rather than something that moved."""
    swings = [swing for swing in counter.swings if swing.closed][-4:]
    nodes = np.flatnonzero(counter.near)
    totals = history.totals.reshape(TICKS + 2, -1, CHANNELS)
    places = np.stack(np.divmod(nodes, history.shape[1]), axis=1)
    moving, glows = 0, 0
    for swing in swings:
        ticks = np.arange(swing.begin, swing.end + 1) % TICKS
        so_far = (totals[ticks[:, None], nodes] - totals[ticks[0], nodes]).astype(float)
        moving += int((np.diff(so_far[..., AREA].sum(axis=1)) > 1).sum())
        glows += _is_glow(so_far, places)
    flashes = moving < len(swings) * min(TICK_HZ / frame_hz + 1.2, 0.3 * counter.length)
    return bool(flashes or 2 * glows >= len(swings))


def was_light(history: History, ticks: int) -> bool:
    """Whether most change in the last ticks was light. Each brightening or dimming is taken as a swing."""
    rows = np.arange(max(history.tick - min(ticks, TICKS - 2), 0), history.tick + 1) % TICKS
    totals = history.totals[rows].reshape(len(rows), -1, CHANNELS)
    places = np.stack(np.divmod(np.arange(history.nodes), history.shape[1]), axis=1)
    signs = np.sign(np.diff(totals[..., LIGHT], axis=0).sum(axis=1))
    turns = [0, *(np.flatnonzero(np.diff(signs)) + 1), len(signs)]
    swings = [(totals[first : last + 1] - totals[first]).astype(float) for first, last in pairwise(turns)]
    areas = [swing[-1, :, AREA].sum() for swing in swings]
    glow = sum(area for swing, area in zip(swings, areas, strict=True) if area and _is_glow(swing, places))
    return bool(2 * glow > sum(areas))


def _is_glow(so_far: np.ndarray, places: np.ndarray) -> bool:
    """`so_far` is (tick, node, channel): the totals since a swing began."""
    areas, steps = so_far[..., AREA].sum(axis=1) + 1e-9, np.diff(so_far, axis=0)
    if np.abs(steps[..., LIGHT].sum(axis=1)).sum() <= _ONE_SIGNED * LIGHT_SHARE * areas[-1]:
        return False
    # An edge that comes out from behind something is all of one sign too, but it sweeps along, and one way.
    early = so_far[max(np.searchsorted(areas, areas[-1] / 3), 1) % len(areas), :, AREA]
    sweep = np.linalg.norm((early / (early.sum() + 1e-9) - so_far[-1, :, AREA] / areas[-1]) @ places)
    aim = np.hypot(steps[..., RIGHT], steps[..., DOWN]).sum() / areas[-1]
    return bool(sweep < _SWEEP or aim < _AIMED)
