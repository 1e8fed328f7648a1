"""The daemon, Mosquitto and a real Home Assistant, with the manual's automation and a plug on MQTT."""

import json
import os
import signal
import subprocess

import pytest

from tests.rig import wait_for
from tests.rig.footage import SAWING_HZ, workshop_bundle
from tests.rig.manual import example
from tests.rig.process import CHECKOUT, Run
from tests.rig.staged_camera import stage

PLUG = {"name": "Extractor", "command_topic": "plug/set", "state_topic": "plug/set"}


@pytest.fixture
def states(tmp_path, broker):
    (folder := tmp_path / "home-assistant").mkdir()
    (folder / "broker.json").write_text(json.dumps(broker.settings))
    (folder / "states.json").write_text("{}")
    command = [os.environ["HOME_ASSISTANT_PYTHON"], "-I", CHECKOUT / "tests/rig/home_assistant.py", folder]
    with (folder / "log.txt").open("w") as log, subprocess.Popen(command, stderr=log) as process:

        def states():
            assert process.poll() is None, (folder / "log.txt").read_text()
            found = json.loads((folder / "states.json").read_text())
            return {name.replace("repcam_workshop_", ""): state for name, state in found.items()}

        try:
            yield states
        finally:
            process.kill()
            print((folder / "states.json").read_text())
    complaints = (folder / "log.txt").read_text()
    assert "repcam" not in complaints and "automation" not in complaints, complaints


def test_entities_alarms_and_the_manuals_extractor(tmp_path, tmp_path_factory, broker, listener, states):
    def shows(**wanted):
        wanted = {name.replace("__", "."): state for name, state in wanted.items()}
        wait_for(lambda: states().items() >= wanted.items(), 120)

    listener.client.publish("homeassistant/switch/extractor/config", json.dumps(PLUG), 1, retain=True)
    zones = [{"name": "all", "down_after_s": 4, "parts_per_cycle": 2}]
    zones.append({"name": "belt", "top": 0.9, "right": 0.1, "line": [0.05, 0.9, 0.05, 1], "slow_percent": 0})
    mqtt = broker.settings | {"topic": "repcam/workshop", "off_delay_s": 3}
    config = {"bundle": str(workshop_bundle(tmp_path_factory)), "zones": zones, "mqtt": mqtt}
    stage(tmp_path, "still")
    with Run(tmp_path, config, launcher=["tests.rig.staged_camera", tmp_path], env={"SAWING": "1"}) as run:
        shows(binary_sensor__stopped_alarm="on", binary_sensor__sawing="off", sensor__cycle_time="unknown")
        shows(
            binary_sensor__belt_leftward="off",
            binary_sensor__belt_rightward="off",
            binary_sensor__sanding="off",
        )
        belt = {name.split(".")[1] for name in states() if name.startswith("binary_sensor.belt")}
        assert belt == {"belt_running", "belt_motion", "belt_leftward", "belt_rightward"}
        (tmp_path / "draft").write_text(example("connect.md", "switch.extractor"))
        (tmp_path / "draft").replace(tmp_path / "home-assistant/automation.yaml")
        shows(automation__dust_extractor="on")

        stage(tmp_path, "work")
        shows(switch__extractor="on", binary_sensor__stopped_alarm="off", binary_sensor__motion="on")
        assert states()["binary_sensor.sanding"] == states()["binary_sensor.slow_alarm"] == "off"
        wait_for(lambda: states()["sensor.cycle_time"] != "unknown")
        assert float(states()["sensor.cycle_time"]) == pytest.approx(1 / SAWING_HZ, abs=0.1)
        stage(tmp_path, "still")
        shows(binary_sensor__running="off")
        assert states()["switch.extractor"] == "on"
        shows(switch__extractor="off", binary_sensor__stopped_alarm="on")
        total = sum(event.get("count", 0) for event in run.events)
        shows(sensor__total=str(total), sensor__parts_today=str(2 * total))
        alarms = [json.loads(line)["state"] for line in listener.payloads("alarm", "repcam/workshop")]
        assert alarms == ["raised", "cleared", "raised"] and {one["event"] for one in run.events} == {
            "start",
            "stop",
        }

        stage(tmp_path, "work")
        shows(switch__extractor="on")
        run.process.send_signal(signal.SIGKILL)
        shows(switch__extractor="off", binary_sensor__sawing="unavailable")
