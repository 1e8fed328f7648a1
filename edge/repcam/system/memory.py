"""How much memory is free, and keeping the daemon's own out of swap while a child takes the rest."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MEMINFO = Path("/proc/meminfo")
TEACHING_MB = 65
"""What training on a few takes needs, beside the libraries' code that it shares with the daemon."""
_ONLY_ONCE_USED = 1  # MLOCK_ONFAULT, so that locking takes no memory


def kilobytes(path: Path, field: str) -> int:
    """From one of /proc's tables."""
    return int(re.findall(rf"(?m)^{field}:\s*(\d+)", path.read_text())[0])


def available_mb() -> float:
    """What a new process can have without swapping. Only Linux tells."""
    with suppress(OSError):
        return kilobytes(MEMINFO, "MemAvailable") / 1024
    return math.inf


@contextmanager
def out_of_swap() -> Iterator[None]:
    """A frame that waited for the card would be late. Raspberry Pi OS has systemd's own means turned off.

    Only data is locked: the libraries' code is shared with the child, and most of it is idle.
    """
    if not (maps := Path("/proc/self/maps")).exists():
        yield
        return
    libc = ctypes.CDLL(None)
    for start, end in re.findall(
        r"(?m)^(\w+)-(\w+) r[w-][x-]p \w+ 00:00 0 ", maps.read_text(errors="replace")
    ):
        size = int(end, 16) - int(start, 16)
        libc.mlock2(ctypes.c_void_p(int(start, 16)), ctypes.c_size_t(size), _ONLY_ONCE_USED)
    try:
        yield
    finally:
        libc.munlockall()
