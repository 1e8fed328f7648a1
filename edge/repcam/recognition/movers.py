"""Parts a window's mover from the others that share its box, such as a fan, a tree or a mirror image.

The box is cut where its motion, summed along rows or along columns, has a deep valley. A side that does not
move at the rhythm's own period is left out. If both sides do, they may be two hands or two people, which
only the bundle can tell: so the whole comes first, and its main part is offered second. Otherwise the uncut
box is second, since work at an uneven pace can seem out of step.
"""

import numpy as np

from repcam.motion.trace import BRIGHTER, COLUMN, DARKER, DIRECTIONS, ROW, Trace
from repcam.recognition.features.folding import UNIT_HEADINGS
from repcam.recognition.windows import Window

_VALLEY = 0.25  # of the lower of the peaks on its two sides
_LEAST_PART = 0.02  # of the motion
_OUT_OF_STEP = 0.4  # of the other side's share of motion at the period
_MOST_CUTS = 3
_MOST_CELLS = 2000  # beyond this, cells are sampled, which bounds the time


def movers(trace: Trace, window: Window) -> list[Window]:
    """One or two windows within `window`, the likelier first."""
    if not window.period_s:
        return [window]
    part = trace.between(window.start_s, window.end_s)
    picked = np.arange(0, len(part.cells), len(part.cells) // _MOST_CELLS + 1)
    places = part.cells[picked, :DIRECTIONS]
    picked = picked[((places >= window.box[:2]) & (places <= window.box[2:])).all(axis=1)]
    whole, box = None, list(window.box)
    for _ in range(_MOST_CUTS):
        cells = part.cells[picked]
        areas = cells[:, BRIGHTER] + cells[:, DARKER]
        depth, at, axis = min((*_valley(np.bincount(cells[:, axis], areas)), axis) for axis in (ROW, COLUMN))
        if depth > _VALLEY:
            break
        turns = part.times[part.offsets.searchsorted(picked, "right")] / window.period_s
        sides = cells[:, axis] <= at, cells[:, axis] > at
        swings = np.array([_swing(cells[side], turns[side]) for side in sides])
        shares = swings / [areas[side].sum() for side in sides]
        is_stranger = shares.min() < _OUT_OF_STEP * shares.max()
        kept = int((shares if is_stranger else swings).argmax())
        whole = whole or (None if is_stranger else _boxed(window, box))
        picked, box[axis if kept else axis + 2] = picked[sides[kept]], at + kept
    least = _boxed(window, box)
    return [whole, least] if whole else list(dict.fromkeys((least, window)))


def _valley(profile: np.ndarray) -> tuple[float, int]:
    """The deepest one's height, as a share of the lower peak beside it, and its place."""
    if len(profile) < 3:
        return 1.0, 0
    peaks = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    before = profile.cumsum() / profile.sum()
    heights = np.where(abs(before - 0.5) < 0.5 - _LEAST_PART, (profile + 1) / (peaks + 1), 1)
    return float(heights.min()), int(heights.argmin())


def _swing(cells: np.ndarray, turns: np.ndarray) -> float:
    """The amplitude of the flow at the period, summed over blocks of 2 x 2 cells."""
    blocks = cells[:, ROW].astype(int) // 2 * 128 + cells[:, COLUMN] // 2
    flows, angles = cells[:, DIRECTIONS:BRIGHTER] @ UNIT_HEADINGS, 2 * np.pi * turns
    sums = [np.bincount(blocks, flow * wave) for wave in (np.cos(angles), np.sin(angles)) for flow in flows.T]
    return float(np.linalg.norm(sums, axis=0).sum())


def _boxed(window: Window, box: list[int]) -> Window:
    return window._replace(box=(box[0], box[1], box[2], box[3]))
