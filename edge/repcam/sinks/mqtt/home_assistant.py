"""The retained messages from which Home Assistant makes its entities."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from repcam.config.schema import Activities, MqttConfig, ZoneConfig
from repcam.events import UNKNOWN

_Entity = tuple[str, str, str, str, dict[str, object]]  # component, id, name, template, further keys

_CYCLES: dict[str, object] = {"unit_of_measurement": "cycles"}
# With `total_increasing`, a total that falls back after a power cut could be added twice.
_TOTAL = _CYCLES | {"state_class": "total"}
_DIAGNOSTIC: dict[str, object] = {"entity_category": "diagnostic"}
_CADENCE: dict[str, object] = {"unit_of_measurement": "Hz", "state_class": "measurement"}
_SECONDS: dict[str, object] = {
    "unit_of_measurement": "s",
    "device_class": "duration",
    "state_class": "measurement",
}
_TODAY: dict[str, object] = {"unit_of_measurement": "parts", "state_class": "total_increasing"}
_RUNNING: dict[str, object] = {"device_class": "running"}
_PROBLEM: dict[str, object] = {"device_class": "problem"}


def identifier(name: str) -> str:
    """Only what a discovery topic allows, and different for different names."""
    if re.fullmatch(r"[a-z0-9]{1,40}", name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def discovery_filter(config: MqttConfig) -> str:
    return f"{config.discovery_prefix}/+/{identifier(config.topic)}/+/config"


def discovery(config: MqttConfig, activities: Activities, zones: Sequence[ZoneConfig]) -> dict[str, bytes]:
    """Payloads by topic."""
    node = identifier(config.topic)
    shared = {
        "state_topic": f"{config.topic}/state",
        "availability_topic": f"{config.topic}/availability",
        "device": {
            "identifiers": [f"repcam_{node}"],
            "name": config.topic.replace("/", " "),
            "model": "repcam",
            "sw_version": version("repcam"),
        },
    }
    entities = [*_health(), *(entity for zone in zones for entity in _zone(zone, activities[zone.name]))]
    return {
        f"{config.discovery_prefix}/{component}/{node}/{key}/config": json.dumps(
            {"name": name, "unique_id": f"repcam_{node}_{key}", "value_template": f"{{{{ {template} }}}}"}
            | shared
            | further
        ).encode()
        for component, key, name, template, further in entities
    }


def _health() -> Iterator[_Entity]:
    health = "value_json.health"
    problem = f"'OFF' if {health}.ok else 'ON'"
    yield "binary_sensor", "problem", "Problem", problem, _DIAGNOSTIC | _PROBLEM
    yield "sensor", "camera", "Camera", f"{health}.camera", _DIAGNOSTIC
    rate = _DIAGNOSTIC | {"unit_of_measurement": "fps", "state_class": "measurement"}
    yield "sensor", "fps", "Frame rate", f"{health}.fps", rate
    dropped = _DIAGNOSTIC | {"state_class": "total_increasing"}
    yield "sensor", "dropped", "Dropped frames", f"{health}.dropped_frames", dropped
    yield "sensor", "bundle", "Bundle", "(value_json.bundle or 'none')[:255]", _DIAGNOSTIC


def _zone(settings: ZoneConfig, activities: Sequence[str]) -> Iterator[_Entity]:
    zone = settings.name
    key, state = f"zone_{identifier(zone)}", f"value_json.zones[{_quoted(zone)}]"

    def named(what: str) -> str:
        return what[0].upper() + what[1:] if zone == "all" else f"{zone} {what}"

    def switch(suffix: str, name: str, condition: str, further: dict[str, object]) -> _Entity:
        return "binary_sensor", f"{key}_{suffix}", named(name), f"'ON' if {condition} else 'OFF'", further

    yield switch("running", "running", f"{state}.running and {state}.activity != '{UNKNOWN}'", _RUNNING)
    yield switch("motion", "motion", f"{state}.motion", {"device_class": "motion"})
    for alarm in settings.alarms:
        yield switch(f"alarm_{alarm}", f"{alarm} alarm", f"'{alarm}' in {state}.alarms", _PROBLEM)
    yield "sensor", f"{key}_cycle_time", named("cycle time"), f"{state}.cycle_s", _SECONDS
    yield "sensor", f"{key}_today", named("parts today"), f"{state}.most_parts", _TODAY
    yield "sensor", f"{key}_activity", named("activity"), f"{state}.activity", {}
    yield "sensor", f"{key}_cadence", named("cadence"), f"{state}.cadence_hz or 0", _CADENCE
    yield "sensor", f"{key}_count", named("count"), f"{state}.count", _CYCLES
    yield "sensor", f"{key}_last", named("last count"), f"{state}.last_count", _CYCLES
    yield "sensor", f"{key}_total", named("total"), f"{state}.total", _TOTAL
    for activity in activities:
        total = f"{state}.totals[{_quoted(activity)}]"
        yield "sensor", f"{key}_total_{identifier(activity)}", named(f"{activity} total"), total, _TOTAL
        if activity != UNKNOWN:
            is_active = f"{_quoted(activity)} in {state}.active"
            yield switch(f"active_{identifier(activity)}", activity, is_active, _RUNNING)


def _quoted(name: str) -> str:
    """A Jinja string literal, so that no name can act as template code."""
    return json.dumps(name, ensure_ascii=False)
