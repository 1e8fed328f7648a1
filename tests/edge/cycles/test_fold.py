import numpy as np
import pytest

from repcam.cycles.evidence import weigh
from repcam.cycles.fold import Fold
from repcam.cycles.origin import from_its_beginning
from repcam.cycles.spotting import Spotter
from repcam.cycles.template import STATES, seed
from repcam.cycles.trellis import PASS
from repcam.motion.trace import collect
from tests.rig import made_up, twin_fold


def random_fold(number):
    """Of noise that repeats, cut a little differently each time."""
    rng, passes = np.random.default_rng(number), np.zeros(2 + number, PASS)
    cycle = [one for one in made_up.trace(rng, 30).samples() if len(one.cells)]
    history = made_up.history(
        collect(one._replace(since=i / 25, t=(i + 1) / 25) for i, one in enumerate(cycle * 6))
    )
    places = np.linspace(0, len(cycle), STATES + 1) + len(cycle) * np.arange(len(passes))[:, None]
    passes["edges"], passes["whole"] = np.sort(places + rng.uniform(0, 1.5, places.shape)), 1
    old = seed(history, 0, len(cycle), rng.random(history.lattice.nodes, np.float32))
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
