"""Real picamera2 on libcamera's virtual camera. These run inside `.ci/trixie`, one at a time."""

import json
import os
import re
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from repcam.sources.file import read_video
from tests.rig import wait_for
from tests.rig.footage import SAWING_HZ, sawing, workshop_bundle
from tests.rig.page import Client
from tests.rig.process import Run
from tests.rig.servers import free_port

SETTINGS = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
LAUNCHER = ["tests.rig.virtual_camera"]
FPS, REPEATS = 30, 4  # the camera gives each picture four times, so it runs that much faster


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    # One cycle, since the camera keeps its pictures in the daemon's memory.
    cycle = round(FPS / SAWING_HZ)
    for number, picture in enumerate(sawing(FPS)[4 * cycle : 5 * cycle]):
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR))
    return folder


@pytest.fixture
def plug_in(pictures):
    def plug_in(camera_id="/base/i2c/sensor"):
        formats = [{"width": 320, "height": 240, "frame_rates": [FPS * REPEATS]}]
        camera = {"supported_formats": formats, "frames": {"path": f"{pictures}/"}}
        SETTINGS.with_suffix(".new").write_text(json.dumps({camera_id: camera}))
        SETTINGS.with_suffix(".new").replace(SETTINGS)

    return plug_in


@pytest.fixture
def config(tmp_path_factory):
    return {"source": "picamera", "bundle": str(workshop_bundle(tmp_path_factory))}


def test_a_late_camera_gives_the_right_event_and_recovers_from_stalls(tmp_path, plug_in, config):
    stall = tmp_path / "stall"
    plug_in("/base/usb/webcam")  # once it has started with no camera at all, the pipeline never looks again
    with Run(tmp_path, config, launcher=LAUNCHER, env={"STALL": str(stall)}) as run:
        run.wait_for(lambda: "no Pi camera found" in run.log)
        plug_in()
        start = run.wait_for_event("start")
        assert (start["activity"], start["cadence_hz"]) == ("sawing", pytest.approx(SAWING_HZ, rel=0.1))
        descriptors = run.descriptors()
        for _ in range(2):
            seen = len(run.events)
            stall.touch()
            stop = run.wait_for_event("stop", seen)
            assert stop["reason"] == "camera_lost"
            assert stop["count"] == pytest.approx(stop["duration_s"] * SAWING_HZ, abs=1.5)
            time.sleep(1)
            stall.unlink()
            run.wait_for_event("start", seen)
        wait_for(lambda: run.descriptors() <= descriptors, 10)
        assert run.stop() == 0
        assert "Traceback" not in run.log


def test_memory_with_picamera2_and_mqtt(tmp_path, plug_in, config):
    from repcam.jit.warm_up import warm_up
    from repcam.loading import load_model

    warm_up(load_model(Path(config["bundle"])))  # compiling takes more, but only at the first start
    plug_in()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config["mqtt"] = {"host": "127.0.0.1", "port": silent.getsockname()[1]}
        with Run(tmp_path, config, launcher=LAUNCHER, echo=False) as run:
            run.wait_for_event("start")
            resident_mb = run.status("VmHWM") / 1024
            libraries = Path(f"/proc/{run.process.pid}/maps").read_text()
    print(f"resident with picamera2 and MQTT: {resident_mb:.0f} MB")
    assert resident_mb < 200
    assert "/libcamera" in libraries and not re.search("/(scipy|sklearn|matplotlib)/", libraries)


def test_memory_with_four_zones_and_everything_on(tmp_path, plug_in, config):
    plug_in()
    ports = {key: {"port": free_port()} for key in ("prometheus", "modbus")}
    zones = [
        {"name": "bench", "down_after_s": 60, "ideal_cycle_s": 1},
        {"name": "press", "left": 0.5, "down_after_s": 60, "odd_alarm": True},
        {"name": "lathe", "right": 0.5, "cycle_s": 30},
        {"name": "belt", "top": 0.5, "line": [0.5, 0.6, 0.5, 0.9]},
    ]
    config["shop"] = {"jobs": [{"name": "Bracket", "ideal_cycle_s": 1}]}
    config |= ports | {"zones": zones, "shifts": [{"name": "day", "from": "06:00", "to": "06:00"}]}
    config["web"] = {"host": "127.0.0.1", "port": free_port(), "tls": True}
    config["notify"] = [{"name": "Foreman", "url": f"json://127.0.0.1:{free_port()}"}]
    viewer, heaps = Client(config["web"]["port"], tls=True), {"MALLOC_ARENA_MAX": "2"}  # as in the unit
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config["mqtt"] = {"host": "127.0.0.1", "port": silent.getsockname()[1]}
        for _ in range(2):  # the second start folds the first one's log
            with Run(tmp_path, config, launcher=LAUNCHER, env=heaps, echo=False) as run:
                run.wait_for_event("start")
                if password := re.search(r"shown only now: (\S+)", run.log):
                    viewer.post("login", {"password": password[1]})
                for path in ("state", "picture.jpg") * 20 + ("settings", "episodes", "proposals"):
                    assert viewer.get(path).status == 200
                requests = b"GET /metrics HTTP/1.0\r\n\r\n", bytes.fromhex("0001 0000 0006 01 04 0000 007d")
                for server, request in zip(ports.values(), requests, strict=True):
                    with socket.create_connection(("127.0.0.1", server["port"])) as client:
                        client.sendall(request)
                        assert len(client.recv(4096)) > 100
                resident_mb = run.status("VmHWM") / 1024
                assert not re.search("/(av|cv2)/", Path(f"/proc/{run.process.pid}/maps").read_text())
                assert run.stop() == 0
            with closing(sqlite3.connect(next(tmp_path.rglob("journal.db")))) as journal, journal:
                journal.execute("UPDATE clocks SET boot = 'an earlier one'")
                (blocks,) = journal.execute("SELECT count(*) FROM blocks").fetchone()
    print(f"resident with picamera2, four zones and everything on: {resident_mb:.0f} MB")
    assert resident_mb < 200 and blocks


def test_a_busy_camera_leaks_nothing_and_is_taken_when_free(tmp_path, plug_in):
    from repcam.config.schema import CameraConfig
    from repcam.sources.camera import CameraBusyError, Drops
    from repcam.sources.picamera import read_picamera
    from tests.rig.virtual_camera import fill_in

    def descriptors():
        return len(os.listdir("/proc/self/fd"))  # noqa: PTH208

    plug_in()
    fill_in()
    holder = read_picamera(CameraConfig(), Drops(), colour=False)
    next(holder)
    before = descriptors()
    for _ in range(10):
        with pytest.raises(CameraBusyError):
            next(read_picamera(CameraConfig(), Drops(), colour=False))
    assert descriptors() == before
    holder.close()
    second = read_picamera(CameraConfig(), Drops(), colour=False)
    assert abs(next(second).luma.mean() - sawing(FPS)[0].mean()) < 10
    second.close()


def test_check_snapshot_and_record(tmp_path, plug_in):
    plug_in()
    with Run(tmp_path, {}, launcher=LAUNCHER) as run:
        run.wait_for(lambda: "ready" in run.log)
        assert run.stop() == 0
        assert "ok   camera: picamera: 320x240" in run.repcam("check").stdout
        assert run.repcam("snapshot", "-o", tmp_path / "aim.png").returncode == 0
        recorded = run.repcam("record", "press", "-o", tmp_path, "--clips=1", "--seconds=2", "--wait=0")
    assert (recorded.returncode, recorded.stdout) == (0, f"{tmp_path}/press/press-001.mp4\n")
    assert list(read_video(tmp_path / "press/press-001.mp4"))[-1].t == pytest.approx(2, abs=0.5)
    assert cv2.imread(str(tmp_path / "aim.png")).shape == (720, 960, 3)
