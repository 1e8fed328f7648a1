"""The device at this moment, as the sinks are shown it and as MQTT's `state` has it."""

import msgspec

from repcam.events import AlarmName

CAMERA_STATES = ("starting", "ok", "lost", "dark", "covered", "moved")
"""Modbus gives their places as numbers."""


class Registers(msgspec.Struct, frozen=True):
    """A zone's place in the Modbus map."""

    address: int
    activities: tuple[str, ...]


class ShopState(msgspec.Struct, frozen=True):
    """A zone's job, and the figures of a report on its shift, or with no shifts on today."""

    job: str | None
    changeover: bool
    parts_per_cycle: float
    ideal_cycle_s: float | None
    quantity: float | None
    job_parts: float | None
    """The good parts since the job began."""
    shift: str | None
    oee: float | None
    availability: float | None
    performance: float | None
    quality: float | None
    good_parts: float
    scrap: float
    target_parts: float | None
    blind_s: int
    waiting: int
    """Stoppages that wait for a reason."""
    likely_job: str | None = None
    """Another job, whose work the zone seems to be doing."""


class ZoneState(msgspec.Struct):
    activity: str
    running: bool
    cadence_hz: float | None
    count: int
    last_count: int
    total: int
    totals: dict[str, int]
    today_cycles: int = 0
    today_parts: float = 0
    cycle_s: float | None = None
    stopped_s: int = 0
    alarms: tuple[AlarmName, ...] = ()
    moving: bool = False
    travelling: tuple[str, ...] = ()
    """Those of its activities that any passer-by can start."""
    active: tuple[str, ...] = ()
    """The activities that run, or did within the off delay."""
    motion: bool = False
    """`moving`, held likewise."""
    bundle: str | None = None
    shift_parts: float | None = None
    last_shift_parts: float | None = None
    hidden: bool = False
    most_parts: float = 0
    """The highest that `today_parts` has been: a belt that runs backwards lowers that."""
    modbus: Registers | None = None
    shop: ShopState | msgspec.UnsetType = msgspec.UNSET


class Health(msgspec.Struct):
    ok: bool
    camera: str
    fps: float
    dropped_frames: int
    journal: str = "ok"
    faults: tuple[str, ...] = ()
    """Those of the zones, the journal and the sinks, in words."""


class State(msgspec.Struct):
    zones: dict[str, ZoneState]
    health: Health
    device: str = ""
    seq: int = 0
    watching: bool = True
    """False once the source has ended or the daemon is stopping."""
    host: str = ""
    release: str = ""
    bundle: str | None = None
    shift: str | None = None
