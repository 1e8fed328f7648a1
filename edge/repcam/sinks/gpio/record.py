"""A note of the claimed lines, from which another process can switch them off once this one is killed."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from repcam.errors import RepcamError
from repcam.sinks.gpio.lines import Line, Output, PinError
from repcam.system.files import replacing


class _Record(msgspec.Struct):
    format: int
    lines: list[tuple[Line, bool]]


def write_record(path: Path, lines: Iterable[tuple[Line, bool]]) -> None:
    """Each line comes with whether its off level is high."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(_Record(1, list(lines))))


def switch_off_recorded(path: Path) -> None:
    """Tries every line, whatever becomes of the others."""
    if not path.exists():
        return
    try:
        record = msgspec.json.decode(path.read_bytes(), type=_Record)
    except msgspec.DecodeError as error:
        raise RepcamError(f"{path}: damaged ({error}); start repcam, which switches its pins off") from None
    failures = []
    for line, off_is_high in record.lines:
        try:
            Output(line, off_is_high=off_is_high).release()
        except (PinError, OSError) as error:
            failures.append(str(error))
    if failures:
        raise PinError("\n".join(failures))
    path.unlink()
