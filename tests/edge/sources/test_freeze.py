"""A frozen stream against a scene at rest, as the camera's health tells them."""

import numpy as np
import pytest

from repcam.events import Cycle
from repcam.pipeline import Pipeline
from repcam.service.health import CameraHealth
from repcam.sources.file import read_video
from repcam_tools.scenes import machine, write_video
from repcam_tools.scenes.belt import Belt
from tests.rig.footage import FPS, machine_cycle, timed
from tests.rig.made_up import texture

MID_STROKE = [5, 6, 15, 16]


def states(frames, has_belt=False):
    health = CameraHealth(0)
    health.has_belt = has_belt
    return [health.state for frame in frames if health.see(frame)]


def compressed(tmp_path, frames, crf):
    write_video(tmp_path / "a.mp4", frames, FPS, crf=crf)
    return read_video(tmp_path / "a.mp4")


def freezing(at, repeats=1):
    cycle = machine_cycle()
    work = (cycle * 6)[: 5 * len(cycle) + at + 1]
    work = [work[n - n % repeats] for n in range(len(work))]
    return work + work[-1:] * 4 * FPS + cycle


@pytest.mark.parametrize("at", MID_STROKE)
def test_a_freeze_is_a_lost_camera_before_it_is_the_end_of_a_bout(at):
    health, pipeline, events = CameraHealth(0), Pipeline(None), []
    for frame in timed(freezing(at)):
        if health.see(frame) and health.state != "ok":
            break
        events += [event for event in pipeline.feed(frame) if not isinstance(event, Cycle)]
    assert (health.state, len(events), pipeline.status.running) == ("lost", 1, True)
    assert "froze" in health.detail


@pytest.mark.parametrize(("crf", "repeats"), [(18, 1), (23, 1), (32, 1), (23, 3)])
def test_a_freeze_before_the_encoder_is_told_once_and_heals(tmp_path, crf, repeats):
    assert states(compressed(tmp_path, timed(freezing(6, repeats)), crf)) == ["ok", "lost", "ok"]


@pytest.mark.parametrize("cadence_hz", [0.5, 1.25, 3, 6])
def test_a_machine_that_stops_and_compresses_to_nothing_is_no_fault(tmp_path, cadence_hz):
    pictures = [frame.luma.copy() for frame in machine(cadence_hz, round(3 * cadence_hz), 1, rest_s=0.4)]
    assert states(compressed(tmp_path, timed(pictures + pictures[-1:] * 2 * FPS), 38)) == ["ok"]


@pytest.mark.parametrize("steps", [4, 5, 12])
def test_a_ram_that_never_rests_may_stop_at_the_end_of_its_stroke(steps):
    wall, part = (texture(np.random.default_rng(seed), 240, 320) for seed in (0, 1))

    def picture(step):
        left, shown = 60 + 96 * step // steps, wall // 2
        shown[85:155, left : left + 70] = part[:70, :70]
        return shown

    stroke = [picture(abs(n)) for n in (*range(1, steps + 1), *range(1 - steps, 1))]
    assert states(timed(stroke * 8 + stroke[-1:] * 3 * FPS)) == ["ok"]
    assert states(timed(stroke * 8 + stroke[: steps // 2] + [stroke[steps // 2 - 1]] * 3 * FPS)) == [
        "ok",
        "lost",
    ]


def test_a_machine_that_jams_in_mid_stroke_before_a_live_camera_is_no_fault():
    random = np.random.default_rng(0)
    noisy = ((p + random.normal(0, 1, p.shape)).clip(0, 255).astype(np.uint8) for p in freezing(5))
    assert states(timed(noisy)) == ["ok"]


@pytest.mark.parametrize(("stops_at", "expected"), [(0, ["ok"]), (3, ["ok", "lost"])])
def test_a_part_may_stop_dead_where_it_has_stood_while_others_moved(stops_at, expected):
    def picture(first, second):
        wall = np.full((240, 320), 90, np.uint8)
        wall[40:90, 8 * first : 8 * first + 50] = wall[150:200, 8 * second : 8 * second + 50] = 200
        return wall

    stroke = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 0]
    turns = [picture(0, n) for n in stroke * 2] + [picture(n, 0) for n in stroke * 2]
    pictures = turns * 2 + [picture(n, 0) for n in range(1, stops_at + 1)]
    assert states(timed(pictures + pictures[-1:] * 3 * FPS)) == expected


def test_a_machine_that_always_stops_dead_in_one_place_is_mistaken_only_once():
    cycle = machine_cycle()[6:] + machine_cycle()[:6]
    assert states(timed((cycle + cycle[-1:] * 3 * FPS) * 4)) == ["ok", "lost", "ok"]


@pytest.mark.parametrize(("crf", "has_belt"), [(23, False), (28, False), (34, True)])
def test_a_belt_that_stops_dead_is_no_fault_however_it_is_compressed(tmp_path, crf, has_belt):
    assert states(compressed(tmp_path, Belt(items=4, stop_s=4).scene(), crf), has_belt) == ["ok"]


def test_a_camera_that_freezes_before_a_belt_is_told_by_its_noise():
    pictures = [frame.luma for frame in Belt(items=4).scene()][:70]
    assert states(timed(pictures + pictures[-1:] * 2 * FPS), has_belt=True) == ["ok", "lost"]
