import fcntl
import json
import os
import socket
import subprocess
import sys
from datetime import datetime

import av
import numpy as np
import pytest

from repcam_tools.scenes import write_video
from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import CADENCE_HZ, FPS, machine_cycle, timed
from tests.rig.process import Run


def run(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "repcam", "run", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    lines = result.stderr.splitlines()
    result.imports = {line.split("|")[-1].strip() for line in lines if line.startswith("import time:")}
    result.log = [line for line in lines if not line.startswith("import time:")]
    result.events = [json.loads(line) for line in result.stdout.splitlines()]
    return result


def work(cycles, rest_frames, seed=0):
    cycle = machine_cycle(seed=seed)
    return [cycle[0]] * FPS + cycle * cycles + [cycle[0]] * rest_frames


def test_a_file_that_ends_in_mid_bout(tmp_path):
    write_video(tmp_path / "a.mp4", timed(work(10, 0)), FPS)
    result = run("--source", tmp_path / "a.mp4")
    start, stop = result.events
    assert (result.returncode, result.log) == (0, [])
    assert start.items() >= {"event": "start", "seq": 1, "activity": "repeating", "zone": "all"}.items()
    assert stop.items() >= {"event": "stop", "seq": 2, "reason": "shutdown"}.items()
    assert stop["count"] == pytest.approx(10, abs=1) and stop["cadence_hz"] == pytest.approx(
        CADENCE_HZ, rel=0.05
    )
    assert datetime.fromisoformat(stop["time"]).utcoffset().total_seconds() == 0
    assert "av" in result.imports
    assert not result.imports & {"cv2", "paho", "repcam_tools", "sklearn", "matplotlib", "jinja2", "tqdm"}
    assert not any(name.startswith("scipy._lib") for name in result.imports)  # refused tries are listed too


def test_a_file_too_short_for_a_bout_says_so(tmp_path):
    write_video(tmp_path / "a.mp4", timed(machine_cycle()), FPS)
    result = run("--source", tmp_path / "a.mp4")
    assert (result.returncode, result.events) == (0, []) and "too short" in result.log[0]


def test_zones_count_apart_a_fan_is_ignored_and_every_pulse_is_sent(tmp_path, monkeypatch):
    chips = Chips(tmp_path / "dev", monkeypatch.setattr)
    parts = zip(work(12, 100), work(7, 200, seed=1), machine_cycle(10) * 40, strict=False)
    write_video(tmp_path / "hall.mp4", timed(np.hstack(part) for part in parts), FPS)
    config = {
        "source": "hall.mp4",
        "zones": [{"name": "press", "right": 1 / 3}, {"name": "loom", "left": 1 / 3}],
        "ignore": [{"left": 2 / 3}],
        "gpio": [
            {"pin": 5, "mode": "pulse", "zones": ["press"], "pulse_s": 0.02},
            {"pin": 6, "zones": ["loom"]},
        ],
    }
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder]) as daemon:
        assert daemon.process.wait(300) == 0
        stops = [
            (one["zone"], one["reason"], one["count"]) for one in daemon.events if one["event"] == "stop"
        ]
    assert stops == [("loom", "ended", 7), ("press", "ended", 12)]
    assert (chips.levels(5), chips.levels(6)) == ([0] + [1, 0] * 12, [0, 1, 0])
    assert list((tmp_path / "state").rglob("*.*")) == []


def test_a_file_run_ends_on_sigterm_while_standard_output_is_blocked(tmp_path):
    write_video(tmp_path / "a.mp4", timed(work(10, 0)), FPS)
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path}")
        systemd.settimeout(300)
        command = [sys.executable, "-m", "repcam", "run", "--source", tmp_path / "a.mp4"]
        env = os.environ | {"NOTIFY_SOCKET": f"@{tmp_path}", "WATCHDOG_USEC": "1000000"}
        with subprocess.Popen(command, stdout=writing, stderr=subprocess.PIPE, env=env, text=True) as process:
            for _ in range(8):  # it is still there, waiting for its reader
                wait_for(lambda: systemd.recv(4096) == b"WATCHDOG=1")
            process.terminate()
            assert process.wait(60) == 1 and "standard output (it is blocked)" in process.stderr.read()
    os.close(reading)
    os.close(writing)


def test_a_file_cut_short_is_used_and_named(tmp_path):
    write_video(tmp_path / "a.mp4", timed(work(12, 0)), FPS)
    with av.open(tmp_path / "a.mp4") as whole, av.open(tmp_path / "a.mkv", "w") as copy:
        stream = copy.add_stream_from_template(whole.streams.video[0])
        for packet in filter(lambda packet: packet.size, whole.demux()):
            packet.stream = stream
            copy.mux(packet)
    data = (tmp_path / "a.mkv").read_bytes()
    (tmp_path / "a.mkv").write_bytes(data[: len(data) * 4 // 5])
    result = run("--source", tmp_path / "a.mkv")
    assert [event["event"] for event in result.events] == ["start", "stop"]
    assert result.returncode == 0 and len(result.log) == 1 and "a.mkv: cut short" in result.log[0]
