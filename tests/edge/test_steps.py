"""Steps, slips and odd cycles, through the path that the daemon runs."""

import functools
import json
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.accuracy.lab import watch
from benchmarks.accuracy.steps import shown_with_steps
from benchmarks.scenes.mechanisms import Slider, sliding
from repcam.commands.cli import repcam
from repcam.cycles.memory import Memory
from repcam.errors import InputError
from repcam.events import Alarm
from repcam.media.cycle_marks import STEP
from repcam.motion.tracer import trace_frames
from repcam.service.template_files import packed, read_memory
from repcam.sources.file import read_video
from repcam.training.cuts import suggest_cuts
from repcam_tools import scenes
from repcam_tools.scenes.assembly import Assembly, DoneStep, Unit
from tests.rig.replay import replay

CAMERA = scenes.Camera(width=160, height=120, fps=15)
SLIPS = {3: ("left_out", 1), 4: ("twice", 2), 6: ("swapped", 1), 7: ("wait", 3), 9: ("left_out", 4)}


def traced(frames):
    return trace_frames(frames, [], False)


@functools.cache
def bench(layout):
    """Its work, the trace of that, and a bundle of one other unit."""
    work, shown = Assembly(11, layout, 1, slips=SLIPS), Assembly(1, layout)
    return work, traced(work.scene(CAMERA)), shown_with_steps(traced(shown.scene(CAMERA)), shown.units[0])


def cycles(*arguments, **options):
    return [cycle for bout in watch(*arguments, **options) for cycle in bout.cycles]


def strokes(*depths, hold_s=0.0, seed=0):
    """One every 2.5 s, each of so many pixels."""
    ways = [((0, 0), (0.7, depth), (0.7 + hold_s, depth), (1.7 + hold_s, 0)) for depth in depths]
    way = [(n * (2.5 + hold_s) + s, x) for n, one in enumerate(ways) for s, x in one]
    return sliding([Slider(way, [2])], 25, seed)


@pytest.mark.parametrize("layout", [0, 1])
def test_each_step_is_timed_and_each_slip_makes_its_unit_odd(layout):
    work, trace, model = bench(layout)
    found = cycles(model, trace)
    assert [one.odd for one in found] == [bool(unit.slip) for unit in work.units]
    for cycle, unit in zip(found, work.units, strict=True):
        assert [step.name for step in cycle.inside.steps] == [step.name for step in unit.steps]
        ends = [step.ended_t for step in cycle.inside.steps]
        np.testing.assert_allclose(ends, [step.ended_s for step in unit.steps], atol=0.5)
    assert [one.inside.left_out for one in found if one.inside.left_out] == [("board",), ("away",)]
    waits = [step.waiting_s for one in found for step in one.inside.steps]
    assert found[7].inside.steps[3].waiting_s == pytest.approx(14, abs=1) and sorted(waits)[-2] < 1.5


@pytest.mark.parametrize("layout", [0, 1])
def test_slips_are_odd_with_nothing_taught_and_after_a_restart(layout, tmp_path):
    work, trace, _ = bench(layout)
    found = cycles(None, trace, 15, memory := Memory())
    assert [one.odd for one in found] == [bool(unit.slip) for unit in work.units]
    np.testing.assert_allclose(
        [one.ended_t for one in found], [unit.ended_s for unit in work.units], atol=0.5
    )
    (tmp_path / "kept.npz").write_bytes(packed(memory, ""))
    later = trace.between(work.units[2].began_s - 0.3, work.units[3].ended_s + 9)
    again = cycles(None, later, 15, read_memory(tmp_path / "kept.npz", ""))
    assert [one.odd for one in again] == [False, True]
    assert again[0].ended_t == pytest.approx(work.units[2].ended_s, abs=0.5)


def test_a_lone_unit_that_lacks_a_step_is_counted_once_and_named():
    model, lone = bench(0)[2], Assembly(1, 0, 5, slips={0: ("left_out", 2)})
    then = Assembly(2, 0, 6)
    frames = list(lone.scene(CAMERA))
    frames += [frames[-1]._replace(t=frames[-1].t + n / 15) for n in range(1, 300)]
    frames += [one._replace(t=one.t + frames[-1].t + 1 / 15) for one in then.scene(CAMERA)]
    found = cycles(model, traced(frames))
    assert [one.inside.left_out for one in found] == [("screws",), (), ()]
    assert found[0].t < lone.units[0].ended_s + 10


@pytest.mark.parametrize("layout", [0, 1])
def test_a_unit_that_is_half_done_when_the_recording_ends_is_not_counted(layout):
    work, trace, model = bench(layout)
    unit = work.units[2]
    for share in (0.3, 0.4, 0.5):
        cut = trace.between(0, unit.began_s + share * (unit.ended_s - unit.began_s))
        assert len(cycles(model, cut)) == 2


def test_a_unit_with_a_gap_in_it_gives_no_times_of_steps():
    work, (_, _, model) = Assembly(3, 0, 1), bench(0)
    wait_s = work.units[1].steps[2].ended_s
    found = cycles(model, traced(one for one in work.scene(CAMERA) if not 0 < one.t - wait_s < 1.2))
    assert [bool(one.inside.steps) for one in found] == [True, False, True] and not found[1].odd


@pytest.mark.parametrize("share", [0.15, 0.85])
def test_a_unit_that_was_seen_only_in_part_is_not_said_to_lack_a_step(share):
    work, trace, model = bench(0)
    unit = work.units[1]
    cut_s = unit.began_s + share * (unit.ended_s - unit.began_s)
    found = cycles(
        model, trace.between(cut_s, work.units[2].ended_s + 1) if share < 0.5 else trace.between(0, cut_s)
    )
    assert len(found) == 2 and not any(one.odd or one.inside.left_out for one in found)


@pytest.mark.parametrize(("layout", "at"), [(0, 1), (1, 1), (0, 3)])
def test_rework_of_two_steps_adds_no_unit(layout, at):
    work = Assembly(4, layout, 2, slips={2: ("rework", at)})
    found = cycles(bench(layout)[2], traced(work.scene(CAMERA)))
    assert [[step.name for step in one.inside.steps] for one in found] == [
        [step.name for step in unit.steps] for unit in work.units
    ]


@pytest.mark.parametrize("at", [1, 4])
def test_a_break_within_a_unit_is_a_stoppage_and_blames_no_step(at):
    work = Assembly(3, 0, 2, slips={1: ("break", at)})
    seen = replay(work.scene(CAMERA), {"name": "bench", "odd_alarm": True}, model=bench(0)[2])
    assert [(one.odd, len(one.inside.steps)) for one in seen.cycles] == [(False, 5)] * 3
    assert seen.line.stops == 1 and not seen.alarms


@pytest.mark.parametrize("at", [0, 1, 3])
def test_a_step_that_the_camera_missed_is_not_left_out_and_lights_no_lamp(at):
    step = (work := Assembly(4, 0, 2)).units[2].steps[at]
    frames = (one for one in work.scene(CAMERA) if not step.began_s < one.t < step.ended_s)
    seen = replay(frames, {"name": "bench", "odd_alarm": True}, model=bench(0)[2])
    assert [one.odd for one in seen.cycles] == [False] * 4 and not seen.alarms


@pytest.mark.parametrize("depth", [6, 10, 16])
def test_a_bounce_after_the_stroke_is_no_short_stroke(depth):
    stroke, bounce = ((0, 0), (0.6, 48), (1.4, 0)), ((1.45, 0), (1.75, depth), (2.15, 0))
    way = [(4 * n + s, x) for n in range(14) for s, x in stroke + bounce * (n == 4 or n > 8)]
    assert len(cycles(None, traced(sliding([Slider(way, [2])], 25)))) == 14


@pytest.mark.parametrize("depth", [36, 40])
def test_a_quicker_job_with_a_shorter_stroke_loses_none(depth):
    slow = [(3 * n + s, x) for n in range(10) for s, x in ((0, 0), (0.4, 50), (0.8, 0))]
    quick = [(50 + 0.6 * n + s, x) for n in range(12) for s, x in ((0, 0), (0.3, depth), (0.59, 0))]
    assert len(cycles(None, traced(sliding([Slider(slow + quick, [2])], 25)))) == 22


def test_the_alarm_is_raised_before_the_unit_is_done_and_is_off_by_default():
    work = Assembly(5, 0, 2, slips={2: ("left_out", 1)})
    frames, model = list(work.scene(CAMERA)), bench(0)[2]
    seen = replay(frames, {"name": "bench", "odd_alarm": True}, model=model)
    raised, cleared = (one for one in seen.events if isinstance(one, Alarm))
    assert (raised.alarm, cleared.reason, seen.line.odd_cycles) == ("odd", "recovered", 1)
    assert work.units[2].steps[1].began_s < raised.t < work.units[2].steps[-1].began_s
    assert cleared.t > work.units[3].ended_s
    assert not replay(frames, {"name": "bench"}, model=model).alarms


@pytest.mark.parametrize("seed", range(3))
def test_short_strokes_count_and_are_odd(seed):
    depths = [48] * 12
    depths[3], depths[6], depths[7], depths[10] = 16, 24, 16, 30
    found = cycles(None, traced(strokes(*depths, seed=seed)))
    assert [one.odd for one in found] == [depth < 48 for depth in depths]
    np.testing.assert_allclose([one.size for one in found], np.array(depths) / 48, atol=0.15)
    np.testing.assert_allclose(np.diff([one.ended_t for one in found]), 2.5, atol=0.15)


@pytest.mark.parametrize("hold_s", [0, 0.6, 2])
def test_a_rep_tells_its_time_out_held_and_back(hold_s):
    found = cycles(None, traced(strokes(*[48] * 6, hold_s=hold_s)))
    np.testing.assert_allclose([one.inside.rep for one in found], [(0.7, hold_s, 1)] * 6, atol=0.12)


def test_a_shown_cycle_goes_on_beginning_where_it_was_marked():
    """It is marked in mid-stroke, where no rest holds it, and the work keeps changing so that it learns."""
    depths = 40 + 14 * np.sin(np.arange(90) / 5)
    trace = traced(strokes(*depths.tolist()))
    model = shown_with_steps(trace, Unit([DoneStep("", 2.35, 4.85)], None), has_steps=False)
    phases = np.array([one.ended_t for one in cycles(model, trace)]) % 2.5
    assert len(phases) >= 89 and abs(np.median(phases[-20:]) - 2.35) < 0.15


def test_the_rest_between_sets_is_no_stoppage_but_a_machines_is():
    way = (0, 0), (0.7, 40), (1.4, 0)
    frames = list(sliding([Slider(way, [2 + 2 * n + 30 * (n // 5) for n in range(10)])], 15))
    gym, machine = (
        replay(frames, zone).line for zone in ({"name": "all"}, {"name": "all", "down_after_s": 60})
    )
    assert (gym.stopped_s, gym.stops, list(gym.stoppages), len(gym.sets)) == (0, 0, [], 2)
    assert gym.planned_stop_s == machine.stopped_s == pytest.approx(30.6, abs=0.5) and machine.stops == 1
    assert gym.running_s == machine.running_s


@pytest.mark.parametrize(("stood_s", "stops"), [(300, 0), (7200, 1)])
def test_a_standstill_far_longer_than_a_rest_is_a_stoppage(plant, stood_s, stops):
    plant.boot("2025-03-03 08:00:00")
    for seconds in stood_s, 0:
        plant.work([4] * 11, activity="pressing")
        plant.stand(seconds)
    plant.stop()
    (line,) = plant.lines()
    assert (line.stops, line.stopped_s, line.planned_stop_s) == (
        stops,
        stood_s * stops,
        stood_s * (not stops),
    )


@pytest.mark.parametrize("layout", range(4))
def test_cuts_are_suggested_between_the_reaches(layout):
    (unit,) = (work := Assembly(1, layout)).units
    cuts = suggest_cuts(traced(work.scene(CAMERA)).between(unit.began_s, unit.ended_s), 15)
    np.testing.assert_allclose(cuts, [(a.ended_s + b.began_s) / 2 for a, b in pairwise(unit.steps)], atol=0.5)


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    work, path = (
        Assembly(6, 0, 3, steps=3, slips={3: ("left_out", 1)}),
        tmp_path_factory.mktemp("bench") / "a.mp4",
    )
    scenes.write_video(path, work.scene(CAMERA), CAMERA.fps)
    return path, work


def run(*arguments):
    return CliRunner().invoke(repcam, list(map(str, arguments)), catch_exceptions=False).stdout


def test_steps_are_taught_from_a_video_and_then_reported_and_drawn(filmed, tmp_path):
    (video, work), bundle, config = filmed, tmp_path / "a.bundle", tmp_path / "c.yaml"
    unit, names = work.units[0], ["@Sockel", "<b>Träger", "ab damit"]
    steps = " , ".join(
        f"{name} = {step.ended_s:.1f}".replace(".", ",") for name, step in zip(names, unit.steps, strict=True)
    )
    run("teach", video, "--cycle", f"2-{unit.ended_s:.1f}", "--steps", steps, "--name", "unit", "-o", bundle)
    config.write_text("zones: [{name: bench, cycle_s: 9, bundle: a.bundle}]")
    command = [sys.executable, "-m", "repcam", "run", "--config", config, "--source", video, "--cycles"]
    lines = map(json.loads, subprocess.check_output(command).splitlines())
    found = [line for line in lines if line["event"] == "cycle"]
    assert [(one["odd"], one["left_out"]) for one in found] == [
        (n == 3, names[1:2] * (n == 3)) for n in range(6)
    ]
    assert [step["name"] for step in found[0]["steps"]] == names

    report = "report", "--config", config, "--source", video
    rows = [json.loads(line) for line in run(*report, "--list", "steps", "--json").splitlines()]
    assert [(row["step"], row["done"], row["times_left_out"]) for row in rows] == [
        *zip(names, (6, 5, 6), (0, 1, 0), strict=True)
    ]
    own = [
        step["ended_t"] - step["began_t"]
        for one in found
        for step in one["steps"]
        if step["name"] == names[0]
    ]
    assert rows[0]["median_s"] == pytest.approx(np.median(own), abs=0.02)
    assert '"\'@Sockel"' in run(*report, "--list", "steps", "--csv", "--html", tmp_path / "a.html")
    assert "left out &lt;b&gt;Träger" in (tmp_path / "a.html").read_text("utf-8")
    assert "left out <b>Träger" in run(*report)

    run("count", "--config", config, video, "--annotate", tmp_path / "marked.mp4")
    pictures = (frame for frame in read_video(tmp_path / "marked.mp4", colour=True) if frame.t in (1, 3))
    before, during = (
        (abs(one.colour[55:75, :200].astype(int) - STEP).max(axis=2) < 70).sum() for one in pictures
    )
    assert before == 0 < during


@pytest.mark.parametrize(
    ("cycle", "steps", "said"),
    [
        ("2-11", "a=6,b=5,c=11", "overlaps 'a'"),
        ("2-11", "a=1,b=11", "outside its cycle"),
        ("2-11", "a=5,b=14", "outside its cycle"),
        ("2-11", "a=5,b=8", "name the rest"),
        ("0-11", "idle=1.5,b=11", "'idle' holds no motion"),
        ("2-11", "a=5,A=11", "two steps are named"),
        ("2-11", "=5,b=11", "step 1 needs a name"),
        ("2-11", "a,b", "give each name with its end"),
        ("2-11", "", "give each name with its end"),
        ("2-11", ",".join(f"s{n}={3 + n / 2}" for n in range(17)), "at most 16"),
    ],
)
def test_wrong_steps_are_refused_with_the_cause(filmed, tmp_path, cycle, steps, said):
    with pytest.raises(InputError, match=said):
        run(
            "teach",
            filmed[0],
            "--cycle",
            cycle,
            "--steps",
            steps,
            "--name",
            "unit",
            "-o",
            tmp_path / "a.bundle",
        )
    assert not list(tmp_path.iterdir())
