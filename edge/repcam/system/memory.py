"""How much memory is free, and keeping the daemon's own out of swap."""

import ctypes
import math
import re
import sys
from contextlib import suppress
from pathlib import Path

MEMINFO = Path("/proc/meminfo")
TEACHING_MB = 65
"""What training on a few takes needs, beside the libraries' code that it shares with the daemon."""
_NOW_AND_LATER_ONCE_USED = 1 | 2 | 4  # MCL_CURRENT, MCL_FUTURE and MCL_ONFAULT


def kilobytes(path: Path, field: str) -> int:
    """From one of /proc's tables."""
    return int(re.findall(rf"(?m)^{field}:\s*(\d+)", path.read_text())[0])


def available_mb() -> float:
    """What a new process can have without swapping. Only Linux tells."""
    with suppress(OSError):
        return kilobytes(MEMINFO, "MemAvailable") / 1024
    return math.inf


def stay_out_of_swap() -> None:
    """A frame that waited for the card would be late. Raspberry Pi OS has systemd's own means turned off.

    It takes the unit's leave to lock any amount, since an allocation past a limit would fail.
    """
    if sys.platform != "linux":
        return
    import resource

    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY:
        return
    libc = ctypes.CDLL(None)
    libc.mlockall(_NOW_AND_LATER_ONCE_USED)
    # The libraries' code needs no swap, as it can be read again, and most of it is idle.
    maps = Path("/proc/self/smaps").read_text(errors="replace")
    for start, end, changed_kb in re.findall(r"(?ms)^(\w+)-(\w+) r-.p [^\n]* /.*?^Anonymous: +(\d+)", maps):
        if not int(changed_kb):
            libc.munlock(ctypes.c_void_p(int(start, 16)), ctypes.c_size_t(int(end, 16) - int(start, 16)))
