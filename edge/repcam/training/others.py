"""Repeating motion that is nobody's activity, against which the metric is centred and radii are set.

`others.npz` holds one cycle of each of some rendered linkages; `repcam_tools.training.linkages` makes it.
It holds traces and not features, so that it serves every recipe.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from repcam.motion.trace import MOMENT_COLUMNS, Trace
from repcam.recognition.features.describe import Describer

TABLE = Path(__file__).with_name("others.npz")
FRAMES = 24
"""In each cycle of the table."""
_CYCLES = 3
_PERIODS_S = 0.35, 4.5
_GRID = 32, 32


@functools.cache
def other_motion(describe: Describer) -> np.ndarray:
    """(linkage, feature). There are none for the papers' signals, which the table lacks."""
    if describe.recipe.reads_moments:
        return np.empty((0, describe.size), np.float32)
    return np.array([describe(trace) for trace in _traces()])


def _traces() -> Iterator[Trace]:
    with np.load(TABLE) as table:
        sizes, cells = table["sizes"].astype(np.int64), table["columns"].T
    cycles = np.split(cells, sizes.sum(axis=1).cumsum()[:-1])
    for own_sizes, cycle, period_s in zip(sizes, cycles, np.geomspace(*_PERIODS_S, len(sizes)), strict=True):
        yield Trace(
            _GRID,
            np.linspace(0, _CYCLES * period_s, _CYCLES * FRAMES + 1),
            np.append(0, np.tile(own_sizes, _CYCLES).cumsum()),
            np.ascontiguousarray(np.tile(cycle, (_CYCLES, 1))),
            np.zeros((_CYCLES * FRAMES, 0, MOMENT_COLUMNS), np.float32),
        )
