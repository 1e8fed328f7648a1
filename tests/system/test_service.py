"""The whole daemon, with what systemd would do to it."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import CADENCE_HZ
from tests.rig.process import CHECKOUT, Run
from tests.rig.servers import PASSWORD
from tests.rig.staged_camera import stage

UNIT = (CHECKOUT / "systemd/repcam.service").read_text()


@pytest.fixture
def chips(tmp_path, monkeypatch):
    return Chips(tmp_path / "dev", monkeypatch.setattr)


def zone(listener):
    return listener.state.get("zones", {}).get("all", {"count": 0})


def analyze(tmp_path, unit, *arguments):
    (tmp_path / "repcam.service").write_text(unit.replace("/opt/repcam/bin/repcam", sys.executable))
    return subprocess.run(["systemd-analyze", *arguments, tmp_path / "repcam.service"]).returncode


def test_the_unit_is_valid_and_hardened(tmp_path):
    verify = "verify", "--recursive-errors=no"
    assert analyze(tmp_path, UNIT, *verify) == 0
    assert analyze(tmp_path, UNIT.replace("WatchdogSec", "WatchdgoSec"), *verify) != 0
    assert analyze(tmp_path, UNIT, "security", "--offline=true", "--no-pager", "--threshold=25") == 0


@pytest.mark.parametrize("abstract", [False, True])
def test_ready_and_watchdog_while_there_is_no_camera(tmp_path, abstract):
    address = f"@{tmp_path}" if abstract else str(tmp_path / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address.replace("@", "\0"))
        systemd.settimeout(300)
        env = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "2000000"}
        with Run(tmp_path, {"source": "/dev/v4l/absent"}, env=env) as run:
            heard = []
            while heard.count("WATCHDOG=1") < 8 or not any("plug it in" in message for message in heard):
                heard.append(systemd.recv(4096).decode())
            assert heard[:2] == ["STATUS=compiling the kernels", "READY=1"]
            run.process.terminate()
            wait_for(lambda: systemd.recv(4096) == b"STOPPING=1")
            assert run.process.wait(60) == 0
            assert run.log.count("camera lost") == 1


def test_pins_are_safe_after_kill_9_with_a_broken_config(tmp_path, camera, chips, broker, listener):
    config = {
        "source": camera.url,
        "gpio": [{"pin": 17, "active_low": True}, {"pin": 4}],
        "mqtt": broker.settings,
    }
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder]) as run:
        run.wait_for_event("start")
        run.wait_for(lambda: listener.availability == "online")
        run.config.write_text("gpio: [")
        run.process.kill()
        run.process.wait()
        assert (chips.levels(17)[-1], chips.levels(4)[-1]) == (0, 1)
        assert run.repcam("safe-pins").returncode == 0
        assert (chips.levels(17)[-1], chips.levels(4)[-1]) == (1, 0)
        wait_for(lambda: listener.availability == "offline")


def test_counts_reach_the_broker_through_its_faults_and_survive_a_restart(
    tmp_path, camera, chips, broker, listener
):
    config = {"source": camera.url, "gpio": [{"pin": 27, "mode": "pulse"}], "mqtt": broker.settings}
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder]) as run:
        run.wait_for(lambda: zone(listener)["count"] >= 6 and listener.state["health"]["fps"] > 0)
        assert zone(listener)["running"] and zone(listener)["activity"] == "repeating"
        listening = subprocess.run(["ss", "-Hlntup"], capture_output=True, text=True, check=True).stdout
        assert f"pid={broker.process.pid}," in listening and f"pid={run.process.pid}," not in listening

        broker.freeze()
        pulses = sum(chips.levels(27))
        run.wait_for(lambda: sum(chips.levels(27)) >= pulses + 3)
        broker.kill()
        camera.kill()
        run.wait_for(lambda: run.events[-1]["event"] == "stop")
        broker.start()
        run.wait_for(lambda: listener.events == run.events and listener.state["health"]["camera"] == "lost")
        assert run.stop() == 0
        events, total = run.events, sum(event.get("count", 0) for event in run.events)
        assert sum(chips.levels(27)) == total == zone(listener)["total"]
        assert PASSWORD not in run.log + str([message.payload for message in listener.messages])

    wait_for(lambda: listener.availability == "offline")
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder]) as run:
        run.wait_for(lambda: listener.availability == "online")
        assert (zone(listener)["total"], zone(listener)["last_count"]) == (total, events[-1]["count"])
        camera.start()
        assert run.wait_for_event("start")["seq"] == events[-1]["seq"] + 1
    (templates,) = (tmp_path / "state").rglob("templates/*.npz")
    assert {path.name for path in (tmp_path / "state").rglob("*.*")} <= {
        templates.name,
        "faults.log",
        "journal.db",
        "journal.db.spare",
        "journal.db-wal",
        "journal.db-shm",
        "pins.json",
    }


def test_sighup_keeps_a_running_bout(tmp_path, camera):
    with Run(tmp_path, {"source": camera.url}) as run:
        run.wait_for_event("start")
        run.write_config({"source": camera.url, "zones": [{"name": "all"}, {"name": "second"}]})
        run.process.send_signal(signal.SIGHUP)
        assert run.wait_for_event("start", after=1)["zone"] == "second"
        assert "changed" not in [event.get("reason") for event in run.events]


def test_jumps_of_the_wall_clock_change_no_duration_delay_or_count(tmp_path, camera, chips):
    clock = tmp_path / "clock"

    def set_clock(offset):
        (tmp_path / "next").write_text(offset)
        (tmp_path / "next").replace(clock)

    set_clock("+0")
    env = {"LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")))}
    env |= {"FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_CACHE_DURATION": "1", "NO_FAKE_STAT": "1"}
    env |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    config = {"source": camera.url, "gpio": [{"pin": 17, "on_delay_s": 4}, {"pin": 27, "on_delay_s": 3000}]}
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder], env=env) as run:
        run.wait_for_event("start")
        set_clock("+10d")
        run.wait_for(lambda: chips.levels(17) == [0, 1])
        set_clock("-400d")
        time.sleep(4)
        assert run.stop() == 0
        start, stop = run.events[-2:]
    assert (datetime.fromisoformat(start["time"]) - datetime.fromisoformat(stop["time"])).days >= 399
    assert 7 < stop["duration_s"] < 300
    assert stop["count"] == pytest.approx(stop["duration_s"] * CADENCE_HZ, abs=2)
    assert chips.levels(27) == [0]


def test_work_before_the_clock_is_set_is_reported_at_its_true_time(tmp_path):
    (tmp_path / "clock").write_text("-3d")
    env = {"LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")))}
    env |= {"FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"), "FAKETIME_CACHE_DURATION": "1"}
    env |= {"NO_FAKE_STAT": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    stage(tmp_path, "work")
    with Run(tmp_path, {}, launcher=["tests.rig.staged_camera", tmp_path], env=env) as run:
        run.wait_for_event("start")
        stage(tmp_path, "still")
        stop = run.wait_for_event("stop")
        (tmp_path / "next").write_text("+0")
        (tmp_path / "next").replace(tmp_path / "clock")
        (tmp_path / "synchronized").touch()
        wait_for(
            lambda: json.loads(run.repcam("report", "--since=1h", "--json").stdout)["cycles"] == stop["count"]
        )
    assert time.time() - datetime.fromisoformat(stop["time"]).timestamp() > 2 * 86400


def test_a_damaged_cache_heals(tmp_path, camera):
    from repcam import kernels as jit
    from repcam.jit.warm_up import warm_up

    warm_up(None)
    cache = shutil.copytree(jit.CACHE, tmp_path / "cache" / jit.CACHE.name)
    damaged = list(cache.rglob("*.nb?"))
    for entry in damaged:
        entry.write_bytes(b"\0" * 10)
    with Run(tmp_path, {"source": camera.url}, env={"NUMBA_CACHE_DIR": str(cache.parent)}) as run:
        assert run.wait_for_event("start")["activity"] == "repeating"
    assert any(entry.exists() and entry.stat().st_size > 10 for entry in damaged)
