"""The daemon's config.yaml: its keys and their limits."""

import math
import re
import socket
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from repcam.events import UNKNOWN
from repcam.sources.frame import Rect

MIN_SIDE = 0.05  # of the frame: 16 pixels of the default picture

Fraction = Annotated[float, Meta(ge=0, le=1, description="a fraction of the frame, from 0 to 1")]
Delay = Annotated[float, Meta(ge=0, le=86400, description="seconds from 0 to 86400, such as 2.5")]
Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]+\Z", description="one line of text")]
Name = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]{1,64}\Z", description="a name of 1 to 64 characters")]
Names = Annotated[tuple[Text, ...], Meta(min_length=1)]
Topic = Annotated[
    str,
    Meta(
        pattern=r"\A(?![$/\s])[^#+\x00-\x1f\x7f-\x9f]{1,200}(?<![/\s])\Z",
        description="a topic such as repcam/bench, without + or #, and with no / at either end",
    ),
]
Host = Annotated[
    str,
    Meta(
        pattern=r"\A([\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-fA-F]*:[0-9a-fA-F]*:[\w:.%]*)\Z",
        description="a host name or address alone, with no scheme or port",
    ),
]
BcmNumber = Annotated[int, Meta(ge=0, le=27, description="a BCM number from 0 to 27")]
LineName = Annotated[str, Meta(pattern=r"\A[A-Za-z_][^\x00-\x1f]*\Z", description="a line's name")]

Activities = Mapping[str, Sequence[str]]
"""What each zone can report, by its name."""


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class CameraConfig(_Section, frozen=True):
    width: Annotated[int, Meta(ge=160, le=1920)] = 320
    fps: Annotated[float, Meta(ge=5, le=30)] = 30
    rotate: Literal[0, 90, 180, 270] = 0
    mains_hz: Literal[0, 50, 60] = 50
    exposure: Literal["auto", "locked"] = "auto"
    focus_m: Annotated[float, Meta(ge=0.1, le=1000)] | None = None
    certificate_sha256: (
        Annotated[
            str,
            Meta(
                pattern=r"\A[0-9a-fA-F]{2}(:?[0-9a-fA-F]{2}){31}\Z",
                description="a certificate's SHA-256 fingerprint, as `repcam check` prints it",
            ),
        ]
        | None
    ) = None
    file_fps: Annotated[float, Meta(ge=1, le=1000)] | None = None


class Area(_Section, frozen=True):
    left: Fraction = 0.0
    top: Fraction = 0.0
    right: Fraction = 1.0
    bottom: Fraction = 1.0

    def __post_init__(self) -> None:
        if self.left >= self.right:
            raise ValueError(f"left ({self.left:g}) must be less than right ({self.right:g})")
        if self.top >= self.bottom:
            raise ValueError(f"top ({self.top:g}) must be less than bottom ({self.bottom:g})")

    @property
    def rect(self) -> Rect:
        return Rect(self.left, self.top, self.right, self.bottom)

    def overlaps(self, other: "Area") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def covers(self, other: "Area") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class ZoneConfig(Area, frozen=True, kw_only=True):
    name: Name
    renamed_from: Name | None = None
    bundle: Text | None = None
    activities: Names = ()
    unknown: bool = False
    cycle_s: Annotated[float, Meta(ge=0.125, le=900, description="seconds from 0.125 to 900")] | None = None
    line: tuple[Fraction, Fraction, Fraction, Fraction] | None = None
    min_cycles: Annotated[int, Meta(ge=1, le=1000)] | None = None
    max_pause_s: Annotated[float, Meta(ge=0.1, le=86400)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        width, height = self.right - self.left, self.bottom - self.top
        if round(min(width, height), 6) < MIN_SIDE:
            raise ValueError(f"it is {width:g} by {height:g} of the frame; each side needs {MIN_SIDE}")
        if self.bundle and self.only_counts:
            raise ValueError("a zone with `line` or `cycle_s` only counts, and takes no `bundle`; keep one")
        if self.line and self.cycle_s:
            raise ValueError("it has both `line` and `cycle_s`; keep one")
        if self.line and round(math.dist(self.line[:2], self.line[2:]), 6) < MIN_SIDE:
            raise ValueError(f"its line is shorter than {MIN_SIDE} of the frame; give it as [x1, y1, x2, y2]")

    @property
    def only_counts(self) -> bool:
        return bool(self.line or self.cycle_s)


WHOLE_PICTURE = ZoneConfig(name="all")


class PinConfig(_Section, frozen=True):
    pin: BcmNumber | LineName
    mode: Literal["level", "pulse", "health"] = "level"
    active_low: bool = False
    activities: Names = ()
    zones: Names = ()
    on_delay_s: Delay = 0.0
    off_delay_s: Delay = 0.0
    pulse_s: Annotated[float, Meta(ge=0.005, le=2)] | None = None

    def __post_init__(self) -> None:
        for key, modes in _MODES_OF_KEY.items():
            if getattr(self, key) and self.mode not in modes:
                raise ValueError(f"`{key}` needs mode {' or '.join(modes)}, but mode is {self.mode}")

    @property
    def bcm(self) -> int | None:
        """The pin's number on a Raspberry Pi, where BCM 17 is also the line named GPIO17."""
        number = re.fullmatch(r"(?:GPIO)?([0-9]{1,2})", str(self.pin))
        return int(number[1]) if number else None

    def follows(self, zone: str, activity: str) -> bool:
        wanted = activity != UNKNOWN and (not self.activities or activity in self.activities)
        return wanted and (not self.zones or zone in self.zones)


_MODES_OF_KEY = {
    "activities": ("level", "pulse"),
    "zones": ("level", "pulse"),
    "on_delay_s": ("level",),
    "off_delay_s": ("level",),
    "pulse_s": ("pulse",),
}


class MqttConfig(_Section, frozen=True):
    host: Host
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    topic: Topic = field(default_factory=lambda: f"repcam/{socket.gethostname()}")
    username: Text | None = None
    password: Text | None = None
    tls: bool = False
    ca_file: Text | None = None
    discovery: bool = True
    discovery_prefix: Topic = "homeassistant"

    def __post_init__(self) -> None:
        if self.password and not self.username:
            raise ValueError("`password` needs a `username`")
        if not self.tls and (self.ca_file or self.port == 8883):
            # Connecting anyway would send the password in the clear.
            raise ValueError(f"{'`ca_file`' if self.ca_file else 'port 8883'} needs `tls: true`")

    def __repr__(self) -> str:
        return f"MqttConfig({self.host}, {self.topic})"  # never the password

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)


class Config(_Section, frozen=True):
    bundle: Text | None = None
    source: Text = "picamera"
    camera: CameraConfig = CameraConfig()
    zones: Annotated[tuple[ZoneConfig, ...], Meta(max_length=16)] = ()
    ignore: Annotated[tuple[Area, ...], Meta(max_length=32)] = ()
    gpio: Annotated[tuple[PinConfig, ...], Meta(max_length=28)] = ()
    mqtt: MqttConfig | None = None

    @property
    def bundles(self) -> list[str]:
        """The path of each bundle, once."""
        return list(dict.fromkeys(filter(None, (self.bundle, *(zone.bundle for zone in self.zones)))))

    def bundle_of(self, zone: ZoneConfig) -> str | None:
        return None if zone.only_counts else zone.bundle or self.bundle
