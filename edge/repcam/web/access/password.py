"""The device's passwords: made at random or chosen, kept as hashes, and tried only so often."""

import hashlib
import hmac
import re
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from repcam.system.files import replacing_privately
from repcam.web.access import token
from repcam.web.refusal import RefusalError

TRIES, NEXT_TRY_S = 5, 30.0
SHORTEST = 10
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another
_GROUPS, _GROUP_LENGTH = 3, 4  # 59 bits
_MOST_ADDRESSES = 256

Role = Literal["owner", "wall", "operator"]
"""The first may change everything, the second only read the figures, and the third only make entries."""
_FILES: dict[Role, str] = {"owner": "password", "wall": "wall-password", "operator": "operator-password"}


class Password:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._folder, self._clock = folder, clock
        self._lock = threading.Lock()
        self._clear_at: dict[str, float] = {}

    def hash(self, role: Role = "owner") -> str:
        """Empty if none was made. Read each time, since `repcam password` may replace it."""
        try:
            return (self._folder / _FILES[role]).read_text("ascii", "replace").strip()
        except FileNotFoundError:
            return ""

    def renew(self, role: Role = "owner") -> str:
        password = "-".join(
            "".join(secrets.choice(_LETTERS) for _ in range(_GROUP_LENGTH)) for _ in range(_GROUPS)
        )
        self.choose(password, role)
        return password

    def choose(self, password: str, role: Role = "owner") -> None:
        """The owner's ends the others and the token, which whoever had the old one could have made."""
        if len(_plain(password)) < SHORTEST:
            raise RefusalError(f"A password needs {SHORTEST} letters or digits. Three words will do.")
        # The others end only once the new one is written, so that a full card locks no one out.
        with replacing_privately(self._folder / _FILES[role]) as draft:
            draft.write_text(_hashed(password, secrets.token_hex(16)))
            for name in (_FILES["wall"], _FILES["operator"], token.NAME) if role == "owner" else ():
                (self._folder / name).unlink(missing_ok=True)

    def check(self, attempt: str, address: str) -> Role:
        """One at a time, so that tries in parallel pass neither the limit nor the memory of one hash."""
        with self._lock:
            if not self.hash():
                raise RefusalError("This device has no password yet. Run `sudo repcam password` on it.", 401)
            now = self._clock()
            self._clear_at = {known: at for known, at in self._clear_at.items() if at > now}
            if address not in self._clear_at and len(self._clear_at) >= _MOST_ADDRESSES:
                address = "all others"
            clear_at = self._clear_at.get(address, now)
            if (wait_s := clear_at - now - (TRIES - 1) * NEXT_TRY_S) > 0:
                raise RefusalError(f"Too many wrong tries. Wait {wait_s + 0.5:.0f} seconds.", 429)
            for role in _FILES:
                stored = self.hash(role)
                if hmac.compare_digest(_hashed(attempt, stored.partition(":")[0]).encode(), stored.encode()):
                    return role
            self._clear_at[address] = clear_at + NEXT_TRY_S
            raise RefusalError("That is not this device's password.", 401)


def _plain(password: str) -> str:
    """A phone's keyboard adds capitals and spaces, and has several dashes and two ways to type an accent."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", password).lower())


def _hashed(password: str, salt: str) -> str:
    plain = _plain(password)
    return f"{salt}:{hashlib.scrypt(plain.encode(), salt=salt.encode(), n=1 << 12, r=8, p=1).hex()}"
