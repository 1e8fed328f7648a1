"""Work that is not what the zone was set up for."""

import pytest

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding, wheel
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes import Stand, Work
from repcam_tools.scenes.belt import Belt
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


def test_a_wheel_that_is_turned_back_takes_parts_off():
    frames = list(wheel(1.5, 10, 1))
    back = frames[: -1 - 50 - round(25 * 1.5 * 4) : -1]
    seen = replay(in_a_row(frames + back + back[::-1]), {"name": "a", "parts_per_cycle": 2})
    assert [cycle.net for cycle in seen.cycles] == [1] * 10 + [-1] * 4 + [1] * 4 and seen.line.parts == 20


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
