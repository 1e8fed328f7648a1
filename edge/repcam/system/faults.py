"""A short file of warnings, errors and crashes, since Raspberry Pi OS forgets its log at each reboot."""

import logging
import logging.handlers
import queue
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from repcam.errors import RepcamError
from repcam.system.files import write_private
from repcam.system.log import RateLimit

KEPT, _LONGEST = 200, 400  # lines, and characters in each
# systemd restarts a failing service every ten seconds, which must not push all else out.
_AGAIN_AFTER, _RECENT = timedelta(minutes=10), 4
_FAULTS, _RUNNING = "faults.log", "running"
_FLUSH_S = 2.0


def read_faults(folder: Path) -> list[str]:
    """The oldest first. Each is a time, a space and the text."""
    with suppress(OSError):
        return (folder / _FAULTS).read_text("utf-8", "replace").splitlines()
    return []


def add_fault(folder: Path, text: str) -> None:
    now, lines = datetime.now().astimezone(), read_faults(folder)
    text = " ".join(text.split())[:_LONGEST].encode(errors="backslashreplace").decode()
    for time, _, said in (line.partition(" ") for line in lines[-_RECENT:]):
        with suppress(ValueError, TypeError):
            if said == text and abs(now - datetime.fromisoformat(time)) < _AGAIN_AFTER:
                return
    lines.append(f"{now.isoformat(timespec='seconds')} {text}")
    with suppress(OSError):  # the log has it too
        write_private(folder / _FAULTS, "".join(f"{line}\n" for line in lines[-KEPT:]).encode())


def note_kill(folder: Path, cause: str | None) -> None:
    """For when the daemon has gone, if it had no time to say why. With no cause, it was told to go."""
    with suppress(OSError):
        (folder / _RUNNING).unlink()
        if cause:
            add_fault(folder, f"repcam was killed: {cause}")


class _Handler(logging.handlers.QueueHandler):
    def prepare(self, record: logging.LogRecord) -> str:
        return record.getMessage()

    def handleError(self, record: logging.LogRecord) -> None:
        """A card that hangs fills the queue, and loses the rest."""


@contextmanager
def keeping_faults(folder: Path) -> Iterator[None]:
    """Keeps what is logged, from a thread of its own so that a slow card holds nothing up."""
    waiting: queue.Queue[str | None] = queue.Queue(KEPT)
    if (folder / _RUNNING).exists():
        add_fault(folder, "repcam was not shut down: the power failed, or it was killed")
    with suppress(OSError):
        write_private(folder / _RUNNING, b"")

    def keep() -> None:
        while (text := waiting.get()) is not None:
            add_fault(folder, text)

    (writer := threading.Thread(target=keep, name="faults", daemon=True)).start()
    (handler := _Handler(waiting)).setLevel(logging.WARNING)
    handler.addFilter(RateLimit(tells_held=False))
    logging.getLogger().addHandler(handler)
    try:
        yield
    except Exception as error:
        with suppress(queue.Full):
            waiting.put_nowait(f"repcam stopped: {_cause(error)}")
        raise
    finally:
        logging.getLogger().removeHandler(handler)
        with suppress(queue.Full):
            waiting.put_nowait(None)
        writer.join(_FLUSH_S)
        with suppress(OSError):
            (folder / _RUNNING).unlink()


def _cause(error: Exception) -> str:
    """Of an error that we did not foresee only the place is told, as its text could hold a password."""
    if isinstance(error, RepcamError | OSError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
