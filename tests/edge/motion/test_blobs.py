import numpy as np
import pytest

from repcam.motion.blobs import BLOB_COLUMNS, BORDER, filter_blobs
from repcam.motion.trace import BRIGHTER, DARKER, DIRECTIONS
from tests.rig.made_up import cells, flows, shifts

GRID = (20, 24)


def twin(table, recent):
    """`recent` marks the cells that changed in the frame before."""
    labels = np.zeros(GRID, int)
    labels[table[:, 0], table[:, 1]] = np.arange(1, len(table) + 1)
    while ((spread := shifts(labels).max(axis=0) * (labels > 0)) != labels).any():
        labels = spread
    owners, near = labels[table[:, 0], table[:, 1]], shifts(shifts(recent).any(axis=0)).any(axis=0)
    blobs = {owner: table[owners == owner].astype(int) for owner in set(owners)}

    def centre(blob):
        return np.average(blob[:, :2], axis=0, weights=blob[:, BRIGHTER:].sum(axis=1))

    def is_kept(blob):
        signs = blob[:, BRIGHTER:].sum(axis=0)
        area, opposite = signs.sum(), DARKER if signs[0] > signs[1] else BRIGHTER
        follows, aimless = (
            near[blob[:, 0], blob[:, 1]].any(),
            abs(flows(blob).sum(axis=0)).sum() <= 2.5 * area,
        )
        is_lamp = signs.max() >= 0.9 * area and (aimless or not follows)
        leapt = any(
            area / 3 < other[:, opposite].sum() < 3 * area
            and np.square(centre(other) - centre(blob)).sum() < 4 * area
            for other in blobs.values()
        )
        return ((area >= 120 and not aimless) or follows) and (leapt or not is_lamp)

    kept = {owner for owner, blob in blobs.items() if is_kept(blob)}
    return table[[owner in kept for owner in owners]]


@pytest.mark.parametrize("seed", range(20))
def test_it_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    earlier, table = cells(rng, GRID, 0.02), cells(rng, GRID, rng.uniform(0.03, 0.4))
    lamps = table[:, 0] < GRID[0] // 2
    table[lamps, DARKER] = table[lamps, DIRECTIONS:BRIGHTER] = 0
    recent = np.zeros(GRID, bool)
    recent[earlier[:, 0], earlier[:, 1]] = True
    wanted = twin(table, recent)

    grids = np.zeros((2, GRID[0] + 2 * BORDER, GRID[1] + 2 * BORDER), np.int32)
    work = np.zeros((recent.size + 1, BLOB_COLUMNS + 2), np.int32)
    filter_blobs(earlier, 100, grids, work)
    np.testing.assert_array_equal(table[: filter_blobs(table, 101, grids, work)], wanted)
