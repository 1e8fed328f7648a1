"""The JSON that other programs read: event lines and the state."""

from dataclasses import asdict
from datetime import datetime

import msgspec

from repcam.events import Event, Start


class ZoneState(msgspec.Struct):
    activity: str
    running: bool
    cadence_hz: float | None
    count: int
    last_count: int
    total: int
    totals: dict[str, int]


class Health(msgspec.Struct):
    ok: bool
    camera: str
    fps: float
    dropped_frames: int


class State(msgspec.Struct):
    zones: dict[str, ZoneState]
    health: Health


def event_line(event: Event, seq: int, time: datetime) -> bytes:
    fields = {
        key: round(float(value), 3) if isinstance(value, float) else value
        for key, value in asdict(event).items()
    }
    head = {"event": "start" if isinstance(event, Start) else "stop", "seq": seq}
    line = msgspec.json.encode(head | fields | {"time": time.isoformat(timespec="milliseconds")})
    return msgspec.json.format(line, indent=0)
