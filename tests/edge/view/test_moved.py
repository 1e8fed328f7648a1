"""A knocked camera, before two machines with a zone each."""

import functools

import pytest

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from benchmarks.scenes.mishaps import knocked
from benchmarks.scenes.nuisances import NUISANCES
from repcam_tools import scenes
from repcam_tools.scenes.belt import Belt
from tests.rig.replay import replay

ZONES = (
    {"name": "quick", "left": 0.1, "right": 0.48, "top": 0.2, "bottom": 0.8, "down_after_s": 10},
    {"name": "slow", "left": 0.52, "right": 0.9, "top": 0.2, "bottom": 0.8, "down_after_s": 10},
)
AT_S = 13.3  # while both rest


@functools.cache
def shop(seed=5):
    quick, slow = [2 + 2 * n for n in range(20)], [2 + 5 * n for n in range(8)]
    return list(sliding([Slider(STROKE, quick), Slider(STROKE, slow, (86, 45))], 15, seed))


@pytest.mark.parametrize("knock", [(0.04, 0, 0), (0.13, 0, 0), (-0.12, 0.08, 0), (0, -0.1, 4), (0.02, 0, -7)])
def test_a_small_knock_is_followed_and_costs_at_most_the_cycle_that_it_spoils(knock):
    seen = replay(knocked(shop(), AT_S, *knock), *ZONES)
    assert (seen.states, seen.alarms) == (["ok"], [])
    assert 19 <= seen.lines["quick"].cycles <= 20 and seen.lines["slow"].cycles == 8
    assert not any(line.stops for line in seen.lines.values())


@pytest.mark.parametrize("knock", [(0.41, 0, 0), (-0.3, 0.2, 0), (0, 0, 30), (0.9, 0, 0)])
def test_a_large_one_is_blind_time_until_the_camera_is_put_back(knock):
    seen = replay(knocked(shop(), AT_S, *knock, until_s=29.2), *ZONES)
    assert (seen.states, seen.alarms) == (["ok", "moved", "ok"], [])
    for line, (least, most) in zip(seen.lines.values(), [(11, 12), (5, 5)], strict=True):
        assert least <= line.cycles <= most and line.stopped_s == 0 and 14 < line.blind_s < 30


def test_a_line_is_followed_too():
    belt = Belt(items=12, gap=0.8, speed=0.6)
    seen = replay(knocked(belt.scene(), 5.4, 0.02, 0.17), {"name": "belt", "line": belt.line(0.3)})
    assert seen.states == ["ok"] and 11 <= seen.line.parts <= 12


def test_a_camera_with_no_zones_may_be_pointed_anywhere():
    seen = replay(knocked(shop(), AT_S, 0.41), {"name": "all"})
    assert seen.states == ["ok"] and seen.cycles[-1].ended_t > 35


@pytest.mark.parametrize("name", NUISANCES)
def test_no_nuisance_is_a_moved_camera_or_a_hidden_machine(name):
    moment = {"at_s": 15} if name in ("light_switched_on", "infrared") else {}  # once it has stopped
    standing = scenes.machine(1, 7, 3, scenes.Camera(width=160, height=120, fps=15), rest_s=7)
    seen = replay(NUISANCES[name](standing, 3, **moment), {"name": "a", "left": 0.2, "right": 0.8})
    assert "moved" not in seen.states and seen.line.blind_s < 0.1


def test_the_first_seconds_of_a_camera_that_is_still_being_aimed_do_not_bind_it():
    seen = replay(knocked(shop(), 0, 0.4, 0.3, until_s=3.5), *ZONES)
    assert seen.states == ["ok"] and seen.lines["quick"].cycles == 19
