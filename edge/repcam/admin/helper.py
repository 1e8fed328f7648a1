"""Carries out one request as root. It trusts nothing that the service sends."""

import subprocess
import zoneinfo

import msgspec

from repcam.admin.boot_lines import BOOT_CONFIG, write_lines
from repcam.admin.requests import Answer, BootLevels, PowerOff, Reboot, Request, TimeZone
from repcam.errors import InputError, RepcamError

# Going down stops this helper and the page, which must answer first.
_SOON = "systemd-run", "--on-active=3", "--timer-property=AccuracySec=1"


def serve(data: bytes) -> bytes:
    try:
        _carry_out(msgspec.json.decode(data, type=Request))
    except (RepcamError, ValueError, RecursionError) as error:
        return msgspec.json.encode(Answer(str(error)))
    return msgspec.json.encode(Answer())


def _carry_out(request: Request) -> None:
    match request:
        case TimeZone(name):
            if name not in zoneinfo.available_timezones():
                raise InputError("there is no such time zone; choose one from the list")
            _run("timedatectl", "set-timezone", name)
        case BootLevels(pins):
            try:
                write_lines(pins)
            except OSError as error:
                raise RepcamError(f"{BOOT_CONFIG} cannot be written: {error.strerror}") from None
        case Reboot():
            _run(*_SOON, "systemctl", "reboot")
        case PowerOff():
            _run(*_SOON, "systemctl", "poweroff")


def _run(*command: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RepcamError(f"{command[0]} failed: {done.stderr.strip()}")
