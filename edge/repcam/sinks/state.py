"""The device at this moment, as the sinks are shown it and as MQTT's `state` has it."""

import msgspec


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
    journal: str = "ok"
    faults: tuple[str, ...] = ()
    """Those of the journal and the sinks, in words."""


class State(msgspec.Struct):
    zones: dict[str, ZoneState]
    health: Health
    device: str = ""
    seq: int = 0
    watching: bool = True
    """False once the source has ended or the daemon is stopping."""
