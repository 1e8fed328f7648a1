"""A browser's connection until its first request: it holds no thread while it is silent."""

import re
import socket
import ssl
from contextlib import suppress
from typing import Any

from cheroot.server import HTTPConnection

_TLS_HANDSHAKE = b"\x16"
_HOST = re.compile(rb"^Host: *([\w.:\[\]-]{1,270}) *\r$", re.IGNORECASE | re.MULTILINE)
_REDIRECT = b"HTTP/1.1 307 Temporary Redirect\r\nLocation: https://%s/\r\nConnection: close\r\n\r\n"


class Connection(HTTPConnection):
    """Browsers open connections ahead of need, and cheroot would spend one of its few workers on each."""

    server: Any
    socket: Any
    _is_new, _is_greeted = True, False

    def communicate(self) -> bool:
        """True puts it back among the idle ones, until it sends something or its time is up."""
        is_new, self._is_new = self._is_new, False
        if is_new and self.server.can_add_keepalive_connection:
            return True
        if self._is_greeted or not isinstance(self.socket, ssl.SSLSocket):
            return bool(super().communicate())
        with suppress(OSError):
            self._is_greeted = self._greet()
        return self._is_greeted

    def _greet(self) -> bool:
        """Shakes hands, or leads someone who typed http:// to https:// on the same port."""
        if socket.socket.recv(self.socket, 1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
            self.socket.do_handshake()
            return True
        if host := _HOST.search(socket.socket.recv(self.socket, self.server.max_request_header_size)):
            socket.socket.sendall(self.socket, _REDIRECT % host[1])
        return False
