import pytest

from benchmarks.scenes.nuisances import NUISANCES
from repcam.clip.bouts import count_cycles, find_bouts
from repcam.motion.tracer import trace_frames
from repcam_tools import scenes
from tests.rig.training import SMALL


def count(frames):
    trace = trace_frames(frames)
    return count_cycles(find_bouts(trace))


def test_bouts_add_up():
    work = scenes.Work("sawing", 6, 1.5)
    cycles, cadence_hz, estimated = count(scenes.scripted([work, scenes.Pause(4), work], 50, SMALL))
    assert (cycles, estimated) == (12, False) and cadence_hz == pytest.approx(1.5, rel=0.05)


def test_a_clip_trimmed_to_two_cycles_is_estimated_and_says_so():
    assert count(scenes.machine(0.8, 2, 50, SMALL, rest_s=0))[::2] == (2, True)


@pytest.mark.parametrize("seed", range(4))
def test_a_short_clip_of_someone_fidgeting_has_no_count(seed):
    assert count(NUISANCES["someone_nearby"](scenes.still(6, seed, SMALL), seed)).cycles == 0
