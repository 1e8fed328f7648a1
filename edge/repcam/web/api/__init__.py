"""What a browser that has logged in can ask for: a part for each screen's needs."""

from typing import Any, Protocol

from bottle import Bottle

ANYONE, READERS = ("owner", "wall", "operator"), ("owner", "wall")
"""The `roles` of a route that every screen needs, and of one that only reads figures."""
MES = ("mes",)
"""Those of a route that takes the token, and no login."""

RESTART_S = 0.5
"""Before a restart, for the answer to leave first."""

Json = dict[str, Any]


class Part(Protocol):
    def route(self, app: Bottle) -> None: ...
