"""Diagnostics on standard error, which can neither hold up the daemon nor wear out the card."""

import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

MAX_WAITING_LINES = 10_000
BURST, REFILL_S = 5, 600.0
_FLUSH_S = 2.0
_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}


def write_line(descriptor: int, line: bytes) -> None:
    """Past Python's buffers, whose lock a blocked thread would hold when the process wants to end."""
    line += b"\n"
    while line:
        line = line[os.write(descriptor, line) :]


class LineWriter:
    """Writes lines to a file descriptor that may be a full pipe, a closed one or a full disk."""

    def __init__(self, descriptor: int) -> None:
        self.lost = 0
        self._descriptor = descriptor
        self._lines: queue.Queue[bytes | None] = queue.Queue(MAX_WAITING_LINES)
        self._thread = threading.Thread(target=self._drain, name="log", daemon=True)
        self._thread.start()

    def write(self, line: bytes) -> None:
        try:
            self._lines.put_nowait(line)
        except queue.Full:
            self.lost += 1

    def close(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._thread.join(_FLUSH_S)

    def _drain(self) -> None:
        while (line := self._lines.get()) is not None:
            try:
                write_line(self._descriptor, line)
            except OSError:
                self.lost += 1


class RateLimit(logging.Filter):
    """Lets each kind of message through BURST times, and from then on once in REFILL_S."""

    def __init__(self, clock: Callable[[], float] = time.monotonic, *, tells_held: bool = True) -> None:
        """All handlers share a record, so only one of their limits may add to it."""
        super().__init__()
        self._clock, self._tells_held = clock, tells_held
        self._kinds: dict[tuple[str, int], tuple[float, float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "asked_for", False):
            return True
        kind, now = (record.pathname, record.lineno), self._clock()
        allowance, then, held = self._kinds.get(kind, (BURST, now, 0))
        allowance = min(allowance + (now - then) / REFILL_S, BURST)
        if allowance < 1:
            self._kinds[kind] = allowance, now, held + 1
            return False
        self._kinds[kind] = allowance - 1, now, 0
        if held and self._tells_held:
            record.msg, record.args = f"{record.getMessage()} ({held} more like it were not logged)", None
        return True


ASKED_FOR = {"asked_for": True}
"""As `extra`, exempts the answer to a user's request from the rate limit."""


class _Diagnostics(logging.Handler):
    def __init__(self, writer: LineWriter) -> None:
        super().__init__()
        self._writer, self._journal = writer, _goes_to_journal()
        self.addFilter(RateLimit())

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"<{_PRIORITIES.get(record.levelno, 7)}>" if self._journal else "repcam: "
        for line in self.format(record).splitlines():
            self._writer.write(f"{prefix}{line}".encode(errors="backslashreplace"))


def _goes_to_journal() -> bool:
    stream = os.fstat(2)
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


@contextmanager
def diagnostics() -> Iterator[logging.Logger]:
    """Sends the `logging` module's records, ours and the libraries' warnings, to standard error."""
    writer = LineWriter(2)
    handler = _Diagnostics(writer)
    logging.getLogger().addHandler(handler)
    logging.getLogger("repcam").setLevel(logging.INFO)
    try:
        yield logging.getLogger("repcam")
    finally:
        logging.getLogger().removeHandler(handler)
        writer.close()
