import numpy as np
import pytest

from repcam.cycles.history import CHANNELS, SPACING, TICK_HZ, History
from repcam.motion.trace import BRIGHTER, DARKER
from tests.rig import made_up


def twin(trace, shape):
    """Each sample's motion is shared among the nodes around it, and spread evenly over its time."""
    totals = [np.zeros((*shape, CHANNELS))]
    for sample in trace.samples():
        brighter, darker = sample.cells[:, [BRIGHTER, DARKER]].T.astype(int)
        values = np.column_stack(
            [made_up.flows(sample.cells), 3 * (brighter - darker), 10 * (brighter + darker)]
        )
        down, across = (
            np.maximum(SPACING - abs(SPACING * np.arange(n)[:, None] - places), 0)
            for n, places in zip(shape, sample.cells[:, :2].T, strict=True)
        )
        totals.append(totals[-1] + np.einsum("rc,kc,cv->rkv", down, across, values))
    ticks = np.arange(int(trace.duration_s * TICK_HZ + 1e-6) + 1) / TICK_HZ
    return np.array(
        [np.interp(ticks, trace.times, column) for column in np.reshape(totals, (len(totals), -1)).T]
    ).T


@pytest.mark.parametrize("fps", [7, 25, 30])
def test_it_equals_its_twin(fps):
    trace = made_up.trace(np.random.default_rng(fps), fps=fps)
    history = made_up.history(trace)
    np.testing.assert_allclose(history.totals[: history.tick + 1], twin(trace, history.shape), atol=1.01)


def test_totals_that_wrap_round_after_months_give_the_same_motion():
    trace = made_up.trace(np.random.default_rng(0))
    old = History(next(trace.samples()))
    old.totals[:] = np.iinfo(np.int32).max - 100
    for sample in trace.samples():
        old.add(sample)
    assert old.moved(45) == made_up.history(trace).moved(45) > 0
    np.testing.assert_array_equal(old.area(2, 40), made_up.history(trace).area(2, 40))
