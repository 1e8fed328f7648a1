"""Where the daemon keeps its files: in the folders that systemd gives it, or else in one for each config."""

import hashlib
import os
from pathlib import Path

SERVICE_RUNTIME = Path("/run/repcam")
"""Exists only while the service runs."""


def state_folder(config: Path | None) -> Path:
    if given := os.environ.get("STATE_DIRECTORY"):
        return Path(given)
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(home, "repcam", hashlib.sha256(bytes(config.absolute()) if config else b"").hexdigest()[:12])


def pin_record(config: Path | None) -> Path:
    return Path(os.environ.get("RUNTIME_DIRECTORY") or state_folder(config), "pins.json")
