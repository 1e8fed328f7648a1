"""The daemon's config.yaml: its keys and their limits."""

import math
import re
import socket
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field
from msgspec.structs import force_setattr

from repcam.events import UNKNOWN, AlarmName
from repcam.rect import Rect

MIN_SIDE = 0.05  # of the frame: 16 pixels of the default picture
LONGEST_CYCLE_S = 900
LINE_PAUSE_S = 10.0
"""The `max_pause_s` of a zone with a line that sets none."""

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
Port = Annotated[int, Meta(ge=1, le=65535)]
TimeOfDay = Annotated[
    str,
    Meta(
        pattern=r"\A(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)(:00)?\Z",
        description="a time on the 24-hour clock in whole minutes, such as '06:00' or '22:30'",
    ),
]
Day = Annotated[
    str,
    Meta(
        pattern=r"(?ia)\A(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day|\.)?\Z",
        description="a day of the week, such as mon or Monday",
    ),
]
DAYS = "mon", "tue", "wed", "thu", "fri", "sat", "sun"
PartsPerCycle = Annotated[float, Meta(ge=0.001, le=10000)]
IdealCycle = Annotated[float, Meta(ge=0.05, le=86400)]
Quantity = Annotated[int, Meta(ge=1, le=1_000_000_000)]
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
    cycle_s: (
        Annotated[float, Meta(ge=0.125, le=LONGEST_CYCLE_S, description="seconds from 0.125 to 900")] | None
    ) = None
    line: tuple[Fraction, Fraction, Fraction, Fraction] | None = None
    min_cycles: Annotated[int, Meta(ge=1, le=1000)] | None = None
    max_pause_s: Annotated[float, Meta(ge=0.1, le=86400)] | None = None
    parts_per_cycle: PartsPerCycle = 1
    ideal_cycle_s: IdealCycle | None = None
    down_after_s: Annotated[float, Meta(ge=1, le=86400)] | None = None
    slow_percent: Annotated[float, Meta(ge=0, le=1000)] = 15
    odd_alarm: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        width, height = self.right - self.left, self.bottom - self.top
        if round(min(width, height), 6) < MIN_SIDE:
            raise ValueError(f"it is {width:g} by {height:g} of the frame; each side needs {MIN_SIDE}")
        if self.line and (self.bundle or self.odd_alarm):
            key = "bundle" if self.bundle else "odd_alarm"
            raise ValueError(f"a zone with a `line` only counts, and takes no `{key}`; keep one")
        if self.line and self.cycle_s:
            raise ValueError("it has both `line` and `cycle_s`; keep one")
        if self.line and round(math.dist(self.line[:2], self.line[2:]), 6) < MIN_SIDE:
            raise ValueError(f"its line is shorter than {MIN_SIDE} of the frame; give it as [x1, y1, x2, y2]")
        if 0 < self.slow_percent < 1:
            raise ValueError("`slow_percent` is in hundredths, such as 15; 0 turns the alarm off")

    @property
    def alarms(self) -> tuple[AlarmName, ...]:
        """Those that it can raise."""
        wanted = zip(get_args(AlarmName), (self.down_after_s, self.slow_percent, self.odd_alarm), strict=True)
        return tuple(alarm for alarm, setting in wanted if setting)

    @property
    def is_a_place(self) -> bool:
        """Whether it stands for one machine or bench, and not for whatever the camera is pointed at."""
        return self.name != WHOLE_PICTURE.name or self.rect != WHOLE_PICTURE.rect or bool(self.line)

    @property
    def only_counts(self) -> bool:
        return bool(self.line or self.cycle_s)

    @property
    def has_sets(self) -> bool:
        """A machine or a belt works in runs instead."""
        return not (self.only_counts or self.ideal_cycle_s or self.down_after_s)


WHOLE_PICTURE = ZoneConfig(name="all")


class Break(_Section, frozen=True):
    began: TimeOfDay = field(name="from")
    ended: TimeOfDay = field(name="to")

    def __post_init__(self) -> None:
        for key in ("began", "ended"):
            force_setattr(self, key, "{:0>2}:{}".format(*getattr(self, key).split(":")))


class ShiftConfig(Break, frozen=True, kw_only=True):
    name: Name
    days: Annotated[tuple[Day, ...], Meta(min_length=1)] = DAYS
    """Those on which it begins."""
    breaks: Annotated[tuple[Break, ...], Meta(max_length=12)] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "days", tuple(dict.fromkeys(day[:3].lower() for day in self.days)))
        if any(later < earlier for earlier, later in pairwise(self.edges)):
            raise ValueError(f"its breaks must lie between {self.began} and {self.ended}, and not overlap")

    @property
    def edges(self) -> list[int]:
        """Its start, each break's two ends, and its end, in minutes from the midnight before it."""
        began = _minutes(self.began)
        breaks = sorted((_next(one.began, began), one.ended) for one in self.breaks)
        inner = (edge for start, end in breaks for edge in (start, _next(end, start + 1)))
        return [began, *inner, _next(self.ended, began + 1)]


def _minutes(time_of_day: str) -> int:
    hours, minutes = time_of_day.split(":")
    return 60 * int(hours) + int(minutes)


def _next(time_of_day: str, earliest: int) -> int:
    return earliest + (_minutes(time_of_day) - earliest) % (24 * 60)


class PinConfig(_Section, frozen=True):
    pin: BcmNumber | LineName
    mode: Literal["level", "pulse", "health", "motion", "alarm"] = "level"
    active_low: bool = False
    activities: Names = ()
    zones: Names = ()
    alarms: Annotated[tuple[AlarmName, ...], Meta(min_length=1)] = ()
    on_delay_s: Delay = 0.0
    off_delay_s: Delay = 0.0
    pulse_s: Annotated[float, Meta(ge=0.005, le=2)] | None = None

    def __post_init__(self) -> None:
        for key, modes in MODES_OF_KEY.items():
            if getattr(self, key) and self.mode not in modes:
                raise ValueError(f"`{key}` needs mode {' or '.join(modes)}, but mode is {self.mode}")

    @property
    def bcm(self) -> int | None:
        """The pin's number on a Raspberry Pi, where BCM 17 is also the line named GPIO17."""
        number = re.fullmatch(r"(?:GPIO)?([0-9]{1,2})", str(self.pin))
        return int(number[1]) if number else None

    def watches(self, zone: str) -> bool:
        return not self.zones or zone in self.zones

    def follows(self, zone: str, activity: str, *, travels: bool = False) -> bool:
        """Any passer-by can start an activity that travels, so it must be asked for by name."""
        is_wanted = activity in self.activities if self.activities else not travels
        return is_wanted and activity != UNKNOWN and self.watches(zone)


MODES_OF_KEY = {
    "activities": ("level", "pulse"),
    "zones": ("level", "pulse", "motion", "alarm"),
    "alarms": ("alarm",),
    "on_delay_s": ("level", "motion"),
    "off_delay_s": ("level", "motion"),
    "pulse_s": ("pulse",),
}


class MqttConfig(_Section, frozen=True):
    host: Host
    port: Port | None = None
    topic: Topic = field(default_factory=lambda: f"repcam/{socket.gethostname()}")
    username: Text | None = None
    password: Text | None = None
    tls: bool = False
    ca_file: Text | None = None
    discovery: bool = True
    discovery_prefix: Topic = "homeassistant"
    off_delay_s: Delay = 10.0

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


class PrometheusConfig(_Section, frozen=True):
    host: Host = "127.0.0.1"
    port: Port = 9810


class ModbusConfig(_Section, frozen=True):
    host: Host = "127.0.0.1"
    port: Port = 5020


class WebConfig(_Section, frozen=True):
    host: Host = "0.0.0.0"
    port: Port = 8080
    names: Annotated[tuple[Host, ...], Meta(max_length=16)] = ()
    tls: bool | None = None
    certificate_file: Text | None = None
    key_file: Text | None = None

    def __post_init__(self) -> None:
        if bool(self.certificate_file) != bool(self.key_file):
            raise ValueError("`certificate_file` and `key_file` go together")
        if self.certificate_file and not self.has_tls:
            raise ValueError("`certificate_file` needs `tls: true`")

    @property
    def has_tls(self) -> bool:
        """By default, wherever the password and the picture would cross a network."""
        is_loopback = re.fullmatch(r"localhost\.?|127(\.[0-9]+){3}|::1", self.host, re.IGNORECASE)
        return not is_loopback if self.tls is None else self.tls


class JobConfig(_Section, frozen=True):
    name: Name
    ideal_cycle_s: IdealCycle
    parts_per_cycle: PartsPerCycle = 1
    quantity: Quantity | None = None


class ReasonConfig(_Section, frozen=True):
    name: Name
    planned: bool = False


class ShopConfig(_Section, frozen=True):
    jobs: Annotated[tuple[JobConfig, ...], Meta(max_length=200)] = ()
    reasons: Annotated[tuple[ReasonConfig, ...], Meta(min_length=1, max_length=40)] = (
        *map(ReasonConfig, ("Breakdown", "No material", "No operator", "Tool change", "Adjustment")),
        *(ReasonConfig(name, planned=True) for name in ("Maintenance", "Meeting", "No orders")),
    )
    scrap_reasons: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=40)] = (
        "Set-up piece",
        "Out of tolerance",
        "Bad material",
        "Damaged",
    )
    target_percent: Annotated[float, Meta(ge=1, le=100, description="whole percent, such as 85")] = 85


News = Literal["alarms", "faults", "summaries"]


class NotifyConfig(_Section, frozen=True):
    name: Name
    url: Annotated[
        str,
        Meta(
            pattern=r"\A(mailtos?|ntfys?|tgram|jsons?|forms?)://[^\x00-\x1f]{1,2000}\Z",
            description="an address that begins with mailtos://, ntfys://, tgram:// or (a webhook) jsons://",
        ),
    ]
    send: Annotated[tuple[News, ...], Meta(min_length=1)] = get_args(News)

    def __repr__(self) -> str:
        return f"NotifyConfig({self.name})"  # never the address


class Config(_Section, frozen=True):
    bundle: Text | None = None
    source: Text = "picamera"
    camera: CameraConfig = CameraConfig()
    zones: Annotated[tuple[ZoneConfig, ...], Meta(max_length=16)] = ()
    ignore: Annotated[tuple[Area, ...], Meta(max_length=32)] = ()
    gpio: Annotated[tuple[PinConfig, ...], Meta(max_length=28)] = ()
    shifts: Annotated[tuple[ShiftConfig, ...], Meta(max_length=32)] = ()
    mqtt: MqttConfig | None = None
    prometheus: PrometheusConfig | None = None
    modbus: ModbusConfig | None = None
    web: WebConfig | None = None
    shop: ShopConfig | None = None
    notify: Annotated[tuple[NotifyConfig, ...], Meta(max_length=8)] = ()

    @property
    def bundles(self) -> list[str]:
        """The path of each bundle, once."""
        return list(dict.fromkeys(filter(None, (self.bundle, *(zone.bundle for zone in self.zones)))))

    @property
    def places(self) -> list[Rect]:
        """The parts of the picture that must stay in view: a zone's line, or else the zone."""
        lines = (zone.line for zone in self.zones if zone.line)
        boxes = [Rect(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)) for x1, y1, x2, y2 in lines]
        boxes += [zone.rect for zone in self.zones if zone.is_a_place and not zone.line]
        return boxes or [WHOLE_PICTURE.rect] * bool(self.ignore)

    def bundle_of(self, zone: ZoneConfig) -> str | None:
        return None if zone.line else zone.bundle or self.bundle
