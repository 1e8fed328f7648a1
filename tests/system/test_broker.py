"""The MQTT output against Mosquitto."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from repcam.config.schema import MqttConfig
from repcam.sinks.mqtt import connection as link
from repcam.sinks.mqtt import publisher as mqtt
from repcam.sinks.mqtt.publisher import Mqtt
from tests.rig import wait_for
from tests.rig.servers import PASSWORD, Broker, Listener


def connect(broker, zones=("all",), **changes):
    output = Mqtt(MqttConfig(**broker.settings | changes), zones, ["sawing"])
    output.send_state(b'{"n": 0}')
    return closing(output)


def send(output, numbers):
    for number in numbers:
        output.send_event(b"%d" % number)


def retained(broker, name):
    with Listener(broker, name) as late:
        late.client.publish("end", b"", qos=1)
        wait_for(lambda: any(message.topic == "end" for message in late.messages))
        return {message.topic: message.payload for message in late.messages if message.retain}


def test_what_is_retained_and_a_clean_goodbye(broker, listener):
    with connect(broker) as output:
        send(output, range(30))
        output.send_state(b'{"n": 1}')
    wait_for(lambda: listener.availability == "offline")
    assert listener.events == list(range(30))
    assert listener.payloads("availability") == ["online", "offline"]
    kept = retained(broker, "late")
    assert (kept.pop("repcam/test/state"), kept.pop("repcam/test/availability")) == (b'{"n": 1}', b"offline")
    assert len(kept) == 11
    assert {json.loads(entity)["state_topic"] for entity in kept.values()} == {"repcam/test/state"}


def test_a_broker_that_is_down_at_first_and_killed_later(broker, listener, caplog):
    retained(broker, "saves-the-listeners-session")
    broker.kill()
    with connect(broker) as output:
        send(output, range(25))
        wait_for(lambda: "cannot be reached" in caplog.text)
        broker.start()
        wait_for(lambda: len(listener.events) == 25)
        broker.kill()
        send(output, range(25, 50))
        output.send_state(b'{"n": 2}')
        broker.start()
        wait_for(lambda: len(listener.events) == 50 and listener.state == {"n": 2})
    assert listener.events == list(range(50))
    assert caplog.text.count("events are held") == 2


def test_a_frozen_broker(broker, listener, caplog, monkeypatch):
    monkeypatch.setattr(link, "KEEPALIVE_S", 2)
    with connect(broker) as output:
        wait_for(lambda: listener.availability == "online")
        broker.freeze()
        send(output, range(40))
        wait_for(lambda: "was lost" in caplog.text)
        output.send_state(b'{"n": 3}')
        broker.thaw()
        wait_for(lambda: len(listener.events) == 40 and listener.state == {"n": 3})
        wait_for(lambda: listener.availability == "online")
    assert listener.events == list(range(40))


def test_closing_does_not_wait_for_a_frozen_broker(broker, listener, caplog):
    with connect(broker) as output:
        wait_for(lambda: listener.availability == "online")
        broker.freeze()
        send(output, range(15))
    assert "15 events not delivered" in caplog.text
    broker.thaw()


def test_the_newest_events_wait_for_a_corrected_password(broker, listener, caplog, monkeypatch):
    monkeypatch.setattr(mqtt, "MAX_HELD_EVENTS", 20)
    with connect(broker, password="not-" + PASSWORD) as output:
        send(output, range(50))
        wait_for(lambda: "check mqtt.username and password" in caplog.text)
        output.configure(MqttConfig(**broker.settings), ["all"], ["sawing"])
        wait_for(lambda: len(listener.events) == 20)
    assert listener.events == list(range(30, 50))
    assert "dropping the oldest" in caplog.text and PASSWORD not in caplog.text


def test_home_assistant_is_told_again_when_it_starts(broker, listener):
    def announcements():
        return sum(message.topic.endswith("/fps/config") for message in listener.messages)

    with connect(broker):
        wait_for(lambda: announcements() == 1)
        listener.client.publish("homeassistant/status", "online")
        wait_for(lambda: announcements() == 2 and len(listener.payloads("state")) == 2)


def test_entities_of_removed_zones_are_withdrawn(broker, listener):
    def zones():
        latest = {message.topic: message.payload for message in list(listener.messages)}
        return {topic.split("_")[-2] for topic, body in latest.items() if body and "_activity/" in topic}

    with connect(broker, ["bench", "press", "loom"]) as output:
        wait_for(lambda: zones() == {"bench", "press", "loom"})
        output.configure(MqttConfig(**broker.settings), ["bench", "press"], ["sawing"])
        wait_for(lambda: zones() == {"bench", "press"})
    with connect(broker, ["bench"]):
        wait_for(lambda: zones() == {"bench"})


def test_tls(tmp_path):
    with Broker(tmp_path / "broker", tls=True) as broker:
        broker.start()
        with Listener(broker) as listener, connect(broker) as output:
            send(output, range(100))
            wait_for(lambda: listener.events == list(range(100)))
        with pytest.raises(link.BrokerError, match=r"not trusted.*mqtt\.ca_file"):
            link.Connection(MqttConfig(**broker.settings | {"ca_file": None}), "stranger")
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
