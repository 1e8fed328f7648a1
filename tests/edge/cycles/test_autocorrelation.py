import numpy as np
import pytest

from repcam.cycles import parameters
from repcam.cycles.autocorrelation import LONGEST_LAG, Autocorrelation
from tests.rig import made_up

ANY_LENGTH = 0, 100


@pytest.mark.parametrize("seed", range(3))
def test_each_lag_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    history = made_up.history(made_up.trace(rng, 60))
    attention, search = rng.random(history.lattice.nodes, np.float32), Autocorrelation(history)
    search.propose(0, attention, ANY_LENGTH)
    steps = history.motion(history.frame - np.arange(50.0, -1, -1))[::-1, :3] * attention
    steps[:, 2] *= parameters.NODE_LIGHT
    similarities = {}
    for lag in range(1, LONGEST_LAG + 2):
        n = max(lag, parameters.LEAST_FRAMES - lag)
        new, old = (part - part.mean(axis=0) for part in (steps[:n], steps[lag : lag + n]))
        shared, energy = (2 * new * old).sum(axis=(0, 1)) / n, (new**2 + old**2).sum(axis=(0, 1)) / n
        similarities[lag] = shared / (energy + 1)
        least = np.maximum(similarities[(lag + 1) // 2] * (lag > 2), parameters.CHANCE)
        earned = np.maximum(similarities[lag] - least, 0) ** 2 * np.sqrt(energy + 1)
        np.testing.assert_allclose(search._table[lag], [shared, energy, earned], rtol=2e-3, atol=2e-3)
        assert search._scores[lag] == pytest.approx(earned.sum(), abs=2e-3)


@pytest.mark.parametrize(("frames", "level"), [(5.3, 0), (14, 0), (27, 1), (61, 2)])
def test_it_proposes_the_period_and_not_a_multiple(frames, level):
    history = made_up.history(made_up.shuttle(frames, 300))
    proposal = Autocorrelation(history).propose(level, np.ones(history.lattice.nodes, np.float32), ANY_LENGTH)
    assert proposal.frames == pytest.approx(frames, rel=0.03)
    assert (history.lattice.y[proposal.node], history.lattice.x[proposal.node]) == (1, 2)
