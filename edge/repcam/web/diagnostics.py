"""A text file for whoever helps with a fault. It is meant to be posted, so it holds no secret."""

import re
from datetime import datetime
from pathlib import Path

import msgspec

from repcam.config.schema import Config
from repcam.service.host import Host
from repcam.sinks.state import State
from repcam.system import board
from repcam.system.faults import read_faults

_HIDDEN = "(hidden)"
# Sections that hold no secret. One that a later release adds stays out until it is named here.
_OPEN = "camera", "zones", "ignore", "gpio", "shifts", "shop", "prometheus", "modbus", "web", "bundle"


def diagnostics(host: Host, state: State | None, folder: Path) -> str:
    config = host.setup.config
    machine = board.facts(folder) | {"time": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"}
    sections = {
        "Machine": "\n".join(f"{name}: {text}" for name, text in machine.items()),
        "Camera": f"{host.setup.source}: {host.camera_detail}",
        "Faults": "\n".join(read_faults(folder)) or "none",
        "State": _json(state),
        "Settings": _json(_settings(config)),
    }
    for name in ("Camera", "Faults", "State"):
        sections[name] = _without_quotes(sections[name], host.arguments.config)
    return "".join(f"== {name}\n{text}\n\n" for name, text in sections.items())


def _settings(config: Config) -> dict[str, object]:
    broker = config.mqtt and {key: getattr(config.mqtt, key) for key in ("port", "topic", "tls", "discovery")}
    receivers = [{"by": one.url.partition(":")[0], "send": one.send} for one in config.notify]
    return {key: getattr(config, key) for key in _OPEN} | {"mqtt": broker, "notify": receivers}


def _without_quotes(text: str, config: Path | None) -> str:
    """No message is meant to quote a secret. But a library's may give an address, and one about the config
    gives whatever was mistyped there."""
    text = re.sub(r"\b[a-zA-Z]+://[^\s\"]+", _HIDDEN, text)
    return re.sub(f"(?<={re.escape(config.name)}).*", f" {_HIDDEN}", text) if config else text


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=float)).decode()
