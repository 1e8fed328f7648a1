"""Asks the helper. Only the service's unit names its socket, so no run by hand changes the machine."""

import os
import socket

import msgspec

from repcam.admin.requests import Answer, Request
from repcam.errors import RepcamError

_SOCKET = "REPCAM_ADMIN_SOCKET"
_ANSWER_S = 60.0


def has_helper() -> bool:
    return _SOCKET in os.environ


def ask(request: Request) -> None:
    if not has_helper():
        raise RepcamError("only the service that the package installs can do that")
    try:
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(_ANSWER_S)
            link.connect(os.environ[_SOCKET])
            link.sendall(msgspec.json.encode(request))
            link.shutdown(socket.SHUT_WR)
            with link.makefile("rb") as reply:
                answer = msgspec.json.decode(reply.read(), type=Answer)
    except (OSError, msgspec.DecodeError):
        raise RepcamError("repcam's helper does not answer; switch the device off and on") from None
    if answer.error:
        raise RepcamError(answer.error)
