"""Puts a mistake in the config, as `check` words it, into the words of a form, and finds its field.

A key stays in backticks, and the form shows its label in their place.
"""

import re
from typing import Any

from repcam.web.refusal import RefusalError

_Settings = dict[str, Any]
_FIELD = r"((?:zones|gpio|shifts|ignore|notify)\[\d+\][\w.\[\]]*|(?:mqtt|camera|shop)[\w.\[\]]*)"
# A pattern, the field, and the words. Both may use its groups.
_WORDS = (
    (rf"{_FIELD} needs the key `(\w+)`", r"\1.\2", "Fill this in."),
    (r"(\w+) is a list of \d+; allowed: a list of at most (\d+).*", r"\1", r"There can be at most \2."),
    (rf"{_FIELD} is a URL.*", r"\1", "Give the name alone, with no :// and no password."),
    (rf"{_FIELD} is a list of \d+; allowed: .*at most (\d+).*", r"\1", r"There can be at most \2."),
    (rf"{_FIELD} is .*; allowed: (.*?)(?:, or a line's name)?", r"\1", r"This must be \2."),
    (rf"{_FIELD} is wrong: it is .* of the frame.*", r"\1.name", "This zone is too small. Make it larger."),
    (rf"{_FIELD} is wrong: its line is shorter.*", r"\1.name", "Its line is too short. Make it longer."),
    (rf"{_FIELD} is wrong: it has both `line`.*", r"\1.name", "A zone with a line needs no cycle time."),
    (rf"{_FIELD} is wrong: `slow_percent`.*", r"\1.slow_percent", "Give whole percent, such as 15, or 0."),
    (rf"{_FIELD} is wrong: (its breaks .*)", r"\1.breaks[0].from", r"\2"),
    (r"mqtt is wrong: `password`.*", "mqtt.username", "A password needs a user name."),
    (r"mqtt is wrong: .*`tls: true`", "mqtt.tls", "Tick this: the broker's port or certificate needs it."),
    (r"ignore covers the whole of zone (.*);.*", "", r"An ignored area covers all of zone \1."),
    (
        rf"{_FIELD} waits for an alarm.*",
        r"\1.alarms",
        "None of its zones has that alarm. Give one a `down_after_s`, a `slow_percent` or an `odd_alarm`.",
    ),
    (r"(zones\[\d+\])\.activities has (.*?);.*", r"\1.name", r"This zone is set to count \2, and could not."),
    (r"mqtt: (.*(?:password|authori[sz]ed).*)", "mqtt.password", r"\1"),
    (r"mqtt: (.*ACL.*)", "mqtt.topic", r"\1"),
    (r"mqtt: (.*)", "mqtt.host", r"\1"),
)
_KEYS = (r"mqtt\.(\w+)", r"`\1`"), (r"`(\w+): true`", r"`\1`"), (", or remove `gpio`", "")


def in_a_form(error: Exception, name: str, settings: _Settings) -> RefusalError:
    """`name` is the file's, and `settings` are those that were tried."""
    text = re.sub(rf"\A{re.escape(name)}( line \d+)?: ", "", str(error))
    field, words = _by_value(text, settings) or _by_pattern(text)
    for pattern, plain in _KEYS if field else ():
        words = re.sub(pattern, plain, words)
    words = words[:1].upper() + words[1:] + "." * (not words.endswith("."))
    return RefusalError(words, field=field or None)


def _by_pattern(text: str) -> tuple[str, str]:
    for pattern, field, words in _WORDS:
        if found := re.fullmatch(pattern, text, re.DOTALL):
            return found.expand(field), found.expand(words)
    return "", text


def _by_value(text: str, settings: _Settings) -> tuple[str, str] | None:
    """For the mistakes that name an item and not its place."""

    def last(section: str, key: str, value: str, field: str) -> str:
        values = [str(item.get(key)).removeprefix("GPIO") for item in settings.get(section, ())]
        places = [at for at, one in enumerate(values) if value.replace("GPIO", "") in (one, repr(one))]
        return f"{section}[{places[-1]}].{field}" if places else ""

    if found := re.match(r"zones has the name (.*) more than once", text):
        return last("zones", "name", found[1], "name"), "Another zone has this name."
    if found := re.match(r"notify has the name (.*) more than once", text):
        return last("notify", "name", found[1], "name"), "Another has this name."
    if found := re.match(r"shop\.\w+ has the name (.*) more than once", text):
        return "", f"{found[1]} is in the list twice."
    if found := re.match(r"gpio has the pin (.*) more than once", text):
        return last("gpio", "pin", found[1], "pin"), "This pin is in the list already."
    if found := re.match(r"pin (\S+): (?:pin \S+: )?(.*)", text):
        return last("gpio", "pin", found[1], "pin"), found[2]
    if found := re.match(r"shifts (.*) and (.*) overlap on (\w+)", text):
        words = f"This shift overlaps {found[1]} on {found[3].title()}. End one where the other begins."
        return last("shifts", "name", found[2], "from"), words
    if found := re.match(r"(gpio\[(\d+)\]\.(zones|activities)) has (.*?); ", text):
        pin = settings["gpio"][int(found[2])]["pin"]
        return found[1], f"Pin {pin} follows {found[4]}, which would be gone. Change that pin under Outputs."
    return None
