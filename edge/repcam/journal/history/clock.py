"""Ties the time since boot, on which facts are noted, to a wall clock that may not have been set yet."""

import secrets
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
STEP_MS = 1000
"""NTP slews both clocks alike, so a larger change between them is someone setting the wall clock."""


class Clock(NamedTuple):
    boot: str
    offset: int
    """From the time since boot to the wall clock, in milliseconds."""
    is_set: bool

    def agrees_with(self, other: "Clock") -> bool:
        return self.boot == other.boot and abs(self.offset - other.offset) < STEP_MS


def since_boot() -> int:
    """Milliseconds, those of a suspended PC included."""
    if sys.platform == "linux":
        return round(1000 * time.clock_gettime(time.CLOCK_BOOTTIME))
    return round(1000 * time.monotonic())


@cache
def _boot() -> str:
    """Where the system does not name its boots, each run stands for one."""
    return _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else secrets.token_hex(8)


def read_clock() -> Clock:
    is_set = sys.platform != "linux" or SYNCHRONISED.exists()  # first, since the mark follows the step
    # The closest of three, as the thread may be held up between two readings.
    return Clock(_boot(), max(time.time_ns() // 1_000_000 - since_boot() for _ in range(3)), is_set)


def now() -> int:
    """The wall clock, in milliseconds."""
    return since_boot() + read_clock().offset
