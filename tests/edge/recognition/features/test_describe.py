import numpy as np
import pytest
from msgspec.structs import replace

from repcam.motion.trace import BRIGHTER, COLUMN, DIRECTIONS, ROW
from repcam.recognition.features.describe import Describer
from repcam.recognition.recipe import DEFAULT
from tests.rig import made_up

TRACE = made_up.trace(np.random.default_rng(0), 60)


def mirrored(trace):
    cells = trace.cells.copy()
    cells[:, COLUMN] = trace.grid[1] - 1 - cells[:, COLUMN]
    cells[:, DIRECTIONS:BRIGHTER] = cells[:, DIRECTIONS + (4 - np.arange(8)) % 8]
    return trace._replace(cells=cells)


@pytest.mark.parametrize("function", ["location", "direction", "speed"])
def test_a_mirror_changes_no_feature(function):
    describe = Describer(replace(DEFAULT, function=function))
    np.testing.assert_allclose(describe(mirrored(TRACE)), describe(TRACE), atol=1e-4)


def test_a_recipe_can_tell_left_from_right():
    describe = Describer(replace(DEFAULT, mirror=False))
    assert np.abs(describe(mirrored(TRACE)) - describe(TRACE)).max() > 0.1


def test_neither_place_nor_the_time_of_day_changes_a_feature():
    cells = TRACE.cells.copy()
    cells[:, [ROW, COLUMN]] += np.array([30, 100], np.uint8)
    describe, a_year_s = Describer(DEFAULT), 3.2e7
    np.testing.assert_allclose(
        describe(TRACE._replace(cells=cells, times=TRACE.times + a_year_s)), describe(TRACE), atol=1e-4
    )
