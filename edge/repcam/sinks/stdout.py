"""Event lines on standard output, each at most once, and only once the journal has it."""

import logging
import threading
from collections.abc import Collection

from repcam.errors import RepcamError
from repcam.journal.entry import Topic
from repcam.journal.journal import Journal
from repcam.sinks.sink import Sink, SinkStatus
from repcam.system.log import write_line

_FLUSH_S = 2.0

log = logging.getLogger(__name__)


class StdoutSink(Sink):
    def __init__(self, journal: Journal, *, live: bool, topics: Collection[Topic]) -> None:
        """A camera is watched on whatever becomes of the lines; a file's run fails without them."""
        self._journal, self._live, self._topics = journal, live, topics
        self._failure: str | None = None
        self._closing, self._bell = False, threading.Event()
        self._cursor = journal.cursor("stdout", self._bell.set, lasting=False, cycles="cycle" in topics)
        self._thread = threading.Thread(target=self._print, name="stdout", daemon=True)
        self._thread.start()

    def status(self) -> SinkStatus:
        if self._failure and not self._live:
            raise RepcamError(self._failure)
        return SinkStatus(busy=self._cursor.place < self._journal.position)

    def close(self) -> None:
        self._closing = True
        self._bell.set()
        self._thread.join(_FLUSH_S)
        if self._thread.is_alive() or self._cursor.overrun:
            self._fail("it is blocked")
        self.status()

    def _print(self) -> None:
        while True:
            self._bell.clear()
            closing = self._closing
            while entries := self._cursor.read(100):
                for entry in entries:
                    try:
                        if entry.topic in self._topics:
                            write_line(1, entry.line)
                    except OSError as error:
                        self._fail(str(error.strerror))
                    self._cursor.place = entry.position
            if closing:
                return
            self._bell.wait()

    def _fail(self, cause: str) -> None:
        self._failure = f"events could not be written to standard output ({cause})"
        if self._live:
            log.warning("%s", self._failure)
