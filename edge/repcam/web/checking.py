"""Sets the user's taps, one for each cycle that she saw, beside the cycles that were counted."""

import threading
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from repcam.config.schema import Config
from repcam.reports.checks import NAME, Check, key_of, read_checks
from repcam.system.files import write_private
from repcam.web.live import Live
from repcam.web.refusal import RefusalError

LEAST_TAPS, MOST_TAPS, LONGEST_S = 5, 2000, 3600
_NEAR = 0.45  # of the usual time between taps
_LAGS = np.linspace(-1, 1, 41)  # in that time: she may tap at any point of the cycle
_Age = Annotated[float, Meta(ge=0, le=LONGEST_S + 120)]


class Taps(Struct):
    """Each time is in seconds before the request, so the browser's clock need not agree with the device's."""

    zone: str
    taps: Annotated[list[_Age], Meta(max_length=MOST_TAPS)]


class Comparison(NamedTuple):
    matched: list[float]
    missed: list[float]
    extra: list[float]


def compare(taps: Sequence[float], cycles: Sequence[float]) -> Comparison:
    """At the lag between taps and cycles that leaves the fewest of either alone. All times rise."""
    usual_s = float(np.quantile(np.diff(taps), 0.75))  # items abreast make most gaps short
    near_s = _NEAR * usual_s
    first, last = taps[0] - near_s, taps[-1] + near_s
    tries = []
    for lag_s in (_LAGS * usual_s).tolist():
        inside = [t + lag_s for t in cycles if first <= t + lag_s <= last]
        found, apart_s = _paired(taps, inside, near_s)
        found.extra[:] = [t for t in found.extra if taps[0] < t < taps[-1]]  # she may not have seen others
        tries.append((len(found.missed) + len(found.extra), apart_s + abs(lag_s) / 2, found))
    return min(tries)[2]


def _paired(taps: Sequence[float], cycles: Sequence[float], near_s: float) -> tuple[Comparison, float]:
    found, apart_s, place = Comparison([], [], []), 0.0, 0
    for tap in taps:
        while place < len(cycles) and cycles[place] < tap - near_s:
            found.extra.append(cycles[place])
            place += 1
        if place < len(cycles) and cycles[place] <= tap + near_s:
            found.matched.append(tap)
            apart_s, place = apart_s + abs(cycles[place] - tap), place + 1
        else:
            found.missed.append(tap)
    found.extra.extend(cycles[place:])
    return found, apart_s


class Checker:
    def __init__(self, state: Path, live: Live) -> None:
        self.last = read_checks(state)
        """By `key_of` the zone."""
        self._path, self._live, self._lock = state / NAME, live, threading.Lock()

    def check(self, asked: Taps, config: Config) -> dict[str, object]:
        if not (zone := next((one for one in config.zones if one.name == asked.zone), None)):
            raise RefusalError(f"The config has no zone {asked.zone!r}.", 404)
        age_s = max(asked.taps, default=0)
        if len(taps := sorted({age_s - age for age in asked.taps})) < LEAST_TAPS:
            raise RefusalError(f"A check needs at least {LEAST_TAPS} taps, one for each cycle.")
        began_at = time.monotonic() - age_s
        if began_at < self._live.began_at:
            raise RefusalError("repcam was restarted during the check. Please do it again.", 409)
        found = compare(taps, sorted(at - began_at for at in self._live.ends(zone.name)))
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        counts = len(found.matched) + len(found.extra), len(found.missed), len(found.extra)
        check = Check(now, round(taps[-1], 1), len(taps), *counts)
        with self._lock:
            keys = set(map(key_of, config.zones))
            last = {key: one for key, one in self.last.items() if key in keys} | {key_of(zone): check}
            write_private(self._path, msgspec.json.encode(last))
            self.last = last
        return {"check": check} | {
            key: [round(t, 2) for t in times] for key, times in found._asdict().items()
        }
