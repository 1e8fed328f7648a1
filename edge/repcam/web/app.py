"""The WSGI application: every request passes the guards, and all under /api/ needs a session."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bottle
from bottle import request, response
from msgspec import Struct

from repcam.config.schema import WebConfig
from repcam.errors import InputError, RepcamError
from repcam.web.access.guards import HEADERS, check_request
from repcam.web.access.password import Password
from repcam.web.access.sessions import Sessions
from repcam.web.api import Api
from repcam.web.bodies import answer, read_json
from repcam.web.refusal import RefusalError

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_COOKIE_S = 365 * 86400  # the device ends an idle session long before

log = logging.getLogger(__name__)


class _Login(Struct):
    password: str


class App:
    def __init__(self, config: WebConfig, password: Password, folder: Path, api: Api) -> None:
        self._config, self._password, self._sessions = config, password, Sessions(folder, password)
        # A browser gives a host's cookies to all its ports, and lets no plain one replace a secure one.
        self._cookie = f"{'__Host-' * config.has_tls}repcam-{config.port}"
        self._files = {
            "/" + path.relative_to(_STATIC).as_posix(): path
            for path in _STATIC.rglob("*")
            if path.suffix in _TYPES
        }
        self._files["/"] = _STATIC / "index.html"
        self._routes = api.routes | {
            ("POST", "/api/login"): self._log_in,
            ("POST", "/api/logout"): self._log_out,
        }
        self._bottle = bottle.Bottle()
        self._bottle.route("<:re:(?s:.*)>", "ANY", self._serve)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        return self._bottle(environ, start_response)

    def _serve(self) -> object:
        response.headers.update(HEADERS)
        try:
            return self._route()
        except RefusalError as refusal:
            return answer({"error": str(refusal), "field": refusal.field}, refusal.status)
        except (RepcamError, OSError) as error:
            return answer({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
        except Exception:
            log.exception("the page failed to answer")
            return answer({"error": "That failed, and the device's log tells why."}, 500)

    def _route(self) -> object:
        method, path = request.method.replace("HEAD", "GET"), request.path
        headers = {name: request.headers.raw(name) for name in request.headers}
        check_request(method, path, headers, self._config)
        if method == "GET" and (file := self._files.get(path)):
            response.content_type = f"{_TYPES[file.suffix]}; charset=utf-8"
            return file.read_bytes()
        if path.startswith("/api/") and path != "/api/login" and not self._sessions.is_open(self._token()):
            raise RefusalError("Log in first.", 401)
        if not (route := self._routes.get((method, path))):
            raise RefusalError("There is no such page.", 404)
        result = route()
        return answer(result or {}) if result is None or isinstance(result, dict) else result

    def _token(self) -> str:
        """By hand, since the standard parser drops all cookies if another program has set an odd one."""
        cookies = (part.strip().partition("=") for part in request.headers.raw("Cookie", "").split(";"))
        return next((value for name, _, value in cookies if name == self._cookie), "")

    def _log_in(self) -> None:
        self._password.check(read_json(_Login).password, request.environ["REMOTE_ADDR"])
        self._set_cookie(self._sessions.begin(), _COOKIE_S)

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
