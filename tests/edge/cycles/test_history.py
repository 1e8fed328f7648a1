import numpy as np
import pytest

from repcam.cycles.history import RING
from repcam.cycles.lattice import PIXEL, SPACING
from repcam.motion.trace import BRIGHTER, DARKER
from tests.rig import made_up


def twin(trace, lattice):
    """Totals after each frame. A cell's motion is shared among the nodes around it."""
    totals = [np.zeros((4, lattice.nodes))]
    for sample in trace.samples():
        brighter, darker = sample.cells[:, [BRIGHTER, DARKER]].T.astype(int)
        values = np.vstack(
            [made_up.flows(sample.cells).T, 10 * (brighter - darker), 10 * (brighter + darker)]
        )
        down, across = (
            np.maximum(SPACING - abs(SPACING * nodes - places[:, None]), 0)
            for nodes, places in zip((lattice.y, lattice.x), sample.cells[:, :2].T, strict=True)
        )
        totals.append(totals[-1] + values @ (down * across))
    return np.reshape(totals, (len(totals), -1))


@pytest.mark.parametrize(("seed", "grid"), [(0, (12, 16)), (1, (1, 1)), (2, (9, 30))])
def test_each_level_equals_its_twin(seed, grid):
    trace = made_up.trace(np.random.default_rng(seed), RING + 45, grid)
    history = made_up.history(trace, levels=3)
    totals, moved = twin(trace, history.lattice), np.append(True, np.diff(trace.offsets) > 0)
    for level in range(3):
        kept = np.arange((history.frame >> level) + 1)[-RING:]
        rows = level * RING + kept % RING
        np.testing.assert_array_equal(history.totals[rows], totals[moved][kept << level])
        np.testing.assert_allclose(history.times[rows, 0], trace.times[moved][kept << level])


def test_motion_and_seconds_between_frames_equal_their_twins():
    rng = np.random.default_rng(3)
    trace = made_up.shuttle(9.5, 60)
    history, edges = made_up.history(trace), np.sort(rng.uniform(0, 60, (3, 6)))
    at = [np.interp(edges, range(61), column) for column in twin(trace, history.lattice).T]
    motion = np.moveaxis(np.diff(at), 0, -1) / PIXEL
    np.testing.assert_allclose(history.motion(edges).reshape(motion.shape), motion, atol=1e-3)
    np.testing.assert_allclose(history.seconds(edges), edges / 30)


def test_totals_that_wrap_give_the_same_motion():
    trace = made_up.trace(np.random.default_rng(0))
    fresh, old = made_up.history(trace), made_up.history(trace, start=np.iinfo(np.int32).max - 5000)
    assert (old.totals < 0).any()
    edges = np.linspace(0, fresh.frame, 8)
    np.testing.assert_array_equal(old.motion(edges), fresh.motion(edges))
