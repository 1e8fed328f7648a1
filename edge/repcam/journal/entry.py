"""An event as other programs read it: one line of JSON."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal, NamedTuple

import msgspec

from repcam.events import Alarm, Cycle, Event, Inside

Fields = dict[str, Any]
"""An event's keys, but for its numbers."""


Topic = Literal["event", "cycle", "alarm"]
"""Starts and stops are events. Readers of those expect nothing else, so the rest is kept apart."""


class Entry(NamedTuple):
    position: int
    """Its place in the journal's order. Only starts and stops have a `seq`, so theirs has no gaps."""
    is_cycle: bool
    line: bytes

    @property
    def topic(self) -> Topic:
        if self.is_cycle:
            return "cycle"
        return "alarm" if self.line.startswith(b'{"event": "alarm"') else "event"


def fields_of(event: Event | Alarm, device: str, time: datetime) -> Fields:
    values = {one.name: getattr(event, one.name) for one in fields(event)}
    if isinstance(event, Cycle):
        del values["template"]
        values |= {"duration_s": event.ended_t - event.began_t} | _inside(values.pop("inside"))
    stamp = {"time": time.isoformat(timespec="milliseconds"), "device": device}
    return {"event": type(event).__name__.lower()} | _rounded(values) | stamp


def _inside(inside: Inside) -> Fields:
    found: Fields = {"odd": bool(inside.why)} | ({"why": inside.why} if inside.why else {})
    if inside.steps is not None:
        found |= {"steps": [_rounded(step._asdict()) for step in inside.steps], "left_out": inside.left_out}
    return found | (inside.rep._asdict() if inside.rep else {})


def _rounded(values: Fields) -> Fields:
    return {key: round(float(v), 3) if isinstance(v, float) else v for key, v in values.items()}


@dataclass
class Numbers:
    """The last that were given out."""

    position: int = 0
    seq: int = 0
    bouts: dict[str, int] = field(default_factory=dict)
    """By zone. A bout is known by the `seq` of its start."""

    def give(self, events: Iterable[Fields], least_seq: int = 0) -> list[Entry]:
        return [self._entry(fields, least_seq) for fields in events]

    def _entry(self, fields: Fields, least_seq: int) -> Entry:
        kind, zone = fields["event"], fields["zone"]
        head = {"event": kind}
        self.position += 1
        if kind in ("start", "stop"):
            head["seq"] = self.seq = max(self.seq + 1, least_seq)
        if kind == "start":
            self.bouts[zone] = self.seq
        bout = {} if kind == "alarm" else {"bout": fields.get("bout", self.bouts.get(zone))}
        line = msgspec.json.encode(head | fields | bout)
        return Entry(self.position, kind == "cycle", msgspec.json.format(line, indent=0))
