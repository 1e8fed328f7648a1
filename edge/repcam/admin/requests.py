"""All that the helper can be asked. No request holds a path, a command or a line of text to write."""

from typing import Annotated

from msgspec import Meta, Struct

MOST_BYTES = 4096


class _Request(Struct, frozen=True, forbid_unknown_fields=True, tag_field="do", tag=str.lower):
    pass


class TimeZone(_Request, frozen=True):
    name: str


class OffLevel(Struct, frozen=True, forbid_unknown_fields=True):
    bcm: Annotated[int, Meta(ge=0, le=27)]
    is_high: bool


class BootLevels(_Request, frozen=True):
    pins: Annotated[tuple[OffLevel, ...], Meta(max_length=28)]


class Reboot(_Request, frozen=True):
    pass


class PowerOff(_Request, frozen=True):
    pass


Request = TimeZone | BootLevels | Reboot | PowerOff


class Answer(Struct):
    error: str | None = None
