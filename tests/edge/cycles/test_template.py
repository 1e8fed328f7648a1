import numpy as np
import pytest

from repcam.cycles.fold import Fold
from repcam.cycles.lattice import AREA
from repcam.cycles.spotting import Spotter
from repcam.cycles.template import STATES, features, seed
from tests.rig import made_up, twin_decoder


@pytest.mark.parametrize("number", range(3))
def test_features_equal_their_twin(number):
    rng = np.random.default_rng(number)
    history = made_up.history(made_up.trace(rng))
    steps, focus = history.motion(np.arange(12.0)), rng.random(history.lattice.nodes, np.float32)
    template = seed(history, 0, 11, focus)
    rows = np.array(
        [twin_decoder.features(history.lattice, step, focus) for step in (*template.steps, *steps)]
    )
    rows -= rows[:STATES].mean(axis=0)
    found = np.vstack([template.states[0], features(template, steps)])
    np.testing.assert_allclose(found, rows / np.linalg.norm(rows, axis=1, keepdims=True), atol=1e-4)


def test_each_state_has_the_same_amount_of_motion():
    history = made_up.history(made_up.shuttle(40, 40))
    template = seed(history, 0, 40, np.ones(history.lattice.nodes, np.float32))
    assert template.steps[:, AREA].sum(axis=1) == pytest.approx(template.area.sum() / STATES, rel=0.1)
    assert template.seconds.max() > 2 * template.seconds.min() and template.loops == 1


def test_a_fold_is_the_mean_of_its_passes():
    history = made_up.history(made_up.shuttle(30, 180))
    first = seed(history, 0, 30, np.ones(history.lattice.nodes, np.float32))
    passes = Spotter(history).spot(first, 0)
    fold, mean = Fold(history, passes, first), history.motion(passes["edges"]).mean(axis=0)
    np.testing.assert_allclose(fold.steps, mean, atol=0.02 * abs(mean).max())
    assert fold.template.steps[:, AREA] @ fold.template.focus == pytest.approx(
        mean[:, AREA].sum() / STATES, rel=0.03
    )
    assert len(passes) == 6 and fold.template.period_s == pytest.approx(1, abs=0.02) and fold.likeness > 0.95
