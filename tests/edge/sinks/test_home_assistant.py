import json
import re

import jinja2
import msgspec

from repcam.config.schema import MqttConfig, ZoneConfig
from repcam.sinks.mqtt.home_assistant import discovery
from repcam.sinks.state import Health, State, ZoneState

CONFIG = MqttConfig("broker", topic="repcam/bench")
HEALTH = Health(False, "dark", 29.9, 3)


def announced(zones, activities, **settings):
    return discovery(
        CONFIG, dict.fromkeys(zones, activities), [ZoneConfig(name=name, **settings) for name in zones]
    )


def readings(zones, activities, state):
    entities = [json.loads(payload) for payload in announced(zones, activities).values()]
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    value_json = json.loads(msgspec.json.encode(state))
    return {
        entity["name"]: environment.from_string(entity["value_template"]).render(value_json=value_json)
        for entity in entities
    }


def test_each_entity_reads_its_value_from_the_state():
    state = State(
        {
            "all": ZoneState(
                "sawing",
                True,
                1.5,
                7,
                48,
                100,
                {"sawing": 90},
                20,
                40,
                0.7,
                0,
                ("slow",),
                active=("sawing",),
                most_parts=40,
            )
        },
        HEALTH,
    )
    assert readings(["all"], ["sawing"], state) == {
        **{"Problem": "ON", "Camera": "dark", "Frame rate": "29.9", "Dropped frames": "3"},
        **{"Running": "ON", "Activity": "sawing", "Cadence": "1.5", "Count": "7", "Last count": "48"},
        **{"Total": "100", "Sawing total": "90", "Sawing": "ON", "Motion": "OFF", "Slow alarm": "ON"},
        **{"Cycle time": "0.7", "Parts today": "40", "Bundle": "none"},
    }


def test_an_unknown_bout_is_counted_but_turns_no_sensor_on():
    state = State({"all": ZoneState("unknown", True, 1.5, 7, 0, 7, {"sawing": 0, "unknown": 7})}, HEALTH)
    values = readings(["all"], ["sawing", "unknown"], state)
    assert values["Unknown total"] == "7" and [name for name in values if values[name] == "ON"] == ["Problem"]


def test_only_the_alarms_that_a_zone_can_raise_are_announced():
    topics = announced(["a"], ["repeating"], down_after_s=60, slow_percent=0)
    assert [topic.split("/")[3] for topic in topics if "alarm" in topic] == ["zone_a_alarm_stopped"]


def test_names_stay_text():
    names = ["a b", "a_b", "a-b", "A B", "a/#+", '"] }}{{ 7*7 }}', "back\\", "items", "锯", "🪚"]
    totals = {name: number for number, name in enumerate(names)}
    state = State(
        {name: ZoneState("idle", False, None, 0, 0, 0, totals, active=(name,)) for name in names}, HEALTH
    )
    values = readings(names, names, state)
    assert all(values[f"{zone} {name} total"] == str(totals[name]) for zone in names for name in names)
    assert all((values[f"{zone} {name}"] == "ON") == (zone == name) for zone in names for name in names)
    topics = announced(names, names)
    assert len({json.loads(payload)["unique_id"] for payload in topics.values()}) == 5 + 10 * (10 + 2 * 10)
    assert all(re.fullmatch(r"homeassistant/\w+/[\w-]+/[\w-]+/config", topic, re.ASCII) for topic in topics)
