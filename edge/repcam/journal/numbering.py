"""The events that wait for their numbers."""

import logging
import time
from collections import deque
from copy import deepcopy

from repcam.journal.entry import Entry, Fields
from repcam.journal.ledger import Ledger

log = logging.getLogger(__name__)


class Numbering:
    """Numbers are given on a draft of the ledger, since they hold only if that draft is saved."""

    def __init__(self, ledger: Ledger, room: int) -> None:
        self.pending: deque[Fields] = deque(maxlen=room)
        self.least_seq = 0
        self._ledger = ledger

    def add(self, fields: Fields) -> None:
        if len(self.pending) == self.pending.maxlen:
            log.warning("the journal's disk does not keep up; dropping the oldest events")
        self.pending.append(fields)

    def take(self) -> list[Fields]:
        events = list(self.pending)
        self.pending.clear()
        return events

    def skip_past(self, seq: int) -> None:
        self.least_seq = max(self.least_seq, seq + 1)

    def give(self, events: list[Fields], draft: Ledger) -> list[Entry]:
        entries = draft.numbers.give(events, self.least_seq)
        for name, zone in draft.zones.items():
            if zone.open_bout:
                zone.open_bout["bout"] = draft.numbers.bouts.get(name)
        return entries

    def give_from_clock(self, events: list[Fields], draft: Ledger) -> list[Entry]:
        """Once the draft could not be saved: a later run cannot learn which numbers this one used."""
        draft.numbers = deepcopy(self._ledger.numbers)
        return draft.numbers.give(events, max(self.least_seq, clock_ms()))


def clock_ms() -> int:
    return time.time_ns() // 1_000_000
