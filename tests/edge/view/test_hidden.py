"""A machine behind a pallet, against one that stands."""

import math

import numpy as np
import pytest

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from benchmarks.scenes.mishaps import behind_a_pallet
from repcam.events import Stop
from repcam.rect import Rect
from repcam_tools import scenes
from repcam_tools.scenes import Empty, Stand, WalkOut, Work
from repcam_tools.scenes.belt import Belt
from tests.rig import training
from tests.rig.replay import replay

PRESS = {"name": "press", "right": 0.6, "down_after_s": 10, "ideal_cycle_s": 1.5}
FRONT = Rect(0.05, 0.25, 0.55, 0.75)
STEADY = [2 + 1.5 * n for n in range(40)]


def press(starts_s=STEADY, seed=0, after_s=1):
    return sliding([Slider(STROKE, starts_s)], 15, seed, after_s)


@pytest.mark.parametrize(("seed", "level"), [(0, 120), (1, 90), (2, 190), (3, 30)])
def test_a_long_hidden_spell_is_blind_time_and_adds_nothing(seed, level):
    seen = replay(behind_a_pallet(press(seed=seed), FRONT, 19.5, 45, seed, level), PRESS)
    assert (seen.line.cycles, seen.line.inferred_cycles, seen.line.stopped_s, seen.alarms) == (23, 0, 0, [])
    assert seen.line.blind_s == pytest.approx(25.5, abs=2)
    assert [event.reason for event in seen.events if isinstance(event, Stop)] == ["camera_lost", "shutdown"]


@pytest.mark.parametrize("until_s", [21, 24, 30])
def test_a_short_one_gets_its_cycles_if_the_work_comes_back_in_phase(until_s):
    seen = replay(behind_a_pallet(press(), FRONT, 19.5, until_s), PRESS)
    inferred = [cycle.ended_t for cycle in seen.cycles if cycle.inferred]
    assert inferred == pytest.approx([t + 0.8 for t in STEADY if 19.5 < t < until_s], abs=0.15)
    assert (seen.line.cycles, seen.line.inferred_cycles, seen.line.stops) == (40, len(inferred), 0)
    assert seen.line.performance == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("late_s", [0.3, 0.7, 1.2])
def test_work_that_comes_back_out_of_phase_has_stopped_meanwhile(late_s):
    starts_s = STEADY[:12] + [t + late_s for t in STEADY[16:24]]
    seen = replay(behind_a_pallet(press(starts_s), FRONT, 19.5, 25.5), PRESS)
    assert (seen.line.cycles, seen.line.inferred_cycles) == (20, 0)


def test_a_machine_that_was_seen_to_stand_gets_no_cycles_even_in_phase():
    seen = replay(behind_a_pallet(press(STEADY[:12] + STEADY[21:30]), FRONT, 26, 29), PRESS)
    assert (seen.line.cycles, seen.line.inferred_cycles, seen.line.stops) == (21, 0, 1)


SLOW = (0, 0), (9, 40), (18, 0)


@pytest.mark.parametrize(("missed", "stops"), [(1, 0), (3, 0), (4, 1)])
def test_a_pallet_that_passes_a_standing_slow_machine_adds_no_cycle_and_no_running_time(missed, stops):
    starts_s = [2 + 20 * (n + missed * (n >= 6)) for n in range(9)]
    at_s = 121 + 10 * missed
    frames = behind_a_pallet(sliding([Slider(SLOW, starts_s)], 10), FRONT, at_s, at_s + 2.5)
    line = replay(frames, PRESS | {"ideal_cycle_s": 20}).line
    assert (line.cycles, line.stops) == (9, stops) and line.running_s < 20 * (9 + (missed == 1))


def test_a_stoppage_and_its_alarm_go_on_after_a_hidden_spell():
    seen = replay(behind_a_pallet(press(STEADY[:12], after_s=45), FRONT, 27, 35), PRESS)
    assert (seen.line.cycles, seen.line.stops, seen.alarms) == (12, 1, ["stopped"])
    assert seen.line.stopped_s == pytest.approx(37, abs=2)


@pytest.mark.parametrize("seed", range(5))
def test_a_pallet_that_comes_and_goes_is_no_part_of_the_work_and_leaves_no_stoppage(seed):
    frames = press([2 + 1.5 * n for n in range(80)], seed)
    times = 18 + np.random.default_rng(seed).uniform((1, 1.2), (5, 2.8), (8, 2)).cumsum()
    for at_s, until_s in [*times.reshape(-1, 2), (80, 110)]:
        frames = behind_a_pallet(frames, FRONT, at_s, until_s)
    seen = replay(frames, PRESS)
    assert (seen.line.stopped_s, seen.alarms) == (0, []) and seen.line.blind_s > 28


def test_a_part_left_lying_hides_nothing():
    part = Rect(0.36, 0.5, 0.5, 0.7)
    seen = replay(behind_a_pallet(press(STEADY[:20], after_s=20), part, 19.5, math.inf), PRESS)
    assert (seen.line.cycles, seen.line.blind_s, seen.alarms) == (20, 0, ["stopped"])


def test_a_zone_that_stays_hidden_is_a_fault():
    frames = behind_a_pallet(sliding([Slider(STROKE, STEADY[:12])], 8, after_s=130), FRONT, 19.5, math.inf)
    (doubt,) = replay(frames, PRESS).doubts
    assert "'press' stays hidden" in doubt


@pytest.mark.parametrize(("activity", "seed"), [("sawing", 1), ("hammering", 2), ("sanding", 3)])
def test_a_worker_who_rests_and_leaves_hides_nothing(activity, seed):
    scene = scenes.scripted([Work(activity, 14), Stand(8), WalkOut(), Empty(6)], seed, training.SMALL)
    seen = replay(scene, {"name": "bench"})
    assert seen.line.cycles >= 13 and seen.line.blind_s == 0 and seen.line.stopped_s > 12


def test_a_belt_is_hidden_by_a_pallet_but_not_by_the_item_that_jams_on_it():
    belt = Belt(items=16, unlike=True, stop_s=20, camera=scenes.Camera(fps=15))
    zone = {"name": "belt", "line": belt.line(), "down_after_s": 10}
    jammed = replay(belt.scene(), zone)
    assert (jammed.states, jammed.line.blind_s, jammed.alarms) == (["ok"], 0, ["stopped"])
    hidden = replay(behind_a_pallet(belt.scene(), Rect(0.3, 0.1, 0.7, 0.9), 7, 28), zone)
    assert hidden.line.blind_s > 19 and not hidden.alarms


def test_items_that_fill_the_line_do_not_hide_their_belt():
    belt = Belt(items=10, size=4, gap=0.25, unlike=True, stop_s=20, seed=11, camera=scenes.Camera(fps=15))
    seen = replay(belt.scene(), {"name": "belt", "line": belt.line(0.15), "down_after_s": 10})
    assert (seen.line.cycles, seen.alarms) == (10, ["stopped"]) and seen.line.blind_s < 4


@pytest.mark.parametrize("seed", range(30, 34))
def test_a_machine_that_runs_beside_the_hidden_one_is_not_its_worker_leaving(seed):
    other = Slider(((0, 0), (0.7, 24), (1.4, 0)), [2 + 2.3 * n for n in range(26)], (115, 30), (20, 20), 90)
    frames = sliding([Slider(STROKE, STEADY), other], 15, seed)
    seen = replay(
        behind_a_pallet(frames, FRONT, 19.5 + seed % 4, 50, seed), PRESS, {"name": "other", "left": 0.65}
    )
    assert not seen.alarms and seen.lines["press"].blind_s > 25 and seen.lines["press"].stopped_s == 0
    assert (seen.lines["other"].cycles, seen.lines["other"].blind_s) == (26, 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_mover_that_is_gone_between_two_looks_is_not_hidden(seed):
    swaying = Slider(((0, 0), (0.4, 8), (0.8, 0)), STEADY[:12], (30, 40), (24, 40))
    working, bare = (
        sliding([one], 15, seed, 26) for one in (swaying, swaying._replace(at=(150, 0), size=(2, 2)))
    )
    seen = replay((one if one.t < 22 else other for one, other in zip(working, bare, strict=True)), PRESS)
    assert (seen.line.cycles, seen.line.blind_s, seen.alarms) == (12, 0, ["stopped"])
