"""All that the journal keeps beside its events. It is small, and lives in memory too."""

import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from repcam.config.schema import ZoneConfig
from repcam.journal.entry import Fields, Numbers

_WAS = "was "

log = logging.getLogger(__name__)


@dataclass
class ZoneRecord:
    totals: dict[str, int] = field(default_factory=dict)
    last_count: int = 0
    edges: str | None = None
    """Its rectangle and line. `_WAS` comes before them once it has left the config."""
    open_bout: Fields | None = None
    """The stop that the running bout gets if the process is killed."""

    def add(self, earlier: "ZoneRecord") -> None:
        for activity, cycles in earlier.totals.items():
            self.totals[activity] = self.totals.get(activity, 0) + cycles
        self.last_count = self.last_count or earlier.last_count
        self.edges = self.edges or earlier.edges


@dataclass
class Ledger:
    numbers: Numbers = field(default_factory=Numbers)
    zones: dict[str, ZoneRecord] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)
    """For each sink, the position of the last entry that it has delivered."""
    notes: dict[str, str] = field(default_factory=dict)

    def zone(self, name: str) -> ZoneRecord:
        return self.zones.setdefault(name, ZoneRecord())

    def add(self, earlier: "Ledger") -> None:
        """Takes in what an earlier run has left, whatever has been counted since."""
        self.numbers.seq = max(self.numbers.seq, earlier.numbers.seq)
        self.numbers.position = max(self.numbers.position, earlier.numbers.position)
        self.places, self.notes = earlier.places | self.places, earlier.notes | self.notes
        for name, record in earlier.zones.items():
            self.zone(name).add(record)

    def adopt_zones(self, zones: Sequence[ZoneConfig]) -> list[tuple[str, str]]:
        """Totals follow a zone to its new name, known by `renamed_from` or by its unchanged rectangle.

        Returns the old and new name of each such zone, and of each removed one that gives up its name.
        """
        renames = [self._retire(zone) for zone in zones if self._is_another(zone)]
        names = {zone.name for zone in zones}
        gone = {name: record for name, record in self.zones.items() if name not in names}
        new = [zone for zone in zones if zone.name not in self.zones and not zone.renamed_from]
        for zone in zones:
            if zone.renamed_from in gone:
                renames.append(self._rename(zone.renamed_from, zone.name, gone))
        for zone in new:
            alike = [name for name, record in gone.items() if record.edges == _edges(zone)]
            if len(alike) == 1 and sum(_edges(other) == _edges(zone) for other in new) == 1:
                renames.append(self._rename(alike[0], zone.name, gone))
        retired = {name for _, name in renames}
        counted = [name for name, one in gone.items() if any(one.totals.values()) and name not in retired]
        if counted and (fresh := [zone.name for zone in zones if zone.name not in self.zones]):
            log.warning(
                "zone %s is new and counts from 0, while %s has totals and is not in the config; "
                "if one was renamed, give it `renamed_from: OLD NAME` and its totals follow",
                *(", ".join(map(repr, group)) for group in (fresh, counted)),
            )
        for record in gone.values():
            record.edges = record.edges and _WAS + record.edges.removeprefix(_WAS)
        for zone in zones:
            self.zone(zone.name).edges = _edges(zone)
        return renames

    def _is_another(self, zone: ZoneConfig) -> bool:
        """Whether it has the name of a zone that was removed, but not its place."""
        edges = record.edges if (record := self.zones.get(zone.name)) else None
        return bool(edges and edges.startswith(_WAS) and edges != _WAS + _edges(zone))

    def _retire(self, zone: ZoneConfig) -> tuple[str, str]:
        name = zone.name
        names = (f"{name[:50]} (removed {number})" for number in itertools.count(1))
        retired = next(one for one in names if one not in self.zones)
        self.zones[retired] = self.zones.pop(name)
        if zone.renamed_from:
            return name, retired
        log.warning(
            "zone %r is not where the removed zone of that name was, so it counts from 0; "
            "if it is the same machine, give it `renamed_from: %s`",
            *(name, retired),
        )
        return name, retired

    def _rename(self, old: str, new: str, gone: dict[str, ZoneRecord]) -> tuple[str, str]:
        record = gone.pop(old)
        self.zone(new).add(self.zones.pop(old))
        log.warning("zone %r was named %r, and keeps its %d cycles", new, old, sum(record.totals.values()))
        return old, new


def _edges(zone: ZoneConfig) -> str:
    return " ".join(f"{edge:g}" for edge in (*zone.rect, *(zone.line or ())))
