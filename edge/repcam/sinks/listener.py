"""What the sinks that are polled have in common: a port, a bound on its clients, and the newest state."""

import errno
import logging
import socket
import socketserver
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from repcam.config.schema import Activities, Config, ModbusConfig, PrometheusConfig, WebConfig
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import State
from repcam.system.backoff import Backoff

MAX_CLIENTS = 16
STALE_S = 5.0
PACE_S = 0.02
"""Between two connections, and two requests on one, so that no client takes the CPU from the frames."""
_ADVICE = {
    errno.EADDRINUSE: "choose another `port`",
    errno.EACCES: "a port below 1024 needs a privilege: see docs/modbus.md",
}

Address = PrometheusConfig | ModbusConfig | WebConfig

log = logging.getLogger(__name__)


class Server(socketserver.ThreadingTCPServer):
    """A thread for each client. One more than it can hold puts out the one that has been silent longest,
    since a PLC whose cable was pulled never closes its old connection."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: Address, handler: Callable[..., socketserver.BaseRequestHandler]) -> None:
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


class PolledSink(Sink):
    """A client's thread reads the state that was shown last, and takes no lock, so none can hold up the
    daemon. A port that cannot be had is a fault of health and is tried again: counting goes on."""

    key: str
    """Its section of the config."""

    def __init__(self) -> None:
        self._shown: tuple[State, float] | None = None
        self._address: Address | None = None
        self._fault: str | None = None
        self._backoff = Backoff()
        self._thread = threading.Thread(target=self._listen, name=self.key, daemon=True)

    def handler(self, request: socket.socket, client: Any, server: Server) -> socketserver.BaseRequestHandler:
        raise NotImplementedError

    @property
    def state(self) -> State | None:
        """None before the first, and while the daemon hangs: old figures must not pass for new ones."""
        shown = self._shown
        return shown[0] if shown and time.monotonic() - shown[1] < STALE_S else None

    def configure(self, config: Config, activities: Activities) -> None:
        self.config, self._address = config, getattr(config, self.key)
        if self._thread.ident is None:
            self._thread.start()
        self._backoff.skip_wait()

    def show(self, state: State) -> None:
        self._shown = state, time.monotonic()

    def status(self) -> SinkStatus:
        return SinkStatus(fault=self._fault)

    def close(self) -> None:
        self._address = None
        self._backoff.skip_wait()
        self._thread.join(2)

    def _listen(self) -> None:
        for _ in self._backoff.attempts():
            if (address := self._address) is None:
                return
            try:
                self._serve(address)
                self._backoff.skip_wait()
            except OSError as error:
                if (fault := cannot_listen(self.key, address, error)) != self._fault:
                    log.error("%s", fault)
                self._fault = fault

    def _serve(self, address: Address) -> None:
        with Server(address, self.handler) as server:
            self._fault, server.timeout = None, 0.5
            log.info("%s: listening on %s:%d", self.key, address.host, address.port)
            while self._address == address:
                server.handle_request()
                time.sleep(PACE_S)
            server.hang_up(keep=0)
