"""The messages that wait to be sent. As a note in the journal, they outlast an outage and a restart."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import msgspec
from msgspec import Struct

from repcam.config.schema import News, NotifyConfig
from repcam.journal.journal import Journal

NOTE = "messages"
MOST = 200


class Message(Struct, frozen=True, array_like=True):
    kind: News
    at: int
    text: str
    since: int = 0
    """A summary is of the time from this to `at`. It is made as it is sent."""


class Contents(Struct, omit_defaults=True):
    waiting: list[tuple[Message, list[str]]] = []
    """Each with the names of those who have yet to get it."""
    dropped: dict[str, int] = {}
    faults: dict[str, str] = {}
    """Those that have been told, and are not yet over."""
    summarised_until: int = 0

    def add(self, message: Message, receivers: Sequence[NotifyConfig]) -> None:
        if names := [one.name for one in receivers if message.kind in one.send]:
            self.waiting.append((message, names))
        if len(self.waiting) > MOST:  # alarms make room first, as they are many and soon stale
            oldest = next((at for at, (one, _) in enumerate(self.waiting) if one.kind == "alarms"), 0)
            for name in self.waiting.pop(oldest)[1]:
                self.dropped[name] = self.dropped.get(name, 0) + 1

    def of(self, name: str) -> list[Message]:
        return [message for message, names in self.waiting if name in names]

    def remove(self, name: str, sent: Sequence[Message], dropped: int) -> None:
        for message, names in self.waiting:
            if name in names and any(message is one for one in sent):
                names.remove(name)
        self.dropped[name] = self.dropped.get(name, 0) - dropped
        self.keep_for([name for _, names in self.waiting for name in names])

    def rename(self, new: Mapping[str, str]) -> None:
        self.waiting = [(one, list({new.get(name, name) for name in names})) for one, names in self.waiting]

    def keep_for(self, wanted: Sequence[str]) -> None:
        waiting = ((message, [name for name in names if name in wanted]) for message, names in self.waiting)
        self.waiting = [one for one in waiting if one[1]]
        self.dropped = {name: count for name, count in self.dropped.items() if name in wanted and count > 0}


class Tray:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._lock, self._contents = journal, threading.Lock(), Contents()
        with suppress(msgspec.DecodeError):
            self._contents = msgspec.json.decode(journal.note(NOTE), type=Contents)

    @contextmanager
    def opened(self) -> Iterator[Contents]:
        """Only briefly, since the frames' thread adds the alarms."""
        with self._lock:
            yield self._contents
            self._journal.set_note(NOTE, msgspec.json.encode(self._contents).decode())
