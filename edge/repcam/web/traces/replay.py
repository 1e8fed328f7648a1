"""A trace as the browser draws it: cells of motion, and no picture."""

import numpy as np

from repcam.motion.trace import COLUMN, DIRECTIONS, HEADINGS, ROW, Trace

_MOST_CELLS = 60_000
_FAINT = 0.05


def replay(trace: Trace) -> dict[str, object]:
    """`cells` has a row, a column and a count of moving pixels for each; `offsets` parts them by sample."""
    step = len(trace.cells) // _MOST_CELLS + 1
    cells = np.column_stack([trace.cells[:, [ROW, COLUMN]], _pixels(trace)]).astype(np.uint8)
    samples = np.repeat(np.arange(len(trace.moments)), np.diff(trace.offsets))
    shown = samples % step == 0
    return {
        "grid": trace.grid,
        "times": (trace.times[1::step] - trace.times[0]).round(3).tolist(),
        "offsets": np.searchsorted(samples[shown], np.arange(0, len(trace.moments) + step, step)).tolist(),
        "cells": cells[shown].tobytes(),
    }


def thumbnail(trace: Trace) -> dict[str, object]:
    """How much each cell moved, from 0 to 255, in the part where much did."""
    total = heat(trace)
    rows, columns = np.nonzero(total >= _FAINT * total.max())
    part = np.pad(total[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1], 2)
    return {"grid": part.shape, "heat": (part * 255 / max(part.max(), 1)).astype(np.uint8).tobytes()}


def heat(trace: Trace) -> np.ndarray:
    """The moving pixels of each (row, column), over the whole trace."""
    rows, columns = trace.grid
    places = trace.cells[:, ROW].astype(np.int64) * columns + trace.cells[:, COLUMN]
    return np.bincount(places, _pixels(trace), rows * columns).reshape(rows, columns)


def _pixels(trace: Trace) -> np.ndarray:
    return trace.cells[:, DIRECTIONS : DIRECTIONS + len(HEADINGS)].sum(axis=1, dtype=np.uint8)
