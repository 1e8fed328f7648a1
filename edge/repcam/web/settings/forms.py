"""What the page may see and change of the config. No secret is among it, and no path of a file."""

from typing import Any

from repcam.web.refusal import RefusalError
from repcam.web.settings.config_text import Settings, checked
from repcam.web.settings.turning import turned

_EDGES = ("left", "top", "right", "bottom")
KEYS = {
    "camera": ("rotate", "mains_hz"),
    "zones": (
        *("name", *_EDGES, "line", "cycle_s", "min_cycles", "max_pause_s", "activities", "unknown"),
        *("parts_per_cycle", "ideal_cycle_s", "down_after_s", "slow_percent", "odd_alarm"),
    ),
    "ignore": _EDGES,
    "gpio": (
        *("pin", "mode", "active_low", "activities", "zones", "alarms"),
        *("on_delay_s", "off_delay_s", "pulse_s"),
    ),
    "mqtt": ("host", "port", "topic", "username", "tls", "discovery", "off_delay_s"),
    "shifts": ("name", "from", "to", "days", "breaks"),
    "shop": ("jobs", "reasons", "scrap_reasons", "target_percent"),
    "notify": ("name", "send"),
}
_SINGLE = ("camera", "mqtt", "shop")
_WHO_GETS_THE_PASSWORD = ("host", "port", "tls")


def shown(settings: Settings) -> Settings:
    forms: Settings = {}
    for section, keys in KEYS.items():
        if section not in _SINGLE:
            forms[section] = [_only(item, keys) for item in settings.get(section, ())]
        else:
            forms[section] = _only(settings[section], keys) if section in settings else None
    return forms


def submitted(settings: Settings, was: Settings, now: Settings) -> Settings:
    """`was` has the sections as the form was filled from them, so that an edit made since is not lost."""
    current, changed = shown(settings), dict(settings)
    if {"zones", "ignore"} & now.keys() and "camera" in was and _rotate(was) != _rotate(current):
        raise RefusalError("The picture was turned after the form was opened, so nothing was saved.", 409)
    for section, form in now.items():
        if section not in KEYS:
            raise RefusalError(f"The page cannot change `{section}`.")
        if section not in was or was[section] != current[section]:
            raise RefusalError(
                "This was changed elsewhere after the form was opened, so nothing was saved.", 409
            )
        if not form and not (section in ("mqtt", "shop") and form == {}):
            form = _one("camera", {}, settings) if section == "camera" else None
        elif section in _SINGLE:
            form = _one(section, form, settings)
        elif not isinstance(form, list):
            raise RefusalError(f"`{section}` must be a list.")
        elif section == "zones":
            form = _zones(form, settings.get("zones", []))
        elif section == "notify":
            form = [_receiver(item, settings.get("notify", [])) for item in form]
        else:
            form = [_allowed(section, item) for item in form]
        changed[section] = form
    renamed = renames(settings, changed)
    pins = [
        pin | {"zones": [renamed.get(str(name), name) for name in pin["zones"]]}
        if isinstance(pin.get("zones"), list)
        else pin
        for pin in changed.get("gpio") or ()
    ]
    changed = checked(
        {key: value for key, value in (changed | {"gpio": pins or None}).items() if value is not None}
    )
    _refuse_dead_lamps(settings, changed)
    # The shapes were drawn on the picture as it was.
    return turned(changed, _rotate(changed) - _rotate(settings))


def _rotate(settings: Settings) -> int:
    camera = settings.get("camera")
    return camera.get("rotate", 0) if isinstance(camera, dict) else 0


def _refuse_dead_lamps(before: Settings, after: Settings) -> None:
    """A file may have an alarm pin that can only show `slow`, but whoever adds one here expects a stop."""
    for place, pin in enumerate(after.get("gpio", ())):
        is_as_before = pin in before.get("gpio", ()) and _misses_stops(pin, before)
        if _misses_stops(pin, after) and not is_as_before:
            raise RefusalError(
                f"Pin {pin['pin']} would stay off when a machine stops, as none of its zones has a "
                "`down_after_s`. Fill that in under Outputs, or tick only its other alarms.",
                field=f"gpio[{place}].alarms",
            )


def _misses_stops(pin: Settings, settings: Settings) -> bool:
    zones = (zone for zone in settings.get("zones", ()) if zone["name"] in pin.get("zones", [zone["name"]]))
    is_waiting = pin.get("mode") == "alarm" and "stopped" in pin.get("alarms", ["stopped"])
    return is_waiting and not any("down_after_s" in zone for zone in zones)


def renames(before: Settings, after: Settings) -> dict[str, str]:
    """The zones' new names by their old ones."""
    zones = after.get("zones") or ()
    gone = [zone["name"] for zone in before.get("zones", ())]
    gone = [name for name in gone if all(zone.get("name") != name for zone in zones)]
    return {zone["renamed_from"]: zone.get("name") for zone in zones if zone.get("renamed_from") in gone}


def without_claims_on(names: list[Any], zones: list[Settings]) -> list[Settings]:
    """A name that is in use again is another machine's, whose totals `renamed_from` must not take."""
    return [
        {key: value for key, value in zone.items() if key != "renamed_from" or value not in names}
        for zone in zones
    ]


def _one(section: str, form: Any, settings: Settings) -> Settings:
    if (
        section == "shop"
        and isinstance(form, dict)
        and [] in (form.get("reasons"), form.get("scrap_reasons"))
    ):
        raise RefusalError("Keep at least one reason for a stoppage, and one for scrap.")
    old = settings.get(section, {})
    new = _hidden(section, old) | _allowed(section, form, *(["password"] if section == "mqtt" else []))
    if "password" in old and not form.get("password"):
        if not form.get("username"):
            del new["password"]
        elif any((old.get(key) or None) != (new.get(key) or None) for key in _WHO_GETS_THE_PASSWORD):
            raise RefusalError(
                "Type the password again: the stored one goes to no other broker.", field="mqtt.password"
            )
    return new


def _receiver(form: Any, saved: list[Settings]) -> Settings:
    """`was` is its name in the file, by which it keeps its address unless another is typed."""
    receiver = _allowed("notify", form, "url", "was")
    name = receiver.pop("was", None)
    return next(({"url": old["url"]} for old in saved if old["name"] == name), {}) | receiver


def _zones(forms: list[Any], saved: list[Settings]) -> list[Settings]:
    forms = [_allowed("zones", form, "was") for form in forms]
    names = [zone.get("name") for zone in (*saved, *forms)]
    given_up = [form["was"] for form in forms if "was" in form and form["was"] != form.get("name")]
    for place, form in enumerate(forms):
        name = form.get("name")
        if name in given_up or (form.get("was") != name and any(old["name"] == name for old in saved)):
            # Totals and pins go by the name, and would pass to the wrong machine.
            raise RefusalError(
                f"{name!r} is the saved name of another zone; rename or remove that, and save, first.",
                field=f"zones[{place}].name",
            )
    saved = without_claims_on(names, saved)
    return [_zone(form, saved) for form in forms]


def _zone(zone: Settings, zones: list[Settings]) -> Settings:
    """`was` is its name in the file, by which it keeps its bundle and its totals."""
    name = zone.pop("was", None)
    old = next((old for old in zones if old["name"] == name), None)
    if old is None:
        return zone
    if "bundle" in old and ("line" in zone or "cycle_s" in zone):
        raise RefusalError(f"Zone {name!r} has been taught. Forget its activities first, or draw a new zone.")
    return zone | _hidden("zones", old) | ({"renamed_from": name} if name != zone.get("name") else {})


def _allowed(section: str, form: Any, *more: str) -> Settings:
    if not isinstance(form, dict):
        raise RefusalError(f"`{section}` must hold keys and values.")
    if others := form.keys() - {*KEYS[section], *more}:
        raise RefusalError(f"The page cannot change `{section}.{min(others)}`.")
    return {key: value for key, value in form.items() if value not in (None, "", [])}


def _only(item: Settings, keys: tuple[str, ...]) -> Settings:
    return {key: value for key, value in item.items() if key in keys}


def _hidden(section: str, item: Settings) -> Settings:
    return {key: value for key, value in item.items() if key not in KEYS[section]}
