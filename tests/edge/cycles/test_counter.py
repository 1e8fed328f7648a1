import numpy as np
import pytest

from repcam.clip.bouts import find_bouts
from repcam.motion.trace import BRIGHTER, DIRECTIONS
from tests.rig.made_up import shuttle

PERIOD, CYCLES = 20, 20


@pytest.mark.parametrize("odd", [1, 2])
@pytest.mark.parametrize("first", [8, 8.5])
def test_cycles_that_are_as_busy_but_unlike_the_others_are_made_up_for_once(first, odd):
    trace = shuttle(PERIOD, CYCLES * PERIOD)
    since, until = trace.offsets[[int(first * PERIOD), int((first + odd) * PERIOD)]]
    headings = trace.cells[since:until, DIRECTIONS:BRIGHTER]
    headings[:] = np.roll(headings, 2, axis=1)
    assert [bout.cycles for bout in find_bouts(trace)] == [CYCLES]
