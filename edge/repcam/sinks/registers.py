"""Gives each zone and activity its Modbus registers for good, so that a PLC never reads another's."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from repcam.config.schema import Activities
from repcam.sinks.state import Registers

BLOCK, MOST_BLOCKS, MOST_ACTIVITIES = 100, 64, 35


def allot(note: str, renames: Sequence[tuple[str, str]], activities: Activities) -> dict[str, Registers]:
    """`note` is the last result, in JSON. What has gone keeps its place until there is no other."""
    allotted: dict[str, Registers] = {}
    with suppress(msgspec.DecodeError):
        allotted = msgspec.json.decode(note, type=dict[str, Registers])
    for old, new in renames:
        if old in allotted:
            allotted[new] = allotted.pop(old)
    for zone, names in activities.items():
        known = allotted.pop(zone) if zone in allotted else Registers(_free_address(allotted, activities), ())
        allotted[zone] = Registers(known.address, _with(list(known.activities), names))
    return allotted


def _free_address(allotted: dict[str, Registers], activities: Activities) -> int:
    taken = {one.address for one in allotted.values()}
    if (address := max(taken, default=0) + BLOCK) <= MOST_BLOCKS * BLOCK:
        return address
    if unused := set(range(BLOCK, address, BLOCK)) - taken:
        return min(unused)
    return allotted.pop(next(zone for zone in allotted if zone not in activities)).address


def _with(known: list[str], names: Sequence[str]) -> tuple[str, ...]:
    for name in (name for name in names if name not in known):
        gone = [place for place, one in enumerate(known) if one not in names]
        if gone and len(known) >= MOST_ACTIVITIES:
            known[gone[0]] = name
        else:
            known.append(name)
    return tuple(known)
