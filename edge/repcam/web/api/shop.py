"""Jobs, reasons, scrap and corrections: the same requests for the operator's screen and for an MES."""

from functools import partial
from typing import TYPE_CHECKING

from bottle import Bottle, request
from msgspec import Struct

from repcam.service.host import Host
from repcam.web.api import MES, Json
from repcam.web.bodies import answer, read_json
from repcam.web.live import Live
from repcam.web.refusal import RefusalError

if TYPE_CHECKING:
    from repcam.shop.shop import Shop

_STAFF = "owner", "operator"


class _Withdrawal(Struct):
    id: str


class _Zone(Struct):
    zone: str


class ShopFloor:
    def __init__(self, host: Host, live: Live) -> None:
        self._host, self._live = host, live

    def route(self, app: Bottle) -> None:
        for prefix, roles in (("/api/shop", _STAFF), ("/api/v1", MES)):
            for kind in ("jobs", "reasons", "scrap", "corrections"):
                app.post(f"{prefix}/{kind}", callback=partial(self._enter, kind), roles=roles)
            app.post(f"{prefix}/withdrawals", callback=self._withdraw, roles=roles)
        app.get("/api/shop/sheet", callback=self._sheet, roles=_STAFF)
        app.post(
            "/api/shop/same-job", callback=lambda: self._shop.deny_change(read_json(_Zone).zone), roles=_STAFF
        )
        app.get("/api/v1/stoppages", callback=lambda: {"stoppages": self._sheet()["stoppages"]}, roles=MES)
        app.get("/api/v1/zones", callback=self._zones, roles=MES)

    @property
    def _shop(self) -> "Shop":
        if not (self._host.setup.config.shop and self._host.shop):
            raise RefusalError("Jobs and reasons are turned off. Turn them on under Outputs.", 404)
        return self._host.shop

    def _enter(self, kind: str) -> bytes:
        entry, is_new = self._shop.enter(kind, read_json(dict), request.environ["repcam.role"])
        return answer(entry, 201 if is_new else 200)

    def _withdraw(self) -> Json:
        return self._shop.withdraw(read_json(_Withdrawal).id)

    def _sheet(self) -> Json:
        return self._shop.sheet(request.query.getunicode("zone") or "")

    def _zones(self) -> Json:
        if not (state := self._live.state):
            raise RefusalError("repcam is starting.", 503)
        keys = "running", "hidden", "alarms", "total", "today_parts", "shift_parts"
        zones = {
            name: {key: getattr(zone, key) for key in keys} | {"shop": zone.shop or None}
            for name, zone in state.zones.items()
        }
        return {"host": state.host, "device": state.device, "camera": state.health.camera, "zones": zones}
