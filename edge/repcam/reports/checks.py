"""The last time that each zone's count was checked by eye. docs/reference/files.md gives the format."""

from pathlib import Path

import msgspec

from repcam.config.schema import ZoneConfig

NAME = "checks.json"


class Check(msgspec.Struct, frozen=True):
    time: str
    duration_s: float
    tapped: int
    counted: int
    missed: int
    extra: int


def key_of(zone: ZoneConfig) -> str:
    """A check holds for the zone that it was made on: through a new name, but not if the zone is moved."""
    return " ".join(f"{number:g}" for number in (*zone.rect, *(zone.line or ()), zone.cycle_s or 0))


def read_checks(state: Path) -> dict[str, Check]:
    try:
        return msgspec.json.decode((state / NAME).read_bytes(), type=dict[str, Check])
    except (OSError, msgspec.DecodeError):
        return {}
