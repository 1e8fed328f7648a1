"""An event as other programs read it: one line of JSON, with a number."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from repcam.events import Start, Stop

Fields = dict[str, Any]
"""An event's keys, but for `seq`."""


class Entry(NamedTuple):
    seq: int
    line: bytes


def fields_of(event: Start | Stop, device: str, time: datetime) -> Fields:
    values = {key: round(float(v), 3) if isinstance(v, float) else v for key, v in asdict(event).items()}
    stamp = {"time": time.isoformat(timespec="milliseconds"), "device": device}
    return {"event": type(event).__name__.lower()} | values | stamp


def numbered(fields: Fields, seq: int) -> Entry:
    line = msgspec.json.encode({"event": fields["event"], "seq": seq} | fields)
    return Entry(seq, msgspec.json.format(line, indent=0))
