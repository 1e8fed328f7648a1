"""The forms of Zones and Outputs, the way back, and the proposed zones."""

import threading

from bottle import Bottle
from msgspec import Struct

from repcam.errors import RepcamError
from repcam.service import folders
from repcam.service.host import Host
from repcam.service.template_store import ask_to_forget
from repcam.web import checking
from repcam.web.api import Json
from repcam.web.api.teaching import LIMITS
from repcam.web.bodies import read_json
from repcam.web.refusal import RefusalError
from repcam.web.settings import forms
from repcam.web.settings.config_file import ConfigFile
from repcam.web.settings.described import described
from repcam.web.teaching.turns import Turns
from repcam.web.traces.proposals import Proposals

_SECTIONS = {
    "ignore": "ignored areas",
    "gpio": "pins",
    "mqtt": "MQTT",
    "shop": "jobs",
    "notify": "messages",
}


class _Form(Struct):
    was: Json
    now: Json


class _Undo(Struct):
    id: str


class _Receiver(Struct):
    name: str


class _Zone(Struct):
    zone: str


class Settings:
    def __init__(self, host: Host, config: ConfigFile, proposals: Proposals, turns: Turns) -> None:
        self._host, self._config, self._proposals, self._turns = host, config, proposals, turns
        self._testing = threading.Lock()

    def route(self, app: Bottle) -> None:
        app.get("/api/schema", callback=self._schema)
        app.get("/api/settings", callback=self._settings)
        app.post("/api/settings", callback=self._save)
        app.post("/api/undo", callback=self._undo)
        app.post("/api/notify/test", callback=self._send_test)
        app.get("/api/proposals", callback=self._proposed)
        app.post("/api/templates/forget", callback=self._forget_templates)

    def _schema(self) -> Json:
        """The page asks for it as it opens, so zones can be proposed by the time that she wants them."""
        self._proposals.scout.wake()
        taps = {"least_taps": checking.LEAST_TAPS, "most_taps": checking.MOST_TAPS}
        return described() | LIMITS | taps | {"longest_check_s": checking.LONGEST_S}

    def _settings(self) -> Json:
        self._proposals.scout.wake()
        settings, last = self._config.read(), self._config.last_change()
        return {
            "settings": forms.shown(settings),
            "has_mqtt_password": "password" in settings.get("mqtt", {}),
            "last_change": last and {"id": last.id, "label": last.label, "undone": last.undone},
        }

    def _save(self) -> Json:
        form = read_json(_Form)
        label = "Change " + " and ".join(_SECTIONS.get(section, section) for section in form.now)
        self._config.change(label, lambda settings: forms.submitted(settings, form.was, form.now))
        return self._settings()

    def _undo(self) -> None:
        self._config.undo(read_json(_Undo).id)
        self._turns.withdraw()

    def _send_test(self) -> None:
        from repcam.messages.sink import send_test

        name = read_json(_Receiver).name
        if not (receiver := next((one for one in self._host.setup.config.notify if one.name == name), None)):
            raise RefusalError("Save it first.", 404)
        if not self._testing.acquire(blocking=False):
            raise RefusalError("Another test is under way.", 409)
        try:
            send_test(receiver)
        except RepcamError as error:
            raise RefusalError(f"T{str(error)[1:]}.", 502) from None
        finally:
            self._testing.release()

    def _proposed(self) -> Json:
        self._proposals.scout.wake()
        return {
            "zones": [
                rect._asdict() | {"cycles": [{"id": one.id, "cycle_s": one.cycle_s} for one in choices]}
                for rect, choices in self._proposals.zones(self._host.setup.config)
            ]
        }

    def _forget_templates(self) -> None:
        folder = folders.state_folder(self._host.arguments.config)
        ask_to_forget(folder, self._host.setup.config, read_json(_Zone).zone)
