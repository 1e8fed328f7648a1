"""Each kind of cycle, and of motion that is no work, from frames to events with no bundle."""

import numpy as np
import pytest

from benchmarks.accuracy.kinds import kinds
from benchmarks.scenes import weather
from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.events import Cycle
from repcam.motion.tracer import trace_frames
from repcam.pipeline import Pipeline
from repcam_tools import scenes
from repcam_tools.scenes.belt import Belt
from tests.rig.training import SMALL, events

SWING = (0, 0), (0.5, 30), (1, 0)
KINDS = {kind.shot.name: kind for kind in kinds(50)}


@pytest.mark.parametrize(
    "name",
    [
        "ram",
        "slow feed",
        "hold",
        "tremble",
        "a stroke in two minutes",
        "a small far mover",
        "0 spokes",
        "5 spokes",
        "meter",
    ],
)
def test_it_is_counted_in_one_bout(name):
    assert [stop.count for stop in events(KINDS[name].shot.frames())[1::2]] == [KINDS[name].cycles]


@pytest.mark.parametrize("kind", [kind for kind in kinds(3) if kind.shot.name in ("hold", "tremble")])
def test_a_hold_is_part_of_its_cycle(kind):
    assert [stop.count for stop in events(kind.shot.frames())[1::2]] == [kind.cycles]


def test_a_press_is_counted_whatever_its_dwell_and_whoever_reaches_in():
    assert sum(stop.count for stop in events(scenes.press(20, 50, SMALL))[1::2]) == 20


def test_each_cycle_has_its_time():
    starts_s = np.cumsum(np.linspace(4, 5.5, 12) + np.random.default_rng(0).normal(0, 0.2, 12))
    pipeline = Pipeline(None)
    told = [event for frame in sliding([Slider(STROKE, starts_s)], 15) for event in pipeline.feed(frame)]
    cycles = [event for event in told if isinstance(event, Cycle)]
    assert [one.ended_t - one.began_t for one in cycles[1:]] == pytest.approx(np.diff(starts_s), abs=0.1)
    assert cycles[0].began_t == pytest.approx(starts_s[0], abs=0.2)


def test_the_last_cycles_count_after_long_rests():
    assert (
        sum(stop.count for stop in events(sliding([Slider(STROKE, [1, 2, 3, 4, 5, 10, 15])], 25))[1::2]) == 7
    )


def test_work_that_creeps_across_the_picture_stays_one_bout():
    way = [(n + s, x + 1.5 * n) for n in range(50) for s, x in STROKE]
    assert [stop.count for stop in events(sliding([Slider(way, [1], at=(4, 45))], 25))[1::2]] == [50]


def test_the_count_does_not_depend_on_the_first_frame():
    frames = list(scenes.workshop("hammering", 8, 50, SMALL))
    counts = [sum(stop.count for stop in events(frames[first:])[1::2]) for first in range(6)]
    assert min(counts) > 10 and np.ptp(counts) <= 1


def test_the_shortest_bout_and_the_longest_pause_of_a_plain_zone():
    def counts(**settings):
        frames = sliding([Slider(STROKE, [1, 2, 3, 4, 9, 10])], 25)
        return [stop.count for stop in events(frames, **settings)[1::2]]

    assert (counts(), counts(min_cycles=3), counts(max_pause_s=6)) == ([4, 2], [4], [6])


@pytest.mark.parametrize("seed", [50, 51])
@pytest.mark.parametrize("scene", [weather.tree, weather.web, weather.torn])
def test_wind_and_glitches_start_nothing(scene, seed):
    assert events(scene(30, seed)) == []


def test_a_torn_frame_is_no_motion():
    assert len(trace_frames(weather.torn(10, 50)).cells) == 0


@pytest.mark.parametrize("direction_deg", [0, 90])
def test_without_a_line_passing_things_start_nothing(direction_deg):
    assert events(Belt(items=12, seed=50, camera=SMALL, direction_deg=direction_deg).scene()) == []


def test_a_camera_that_slows_to_a_fifth_loses_no_cycle():
    scene = scenes.scripted([scenes.Work("planing", 14, 0.5)], 50, SMALL)
    frames = (frame for i, frame in enumerate(scene) if i % 5 == 0 or not 9 < frame.t < 17)
    assert [stop.count for stop in events(frames)[1::2]] == [14]


@pytest.mark.parametrize("slower", [1.9, 2, 3])
def test_work_that_slows_is_not_counted_at_its_old_pace(slower):
    way = [(n + s, x) for n in range(10) for s, x in SWING]
    way += [(10 + slower * (n + s), x) for n in range(10) for s, x in SWING]
    assert sum(stop.count for stop in events(sliding([Slider(way, [1])], 25))[1::2]) == 20


def test_a_stroke_long_before_the_work_is_no_bout():
    assert [stop.count for stop in events(sliding([Slider(STROKE, [1, 60, 61, 62, 63])], 15))[1::2]] == [4]


def test_a_cycle_that_a_lost_camera_cuts_short_is_told_then_and_not_later():
    pipeline, frames = Pipeline(None), list(sliding([Slider(SWING, range(1, 9))], 25))
    told = [event for frame in frames if frame.t < 8.95 for event in pipeline.feed(frame)]
    told += pipeline.finish("camera_lost")
    assert told[-1].count == 8 and not pipeline.feed(frames[-1]._replace(t=600))


def test_a_large_mover_takes_over_from_a_small_quick_one():
    small = Slider([(s / 3, x / 3) for s, x in SWING], np.arange(90) / 3, (130, 10), (8, 12))
    large = Slider([(2 * s, x) for s, x in SWING], range(6, 26, 2), (10, 40), (40, 70))
    assert any(
        stop.count >= 7 and stop.cadence_hz < 0.6 for stop in events(sliding([small, large], 25))[1::2]
    )


def test_a_slower_job_is_not_counted_at_the_last_one_s_pace():
    def job(first_s, cycles, period_s, reach):
        return [(first_s + period_s * (n + s), x * reach / 30) for n in range(cycles) for s, x in SWING]

    way = job(0, 20, 0.6, 30) + job(72, 40, 1.4, 45)
    assert [stop.count for stop in events(sliding([Slider(way, [1])], 25))[1::2]] == [20, 40]


@pytest.mark.parametrize("reason", ["shutdown", "changed"])
def test_stopping_soon_after_the_start_invents_no_bout(reason):
    pipeline = Pipeline(None)
    told = [event for frame in scenes.machine(0.8, 2, 50, SMALL, rest_s=0) for event in pipeline.feed(frame)]
    assert [*told, *pipeline.finish(reason)] == []
