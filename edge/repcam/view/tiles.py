"""Cuts a glance into tiles, each a short vector, so that two can be compared by one dot product."""

import numpy as np

from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import copy, f32, i16, i32, span
from repcam.view.glance import ACROSS, COLUMNS, DOWN, LEVEL, ROWS

SIDE, LENGTH = 5, 64
DOWNWARD, SIDEWAYS = ROWS // SIDE, COLUMNS // SIDE
TILES = DOWNWARD * SIDEWAYS
UNIT = 127
"""The length of a vector."""
_TONE, _TURN = 1.6, 3.0  # the tone's weight beside 25 edges, and radians for a factor of e in it
_CHANGED, _RESTLESS, _UNREST_LOOKS = 0.7, 0.15, 60  # a likeness; and a share of about so many looks

CENTRES = (np.indices((DOWNWARD, SIDEWAYS)).reshape(2, -1) + 0.5) / ((DOWNWARD,), (SIDEWAYS,))
"""(down or across, tile), in fractions of the picture."""


@frame_kernel
def describe(edges: np.ndarray, tiles: np.ndarray) -> None:
    """A tile's edges, and its tone against the picture's as an angle. The tone matters where it is plain."""
    across, down, level, total = edges[ACROSS], edges[DOWN], edges[LEVEL], f32(0)
    for value in span(level, 0, 0, level.size):
        total += value
    for tile in range(TILES):
        top, left, energy, tone = tile // SIDEWAYS * SIDE, tile % SIDEWAYS * SIDE, f32(_TONE**2), f32(0)
        for row in range(top, top + SIDE):
            x, y, grey = (
                span(across, row, left, SIDE),
                span(down, row, left, SIDE),
                span(level, row, left, SIDE),
            )
            for i in range(SIDE):
                energy, tone = energy + x[i] * x[i] + y[i] * y[i], tone + grey[i]
        gain, out = f32(UNIT) / np.sqrt(energy), span(tiles, tile, 0, LENGTH)
        for row in range(SIDE):
            x, y = span(across, top + row, left, SIDE), span(down, top + row, left, SIDE)
            for i in range(SIDE):
                out[2 * SIDE * row + i], out[2 * SIDE * row + SIDE + i] = i32(gain * x[i]), i32(gain * y[i])
        angle = f32(_TURN) * np.log(f32(tone / SIDE**2 + 8) / f32(total / level.size + 8))
        out[LENGTH - 2], out[LENGTH - 1] = (
            i32(gain * _TONE * np.cos(angle)),
            i32(gain * _TONE * np.sin(angle)),
        )


@helper
def likeness(a: np.ndarray, b: np.ndarray) -> float:
    total = i32(0)
    for i in range(LENGTH):
        total = i32(total + i32(i16(a[i])) * i32(i16(b[i])))
    return total / UNIT**2


@frame_kernel
def find_stirred(
    tiles: np.ndarray, before: np.ndarray, unrest: np.ndarray, looks: int, stirred: np.ndarray
) -> None:
    """The tiles that have changed since the look before, and do not always do so as a machine's do."""
    for tile in range(TILES):
        now, old = span(tiles, tile, 0, LENGTH), span(before, tile, 0, LENGTH)
        has_changed = likeness(now, old) < _CHANGED
        stirred[tile] = has_changed and unrest[tile] < _RESTLESS
        unrest[tile] += (has_changed - unrest[tile]) / min(looks + _UNREST_LOOKS // 3, _UNREST_LOOKS)
        copy(now, old)
