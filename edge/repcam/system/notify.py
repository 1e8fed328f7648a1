"""Tells systemd that the daemon is ready, alive or stopping."""

import math
import os
import socket
from contextlib import suppress


class Notifier:
    """Does nothing outside a unit."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._ping_every_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / 4 or math.inf
        self._pinged_at = -math.inf

    def send(self, message: str) -> None:
        if not self._address:
            return
        # A lost message is no reason to stop: at worst the watchdog restarts us.
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.settimeout(0.5)
            link.sendto(message.encode(errors="replace"), self._address)

    def status(self, text: str) -> None:
        self.send("STATUS=" + " ".join(text.splitlines()))

    def alive(self, now: float) -> None:
        if now >= self._pinged_at + self._ping_every_s:
            self._pinged_at = now
            self.send("WATCHDOG=1")
