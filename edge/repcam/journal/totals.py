"""Each zone's counts: as they stand, and as the disk has them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from repcam.events import Cycle, Event, Start, Stop
from repcam.journal.entry import Fields, fields_of
from repcam.journal.ledger import Ledger


class Totals:
    def __init__(self, ledger: Ledger) -> None:
        self.saved: dict[str, dict[str, int]] = {}
        self.renames = 0
        """How many there have been, by which a commit tells that its zones' names are out of date."""
        self._ledger = ledger

    def count(self, event: Event, device: str, now: datetime) -> None:
        zone = self._ledger.zone(event.zone)
        if isinstance(event, Stop):
            zone.last_count, zone.open_bout = event.count, None
        else:
            zone.open_bout = fields_of(_stop_after(event, zone.open_bout), device, now)
        if isinstance(event, Cycle):
            zone.totals[event.activity] = zone.totals.get(event.activity, 0) + 1

    def of(self, zone: str) -> tuple[dict[str, int], int]:
        record = self._ledger.zones.get(zone)
        return (dict(record.totals), record.last_count) if record else ({}, 0)

    def note_saved(self, stored: Ledger) -> None:
        self.saved = {name: dict(zone.totals) for name, zone in stored.zones.items()}

    def rename_saved(self, renames: Sequence[tuple[str, str]]) -> None:
        for old, new in renames:
            moved = Counter(self.saved.pop(old, {}))
            self.saved[new] = dict(moved + Counter(self.saved.get(new)))
        self.renames += len(renames)


def _stop_after(event: Start | Cycle, so_far: Fields | None) -> Stop:
    began_t = so_far["began_t"] if so_far and isinstance(event, Cycle) else event.began_t
    count, ended_t = (event.count, event.ended_t) if isinstance(event, Cycle) else (0, event.t)
    duration_s = max(ended_t - began_t, 0.0)
    cadence_hz = count / duration_s if count and duration_s else None
    return Stop(
        "shutdown", event.activity, event.zone, event.t, duration_s, count, cadence_hz, began_t, ended_t
    )
