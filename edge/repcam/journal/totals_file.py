"""Reads the totals.json that release 0.1.0 kept."""

from typing import Annotated, Literal

import msgspec

from repcam.journal.entry import Numbers
from repcam.journal.ledger import Ledger

NAME = "totals.json"

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


class _Stored(msgspec.Struct):
    format: Literal[1] = 1
    seq: _Count = 0
    totals: dict[str, dict[str, _Count]] = {}
    last_counts: dict[str, _Count] = {}


def parse_totals(data: bytes) -> Ledger:
    """Raises ValueError or msgspec.DecodeError if it is damaged."""
    stored = msgspec.json.decode(data, type=_Stored)
    ledger = Ledger(Numbers(seq=stored.seq))
    for name, totals in stored.totals.items():
        ledger.zone(name).totals = totals
    for name, count in stored.last_counts.items():
        ledger.zone(name).last_count = count
    return ledger
