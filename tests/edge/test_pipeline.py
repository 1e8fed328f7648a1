"""Rendered scenes of known truth, from frames to events. The models never saw these people or rooms."""

from itertools import islice

import numpy as np
import pytest

from benchmarks.scenes.nonwork import non_work
from benchmarks.scenes.nuisances import NUISANCES
from repcam.events import Cycle
from repcam.pipeline import Pipeline
from repcam.recognition.model import IGNORE
from repcam.recognition.recipe import DEFAULT
from repcam.sources.frame import Frame
from repcam.training.train import train
from repcam_tools import scenes
from repcam_tools.scenes import Empty, Pause, Stand, WalkIn, WalkOut, Work
from tests.rig import training
from tests.rig.made_up import blocks, texture
from tests.rig.training import SMALL, events

KNOWN = ("hammering", "sawing")


def script(*steps):
    return scenes.scripted(steps, 50, SMALL)


@pytest.mark.parametrize(("hertz", "cycles", "fps"), [(0.12, 5, 8), (1, 12, 25), (3, 40, 25), (6.9, 60, 30)])
def test_a_drifting_bout_is_one_start_and_one_stop_in_time_with_its_count(hertz, cycles, fps):
    camera = scenes.Camera(width=160, height=120, fps=fps)
    scene = scenes.machine(hertz, cycles, 50, camera, direction_deg=30, drift=-0.3, rest_s=max(3, 3 / hertz))
    (start, stop), (truth,) = events(scene), scene.bouts
    assert (start.activity, stop.reason) == ("repeating", "ended")
    assert stop.count == pytest.approx(cycles, abs=1)
    assert 0 < start.t - truth.start_s <= max(3, 3 / hertz)
    assert 0 < stop.t - truth.end_s <= max(2, 2 / (0.85 * hertz))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("hertz", "fps"), [(2.37, 15), (4.26, 15), (4.93, 25), (7, 30), (7.96, 25)])
def test_what_leaps_clear_of_itself_is_counted_and_not_its_beat_with_the_frames(hertz, fps, mirrored):
    start, stop = events(blocks(hertz, 50, fps, mirrored=mirrored))
    assert stop.count == pytest.approx(50, abs=1) and stop.cadence_hz == pytest.approx(hertz, rel=0.02)
    assert start.t - 1 <= 3 and stop.t - 1 - 50 / hertz <= 2


def test_beats_that_begin_to_alternate_and_then_stop_are_counted_without_a_leap():
    wall, pipeline, told = texture(np.random.default_rng(0), 120, 160) // 2, Pipeline(None), []
    for t in np.arange(0, 100 / 1.5, 1 / 25):
        beat, luma = int(t * 1.5), wall.copy()
        left = 40 + round((12 if beat % 2 and 10 <= beat < 70 else 24) * (1 - np.cos(3 * np.pi * t)))
        luma[50:70, left : left + 12] = 200
        told += [event for event in pipeline.feed(Frame(t, luma)) if isinstance(event, Cycle)]
    assert len(told) == pytest.approx(100, abs=1)
    assert [cycle.ended_t - cycle.began_t for cycle in told[1:]] == pytest.approx(
        [1 / 1.5] * len(told[1:]), abs=0.1
    )


def test_a_steady_cadence_is_right_within_2_percent():
    assert events(scenes.machine(1.7, 12, 50, SMALL))[1].cadence_hz == pytest.approx(1.7, rel=0.02)


@pytest.mark.parametrize("hertz", [9.5, 11])
def test_above_a_third_of_the_frame_rate_nothing_is_counted(hertz):
    assert events(scenes.machine(hertz, 70, 50, SMALL)) == []


def test_two_cycles_are_no_bout_and_three_are():
    assert [len(events(scenes.machine(1, cycles, 50, SMALL))) for cycles in (2, 3)] == [0, 2]


@pytest.mark.parametrize("known", [(), KNOWN])
def test_walking_into_place_and_a_pause_add_no_cycle(known):
    work = Work("sawing", 8, 1.3)
    scene = script(Empty(1), WalkIn(), Stand(1), work, Pause(0.8), work, WalkOut(), Empty(2))
    start, stop = events(scene, training.model(*known) if known else None)
    assert (start.activity, stop.count) == ("sawing" if known else "repeating", 16)
    assert start.t > scene.bouts[0].start_s


@pytest.mark.parametrize(("first_hz", "then_hz"), [(2, 1), (1, 2)])
def test_another_tempo_is_counted_by_its_own_cycles(first_hz, then_hz):
    stops = events(script(Work("sawing", 12, first_hz), Work("sawing", 12, then_hz), Pause(3)))[1::2]
    assert sum(stop.count for stop in stops) == pytest.approx(24, abs=1)


@pytest.mark.parametrize("seed", [50, 51, 52])
@pytest.mark.parametrize(("first", "then"), [("sawing", "hammering"), ("sanding", "sawing")])
def test_one_activity_that_runs_into_another_gives_two_bouts(first, then, seed):
    scene = scenes.scripted([Work(first, 10), Work(then, 12), Pause(3)], seed, SMALL)
    stops = events(scene, training.model(*sorted((first, then))))[1::2]
    assert [stop.activity for stop in stops] == [first, then]
    assert [stop.count for stop in stops] == pytest.approx([10, 12], abs=1)


@pytest.mark.parametrize("known", [("sawing",), KNOWN])
def test_other_work_is_unknown_and_starts_nothing(known):
    pipeline = Pipeline(training.model(*known))
    assert [pipeline.status.activity] == ["idle"]
    assert not any(map(pipeline.feed, islice(script(Work("paint_roller", 8)), 200)))
    assert pipeline.status.activity == "unknown"


@pytest.mark.parametrize("hertz", [0.7, 0.8])
def test_clips_to_ignore_turn_away_work_that_would_start(hertz):
    def slow(seed):
        return scenes.scripted([Work("sawing", 6, hertz)], seed, SMALL)

    ignored = [training.example(IGNORE, slow(seed)) for seed in range(4)]
    wary = train(training.examples("sawing") + ignored, DEFAULT).model
    assert events(slow(50), training.model("sawing")) and not events(slow(50), wary)
    assert events(script(Work("sawing", 8)), wary)


def test_a_press_is_counted_through_its_rests():
    clips = [training.example("press", scenes.press(8, seed, SMALL)) for seed in range(2)]
    assert [
        stop.count for stop in events(scenes.press(12, 50, SMALL), train(clips, DEFAULT).model)[1::2]
    ] == [12]


def test_steady_work_with_short_rests_is_not_left_waiting_as_a_press():
    def halting(seed):
        return scenes.scripted([Work("sawing", 1, 1.6), Pause(1.2)] * 8, seed, SMALL)

    presses = [training.example("press", scenes.press(8, seed, SMALL)) for seed in range(2)]
    saws = [training.example("sawing", halting(seed)) for seed in range(3)]
    model = train(presses + saws + training.examples("sawing"), DEFAULT).model
    assert [bool(activity.rest_s) for activity in model.activities] == [True, False]
    assert [(stop.activity, stop.count) for stop in events(halting(50), model)[1::2]] == [("sawing", 8)]


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_starts_nothing_and_keeps_name_and_count(name):
    spoil = NUISANCES[name]
    assert events(spoil(scenes.still(7, 50, SMALL), 50)) == []
    late = {"at_s": 4} if name == "someone_crossing" else {}
    start, stop = events(spoil(script(Work("sawing", 12, 1.4)), 50, **late), training.model(*KNOWN))
    assert start.activity == "sawing" and stop.count == pytest.approx(12, abs=1)


@pytest.mark.parametrize("seed", range(6))
def test_someone_nearby_does_not_make_cycles_count_in_pairs(seed):
    scene = NUISANCES["someone_nearby"](script(Work("wrench", 10), Pause(3)), seed)
    assert [stop.count for stop in events(scene)[1::2]] == pytest.approx([10], abs=1)


@pytest.mark.parametrize("sharpness", [1, 3, 100])
def test_a_lamp_that_blinks_or_fades_against_a_slope_of_light_is_not_counted(sharpness):
    y, x = np.mgrid[:120, :160]
    wall = texture(np.random.default_rng(0), 120, 160) * 0.1 + 30 + 140 / (1 + np.exp((78 - x) / 4))
    glow = 70 * np.exp(-((np.hypot(x - 80, y - 60) / 9) ** 2))
    levels = np.tanh(sharpness * np.sin(np.arange(200) * 0.31)) / 2 + 0.5
    assert (
        events(Frame(i / 25, (wall + level * glow).astype(np.uint8)) for i, level in enumerate(levels)) == []
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["added", "from one side", "added in bands"])
def test_deep_flicker_is_not_counted(kind, seed):
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:120, :160]
    wall = texture(rng, 120, 160) * np.kron(rng.uniform(0.2, 1.7, (6, 8)), np.ones((20, 20)))
    waves = (np.sin(i * (0.25 + 0.1 * seed) + (y / 9 if "bands" in kind else 0)) for i in range(250))
    lit = (wall + wave * (25 if "added" in kind else wall * x / 600) for wave in waves)
    assert events(Frame(i / 25, luma.clip(0, 255).astype(np.uint8)) for i, luma in enumerate(lit)) == []


def test_tidying_and_passing_start_nothing():
    assert events(non_work(90, 50, SMALL)) == []


def test_a_picture_of_another_size_ends_the_bout():
    frames = list(scenes.machine(2, 10, 50, SMALL, rest_s=0))
    other = [frame._replace(t=frame.t + 5, luma=frame.luma[:100]) for frame in frames[:5]]
    assert [stop.reason for stop in events(frames + other)[1::2]] == ["camera_lost"]
