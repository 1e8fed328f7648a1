"""docs/connect.md, with Mosquitto and Ansible."""

import getpass
import json
import os
import subprocess
import sys
from contextlib import ExitStack

from repcam.config.schema import Config, MqttConfig
from repcam.journal.journal import Journal
from repcam.sinks.mqtt.sink import MqttSink
from repcam.sinks.state import Health, State
from repcam.system.device import Device
from tests.rig import wait_for
from tests.rig.manual import example
from tests.rig.process import CHECKOUT
from tests.rig.servers import PASSWORD, Broker


def test_twenty_devices_on_one_broker_are_listed_by_one_command(tmp_path):
    hosts = [f"press-{number}" for number in range(20)]
    with Broker(tmp_path / "broker", acl=["none"]) as broker, ExitStack() as stack:
        (broker.folder / "acl").write_text(example("connect.md", "pattern"))
        for user in [*hosts, "office"]:
            subprocess.run(["mosquitto_passwd", "-b", broker.folder / "users", user, PASSWORD], check=True)
        broker.start()
        sinks = [MqttSink(Journal(None, host), Device(host, f"run{n}")) for n, host in enumerate(hosts)]
        for host, sink in zip(hosts, sinks, strict=True):
            sink.configure(
                Config(mqtt=MqttConfig(**broker.settings | {"topic": f"repcam/{host}", "username": host})), {}
            )
            stack.callback(sink.close)
            sink.show(
                State({}, Health(True, "ok", 30, 0), "id", host=host, release="1.0", bundle="a.bundle 0")
            )
        command = example("connect.md", "mosquitto_sub").replace(
            "broker.local", f"127.0.0.1 -p {broker.port}"
        )

        def listed():
            done = subprocess.run(
                ["bash", "-c", command.replace("PASSWORD", PASSWORD)], capture_output=True, text=True
            )
            return set(done.stdout.splitlines())

        wait_for(lambda: listed() == {f"{host}\tid\t1.0\ta.bundle 0\ttrue" for host in hosts})
        assert not any(sink.status().fault for sink in sinks)


def test_the_playbook_installs_and_stops_at_a_bad_config(tmp_path):
    (tmp_path / "bin").mkdir()
    scripts = {
        "apt-get": f"[ $1 = update ] || {{ [ /dev/stdin -ef /dev/null ] && cat $3 >> {tmp_path}/calls; }}",
        "systemctl": f'echo "$*" >> {tmp_path}/calls',
        "repcam": f'[ $1 != check ] || set -- "$@" --source {CHECKOUT}/tests/bundles/scene.mp4\n'
        f'exec {sys.executable} -m repcam "$@"',
    }
    for name, text in scripts.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "repcam.deb").write_text("install\n")
    (tmp_path / "hosts").write_text("a\nb\n")
    for host in "ab":
        (tmp_path / "devices" / host).mkdir(parents=True)
        (tmp_path / "devices" / host / "config.yaml").write_text(f"zones: [{{name: {host}}}]")
    here = f"{tmp_path}/{{{{ inventory_hostname }}}}"
    places = {
        "package": f"{here}.deb",
        "settings": f"{here}/etc",
        "group": getpass.getuser(),
        "ansible_become": False,
    }

    def play():
        (tmp_path / "calls").write_text("")
        command = ["ansible-playbook", "-c", "local", "-i", tmp_path / "hosts", "-e", json.dumps(places)]
        env = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
        done = subprocess.run([*command, "fleet/update.yml"], cwd=CHECKOUT, env=env, stdin=subprocess.DEVNULL)
        return done.returncode == 0, [
            line.split()[0] for line in (tmp_path / "calls").read_text().splitlines()
        ]

    assert play() == (True, ["install", "reload"] * 2)
    assert (tmp_path / "b/etc/config.yaml").read_text() == "zones: [{name: b}]"
    (tmp_path / "devices/a/config.yaml").write_text("zonse: []")
    assert play() == (False, ["install"])
