"""Reads config.yaml, and finds the mistakes that no single key shows."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from repcam.config.schema import DAYS, WHOLE_PICTURE, Activities, Config, ShiftConfig
from repcam.config.yaml_file import load_yaml
from repcam.errors import InputError
from repcam.events import UNKNOWN

INSTALLED = Path("/etc/repcam/config.yaml")
MAX_BYTES = 64 * 1024


def read_config(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        advice = "run this with sudo" if isinstance(error, PermissionError) else "check the config's path"
        raise InputError(f"{path}: {error.strerror}; {advice}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: is over {MAX_BYTES // 1024} kB, too large to be a config")
    return data


def load_config(path: Path | None, data: bytes | None = None) -> Config:
    """Every default if there is no file. `zones` is never empty, and the paths of files are absolute.

    `data` is tried in the file's place."""
    if path is None:
        return Config(zones=(WHOLE_PICTURE,))
    config = load_yaml(read_config(path) if data is None else data, Config, str(path))
    folder = path.absolute().parent
    zones = tuple(replace(zone, bundle=zone.bundle and str(folder / zone.bundle)) for zone in config.zones)
    config = replace(
        config, zones=zones or (WHOLE_PICTURE,), bundle=config.bundle and str(folder / config.bundle)
    )
    if config.mqtt and config.mqtt.ca_file:
        config = replace(config, mqtt=replace(config.mqtt, ca_file=str(folder / config.mqtt.ca_file)))
    if (web := config.web) and web.certificate_file and web.key_file:
        web = replace(
            web, certificate_file=str(folder / web.certificate_file), key_file=str(folder / web.key_file)
        )
        config = replace(config, web=web)

    names = [zone.name for zone in config.zones]
    _refuse_repeats(f"{path}: zones has the name", names)
    _refuse_repeats(
        f"{path}: zones has `renamed_from`", (zone.renamed_from for zone in config.zones if zone.renamed_from)
    )
    _refuse_repeats(
        f"{path}: gpio has the pin", (pin.pin if pin.bcm is None else pin.bcm for pin in config.gpio)
    )
    _refuse_repeats(f"{path}: notify has the name", (one.name for one in config.notify))
    if shop := config.shop:
        _refuse_repeats(f"{path}: shop.jobs has the name", (folded(one.name) for one in shop.jobs))
        _refuse_repeats(f"{path}: shop.reasons has the name", (folded(one.name) for one in shop.reasons))
        _refuse_repeats(f"{path}: shop.scrap_reasons has the name", map(folded, shop.scrap_reasons))
    for zone in config.zones:
        if any(area.covers(zone) for area in config.ignore):
            raise InputError(f"{path}: ignore covers the whole of zone {zone.name!r}; make it smaller")
    _refuse_overlaps(config.shifts, path)
    config = _match_names(config, "zones", names, path, "the zones are")
    _refuse_silent_alarm_pins(config, path)
    return config


def folded(name: str) -> str:
    """The same for every way of typing it, as entries name a job or a reason."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def match_zone_activities(config: Config, possible: Activities, path: Path | None) -> Config:
    """Checks each zone's list against what it could report, and spells it as its bundle does."""
    zones = []
    for index, zone in enumerate(config.zones):
        known = (
            "its bundle has"
            if config.bundle_of(zone) and not zone.cycle_s
            else "without a bundle it has only"
        )
        names = _spell(zone.activities, possible[zone.name], f"{path}: zones[{index}].activities", known)
        zones.append(replace(zone, activities=names))
    return replace(config, zones=tuple(zones))


def match_activities(config: Config, activities: Activities, path: Path | None) -> Config:
    """Checks the pins' activities against those of their zones, and spells them as the bundle does."""
    every = list(dict.fromkeys(name for names in activities.values() for name in names if name != UNKNOWN))
    if any(zone.activities for zone in config.zones):
        known = "the zones report"
    else:
        known = "the bundle has" if config.bundles else "without a bundle there is only"
    config = _match_names(config, "activities", every, path, known)
    for index, pin in enumerate(config.gpio):
        possible = dict.fromkeys(name for zone in pin.zones or activities for name in activities[zone])
        if never := [name for name in pin.activities if name not in possible]:
            raise InputError(
                f"{path}: gpio[{index}].activities has {never[0]!r}; its zones report: {', '.join(possible)}"
            )
    return config


def _match_names(config: Config, key: str, allowed: Sequence[str], path: Path | None, known: str) -> Config:
    pins = tuple(
        replace(pin, **{key: _spell(getattr(pin, key), allowed, f"{path}: gpio[{index}].{key}", known)})
        for index, pin in enumerate(config.gpio)
    )
    return replace(config, gpio=pins)


def _spell(names: Sequence[str], allowed: Sequence[str], place: str, known: str) -> tuple[str, ...]:
    # A folder named on macOS spells ä as two code points, and a keyboard as one.
    spellings = {unicodedata.normalize("NFC", name): name for name in allowed}
    for name in names:
        if unicodedata.normalize("NFC", name) not in spellings:
            raise InputError(f"{place} has {name!r}; {known}: {', '.join(allowed)}")
    return tuple(dict.fromkeys(spellings[unicodedata.normalize("NFC", name)] for name in names))


def _refuse_overlaps(shifts: Sequence[ShiftConfig], path: Path) -> None:
    """A cycle must belong to one shift. The eighth day shows Sunday's night against Monday's morning."""
    week = sorted(
        (day * 1440 + shift.edges[0], day * 1440 + shift.edges[-1], shift.name)
        for day in range(8)
        for shift in shifts
        if DAYS[day % 7] in shift.days
    )
    for (_, ended, first), (began, _, second) in pairwise(week):
        if began < ended:
            raise InputError(
                f"{path}: shifts {first!r} and {second!r} overlap on {DAYS[began // 1440 % 7]}; "
                "end one where the other begins"
            )


def _refuse_silent_alarm_pins(config: Config, path: Path) -> None:
    for index, pin in enumerate(config.gpio):
        possible = {alarm for zone in config.zones if pin.watches(zone.name) for alarm in zone.alarms}
        if pin.mode == "alarm" and not (possible and possible.issuperset(pin.alarms)):
            raise InputError(
                f"{path}: gpio[{index}] waits for an alarm that none of its zones can raise; "
                "`stopped` needs the zone's `down_after_s`, `slow` a `slow_percent` above 0, "
                "and `odd` its `odd_alarm`"
            )


def _refuse_repeats(subject: str, values: Iterable[object]) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise InputError(f"{subject} {value!r} more than once; keep one")
