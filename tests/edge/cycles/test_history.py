import numpy as np
import pytest

from repcam.cycles.history import RING
from repcam.cycles.lattice import SPACING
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
    totals, times = twin(trace, history.lattice), trace.times
    for level in range(3):
        kept = np.arange(len(totals))[-RING:]
        assert history.last(level) == kept[-1]
        np.testing.assert_allclose(history.totals[level][kept % RING], totals[kept], atol=level)
        np.testing.assert_allclose(history.times[level][kept % RING], times[kept])
        totals, times = ((rows[:-1:2] + rows[1::2]) / 2 for rows in (totals, times))


def test_totals_that_wrap_give_the_same_steps():
    trace = made_up.trace(np.random.default_rng(0))
    fresh, old = made_up.history(trace), made_up.history(trace, start=np.iinfo(np.int32).max - 5000)
    assert (old.totals[0] < 0).any()
    for level in range(3):
        np.testing.assert_array_equal(old.steps(level, 8), fresh.steps(level, 8))
