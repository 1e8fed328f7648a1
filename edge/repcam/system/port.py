"""Keeps a server on its port. One that cannot be had is a fault that is tried again: counting goes on."""

import logging
import threading
from abc import ABC, abstractmethod

from repcam.errors import RepcamError
from repcam.system.backoff import Backoff

CLOSE_S = 3.0

log = logging.getLogger(__name__)


class Port(ABC):
    def __init__(self, name: str, replaces: "Port | None") -> None:
        """Begins at once, on a thread of its own. It first closes the one that it `replaces`."""
        self.fault: str | None = None
        self._name, self._closing, self._backoff = name, threading.Event(), Backoff()
        self._thread = threading.Thread(target=self._run, args=(replaces,), name=name, daemon=True)
        self._thread.start()

    def retry(self) -> None:
        """At once, if it waits for its next try."""
        self._backoff.skip_wait()

    def close(self) -> None:
        self._closing.set()
        self._backoff.skip_wait()
        self._thread.join(CLOSE_S)
        if self._thread.is_alive():
            log.warning(
                "%s: the server has not stopped within %g s; going on without it", self._name, CLOSE_S
            )

    @abstractmethod
    def _serve(self) -> None:
        """Opens the port, clears `fault`, and serves until `_closing`. A `RepcamError` becomes the fault."""

    def _run(self, replaces: "Port | None") -> None:
        if replaces:
            replaces.close()
        for _ in self._backoff.attempts():
            if self._closing.is_set():
                return
            try:
                return self._serve()
            except RepcamError as error:
                if str(error) != self.fault:
                    log.error("%s", error)
                self.fault = str(error)
