"""Where the daemon keeps its files: in the folders that systemd gives it, or else in one for each config."""

import hashlib
import os
from pathlib import Path

from repcam.config.load import INSTALLED
from repcam.errors import InputError, RepcamError

SERVICE_STATE = Path("/var/lib/repcam")
SERVICE_RUNTIME = Path("/run/repcam")
"""Exists only while the service runs."""
PAGE = "page"
"""The folder, within the state's, of the page's password, sessions and certificate."""
RESTORE = "restore"
"""The folder, within the state's, of a backup that has been checked and waits to be put in place."""


def state_folder(config: Path | None) -> Path:
    if given := os.environ.get("STATE_DIRECTORY"):
        return Path(given)
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(home, "repcam", _digest(config))


def service_state_folder(config: Path | None) -> Path:
    """That of the daemon which this config is for, as a command run by hand must find it."""
    return SERVICE_STATE if config and config.absolute() == INSTALLED else state_folder(config)


def own_state_folder(config: Path | None) -> Path:
    """The same, to write in. Root becomes the service's user, who must be able to read the files, and so
    follows no link in that folder as root."""
    if (folder := service_state_folder(config)) == SERVICE_STATE:
        if not folder.is_dir():
            raise InputError("the service has not run yet; run `sudo systemctl start repcam` first")
        owner = folder.stat()
        if os.geteuid() == 0:
            os.setgroups([])
            os.setgid(owner.st_gid)
            os.setuid(owner.st_uid)
    return folder


def unsaved_marks(config: Path | None) -> list[Path]:
    """Empty files to leave when the journal cannot be written. A full disk often takes one, and the second
    place is in memory, for a disk that is read-only."""
    folder = state_folder(config)
    memory = os.environ.get("RUNTIME_DIRECTORY") or os.environ.get("XDG_RUNTIME_DIR") or "/dev/shm"
    return [folder / "unsaved", Path(memory, f"repcam-{_digest(folder)}.unsaved")]


def check_service_has_saved() -> None:
    """For a command that is about to stop it."""
    if any(SERVICE_RUNTIME.glob("*.unsaved")):
        raise RepcamError(
            "the service cannot write its card, so stopping it would lose counts; free some space, "
            "or note the totals and run `sudo systemctl stop repcam`"
        )


def _digest(path: Path | None) -> str:
    return hashlib.sha256(bytes(path.absolute()) if path else b"").hexdigest()[:12]


def pin_record(config: Path | None) -> Path:
    return Path(os.environ.get("RUNTIME_DIRECTORY") or state_folder(config), "pins.json")
