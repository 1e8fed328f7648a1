"""The little that is noted while repcam watches. All of the history is derived from it."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from repcam.config.schema import LINE_PAUSE_S, ZoneConfig

BRIDGED_S = 90.0
"""A stoppage goes on through so long a time unseen, which allows for a reboot."""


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


class Fact(NamedTuple):
    """Times are in milliseconds."""

    series: Series
    kind: Kind
    ended: int
    length: int


PACKED = np.dtype([("series", "<i4"), ("kind", "u1"), ("ended", "<i8"), ("length", "<i8")])
"""A fact whose series is a number."""


def packed(facts: Iterable[Fact], numbers: Mapping[Series, int]) -> np.ndarray:
    return np.array([(numbers[fact.series], *fact[1:]) for fact in facts], PACKED)
