"""The MQTT output against Mosquitto."""

import json
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, suppress

import pytest

from repcam.config.schema import Config, MqttConfig, ZoneConfig
from repcam.errors import RepcamError
from repcam.journal import journal as journals
from repcam.journal.journal import Journal
from repcam.journal.store import Store
from repcam.sinks.mqtt import connection as link
from repcam.sinks.mqtt import refusals
from repcam.sinks.mqtt import sink as mqtt
from repcam.sinks.mqtt.probe import probe
from repcam.sinks.state import Health, State
from repcam.system.device import Device
from tests.rig import wait_for
from tests.rig.journals import bout, stop
from tests.rig.servers import PASSWORD, Broker, Listener


class Publisher(AbstractContextManager):
    """The sink with its journal. An event's `count` and the state's `dropped_frames` serve as markers."""

    def __init__(self, broker, zones=("all",), *, name="a", folder=None, **changes):
        self._broker, self._name = broker, name
        self.journal = Journal(folder and Store(folder), name)
        self.sink = mqtt.MqttSink(self.journal, Device(name, secrets.token_hex(8)))
        self.configure(zones, **changes)
        self.journal.start()
        self.show(0)

    def __exit__(self, *_):
        self.journal.flush()
        try:
            self.sink.close()
        finally:
            self.journal.close()

    def configure(self, zones=("all",), **changes):
        settings = tuple(ZoneConfig(name=name) for name in zones)
        config = Config(zones=settings, mqtt=MqttConfig(**self._broker.settings | changes))
        self.sink.configure(config, dict.fromkeys(zones, ("sawing",)))

    def send(self, numbers):
        self.journal.record(map(stop, numbers))

    def show(self, number):
        self.sink.show(State({}, Health(True, str(number), 0, number), self._name, self.journal.seq))


def counts(listener, topic="repcam/test"):
    return [json.loads(line)["count"] for line in dict.fromkeys(listener.payloads("event", topic))]


def shown(listener):
    return listener.state.get("health", {}).get("dropped_frames")


def retained(broker, name):
    with Listener(broker, name) as late:
        late.client.publish("end", b"", qos=1)
        wait_for(lambda: any(message.topic == "end" for message in late.messages))
        return {message.topic: message.payload for message in late.messages if message.retain}


def test_what_is_retained_and_a_clean_goodbye(broker, listener):
    with Publisher(broker) as output:
        output.send(range(30))
        output.show(1)
    wait_for(lambda: listener.availability == "offline")
    assert counts(listener) == list(range(30))
    assert listener.payloads("availability") == ["online", "offline"]
    kept = retained(broker, "late")
    assert json.loads(kept.pop("repcam/test/state"))["health"]["dropped_frames"] == 1
    assert kept.pop("repcam/test/availability") == b"offline"
    assert len(kept) == 17
    assert {json.loads(entity)["state_topic"] for entity in kept.values()} == {"repcam/test/state"}


def test_a_broker_that_is_down_at_first_and_killed_later(broker, listener, caplog):
    retained(broker, "saves-the-listeners-session")
    broker.kill()
    with Publisher(broker) as output:
        output.send(range(25))
        wait_for(lambda: "cannot be reached" in caplog.text)
        broker.start()
        wait_for(lambda: len(listener.events) == 25)
        broker.kill()
        output.send(range(25, 50))
        output.show(2)
        broker.start()
        wait_for(lambda: len(listener.events) == 50 and shown(listener) == 2)
    assert counts(listener) == list(range(50))
    assert caplog.text.count("events are held") == 2


def test_a_frozen_broker(broker, listener, caplog, monkeypatch):
    monkeypatch.setattr(link, "KEEPALIVE_S", 2)
    with Publisher(broker) as output:
        wait_for(lambda: listener.availability == "online")
        broker.freeze()
        output.send(range(40))
        wait_for(lambda: "was lost" in caplog.text)
        output.show(3)
        broker.thaw()
        wait_for(lambda: len(listener.events) == 40 and shown(listener) == 3)
        wait_for(lambda: listener.availability == "online")
    assert counts(listener) == list(range(40))


def test_closing_does_not_wait_for_a_frozen_broker(broker, listener, caplog):
    with Publisher(broker) as output:
        wait_for(lambda: listener.availability == "online")
        broker.freeze()
        output.send(range(15))
    assert "wait in the journal" in caplog.text
    broker.thaw()


def test_the_newest_events_wait_for_a_corrected_password(broker, listener, caplog, monkeypatch):
    monkeypatch.setattr(journals, "MAX_IN_MEMORY", 20)
    with Publisher(broker, password="not-" + PASSWORD) as output:
        output.send(range(50))
        assert "check mqtt.username and password" in wait_for(lambda: output.sink.status().fault)
        output.configure()
        wait_for(lambda: len(listener.events) == 20 and not output.sink.status().fault)
    assert counts(listener) == list(range(30, 50))
    assert "dropping the oldest" in caplog.text and PASSWORD not in caplog.text


def test_home_assistant_is_told_again_when_it_starts(broker, listener):
    def announcements():
        return sum(message.topic.endswith("/fps/config") for message in listener.messages)

    with Publisher(broker):
        wait_for(lambda: announcements() == 1)
        listener.client.publish("homeassistant/status", "online")
        wait_for(lambda: announcements() == 2 and len(listener.payloads("state")) == 2)


def test_entities_of_removed_zones_are_withdrawn(broker, listener):
    def zones():
        latest = {message.topic: message.payload for message in list(listener.messages)}
        return {topic.split("_")[-2] for topic, body in latest.items() if body and "_activity/" in topic}

    with Publisher(broker, ["bench", "press", "loom"]) as output:
        wait_for(lambda: zones() == {"bench", "press", "loom"})
        output.configure(["bench", "press"])
        wait_for(lambda: zones() == {"bench", "press"})
    with Publisher(broker, ["bench"]):
        wait_for(lambda: zones() == {"bench"})


def test_tls(tmp_path):
    with Broker(tmp_path / "broker", tls=True) as broker:
        broker.start()
        with Listener(broker) as listener, Publisher(broker) as output:
            output.send(range(100))
            wait_for(lambda: counts(listener) == list(range(100)))
        with pytest.raises(link.BrokerError, match=r"not trusted.*mqtt\.ca_file"):
            link.Connection(MqttConfig(**broker.settings | {"ca_file": None}), "stranger")
        with pytest.raises(link.BrokerError, match=r"not trusted.*mqtt\.host"):
            link.Connection(MqttConfig(**broker.settings | {"host": "localhost"}), "stranger")
        with pytest.raises(link.BrokerError, match=r"mqtt\.tls"):
            link.Connection(MqttConfig(**broker.settings | {"ca_file": None, "tls": False}), "plain")


def test_check_tries_the_broker_and_publishes_nothing(broker, listener, tmp_path):
    def check(**changes):
        (tmp_path / "config.yaml").write_text(json.dumps({"source": ".", "mqtt": broker.settings | changes}))
        command = [sys.executable, "-m", "repcam", "check", "--config", tmp_path / "config.yaml"]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    assert "ok   mqtt: connected" in check()
    refused = check(password="not-" + PASSWORD)
    assert "FAIL mqtt: " in refused and "check mqtt.username" in refused and PASSWORD not in refused
    assert listener.messages == []


def test_events_wait_through_a_restart(broker, listener, tmp_path):
    with Publisher(broker, folder=tmp_path / "a") as output:
        output.send(range(5))
    with Publisher(broker, folder=tmp_path / "a", password="wrong") as output:
        output.send(range(5, 300))
    with Publisher(broker, folder=tmp_path / "a") as output:
        output.send(range(300, 310))
        wait_for(lambda: len(listener.events) == 310)
    assert [json.loads(line)["count"] for line in listener.payloads("event")] == list(range(310))


@pytest.mark.parametrize("hangs_up", [False, True])
def test_refused_events_are_named_and_wait_for_the_acl(tmp_path, caplog, monkeypatch, hangs_up):
    monkeypatch.setattr(refusals, "RETRY_S", 0.2)
    allowed = ["repcam/test/state", "repcam/test/availability", "homeassistant/#"]
    with Broker(tmp_path / "broker", acl=allowed) as broker:
        if not hangs_up:  # Mosquitto 2.0.11 hangs up after a refusal if its queue has no limit
            settings = broker.folder / "mosquitto.conf"
            settings.write_text(settings.read_text().replace("max_queued_messages 0", ""))
        broker.start()
        config, device = MqttConfig(**broker.settings), Device("a", "check")
        with Listener(broker) as listener, Publisher(broker) as output:
            output.send(range(30))
            assert "repcam/test/event (Not authorized)" in wait_for(lambda: output.sink.status().fault)
            with pytest.raises(link.BrokerError, match=r"refuses messages to repcam/test/event.*ACL"):
                probe(config, device)
            broker.allow([*allowed, "repcam/test/event"])
            wait_for(lambda: len(listener.events) == 30 and not output.sink.status().fault)
            assert "may publish" in probe(config, device)
        assert (
            counts(listener) == list(range(30))
            and caplog.text.count("refuses messages to repcam/test/event") == 1
        )
        broker.allow(["repcam/#"])
        wait_for(lambda: refuses(config, device))
        assert "mqtt.discovery" in refuses(config, device)


def refuses(config, device):
    try:
        probe(config, device)
    except link.BrokerError as error:
        return str(error)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("max_qos 1", None), ("max_qos 0", "max_qos 1"), ("retain_available false", "retain_available true")],
)
def test_a_limit_of_the_broker_is_named_and_not_blamed_on_the_acl_or_password(tmp_path, limit, cause):
    with Broker(tmp_path / "broker", limit=limit) as broker:
        broker.start()
        config, device = MqttConfig(**broker.settings), Device("a", "check")
        with Publisher(broker) as output:
            output.send(range(3))
            if cause:
                assert cause in refuses(config, device) and cause in wait_for(
                    lambda: output.sink.status().fault
                )
            else:
                assert "only QoS 1" in probe(config, device)
                wait_for(lambda: not output.sink.status().busy)
                assert output.sink.status().fault is None


def test_a_broker_that_is_down_is_a_fault_until_it_is_back(broker, listener):
    with Publisher(broker) as output:
        wait_for(lambda: listener.availability == "online")
        broker.kill()
        assert "events are held" in wait_for(lambda: output.sink.status().fault)
        broker.start()
        wait_for(lambda: not output.sink.status().fault)


def test_a_second_device_steps_aside_and_stays_there(broker, listener, tmp_path, caplog):
    with Publisher(broker, name="a") as first:
        wait_for(lambda: listener.availability == "online")
        assert "uses the topic repcam/test" in refuses(MqttConfig(**broker.settings), Device("b", "check"))
        with Publisher(broker, name="b", folder=tmp_path / "b") as second:
            first.send(range(5))
            second.send(range(5, 10))
            assert "uses the topic repcam/test," in wait_for(lambda: second.sink.status().fault)
        assert listener.payloads("availability") == ["online"] and not first.sink.status().fault
    with Publisher(broker, name="b", folder=tmp_path / "b") as second:
        second.send([10])
        wait_for(lambda: counts(listener, "repcam/test-b") == list(range(5, 11)))
        assert counts(listener) == list(range(5)) and "mqtt.topic of its own" in caplog.text
        assert {json.loads(state)["device"] for state in listener.payloads("state")} == {"a"}
        assert "reload" in refuses(MqttConfig(**broker.settings), Device("b", "check"))
        second.configure()  # a reload asks for the topic again, and now it is free
        wait_for(lambda: listener.state["device"] == "b")


def test_a_card_keeps_its_topic_on_a_new_board_but_gives_it_back_to_the_old(broker, listener, tmp_path):
    with Publisher(broker, name="old", folder=tmp_path / "card"):
        wait_for(lambda: listener.availability == "online")
        time.sleep(4)  # the longer holder wins
    clone = shutil.copytree(tmp_path / "card", tmp_path / "clone")
    with Publisher(broker, name="new", folder=clone) as new:
        wait_for(lambda: listener.state["device"] == "new")
        with Publisher(broker, name="old", folder=tmp_path / "card") as old:
            wait_for(lambda: new.sink.status().fault and listener.state["device"] == "old")
            assert not old.sink.status().fault


def test_numbers_go_on_from_the_retained_state_when_the_journal_is_gone(broker, listener):
    for numbers in range(3), range(3, 5):
        with Publisher(broker) as output:
            wait_for(lambda: not output.sink.status().busy)
            output.send(numbers)
            output.journal.flush()
            output.show(1)
    wait_for(lambda: [event["seq"] for event in listener.events] == [1, 2, 3, 4, 5])


def test_an_acl_that_lets_nothing_be_read_is_named_and_keeps_a_file_off_the_topic(tmp_path, caplog):
    with Broker(tmp_path / "broker", acl=["#"]) as broker:
        (broker.folder / "acl").write_text("user repcam\ntopic write #\n")
        broker.start()
        with Publisher(broker), Publisher(broker, name="a-replay"):
            wait_for(
                lambda: "would go unnoticed" in caplog.text and "go to repcam/test/replay" in caplog.text
            )


def test_refused_cycles_hold_up_no_event(tmp_path):
    with Broker(
        tmp_path / "broker", acl=[f"repcam/test/{n}" for n in ("event", "state", "availability")]
    ) as broker:
        broker.start()
        with Listener(broker) as listener, Publisher(broker) as output:
            output.journal.record(bout(30) * 3)
            wait_for(lambda: len(listener.events) == 6)
            assert not output.sink.status().fault


def test_a_late_will_is_corrected(broker, listener):
    with Publisher(broker):
        wait_for(lambda: listener.availability == "online")
        listener.client.publish("repcam/test/availability", "offline", qos=1, retain=True)
        wait_for(lambda: listener.payloads("availability") == ["online", "offline", "online"])


def test_a_file_keeps_off_the_topic_of_a_camera_even_one_that_is_stopped(broker, listener):
    def replay(number):
        with Publisher(broker, name="a-replay") as output:
            output.send([number])
            output.journal.flush()
            wait_for(lambda: not output.sink.status().busy)

    replay(1)
    with Publisher(broker):
        wait_for(lambda: listener.state["device"] == "a")
        replay(2)
        assert listener.availability == "online"
    replay(3)
    wait_for(lambda: counts(listener, "repcam/test/replay") == [2, 3])
    kept = retained(broker, "late")
    assert counts(listener) == [1] and json.loads(kept["repcam/test/state"])["device"] == "a"
    assert not any("replay" in topic for topic in kept)


def test_a_file_fails_if_the_broker_takes_nothing(broker):
    broker.kill()
    with pytest.raises(RepcamError, match="cannot be reached"), Publisher(broker, name="a-replay") as output:
        output.send([1])


def test_a_broker_that_has_only_mqtt_3(broker, listener):
    """Mosquitto, behind a gate that answers MQTT 5 as such a broker does."""

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(4096):
                target.sendall(data)

    def serve(gate):
        with gate.accept()[0] as client:
            assert b"MQTT\x05" in client.recv(4096)
            client.sendall(b"\x20\x02\x00\x01")
        with gate.accept()[0] as client, socket.create_connection(("127.0.0.1", broker.port)) as upstream:
            threading.Thread(target=carry, args=(upstream, client), daemon=True).start()
            carry(client, upstream)

    with socket.create_server(("127.0.0.1", 0)) as gate:
        threading.Thread(target=serve, args=(gate,), daemon=True).start()
        with Publisher(broker, port=gate.getsockname()[1]) as output:
            output.send(range(3))
            wait_for(lambda: counts(listener) == [0, 1, 2])
