"""What the sinks that are polled have in common: a port, a bound on its clients, and the newest state."""

import errno
import logging
import socket
import socketserver
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from repcam.config.schema import Activities, Config, ModbusConfig, PrometheusConfig, WebConfig
from repcam.errors import RepcamError
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import State
from repcam.system.port import Port

MAX_CLIENTS = 16
STALE_S = 5.0
PACE_S = 0.02
"""Between two connections, and two requests on one, so that no client takes the CPU from the frames."""
_ADVICE = {
    errno.EADDRINUSE: "choose another `port`",
    errno.EACCES: "a port below 1024 needs a privilege: see docs/reference/config.md",
}

Address = PrometheusConfig | ModbusConfig | WebConfig
Handler = Callable[..., socketserver.BaseRequestHandler]

log = logging.getLogger(__name__)


class Server(socketserver.ThreadingTCPServer):
    """A thread for each client. One more than it can hold puts out the one that has been silent longest,
    since a PLC whose cable was pulled never closes its old connection."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: Address, handler: Handler) -> None:
        self.address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        self._heard_at: dict[socket.socket, float] = {}
        super().__init__((address.host, address.port), handler)

    def hear(self, client: socket.socket) -> None:
        self._heard_at[client] = time.monotonic()

    def process_request(self, request: Any, client_address: Any) -> None:
        self.hang_up(keep=MAX_CLIENTS - 1)
        self.hear(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._heard_at.pop(request, None)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.debug("a client at %s broke off", client_address[0], exc_info=True)

    def hang_up(self, *, keep: int) -> None:
        heard_at = self._heard_at.copy()
        for client in sorted(heard_at, key=heard_at.__getitem__, reverse=True)[keep:]:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)


def cannot_listen(key: str, address: Address, error: OSError) -> str:
    advice = _ADVICE.get(error.errno or 0, "give `host` an address of this device, or 0.0.0.0 for all")
    return f"{key}: cannot listen on {address.host}:{address.port} ({error.strerror}); {advice}"


class _PolledPort(Port):
    def __init__(self, key: str, address: Address, handler: Handler, replaces: Port | None) -> None:
        self.address, self._handler = address, handler
        super().__init__(key, replaces)

    def _serve(self) -> None:
        try:
            with Server(self.address, self._handler) as server:
                self.fault, server.timeout = None, 0.5
                log.info("%s: listening on %s:%d", self._name, self.address.host, self.address.port)
                while not self._closing.is_set():
                    server.handle_request()
                    time.sleep(PACE_S)
                server.hang_up(keep=0)
        except OSError as error:
            raise RepcamError(cannot_listen(self._name, self.address, error)) from None


class PolledSink(Sink):
    """A client's thread reads the state that was shown last, and takes no lock, so none can hold up the
    daemon."""

    key: str
    """Its section of the config."""

    def __init__(self) -> None:
        self._shown: tuple[State, float] | None = None
        self._port: _PolledPort | None = None

    def handler(self, request: socket.socket, client: Any, server: Server) -> socketserver.BaseRequestHandler:
        raise NotImplementedError

    @property
    def state(self) -> State | None:
        """None before the first, and while the daemon hangs: old figures must not pass for new ones."""
        shown = self._shown
        return shown[0] if shown and time.monotonic() - shown[1] < STALE_S else None

    def configure(self, config: Config, activities: Activities) -> None:
        self.config, address = config, getattr(config, self.key)
        if self._port and self._port.address == address:
            self._port.retry()
        else:
            self._port = _PolledPort(self.key, address, self.handler, self._port)

    def show(self, state: State) -> None:
        self._shown = state, time.monotonic()

    def status(self) -> SinkStatus:
        return SinkStatus(fault=self._port.fault if self._port else None)

    def close(self) -> None:
        if self._port:
            self._port.close()
