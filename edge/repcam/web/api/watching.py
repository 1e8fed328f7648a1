"""The device at this moment, and the user's word on what it sees."""

import socket
from typing import TYPE_CHECKING

import msgspec
from bottle import Bottle, response
from msgspec import Struct

from repcam.reports.checks import key_of
from repcam.service import folders
from repcam.service.host import Host
from repcam.service.view_store import ask_to_accept
from repcam.web.api import ANYONE, READERS, Json
from repcam.web.bodies import read_json
from repcam.web.checking import Checker, Taps
from repcam.web.live import Live
from repcam.web.picture import Picture
from repcam.web.refusal import RefusalError
from repcam.web.teaching.turns import Turns

if TYPE_CHECKING:
    from repcam.sinks.mqtt.hall import Hall


class _Accept(Struct):
    zone: str = ""


class Watching:
    def __init__(self, host: Host, live: Live, picture: Picture, turns: Turns) -> None:
        self._host, self._live, self._picture, self._turns = host, live, picture, turns
        self._folder = folders.state_folder(host.arguments.config)
        self._checker = Checker(self._folder, live)
        self._hall: Hall | None = None

    def route(self, app: Bottle) -> None:
        app.get("/api/state", callback=self._state, roles=ANYONE)
        app.get("/api/hall", callback=self._devices, roles=READERS)
        app.get("/api/picture.jpg", callback=self._jpeg)
        app.post("/api/view/accept", callback=lambda: ask_to_accept(self._folder, read_json(_Accept).zone))
        app.post("/api/check", callback=lambda: self._checker.check(read_json(Taps), self._host.setup.config))

    def _state(self) -> Json:
        setup, state = self._host.setup, self._live.state
        states, zones = state.zones if state else {}, []
        for zone in setup.config.zones:
            model = setup.models.get(zone.name)
            zones.append(
                (msgspec.to_builtins(states[zone.name], enc_hook=float) if zone.name in states else {})
                | {"name": zone.name, **zone.rect._asdict(), "line": zone.line}
                | {"only_counts": zone.only_counts, "check": self._checker.last.get(key_of(zone))}
                | {"beats": self._live.beats(zone.name), "reports": setup.activities[zone.name]}
                | {"takes": [[one.name, one.clips] for one in model.activities] if model else []}
            )
        return {
            "host": socket.gethostname(),
            "health": state.health if state else None,
            "camera": self._host.camera_detail,
            "shift": state.shift if state else None,
            "has_shifts": bool(setup.config.shifts),
            "has_shop": bool(setup.config.shop),
            "has_broker": bool(setup.config.mqtt),
            "zones": zones,
            "ignore": setup.config.ignore,
            "teaching": self._turns.progress,
        }

    def _devices(self) -> Json:
        if not (broker := self._host.setup.config.mqtt):
            raise RefusalError("The hall is made of the devices on a broker. Add one under Outputs.", 404)
        from repcam.sinks.mqtt.hall import Hall

        if not (self._hall and self._hall.config == broker):
            self._hall = Hall(broker)
        return self._hall.read()

    def _jpeg(self) -> bytes:
        response.content_type = "image/jpeg"
        return self._picture.jpeg()
