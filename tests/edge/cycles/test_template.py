import numpy as np
import pytest

from repcam.cycles.lattice import Lattice
from repcam.cycles.template import MOMENTS, Template
from repcam.sources.frame import WHOLE_FRAME
from tests.rig import made_up

PHASES = 24


def random_template(rng, count):
    lattice = Lattice((12, 16), WHOLE_FRAME)
    steps = rng.normal(0, 900, (count, 4, lattice.nodes)) * rng.uniform(0, 1, (count, 1, 1))
    steps[:, 3] = abs(steps[:, 3])
    steps = steps.reshape(count, -1).astype(np.float32)
    return steps, Template(lattice, steps, np.ones(lattice.nodes, np.float32), PHASES, 30)


@pytest.mark.parametrize("count", [3, 24, 70])
def test_it_equals_its_twin(count):
    steps, template = random_template(np.random.default_rng(count), count)
    arcs = np.append(0, np.linalg.norm(made_up.embedded(steps, template), axis=1).cumsum())
    way = np.vstack([0 * steps[0], steps.cumsum(axis=0)])
    even = np.diff([np.interp(np.linspace(0, arcs[-1], PHASES + 1), arcs, column) for column in way.T]).T
    np.testing.assert_allclose(template.steps, even, atol=0.1)
    loop = made_up.embedded(even, template)
    np.testing.assert_allclose(template.loop, loop, atol=1e-5)
    assert loop.shape[1] == len(template.weights) + 3 * MOMENTS
    assert np.linalg.norm(loop, axis=1).sum() == pytest.approx(1, rel=1e-4)
    for back in range(1, len(template.chords)):
        chords = sum(np.roll(loop, n, axis=0) for n in range(back))
        np.testing.assert_allclose(template.chords[back], np.linalg.norm(chords, axis=1), atol=1e-5)


def test_a_hold_is_no_part_of_it():
    steps, template = random_template(np.random.default_rng(0), 20)
    held = np.insert(steps, [7] * 30, 0, axis=0)
    again = Template(Lattice((12, 16), WHOLE_FRAME), held, np.ones_like(template.focus), PHASES, 30)
    np.testing.assert_allclose(again.loop, template.loop, atol=1e-5)
