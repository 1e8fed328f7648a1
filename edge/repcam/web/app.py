"""The WSGI application: every route passes the guards, and needs a session unless it says otherwise."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import bottle
from bottle import request, response
from msgspec import Struct

from repcam.config.schema import WebConfig
from repcam.errors import ConflictError, InputError, RepcamError
from repcam.web.access.guards import HEADERS, check_request
from repcam.web.access.password import Password
from repcam.web.access.sessions import Sessions
from repcam.web.access.token import Token
from repcam.web.api import ANYONE, MES, Part
from repcam.web.bodies import answer, read_json
from repcam.web.refusal import RefusalError

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_MAY_ONLY = {"wall": "read the figures", "operator": "enter jobs, reasons, scrap and corrections"}
_COOKIE_S = 365 * 86400  # the device ends an idle session long before

log = logging.getLogger(__name__)


class _Login(Struct):
    password: str


class App:
    def __init__(self, config: WebConfig, password: Password, folder: Path, parts: Sequence[Part]) -> None:
        self._config, self._password, self._sessions = config, password, Sessions(folder, password)
        self._mes = Token(folder)
        # A browser gives a host's cookies to all its ports, and lets no plain one replace a secure one.
        self._cookie = f"{'__Host-' * config.has_tls}repcam-{config.port}"
        app = self._bottle = bottle.Bottle()
        app.uninstall("json")
        app.install(self._guarded)
        app.default_error_handler = lambda error: answer(
            {"error": "There is no such page."}, error.status_code
        )
        for file in (path for path in _STATIC.rglob("*") if path.suffix in _TYPES):
            path = "/" + file.relative_to(_STATIC).as_posix().removesuffix("index.html")
            app.get(path, callback=partial(_static, file), roles=None)
        app.post("/api/login", callback=self._log_in, roles=None)
        app.post("/api/logout", callback=self._log_out, roles=ANYONE)
        app.get("/api/session", callback=lambda: {"role": self._sessions.role(self._token())}, roles=ANYONE)
        app.post("/api/wall-password", callback=lambda: {"password": password.renew("wall")})
        app.post("/api/operator-password", callback=lambda: {"password": password.renew("operator")})
        app.get("/api/token", callback=lambda: {"exists": self._mes.exists})
        app.post("/api/token", callback=lambda: {"password": self._mes.renew()})
        app.post("/api/token/revoke", callback=self._mes.revoke)
        for part in parts:
            part.route(app)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        return self._bottle(environ, start_response)

    def _guarded(self, callback: Callable[[], object]) -> Callable[[], object]:
        """A route is the owner's alone unless it gives other `roles`. With None it needs no login."""

        def serve() -> object:
            response.headers.update(HEADERS)
            try:
                self._admit(request.route.config.get("roles", ("owner",)))
                result = callback()
                return answer(result or {}) if result is None or isinstance(result, dict) else result
            except RefusalError as refusal:
                return answer({"error": str(refusal), "field": refusal.field}, refusal.status)
            except ConflictError as error:
                return answer({"error": str(error)}, 409)
            except RepcamError as error:
                return answer({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
            except OSError as error:
                log.warning("the page failed to answer: %s", error)
                return answer({"error": f"That failed on the device: {error.strerror or error}."}, 500)
            except Exception:
                log.exception("the page failed to answer")
                return answer({"error": "That failed, and the device's log tells why."}, 500)

        return serve

    def _admit(self, roles: Sequence[str] | None) -> None:
        headers = {name: request.headers.raw(name) for name in request.headers}
        check_request(request.method, request.path, headers, self._config)
        if roles is None:
            return
        if roles == MES and not self._mes.admits(request.headers.raw("Authorization", "")):
            response.set_header("WWW-Authenticate", "Bearer")
            raise RefusalError("Send a valid token, as `Authorization: Bearer TOKEN`.", 401)
        if not (role := MES[0] if roles == MES else self._sessions.role(self._token())):
            raise RefusalError("Log in first.", 401)
        if role not in roles:
            raise RefusalError(f"This login can only {_MAY_ONLY[role]}.", 403)
        request.environ["repcam.role"] = role

    def _token(self) -> str:
        """By hand, since the standard parser drops all cookies if another program has set an odd one."""
        cookies = (part.strip().partition("=") for part in request.headers.raw("Cookie", "").split(";"))
        return next((value for name, _, value in cookies if name == self._cookie), "")

    def _log_in(self) -> None:
        role = self._password.check(read_json(_Login).password, request.environ["REMOTE_ADDR"])
        self._set_cookie(self._sessions.begin(role), _COOKIE_S)

    def _log_out(self) -> None:
        self._sessions.end(self._token())
        self._set_cookie("", 0)

    def _set_cookie(self, token: str, seconds: int) -> None:
        response.set_cookie(
            self._cookie,
            token,
            path="/",
            max_age=seconds,
            httponly=True,
            samesite="strict",
            secure=self._config.has_tls,
        )


def _static(file: Path) -> bytes:
    response.content_type = f"{_TYPES[file.suffix]}; charset=utf-8"
    return file.read_bytes()
