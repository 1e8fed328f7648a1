"""The token by which an MES is let in. It is too long to guess, so a plain hash keeps it."""

import hashlib
import hmac
import secrets
from pathlib import Path

from repcam.system.files import write_private

NAME = "token"


class Token:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME

    @property
    def exists(self) -> bool:
        return self._path.exists()

    def renew(self) -> str:
        write_private(self._path, _hashed(token := secrets.token_hex(24)))
        return token

    def revoke(self) -> None:
        self._path.unlink(missing_ok=True)

    def admits(self, authorization: str) -> bool:
        """Read each time, since `repcam token` may replace it."""
        scheme, _, token = authorization.partition(" ")
        try:
            return scheme.lower() == "bearer" and hmac.compare_digest(
                self._path.read_bytes(), _hashed(token.strip())
            )
        except FileNotFoundError:
            return False


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest().encode()
