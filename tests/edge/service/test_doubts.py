"""Work that is not what the zone was set up for."""

import cv2
import numpy as np
import pytest

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding, wheel
from benchmarks.scenes.nuisances import someone_crossing
from repcam.cycles.line.passers import Passers
from repcam.cycles.line.runs import Crossing
from repcam.cycles.memory import Memory
from repcam.events import Cycle
from repcam.pipeline import Pipeline
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes import Stand, Work, shapes
from repcam_tools.scenes.alterations import repaint
from repcam_tools.scenes.belt import Belt
from repcam_tools.scenes.randomness import add_grain
from tests.rig import training
from tests.rig.replay import replay


def every(seconds, count, first_s=2):
    return [first_s + seconds * n for n in range(count)]


def in_a_row(frames, fps=25):
    return (Frame(number / fps, frame.luma) for number, frame in enumerate(frames))


def test_a_second_machine_is_told_and_a_change_of_job_is_not():
    first, second = Slider(STROKE, every(1.1, 25)), Slider(STROKE, every(1.7, 16), (90, 45))
    (doubt,) = replay(sliding([first, second], 15), {"name": "a"}).doubts
    assert "second machine" in doubt
    assert not replay(
        sliding([first, second._replace(starts_s=every(1.7, 16, 30))], 15), {"name": "a"}
    ).doubts


@pytest.mark.parametrize(("ideal_s", "doubts"), [(1.2, 0), (2, 1), (5, 1)])
def test_twice_the_ideal_pace_is_told(ideal_s, doubts):
    seen = replay(sliding([Slider(STROKE, every(1, 12))], 15), {"name": "a", "ideal_cycle_s": ideal_s})
    assert (seen.line.cycles, sum("twice the pace" in doubt for doubt in seen.doubts)) == (12, doubts)


def test_work_that_the_bundle_turns_away_is_no_stoppage():
    scene = scenes.scripted(
        [Work("sawing", 10), Stand(1), Work("paint_roller", 30), Stand(16)], 1, training.SMALL
    )
    seen = replay(scene, {"name": "a", "down_after_s": 12}, model=training.model("hammering", "sawing"))
    assert list(seen.line.activities) == ["sawing"] and seen.line.stops == 1
    assert seen.line.stopped_s == pytest.approx(16, abs=2.5)
    assert seen.alarms == ["stopped"] and seen.events[-1].t > scene.bouts[-1].end_s + 10


@pytest.mark.parametrize("turns", [1, 2, 4])
def test_a_wheel_that_is_turned_back_takes_parts_off(turns):
    frames = list(wheel(1.5, 10, 1))
    back = frames[: -1 - 50 - round(25 * 1.5 * turns) : -1]
    seen = replay(in_a_row(frames + back + back[::-1]), {"name": "a", "parts_per_cycle": 2})
    assert [cycle.net for cycle in seen.cycles] == [1] * 10 + [-1] * turns + [1] * turns
    assert seen.line.parts == 20


@pytest.mark.parametrize(
    ("ways", "nets"), [([], [1, 1, 1, 1, -1, -1, 1, 1, 1, 1]), (["rightward"], [1, 1, 1, 1, 0, 0, 1, 1])]
)
def test_a_belt_that_is_run_back_adds_no_parts(ways, nets):
    belt = Belt(items=6, gap=0.3)
    frames, ends = list(belt.scene()), [round(25 * (ended_s + 0.3)) for _, ended_s in belt.crossings_s()]
    frames = frames[: ends[3]] + frames[ends[3] : ends[1] : -1] + frames[ends[1] :]
    seen = replay(
        in_a_row(frames), {"name": "a", "line": belt.line()} | ({"activities": ways} if ways else {})
    )
    assert [cycle.net for cycle in seen.cycles] == nets and seen.line.parts == 6


@pytest.mark.parametrize("machine", ["belt", "press"])
def test_a_jam_in_the_middle_of_a_cycle_is_a_stoppage(machine):
    if machine == "belt":
        belt = Belt(items=10, stop_s=40, texture=5, camera=scenes.Camera(width=160, height=120, fps=15))
        seen = replay(belt.scene(), {"name": "a", "line": belt.line()})
    else:
        stroke = (0, 0), (0.19, 15), (0.21, 15), (0.4, 30), (0.8, 0)
        way = [(2 + 1.5 * n + t + 40 * ((n, t) > (6, 0.2)), x) for n in range(10) for t, x in stroke]
        seen = replay(sliding([Slider(way, [0])], 15), {"name": "a"})
    assert (seen.line.cycles, seen.line.stops) == (10, 1) and seen.line.stopped_s == pytest.approx(
        40, abs=1.5
    )


@pytest.mark.parametrize("kind", [{}, {"lanes": 3, "uneven": True}, {"gap": 0, "shape": shapes.can}])
def test_a_jam_is_a_stoppage_wherever_the_belt_stops(kind):
    belt, rng = Belt(items=14, camera=scenes.Camera(fps=15), **kind), np.random.default_rng(0)
    frames = list(belt.scene())
    for at in range(len(frames) // 2, len(frames) // 2 + 12, 2):
        still = [frames[at]._replace(luma=add_grain(frames[at].luma, 1, rng)) for _ in range(15)] * 15
        line = replay(
            in_a_row(frames[:at] + still + frames[at:], 15), {"name": "a", "line": belt.line()}
        ).line
        assert line.stops == 1 and line.stopped_s == pytest.approx(15, abs=1.5), at


def test_forward_stays_forward_through_a_restart_and_at_a_new_pace():
    frames, memory, nets = list(wheel(2, 12, 3)), Memory(), []
    for part in frames + frames[:-300:-1], list(wheel(1, 10, 3)):
        pipeline = Pipeline(None, memory=memory)
        events = [event for frame in in_a_row(part) for event in pipeline.feed(frame)]
        events += pipeline.finish("shutdown")
        nets.append([event.net for event in events if isinstance(event, Cycle)])
    assert nets == [[1] * 12 + [-1] * 5, [1] * 10]


def then_standing(scene, seconds):
    rng, frames = np.random.default_rng(0), list(scene)
    still, fps = scene.new_painter()(frames[-1].t), scene.camera.fps
    pictures = (add_grain(still, 2, rng) for _ in range(round(seconds * fps)))
    return frames + [Frame(frames[-1].t + number / fps, one) for number, one in enumerate(pictures, 1)]


@pytest.mark.parametrize("seed", range(20, 24))
def test_a_fitter_s_hand_over_a_standing_machine_adds_no_parts(seed):
    rng = np.random.default_rng(seed)
    times = 25 + np.cumsum(rng.uniform(0.35, 1.05, 40))
    xs, ys = 80 + rng.uniform(-25, 25, 40), np.array([140, *(60 + rng.uniform(-18, 18, 38)), 140])

    def reach(pixels, t):
        hand = round(np.interp(t, times, xs)), round(np.interp(t, times, ys))
        return cv2.circle(cv2.line(pixels.copy(), hand, (100, 165), (70,), 11), hand, 8, (185,), -1)

    frames = then_standing(scenes.machine(0.7, 12, seed, training.SMALL), 40)
    seen = replay(repaint(frames, reach), {"name": "a", "left": 0.2, "right": 0.8, "down_after_s": 15})
    assert (seen.line.cycles, seen.alarms) == (12, ["stopped"])


def test_someone_who_walks_by_a_belt_is_no_item_but_wider_items_at_a_new_speed_are():
    def crossed(*items):
        crossings = [Crossing(t, t + 1, side, speed, reach) for t, (side, speed, reach) in enumerate(items)]
        return [one.began_t for one in Passers().without(crossings)]

    box, parcel, walkers = (1, 38, 0.5), (1, 40, 1.0), [(-1, 80, 0.9), (1, 70, 0.7), (1, 90, 1.0)]
    assert crossed(box, box, *walkers, box, parcel) == [0, 1, 5, 6]
    assert crossed(box, *[(1, 15, 0.8)] * 4) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(11, 14))
def test_people_who_walk_by_a_standing_belt_add_no_parts(seed):
    belt = Belt(items=6, seed=seed, texture=5, camera=scenes.Camera(fps=15))
    frames = then_standing(belt.scene(), 24)
    for t in 10, 15, 20, 25:
        frames = someone_crossing(frames, seed * t, at_s=t)
    seen = replay(frames, {"name": "a", "line": belt.line(), "down_after_s": 15})
    assert (seen.line.cycles, seen.alarms) == (6, ["stopped"])


def test_a_run_back_that_is_too_short_to_report_adds_no_parts_either():
    belt = Belt(items=8, gap=0.3)
    frames, ends = list(belt.scene()), [round(25 * (ended_s + 0.3)) for _, ended_s in belt.crossings_s()]
    frames = frames[: ends[3]] + frames[ends[3] : ends[1] : -1] + frames[ends[1] :]
    assert replay(in_a_row(frames), {"name": "a", "line": belt.line(), "min_cycles": 3}).line.parts == 8
