"""The browsers that have logged in. They stay so over a restart, as a screen on the wall must."""

import hashlib
import logging
import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from repcam.system.files import write_private
from repcam.web.access.password import Password

IDLE_DAYS, MOST = 30, 32
_DAY_S = 86400

log = logging.getLogger(__name__)


class Sessions:
    """Only a digest of each token is stored. It includes the password's hash, so a new one ends them all."""

    def __init__(self, folder: Path, password: Password, clock: Callable[[], float] = time.time) -> None:
        self._path, self._password, self._clock = folder / "sessions.json", password, clock
        self._lock = threading.Lock()
        try:
            self._used_at = msgspec.json.decode(self._path.read_bytes(), type=dict[str, float])
        except (OSError, msgspec.DecodeError):
            self._used_at = {}

    def begin(self) -> str:
        token = secrets.token_urlsafe(32)
        with self._lock:
            self._touch(self._digest(token))
        return token

    def is_open(self, token: str) -> bool:
        digest = self._digest(token)
        with self._lock:
            if digest not in self._used_at:
                return False
            idle_days = (self._clock() - self._used_at[digest]) / _DAY_S
            if 1 < idle_days <= IDLE_DAYS:
                self._touch(digest)
            return idle_days <= IDLE_DAYS

    def end(self, token: str) -> None:
        with self._lock:
            self._used_at.pop(self._digest(token), None)
            self._save()

    def _digest(self, token: str) -> str:
        return hashlib.sha256(f"{self._password.hash} {token}".encode()).hexdigest()

    def _touch(self, digest: str) -> None:
        others = [item for item in self._used_at.items() if item[0] != digest]
        self._used_at = dict([*others, (digest, self._clock())][-MOST:])
        self._save()

    def _save(self) -> None:
        try:
            write_private(self._path, msgspec.json.encode(self._used_at))
        except OSError as error:  # a full disk is when the page's health is most needed
            log.warning("%s: %s; logins and logouts last until the next restart", self._path, error.strerror)
