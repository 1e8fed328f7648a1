import numpy as np
import pytest

from repcam.cycles.evidence import weigh
from repcam.cycles.fold import Fold
from repcam.cycles.origin import from_its_beginning
from repcam.cycles.spotting import Spotter
from repcam.cycles.template import STATES, seed
from repcam.cycles.viterbi import PASS
from tests.rig import made_up, twin_fold


def random_fold(number):
    rng = np.random.default_rng(number)
    history, passes = made_up.history(made_up.trace(rng, 120)), np.zeros(2 + number, PASS)
    passes["edges"] = np.sort(rng.uniform(0, history.frame, passes["edges"].size)).reshape(-1, STATES + 1)
    passes["whole"] = 1
    old = seed(history, 0, history.frame / len(passes), rng.random(history.lattice.nodes, np.float32))
    return Fold(history, passes, old), twin_fold.fold(history, passes["edges"], old)


@pytest.mark.parametrize("number", range(4))
def test_it_equals_its_twin(number):
    fold, twin = random_fold(number)
    assert fold.likeness == pytest.approx(twin.likeness, abs=1e-3)
    for ours, theirs in (
        (fold.template.focus, twin.focus),
        (fold.steps, twin.steps),
        (fold.template.steps, twin.even),
        (fold.slip, twin.slip),
    ):
        np.testing.assert_allclose(ours, theirs, atol=2e-3 * abs(theirs).max())


@pytest.mark.parametrize("number", range(4))
def test_its_evidence_equals_its_twin(number):
    fold = random_fold(number)[0]
    twin, found = twin_fold.evidence(fold), weigh(fold).evidence
    assert {name: getattr(found, name) for name in twin} == pytest.approx(twin, abs=2e-3)


@pytest.mark.parametrize("frames", range(78, 108, 3))
def test_a_cycle_begins_where_the_work_did_wherever_the_seed_was_cut(frames):
    trace = made_up.shuttle(30, frames)
    history = made_up.history(trace._replace(times=np.append(-5, trace.times[1:])))
    spotter = Spotter(history)
    template, _ = from_its_beginning(spotter.grow(30, np.ones(history.lattice.nodes, np.float32), 0))
    np.testing.assert_allclose(spotter.spot(template, 0)["edges"][:2, -1], (30, 60), atol=3)
