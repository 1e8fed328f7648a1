"""The little that is noted while repcam watches. All of the history is derived from it."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from repcam.config.schema import LINE_PAUSE_S, ZoneConfig

BRIDGED_S = 90.0
"""A stoppage goes on through so long a time unseen, which allows for a reboot."""
EXTRA = 1000
"""A fact's length can carry three extras, each from 0 to this."""
_APART = "\x1f"  # no step's name has it


class Series(NamedTuple):
    """Whose a fact is, with the settings of its time, so that a later config cannot rewrite the past."""

    zone: str
    activity: str
    """Empty for a fact about the zone itself."""
    parts_per_cycle: float
    """Below 0 for cycles that ran backwards."""
    ideal_cycle_s: float | None
    cycle_s: float
    """What the config expects, or 0."""
    pause_s: float
    """The longest pause within a bout, if the config sets it, or 0."""

    @property
    def step(self) -> tuple[str, int, str] | None:
        """If it is a step's: the activity, the step's place in the cycle, and its name."""
        found = re.fullmatch(f"(?s)(.*){_APART}([0-9]+){_APART}(.*)", self.activity)
        return (found[1], int(found[2]), found[3]) if found else None

    def of_step(self, place: int, name: str) -> "Series":
        return self._replace(activity=_APART.join((self.activity, str(place), name)))

    @classmethod
    def of(cls, zone: ZoneConfig, activity: str = "") -> "Series":
        pause_s = zone.max_pause_s or (LINE_PAUSE_S if zone.line else 0)
        expected_s = zone.cycle_s or zone.ideal_cycle_s or 0
        return cls(zone.name, activity, zone.parts_per_cycle, zone.ideal_cycle_s, expected_s, pause_s)


class Kind(IntEnum):
    """The numbers are stored."""

    CYCLE = 0
    FIRST_CYCLE = 1
    """Of a bout. It has no rest before it, so its length is not a cycle time."""
    SEEN = 2
    BLIND = 3
    STOPPED_RAISED = 4
    STOPPED_CLEARED = 5
    SLOW_RAISED = 6
    SLOW_CLEARED = 7
    UNCOUNTED = 8
    """A cycle of work that was not to be reported. It adds to no count, but it is no stoppage."""
    INFERRED = 9
    """Follows the fact of a cycle that was not seen."""
    ODD_RAISED = 10
    ODD_CLEARED = 11
    # The rest follow the fact of their cycle, and have its end.
    ODD = 12
    """Its extra has a bit for each `Oddity`."""
    STEP = 13
    """Its extra is the share of its length that was waiting."""
    LEFT_OUT = 14
    REP = 15
    """Its extras are its size in hundredths, and the shares of its length out and held; both 0 if unknown."""
    REP_OF_SET = 16
    """The same, where a standstill that follows is a rest and no stoppage."""


ALARMS = [kind for kind in Kind if kind.name.endswith(("_RAISED", "_CLEARED"))]


class Fact(NamedTuple):
    """Times are in milliseconds."""

    series: Series
    kind: Kind
    ended: int
    length: int


PACKED = np.dtype([("series", "<i4"), ("kind", "u1"), ("ended", "<i8"), ("length", "<i8")])
"""A fact whose series is a number."""


def with_extras(length: int, *extras: float) -> int:
    return length % 2**32 + sum(min(max(round(one), 0), EXTRA) << 32 + 10 * i for i, one in enumerate(extras))


def apart(lengths: np.ndarray) -> list[np.ndarray]:
    """The lengths, and their three extras."""
    return [lengths % 2**32, *(lengths >> 32 + 10 * i & 1023 for i in range(3))]


def packed(facts: Iterable[Fact], numbers: Mapping[Series, int]) -> np.ndarray:
    return np.array([(numbers[fact.series], *fact[1:]) for fact in facts], PACKED)
