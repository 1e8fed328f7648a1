"""Tells which stored totals belong to which zone of a new config. docs/reference/files.md gives the rules."""

import itertools
import json
import logging
from collections.abc import Collection, Sequence

from repcam.config.schema import ZoneConfig
from repcam.journal.ledger import Ledger, ZoneRecord

_WAS = "was "
_CLAIMED = "claimed"  # the note with each `renamed_from` that has done its work

log = logging.getLogger(__name__)


def adopt_zones(ledger: Ledger, zones: Sequence[ZoneConfig]) -> list[tuple[str, str]]:
    """Moves each record to its zone's name. Returns the old and new names, to be applied in this order."""
    spent = json.loads(ledger.notes.get(_CLAIMED, "{}"))
    claims = {zone.name: zone.renamed_from for zone in zones if zone.renamed_from != spent.get(zone.name)}
    owners, names = _owners(ledger.zones, zones, claims), [zone.name for zone in zones]
    _warn_of_fresh_zones(ledger.zones, names, owners)
    # A name is cleared before it is given anew, so that two zones can swap theirs.
    aside: dict[str, str] = {}
    for name in (name for name in names if name in ledger.zones and owners.get(name) != name):
        aside[name] = _spare_name(name, [*ledger.zones, *aside.values()])
    renames = [*aside.items(), *((aside.get(old, old), new) for old, new in owners.items() if old != new)]
    for old, record in ledger.zones.items():
        cycles, new = sum(record.totals.values()), owners.get(old)
        if new and new != old:
            log.warning("zone %r was named %r, and keeps its %d cycles", new, old, cycles)
        elif old in aside and old not in owners.values():
            log.warning(
                "zone %r is not where the removed zone of that name was, so it counts from 0; "
                "if it is the same machine, give it `renamed_from: %s`",
                *(old, aside[old]),
            )
    waiting = [old for old in claims.values() if old in owners and claims.get(owners[old]) != old]
    for old, new in renames:
        ledger.zone(new).add(ledger.zones.pop(old))
    for record in ledger.zones.values():
        record.edges = record.edges and _WAS + record.edges.removeprefix(_WAS)
    for zone in zones:
        ledger.zone(zone.name).edges = _edges(zone)
    spent = {zone.name: zone.renamed_from for zone in zones if zone.renamed_from not in (None, *waiting)}
    ledger.notes[_CLAIMED] = json.dumps(spent)
    return renames


def _owners(
    records: dict[str, ZoneRecord], zones: Sequence[ZoneConfig], claims: dict[str, str | None]
) -> dict[str, str]:
    """The zone that each record goes to, by the surest sign first."""
    names = {zone.name for zone in zones}
    owners = {zone.name: zone.name for zone in zones if _lay_at(records.get(zone.name), zone)}
    for name, old in claims.items():
        if old in records and old not in owners and not (name in owners and old in names):
            owners[old] = name
        elif old == _spare_name(name, records) and name in records:  # before it is even set aside
            owners.setdefault(name, name)
    lost = [zone for zone in zones if zone.name not in owners.values()]
    places = {
        alike[0]: zone.name
        for zone in lost
        if len(alike := [old for old in records if old not in owners and _lay_at(records[old], zone)]) == 1
        and sum(_edges(other) == _edges(zone) for other in lost) == 1
        and (_is_in_use(records[alike[0]]) or zone.name in owners or not _is_in_use(records.get(zone.name)))
    }
    for old, name in places.items():
        if old not in names or old in (*places.values(), *owners.values()):
            owners[old] = name
        else:
            log.warning(
                "zone %r lies where %r did, but the totals stay with the name; if it is that machine, "
                "take %r out of the config for one reload, and give %r `renamed_from: %s`",
                *(name, old, old, name, old),
            )
    # What is left of a zone in use has moved, unless another zone in use has come to bear its name.
    taken = {name for old, name in owners.items() if old != name and _is_in_use(records[old])}
    moved = (name for name in names - taken - owners.keys() if _is_in_use(records.get(name)))
    return owners | {name: name for name in moved}


def _lay_at(record: ZoneRecord | None, zone: ZoneConfig) -> bool:
    return bool(record and record.edges and record.edges.removeprefix(_WAS) == _edges(zone))


def _is_in_use(record: ZoneRecord | None) -> bool:
    """Whether the last config had it, as far as is known."""
    return bool(record and not (record.edges or "").startswith(_WAS))


def _warn_of_fresh_zones(records: dict[str, ZoneRecord], names: list[str], owners: dict[str, str]) -> None:
    left = [old for old, one in records.items() if any(one.totals.values()) and old not in (*owners, *names)]
    if left and (fresh := [name for name in names if name not in (*records, *owners.values())]):
        log.warning(
            "zone %s is new and counts from 0, while %s has totals and is not in the config; "
            "if one was renamed, give it `renamed_from: OLD NAME` and its totals follow",
            *(", ".join(map(repr, group)) for group in (fresh, left)),
        )


def _spare_name(name: str, taken: Collection[str]) -> str:
    names = (f"{name[:50]} (removed {number})" for number in itertools.count(1))
    return next(one for one in names if one not in taken)


def _edges(zone: ZoneConfig) -> str:
    return " ".join(f"{edge:g}" for edge in (*zone.rect, *(zone.line or ())))
