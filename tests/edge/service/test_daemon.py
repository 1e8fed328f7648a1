"""The daemon with its real pipeline, a camera that runs fast, and stand-in GPIO chips."""

import itertools
import json
import queue
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from repcam.errors import RepcamError
from repcam.pipeline import Pipeline
from repcam.service import capture, daemon, health
from repcam.service.bundles import Models
from repcam.service.daemon import Daemon
from repcam.service.setup import Arguments
from repcam.sinks.gpio import pins as gpio
from repcam.sources.camera import CameraError
from repcam.sources.frame import Frame
from repcam.system import backoff
from repcam.system.notify import Notifier
from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import FPS, machine_cycle, sawing, workshop_bundle
from tests.rig.journals import stored_ledger

RELAY, PULSES, HEALTH = 17, 27, 22
PINS = [
    {"pin": RELAY, "active_low": True, "off_delay_s": 600},
    {"pin": PULSES, "mode": "pulse", "pulse_s": 0.005},
    {"pin": HEALTH, "mode": "health"},
]


class Bench:
    """`scene` is a list of pictures to show in a loop, an error to raise, or None to block."""

    printed = ("event",)

    def __init__(self, folder, monkeypatch, capfd):
        self.scene, self.openings, self.pings, self.frames = machine_cycle(), [], 0, 0
        self.chips, self.requests = Chips(folder / "dev", monkeypatch.setattr), queue.SimpleQueue()
        self._config, self._capfd, self._printed = folder / "config.yaml", capfd, ""
        monkeypatch.setenv("STATE_DIRECTORY", str(folder / "state"))
        monkeypatch.setattr(capture, "read_camera", self._camera)
        monkeypatch.setattr(backoff, "FIRST_WAIT_S", 0.01)
        monkeypatch.setattr(daemon, "TURN_S", 0.01)
        monkeypatch.setattr(health, "STALL_S", 600)
        monkeypatch.setattr(gpio, "HANG_S", 600)
        monkeypatch.setattr(Notifier, "alive", lambda *_: setattr(self, "pings", self.pings + 1))

    def start(self, **config):
        self._config.write_text(json.dumps({"gpio": PINS} | config))
        running = self.daemon = Daemon(Arguments(self._config, printed=self.printed), self.requests)
        running.prepare()

        def run():
            with closing(running):
                running.run()

        self.outcome = ThreadPoolExecutor(1).submit(run)

    def reload(self, **config):
        self._config.write_text(json.dumps({"gpio": PINS} | config))
        self.requests.put("reload")

    def stop(self):
        self.requests.put("stop")
        self.outcome.result(60)

    @property
    def events(self):
        self._printed += self._capfd.readouterr().out
        return [json.loads(line) for line in self._printed.split("\n")[:-1]]

    def story(self):
        return [(event["zone"], event.get("reason", "start")) for event in self.events]

    def wait_for_events(self, count):
        self.wait_for(lambda: len(self.events) >= count)

    def wait_for(self, condition):
        wait_for(lambda: condition() or (self.outcome.done() and self.outcome.result()))

    def let_run(self, seconds):
        until = self.frames + seconds * FPS
        self.wait_for(lambda: self.frames >= until)

    def _camera(self, *_, **__):
        self.openings.append(time.monotonic())
        while True:
            time.sleep(0.001)
            if isinstance(scene := self.scene, Exception):
                raise scene
            if scene:
                self.frames += 1
                yield Frame(self.frames / FPS, scene[self.frames % len(scene)])


@pytest.fixture
def bench(tmp_path, monkeypatch, capfd, caplog):
    caplog.set_level("INFO", "repcam")
    bench = Bench(tmp_path, monkeypatch, capfd)
    yield bench
    bench.scene = machine_cycle()
    bench.requests.put("stop")
    bench.outcome.exception(60)


def test_shutdown_ends_the_bout_and_the_pulses_add_up(bench):
    bench.start()
    bench.wait_for(lambda: sum(bench.chips.levels(PULSES)) >= 10)
    bench.stop()
    assert bench.story() == [("all", "start"), ("all", "shutdown")]
    assert sum(bench.chips.levels(PULSES)) == bench.events[1]["count"]
    assert (bench.chips.levels(RELAY), bench.chips.levels(HEALTH)) == ([1, 0, 1], [0, 1, 0])
    assert not bench.chips.holders


@pytest.mark.parametrize(
    "fault", [CameraError("unplugged"), [np.zeros((240, 320), np.uint8)]], ids=["unplugged", "dark"]
)
def test_a_camera_fault_ends_the_bout_and_is_reported_once(bench, caplog, fault):
    bench.start()
    bench.wait_for_events(1)
    bench.scene = fault
    bench.wait_for(lambda: bench.chips.levels(HEALTH) == [0, 1, 0])
    assert bench.chips.levels(RELAY) == [1, 0, 1]
    pings = bench.pings
    bench.wait_for(lambda: bench.pings > pings + 20)
    bench.scene = machine_cycle()
    bench.wait_for_events(3)
    bench.stop()
    assert [reason for _, reason in bench.story()] == ["start", "camera_lost", "start", "shutdown"]
    assert [record.levelname for record in caplog.records].count("ERROR") == 1
    assert sum(bench.chips.levels(PULSES)) == sum(event.get("count", 0) for event in bench.events)


def test_retries_back_off(bench):
    bench.scene = CameraError("absent")
    bench.start()
    bench.wait_for(lambda: len(bench.openings) > 6)
    waits = [later - earlier for earlier, later in itertools.pairwise(bench.openings[:7])]
    assert all(wait_s >= 0.01 * 2**attempt for attempt, wait_s in enumerate(waits))


def test_a_camera_that_blocks_for_good_frees_the_pins_and_then_ends_the_process(bench, monkeypatch):
    bench.start()
    bench.wait_for_events(1)
    bench.scene = None
    monkeypatch.setattr(health, "STALL_S", 0.05)
    bench.wait_for_events(2)
    assert (bench.events[1]["reason"], bench.chips.levels(RELAY)) == ("camera_lost", [1, 0, 1])
    monkeypatch.setattr(capture, "_CLOSE_S", 0.01)
    monkeypatch.setattr(capture, "STUCK_S", 0.1)
    with pytest.raises(RepcamError, match="driver has not answered"):
        bench.outcome.result(60)


def test_a_hang_in_recognition_frees_the_pins_and_starves_the_watchdog(bench, monkeypatch):
    bench.start()
    bench.wait_for_events(1)
    hung, cured = threading.Event(), threading.Event()
    monkeypatch.setattr(gpio, "HANG_S", 0.3)
    edges = len(bench.chips.levels(PULSES))  # the pins' thread sees the new limit once a pulse wakes it
    bench.wait_for(lambda: len(bench.chips.levels(PULSES)) > edges + 1)
    monkeypatch.setattr(Pipeline, "feed", lambda *_: hung.set() or (cured.wait(60) and ()))
    hung.wait(60)
    bench.wait_for(lambda: bench.chips.levels(RELAY)[-1] == 1 and bench.chips.levels(HEALTH)[-1] == 0)
    pings = bench.pings
    time.sleep(0.1)
    assert bench.pings == pings
    cured.set()


def test_a_crash_in_recognition_still_ends_the_bout(bench, monkeypatch):
    bench.start()
    bench.wait_for_events(1)
    monkeypatch.setattr(Pipeline, "feed", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bench.outcome.result(60)
    assert (bench.story()[-1], bench.chips.levels(RELAY)) == (("all", "shutdown"), [1, 0, 1])


@pytest.mark.parametrize(
    "bad",
    [{"zonse": []}, {"bundle": "config.yaml"}, {"gpio": [{"pin": "NONE"}]}, {"source": "config.yaml"}],
    ids=["config", "bundle", "pin", "file"],
)
def test_a_bad_reload_changes_nothing(bench, caplog, bad):
    bench.start()
    bench.wait_for_events(1)
    bench.reload(zones=[{"name": "other"}], **bad)
    bench.wait_for(lambda: "not reloaded" in caplog.text)
    bench.let_run(4)
    assert (bench.story(), bench.chips.levels(RELAY)) == ([("all", "start")], [1, 0])


def test_a_reload_that_was_given_up_is_not_adopted_later(bench, monkeypatch, caplog):
    bench.start()
    compiled = threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(Models, "warm_up", lambda *_: compiled.wait(60))
        patch.setattr(daemon, "READY_S", 0.05)
        with pytest.raises(RepcamError, match=r"not in use after 0\.05 s"):
            bench.daemon.reload()
    compiled.set()
    bench.daemon.reload()
    assert caplog.text.count("reloaded: watching") == 1


def test_a_reload_touches_only_what_changed(bench, tmp_path):
    bench.scene = [np.hstack(pair) for pair in zip(machine_cycle(), machine_cycle(seed=1), strict=True)]
    zones = [{"name": "left", "right": 0.5}, {"name": "right", "left": 0.5}]
    bench.start(zones=zones)
    bench.wait_for_events(2)
    zones[0] |= {"parts_per_cycle": 2, "down_after_s": 60}
    bench.reload(zones=zones, ignore=[{"left": 0.95, "bottom": 0.1}])
    bench.wait_for_events(4)
    assert bench.story()[2:] == [("right", "changed"), ("right", "start")]
    assert (bench.chips.levels(RELAY), bench.chips.levels(HEALTH), len(bench.openings)) == ([1, 0], [0, 1], 1)
    bench.stop()
    stored = stored_ledger(tmp_path / "state").zones
    for zone in ("left", "right"):
        counted = sum(event.get("count", 0) for event in bench.events if event["zone"] == zone)
        assert stored[zone].totals == {"repeating": counted}


def test_a_zone_renamed_in_mid_bout_keeps_every_cycle(bench, tmp_path):
    bench.start(zones=[{"name": "old"}])
    bench.wait_for_events(1)
    bench.reload(zones=[{"name": "new"}])
    bench.wait_for_events(3)
    bench.stop()
    ((name, zone),) = stored_ledger(tmp_path / "state").zones.items()
    assert (name, zone.totals) == ("new", {"repeating": sum(one.get("count", 0) for one in bench.events)})


def test_a_second_daemon_on_the_state_folder_is_refused_before_it_touches_a_pin(bench, tmp_path):
    bench.start()
    bench.wait_for_events(1)
    with pytest.raises(RepcamError, match="another repcam keeps its totals here"):
        Daemon(Arguments(tmp_path / "config.yaml"), queue.SimpleQueue())
    assert bench.chips.levels(RELAY) == [1, 0]


def test_a_new_bundle_is_taken_and_a_damaged_or_unchanged_one_ends_no_bout(
    bench, caplog, tmp_path, tmp_path_factory
):
    bundle, bench.scene = tmp_path / "a.bundle", sawing()
    bench.start()
    bench.wait_for_events(1)
    shutil.copy(workshop_bundle(tmp_path_factory), bundle)
    bench.reload(bundle="a.bundle")
    bench.wait_for_events(3)
    bundle.write_bytes(bundle.read_bytes()[:-100])
    bench.reload(bundle="a.bundle")
    bench.wait_for(lambda: "not reloaded" in caplog.text)
    shutil.copy(workshop_bundle(tmp_path_factory), bundle)
    bench.reload(bundle="a.bundle")
    bench.wait_for(lambda: caplog.text.count("reloaded: watching") == 2)
    bench.let_run(4)
    assert [reason for _, reason in bench.story()] == ["start", "changed", "start"]
    assert [event["activity"] for event in bench.events] == ["repeating", "repeating", "sawing"]
    assert bench.chips.levels(RELAY) == [1, 0]


def test_an_alarm_pin_and_its_messages_through_a_restart(bench):
    config = {"zones": [{"name": "a", "down_after_s": 3}], "gpio": [{"pin": RELAY, "mode": "alarm"}]}
    config["gpio"].append({"pin": PULSES, "mode": "motion"})
    bench.scene, bench.printed = machine_cycle()[:1], ("event", "alarm")
    for run in range(1, 3):
        bench.requests = queue.SimpleQueue()
        bench.start(**config)
        bench.wait_for(lambda run=run: sum(bench.chips.levels(RELAY)) == run)
        bench.let_run(4)
        assert not any(bench.chips.levels(PULSES))
        if run == 2:
            bench.scene = machine_cycle()
            bench.wait_for(lambda: bench.chips.levels(RELAY)[-1] == 0 and bench.chips.levels(PULSES)[-1] == 1)
        bench.stop()
    story = [(event.get("state", event["event"]), event.get("seq")) for event in bench.events]
    assert story == [("raised", None), ("start", 1), ("cleared", None), ("stop", 2)]


def test_new_camera_settings_open_the_camera_again(bench):
    bench.start()
    bench.wait_for_events(1)
    bench.reload(camera={"fps": 20})
    bench.wait_for_events(3)
    assert ([reason for _, reason in bench.story()], len(bench.openings)) == (
        ["start", "changed", "start"],
        2,
    )
