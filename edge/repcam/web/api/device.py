"""The Device screen: what would otherwise need SSH."""

import threading
import zoneinfo
from datetime import datetime
from pathlib import Path
from typing import Literal

from bottle import Bottle, response
from msgspec import Struct

from repcam.admin import client
from repcam.admin.requests import PowerOff, Reboot, Request, TimeZone
from repcam.config.load import load_config
from repcam.errors import InputError, RepcamError
from repcam.service import folders
from repcam.service.checkup import check_changed_pins
from repcam.service.host import Host
from repcam.service.setup import load_setup
from repcam.sinks.gpio.boot_levels import hold_off_at_boot
from repcam.system import board
from repcam.system.faults import read_faults
from repcam.web.access.password import Password
from repcam.web.access.tls import users_adapter
from repcam.web.api import RESTART_S, Json
from repcam.web.api.owner import confirm_owner
from repcam.web.bodies import read_json
from repcam.web.diagnostics import diagnostics
from repcam.web.live import Live
from repcam.web.refusal import RefusalError
from repcam.web.settings import camera
from repcam.web.settings.config_file import ConfigFile

_LOCAL_TIME = Path("/etc/localtime")


class _Zone(Struct):
    name: str


class _NewPassword(Struct):
    password: str


class _Restart(Struct):
    what: Literal["repcam", "device", "off"]


class Device:
    def __init__(self, host: Host, config: ConfigFile, password: Password, live: Live) -> None:
        self._host, self._config, self._password, self._live = host, config, password, live
        self._folder = folders.state_folder(host.arguments.config)

    def route(self, app: Bottle) -> None:
        app.get("/api/device", callback=self._describe)
        app.get("/api/device/camera", callback=lambda: camera.shown(self._config.read()))
        app.post("/api/device/camera", callback=self._choose_camera)
        app.post("/api/device/time-zone", callback=self._set_time_zone)
        app.post("/api/device/password", callback=self._change_password)
        app.post("/api/device/restart", callback=self._restart)
        app.get("/api/device/diagnostics.txt", callback=self._diagnostics)

    def _describe(self) -> Json:
        return {
            "facts": board.facts(self._folder),
            "has_helper": client.has_helper(),
            "time": f"{datetime.now():%Y-%m-%d %H:%M}",
            "time_zone": str(_LOCAL_TIME.readlink() if _LOCAL_TIME.is_symlink() else "").partition(
                "zoneinfo/"
            )[2],
            "time_zones": sorted(zoneinfo.available_timezones() - {"localtime", "Factory"}),
            "faults": [line.partition(" ")[::2] for line in reversed(read_faults(self._folder))],
        }

    def _choose_camera(self) -> None:
        form = read_json(camera.CameraForm)
        if self._host.arguments.source and form.source:
            raise RefusalError("repcam was started with --source, so the page cannot choose the camera.", 409)
        self._config.change("Change the camera", lambda settings: camera.submitted(settings, form))

    def _set_time_zone(self) -> None:
        name = read_json(_Zone).name
        self._check_saved()
        self._check_config()
        _ask(TimeZone(name))
        # Every shift that has been worked out, in any part of the daemon, is now wrong.
        threading.Timer(RESTART_S, self._host.restart).start()

    def _change_password(self) -> None:
        new = read_json(_NewPassword).password
        confirm_owner(self._password)
        self._password.choose(new)

    def _restart(self) -> None:
        what = read_json(_Restart).what
        self._check_saved()
        if what != "off":
            self._check_config()
        if what == "repcam":
            threading.Timer(RESTART_S, self._host.restart).start()
        else:
            self._hold_pins_off()
            _ask(Reboot() if what == "device" else PowerOff())

    def _hold_pins_off(self) -> None:
        """The config, or config.txt, may have been edited since the daemon last wrote the boot levels."""
        try:
            config = load_config(self._config.path)
        except RepcamError:
            return  # a shutdown goes on, and nothing says how the pins are wired now
        try:
            hold_off_at_boot(config.gpio)
        except RepcamError as error:
            raise RefusalError(
                f"A pin may be on while the Pi boots, so nothing was done: {error}. "
                "Disconnect its load before you unplug the device.",
                409,
            ) from None

    def _check_saved(self) -> None:
        if (state := self._live.state) and state.health.journal in ("unwritable", "stalled"):
            raise RefusalError(
                "The card cannot be written, so a restart would lose the counts since. Note the totals under "
                "Reports, and then unplug the device.",
                409,
            )

    def _check_config(self) -> None:
        """The daemon runs on with its old settings after a bad edit, but cannot start with it."""
        try:
            config = (setup := load_setup(self._host.arguments)).config
            if setup.source.kind == "file":
                raise InputError(f"its source, {setup.source}, is a file and not a camera")
            check_changed_pins(self._host.setup.config, config)
            if config.web:
                users_adapter(config.web)
        except RepcamError as error:
            raise RefusalError(f"repcam would not start again, so nothing was done: {error}", 409) from None

    def _diagnostics(self) -> bytes:
        response.content_type = "text/plain; charset=utf-8"
        return diagnostics(self._host, self._live.state, self._folder).encode()


def _ask(request: Request) -> None:
    try:
        client.ask(request)
    except RepcamError as error:
        raise RefusalError(f"That was not done: {error}.", 409) from None
