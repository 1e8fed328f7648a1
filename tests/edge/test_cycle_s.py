"""Zones with `cycle_s`, from frames to events."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.scenes.nonwork import non_work
from benchmarks.scenes.nuisances import NUISANCES
from repcam.config.schema import ZoneConfig
from repcam.events import Cycle
from repcam.pipeline import Pipeline, track_bouts
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes import Empty, Pause, Stand, WalkIn, WalkOut, Work
from tests.rig.made_up import shuttle, texture
from tests.rig.training import SMALL, events

WALL = texture(np.random.default_rng(0), 120, 160) // 2
STROKE = [(0, 0), (0.4, 30), (0.8, 0)]
PACKING = [(0, 0), *((n + 1, 14 * (n % 2 == 0)) for n in range(8)), (10, 80), (12, 0)]


def moving(way, starts_s, fps=10):
    """A block that follows `way`, as (seconds, pixels), from each start."""
    times, places = np.array([(start + s, x) for start in starts_s for s, x in way]).T
    for t in np.arange(0, times[-1] + 2, 1 / fps):
        luma, left = WALL.copy(), 20 + round(np.interp(t, times, places))
        luma[45:75, left : left + 24] = 220
        yield Frame(t, luma)


def counts(frames, **settings):
    return [stop.count for stop in events(frames, **settings)[1::2]]


@pytest.mark.parametrize("cycle_s", [10, 15, 22])
def test_a_cycle_of_several_steps_is_one(cycle_s):
    starts_s = np.cumsum(np.random.default_rng(0).uniform(13, 17, 8))
    assert counts(moving(PACKING, starts_s), cycle_s=cycle_s) == [8]


def test_each_cycle_of_a_press_that_slows_has_its_time():
    starts_s = np.cumsum(np.linspace(4, 5.5, 30) + np.random.default_rng(0).normal(0, 0.2, 30))
    for zone in ZoneConfig(name="a", cycle_s=4), ZoneConfig(name="a", cycle_s=6):
        pipeline = Pipeline(None, zone)
        cycles = [
            e for frame in moving(STROKE, starts_s) for e in pipeline.feed(frame) if isinstance(e, Cycle)
        ]
        assert [c.ended_t - c.began_t for c in cycles[1:]] == pytest.approx(np.diff(starts_s), abs=0.1)
        assert [c.ended_t for c in cycles] == pytest.approx(starts_s + 0.8, abs=0.3)
        assert all(one.ended_t == then.began_t for one, then in pairwise(cycles))


def test_a_stroke_every_quarter_of_an_hour():
    assert counts(moving(STROKE, [5, 905, 1805, 2705], fps=5), cycle_s=900) == [4]


def test_the_shortest_bout_and_the_longest_pause():
    starts_s = [2, 6, 10, 14, 30, 34]
    assert counts(moving(STROKE, starts_s), cycle_s=4) == [4, 2]
    assert counts(moving(STROKE, starts_s), cycle_s=4, min_cycles=3) == [4]
    assert counts(moving(STROKE, starts_s), cycle_s=4, max_pause_s=20) == [6]


def test_a_short_pause_allowed_does_not_split_a_long_unbroken_cycle():
    assert counts(moving([(0, 0), (10, 100), (20, 0)], range(1, 120, 20)), cycle_s=20, max_pause_s=2) == [6]


def test_a_camera_that_is_lost_again_and_again_costs_no_cycle():
    pipeline, told = Pipeline(None, ZoneConfig(name="a", cycle_s=4)), []
    for frame in moving(STROKE, range(2, 42, 4)):
        told += pipeline.finish("camera_lost") if 0 <= frame.t % 8 < 1.5 else pipeline.feed(frame)
    assert sum(isinstance(event, Cycle) for event in told) == 10


def test_two_cycles_are_no_bout_but_one_stroke_of_known_work_is():
    assert counts(moving(STROKE, [2, 6]), cycle_s=4) == []
    assert counts(moving(STROKE, [2, 6, 10, 14, 100]), cycle_s=4) == [4, 1]


@pytest.mark.parametrize(("hertz", "cycles", "fps"), [(0.05, 5, 5), (1, 20, 25), (3, 40, 25), (6, 60, 30)])
def test_a_drifting_machine_is_one_bout_with_its_count(hertz, cycles, fps):
    camera = scenes.Camera(width=160, height=120, fps=fps)
    scene = scenes.machine(hertz, cycles, 50, camera, direction_deg=30, drift=-0.3, rest_s=max(3, 3 / hertz))
    (start, stop), (truth,) = events(scene, cycle_s=1 / hertz), scene.bouts
    assert stop.count == pytest.approx(cycles, abs=1) and stop.cadence_hz == pytest.approx(hertz, rel=0.05)
    assert (start.began_t, stop.ended_t) == pytest.approx((truth.start_s, truth.end_s), abs=0.5 / hertz + 0.1)


def test_walking_in_and_out_and_a_pause_add_no_cycle():
    work = Work("sawing", 8, 1.3)
    scene = scenes.scripted([Empty(1), WalkIn(), Stand(1), work, Pause(0.8), work, WalkOut()], 50, SMALL)
    assert counts(scene, cycle_s=0.8) == [16]


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_starts_nothing_and_keeps_the_count(name):
    spoil, late = NUISANCES[name], {"at_s": 4} if name == "someone_crossing" else {}
    assert counts(spoil(scenes.still(7, 50, SMALL), 50), cycle_s=1) == []
    work = scenes.scripted([Work("sawing", 12, 1.4)], 50, SMALL)
    assert sum(counts(spoil(work, 50, **late), cycle_s=0.7)) == pytest.approx(12, abs=1)


@pytest.mark.parametrize("sharpness", [1, 3, 100])
def test_a_lamp_is_not_counted(sharpness):
    y, x = np.mgrid[:120, :160]
    wall = WALL * 0.2 + 30 + 140 / (1 + np.exp((78 - x) / 4))
    glow = 70 * np.exp(-((np.hypot(x - 80, y - 60) / 9) ** 2))
    levels = np.tanh(sharpness * np.sin(np.arange(200) * 0.31)) / 2 + 0.5
    frames = (Frame(i / 25, (wall + level * glow).astype(np.uint8)) for i, level in enumerate(levels))
    assert counts(frames, cycle_s=0.8) == []


@pytest.mark.parametrize("kind", ["added", "from one side", "added in bands"])
def test_deep_flicker_is_not_counted(kind):
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:120, :160]
    wall = texture(rng, 120, 160) * np.kron(rng.uniform(0.2, 1.7, (6, 8)), np.ones((20, 20)))
    waves = (np.sin(i * 0.25 + (y / 9 if "bands" in kind else 0)) for i in range(250))
    lit = (wall + wave * (25 if "added" in kind else wall * x / 600) for wave in waves)
    frames = (Frame(i / 25, luma.clip(0, 255).astype(np.uint8)) for i, luma in enumerate(lit))
    assert counts(frames, cycle_s=1) == []


@pytest.mark.parametrize("cycle_s", [1, 4, 15])
def test_tidying_and_passing_start_nothing(cycle_s):
    assert counts(non_work(90, 50, SMALL), cycle_s=cycle_s) == []


def test_memory_does_not_grow():
    samples = list(shuttle(30, 4000).samples())
    bouts, sizes = track_bouts(samples[0], ZoneConfig(name="a", cycle_s=1), None), []
    tracemalloc.start()
    for part in samples[:2000], samples[2000:]:
        for sample in part:
            bouts.feed(sample)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert bouts.status.count == 133 and sizes[1] - sizes[0] < 20_000
