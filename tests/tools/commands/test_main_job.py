"""From clips to events, through the command as a user types it."""

import json
import shutil
import subprocess
import sys

import pytest

from repcam_tools import scenes

CAMERAS = (
    scenes.Camera(width=160, height=120),
    scenes.Camera(width=136, height=240, fps=30),
    scenes.Camera(width=256, height=144, fps=15),
)


def repcam(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "repcam", *map(str, arguments)], capture_output=True, text=True
    )


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("main job")
    for activity in ("hammering", "sawing"):
        (root / "clips" / activity).mkdir(parents=True)
        (root / "clips" / activity / "._Übung 0.MOV").write_bytes(b"\0\5\26\7")
        for i, camera in enumerate(CAMERAS):
            scenes.write_video(
                root / "clips" / activity / f"Übung {i}.MOV",
                scenes.workshop(activity, 6, i, camera),
                camera.fps,
            )
    scenes.write_video(root / "new.mp4", scenes.scripted([scenes.Work("sawing", 9, 1.5)], 50), 25)
    assert repcam("build", root / "clips", "-o", root / "a.bundle").returncode == 0
    return root


def test_a_bundle_of_mixed_clips_names_and_counts_a_new_one(built):
    start, stop = lines(repcam("run", "--bundle", built / "a.bundle", "--source", built / "new.mp4"))
    assert (start["event"], start["activity"], stop["event"], stop["count"]) == ("start", "sawing", "stop", 9)
    shown = repcam("inspect", built / "a.bundle").stdout
    assert "format 2" in shown and "hammering      3" in shown


@pytest.mark.parametrize("command", ["classify", "count"])
def test_a_bad_video_costs_only_its_own_answer(built, command):
    bundle = [built / "a.bundle"] * (command == "classify")
    done = repcam(command, *bundle, built / "gone.mp4", built / "new.mp4", "--json")
    (answer,) = lines(done)
    assert (answer["file"], answer["count"]) == (str(built / "new.mp4"), 9)
    assert answer["cadence_hz"] == pytest.approx(1.5, rel=0.02)
    assert done.returncode == 2 and done.stderr == f"repcam: {built / 'gone.mp4'}: no such file\n"


def test_the_same_clips_give_the_same_bytes_and_a_failed_build_leaves_them(built, tmp_path):
    clips, bundle = shutil.copytree(built / "clips", tmp_path / "elsewhere"), tmp_path / "b.bundle"
    assert repcam("build", clips, "-o", bundle).returncode == 0
    (clips / "sawing/cut.mp4").write_bytes((built / "new.mp4").read_bytes()[:5000])
    done = repcam("build", clips, "-o", bundle)
    assert done.returncode == 2 and "cut.mp4: unreadable" in done.stderr
    assert bundle.read_bytes() == (built / "a.bundle").read_bytes()
    assert sorted(tmp_path.iterdir()) == [bundle, clips]


def test_help_does_not_import_numba():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "repcam", "--help"], capture_output=True, text=True
    )
    assert "classify" in done.stdout and "click" in done.stderr and "numba" not in done.stderr


def test_real_footage_of_a_person_left_out_starts_and_stops(real_clips, tmp_path):
    shutil.copytree(
        real_clips / "kth",
        tmp_path / "kth",
        ignore=shutil.ignore_patterns("person03*", "*ing_d2*", "*ing_d3*"),
    )
    assert repcam("build", tmp_path / "kth", "-o", tmp_path / "kth.bundle").returncode == 0
    clip = real_clips / "kth/boxing/person03_boxing_d3.mp4"
    events = lines(repcam("run", "--bundle", tmp_path / "kth.bundle", "--source", clip))
    assert [(event["event"], event["activity"]) for event in events] == [
        ("start", "boxing"),
        ("stop", "boxing"),
    ]
