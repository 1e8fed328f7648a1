"""Facts about the machine, for a user to post. None of them identifies it."""

import platform
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from repcam.system.memory import MEMINFO, kilobytes

_CLOCK_IS_SET = Path("/run/systemd/timesync/synchronized")


def facts(state: Path) -> dict[str, str]:
    """Those that this machine does not tell are left out."""
    readers: dict[str, Callable[[], str]] = {
        "repcam": lambda: version("repcam"),
        "board": lambda: _read("/sys/firmware/devicetree/base/model"),
        "system": lambda: platform.freedesktop_os_release()["PRETTY_NAME"],
        "kernel": lambda: f"{platform.release()} {platform.machine()}",
        "libraries": _libraries,
        "memory": _memory,
        "card": lambda: f"{shutil.disk_usage(state).free >> 20} MB free",
        "temperature": lambda: f"{int(_read('/sys/class/thermal/thermal_zone0/temp')) / 1000:.0f} C",
        "power": lambda: {True: "too weak", False: "good", None: ""}[is_short_of_power()],
        "up for": lambda: f"{float(_read('/proc/uptime').split()[0]) / 3600:.1f} hours",
        "clock": lambda: "set by the network" if _CLOCK_IS_SET.exists() else "not known to be set",
    }
    found = {}
    for name, read in readers.items():
        with suppress(OSError):
            found[name] = read()
    return {name: text for name, text in found.items() if text}


def is_short_of_power() -> bool | None:
    """Whether a Pi has seen too low a voltage in the last seconds. None on other machines."""
    for sensor in Path("/sys/class/hwmon").glob("*"):
        with suppress(OSError):
            if _read(sensor / "name") == "rpi_volt":
                return _read(sensor / "in0_lcrit_alarm") == "1"
    return None


def _libraries() -> str:
    return ", ".join(
        [f"Python {platform.python_version()}", *(f"{one} {version(one)}" for one in ("numpy", "numba"))]
    )


def _memory() -> str:
    fields = "MemAvailable", "MemTotal", "SwapTotal", "SwapFree"
    free, whole, swap, unused = (kilobytes(MEMINFO, field) // 1024 for field in fields)
    return f"{free} of {whole} MB available, {swap - unused} MB in swap"


def _read(path: Path | str) -> str:
    return Path(path).read_text().strip("\0\n")
