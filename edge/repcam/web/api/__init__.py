"""What a browser that has logged in can ask for: a part for each screen's needs."""

from typing import Any, Protocol

from bottle import Bottle

ANYONE = "owner", "wall"
"""The `roles` of a route that only reads figures."""

Json = dict[str, Any]


class Part(Protocol):
    def route(self, app: Bottle) -> None: ...
