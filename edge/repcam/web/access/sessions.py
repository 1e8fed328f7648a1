"""The browsers that have logged in. They stay so over a restart, as a screen on the wall must."""

import hashlib
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from repcam.system.files import write_private
from repcam.web.access.password import Password, Role

IDLE_DAYS, MOST = 30, 32
_DAY_S = 86400
_SCREENS: tuple[Role, ...] = "wall", "operator"  # their digests are marked, so that they push out no owner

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

    def begin(self, role: Role = "owner") -> str:
        token = secrets.token_urlsafe(32)
        with self._lock:
            self._touch(self._digests(token)[role])
        return token

    def role(self, token: str) -> Role | None:
        """None unless it is open."""
        with self._lock:
            for role, digest in self._digests(token).items():
                idle_days = (self._clock() - self._used_at.get(digest, -math.inf)) / _DAY_S
                if idle_days <= IDLE_DAYS:
                    if idle_days > 1:
                        self._touch(digest)
                    return role
        return None

    def end(self, token: str) -> None:
        with self._lock:
            for digest in self._digests(token).values():
                self._used_at.pop(digest, None)
            self._save()

    def _digests(self, token: str) -> dict[Role, str]:
        owner = self._password.hash()
        found: dict[Role, str] = {"owner": _digest(owner, token)}
        for role in _SCREENS:
            found[role] = f"{role}:{_digest(role, self._password.hash(role), owner, token)}"
        return found

    def _touch(self, digest: str) -> None:
        self._used_at.pop(digest, None)
        self._used_at[digest] = self._clock()
        for old in [one for one in self._used_at if one.rpartition(":")[0] == digest.rpartition(":")[0]][
            :-MOST
        ]:
            del self._used_at[old]
        self._save()

    def _save(self) -> None:
        try:
            write_private(self._path, msgspec.json.encode(self._used_at))
        except OSError as error:  # a full disk is when the page's health is most needed
            log.warning("%s: %s; logins and logouts last until the next restart", self._path, error.strerror)


def _digest(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
