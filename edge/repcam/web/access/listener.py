"""The page's server on its port, and the addresses at which a browser finds it."""

import logging
import socket
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cheroot import wsgi

from repcam.config.schema import WebConfig
from repcam.errors import RepcamError
from repcam.system.port import Port
from repcam.web.access.connection import Connection
from repcam.web.access.tls import tls_adapter

WORKERS, TIMEOUT_S = 16, 10
_HOSTNAME_S = 5.0

log = logging.getLogger(__name__)


class Listener(Port):
    def __init__(
        self, config: WebConfig, app: Callable[..., Any], folder: Path, replaces: Port | None
    ) -> None:
        self.config, self._app, self._folder = config, app, folder
        super().__init__("page", replaces)

    def _serve(self) -> None:
        server = self._open()
        self.fault = None
        log.info("the page is at %s", " and ".join(addresses(self.config)))
        threading.Thread(target=server.serve, name="page accept", daemon=True).start()
        self._closing.wait()
        server.stop()

    def _open(self) -> "_Server":
        config = self.config
        server = _Server(
            (config.host, config.port),
            self._app,
            numthreads=WORKERS,
            server_name="repcam",
            request_queue_size=32,
            timeout=TIMEOUT_S,
            shutdown_timeout=1,
            accepted_queue_size=64,
            accepted_queue_timeout=0,
        )
        server.gateway = _Gateway
        try:
            server.ssl_adapter = tls_adapter(config, self._folder) if config.has_tls else None
            server.prepare()
        except RepcamError as error:
            raise RepcamError(f"the page is not served: {error}") from None
        except OSError:
            raise RepcamError(
                f"the page cannot have port {config.port} of {config.host}; free it, or change `web`"
            ) from None
        return server


def addresses(config: WebConfig) -> list[str]:
    """What to type into a browser."""
    hosts = [f"[{config.host}]" if ":" in config.host else config.host]
    if config.host in ("0.0.0.0", "::"):
        hosts = [f"{socket.gethostname().partition('.')[0]}.local", *_own_addresses()]
    return [f"{'https' if config.has_tls else 'http'}://{host}:{config.port}" for host in hosts]


def _own_addresses() -> list[str]:
    """Not every phone knows names in .local."""
    try:
        found = subprocess.run(
            ["hostname", "-I"], capture_output=True, text=True, check=False, timeout=_HOSTNAME_S
        )
    except subprocess.TimeoutExpired:
        log.warning(
            "`hostname -I` did not answer within %g s, so only the device's name is given", _HOSTNAME_S
        )
        return []
    except OSError:
        return []
    return [word for word in found.stdout.split() if ":" not in word][:1]


class _Server(wsgi.Server):
    max_request_header_size = 32 * 1024
    keep_alive_conn_limit = 256
    ConnectionClass = Connection

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """A browser that leaves, or refuses the certificate, is no news."""
        if level >= logging.ERROR:
            log.error("the page's server: %s", msg)


class _Gateway(wsgi.Gateway_10):
    def start_response(self, status: str, headers: Any, exc_info: Any = None) -> Any:
        """cheroot would read the rest of a refused body into memory, however large."""
        if self.req.chunked_read or getattr(self.req.rfile, "remaining", 0):
            self.req.close_connection = True
        return super().start_response(status, headers, exc_info)
