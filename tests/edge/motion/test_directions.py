import numpy as np
import pytest

from repcam.motion.directions import NEIGHBOURS, confirm, flow, gather, mark, settle
from repcam.motion.trace import CELL, CELL_COLUMNS, HEADINGS
from tests.rig.made_up import cells, flows, pair, shifts, texture


def twin(now, reference, threshold, wary):
    """The cells, and the reference afterwards."""
    now, reference = now.astype(int), reference.astype(int)
    _, up, _, left, _, right, _, down, _ = shifts((now + reference + 1) // 2)
    edge, brighter = np.maximum(abs(left - right), abs(up - down)), now > reference
    changed = np.pad((abs(now - reference) > threshold + edge // (2 if wary else 4))[2:-2, 2:-2], 2)
    mask = changed & (shifts(changed).sum(axis=0) - 1 >= NEIGHBOURS)
    across, along = (
        np.sign(slope) * np.where(brighter, 1, -1) * (abs(slope) >= np.maximum(edge // 2, 3))
        for slope in (left - right, up - down)
    )
    planes = np.array([(across == x) & (along == y) for x, y in HEADINGS] + [brighter, ~brighter]) & mask
    counts = planes.reshape(10, len(now) // CELL, CELL, -1, CELL).sum(axis=(2, 4))
    table = [(row, column, *counts[:, row, column]) for row, column in np.argwhere(counts.any(axis=0))]
    return np.reshape(table, (-1, CELL_COLUMNS)), np.where(mask, now, reference + np.sign(now - reference))


def kernels(now, reference, threshold, wary=False):
    codes, mask = np.zeros((2, *now.shape), np.uint8)
    reference, watched = reference.copy(), np.pad(np.full_like(now, 255)[2:-2, 2:-2], 2)
    table = np.zeros((now.size // CELL**2, CELL_COLUMNS), np.uint8)
    mark(now, reference, threshold, wary, watched, codes)
    confirm(codes, now, reference, mask)
    return table[: gather(mask, table)], reference


@pytest.mark.parametrize("seed", range(20))
def test_mask_directions_and_cells_equal_their_twin(seed):
    rng = np.random.default_rng(seed)
    now, reference = pair(rng, tuple(CELL * rng.integers(3, 42, 2)))
    setting = int(rng.integers(8, 61)), bool(seed % 2)
    for ours, theirs in zip(kernels(now, reference, *setting), twin(now, reference, *setting), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("most", [3, 8, 9])
def test_settling_a_still_picture_is_what_the_mask_would_do(most):
    rng = np.random.default_rng(most)
    now = texture(rng, 24, 40)
    reference = (now + rng.integers(-most, most + 1, now.shape)).astype(np.uint8)
    settled = reference.copy()
    assert settle(now, settled, 8) == (most <= 8)
    np.testing.assert_array_equal(settled, twin(now, reference, 8, False)[1] if most <= 8 else reference)


def test_flow_equals_its_twin():
    table = cells(np.random.default_rng(0), (8, 8), 1)
    np.testing.assert_array_equal([flow(cell) for cell in table], flows(table))


@pytest.mark.parametrize("heading", HEADINGS)
def test_the_net_flow_points_where_the_picture_went(heading):
    before, now = (texture(np.random.default_rng(1), 64, 64, *np.multiply(heading, step)) for step in (0, 2))
    net = flows(kernels(now, before, 8)[0]).sum(axis=0)
    assert net @ heading > 0.9 * np.linalg.norm(net) * np.linalg.norm(heading) > 0
