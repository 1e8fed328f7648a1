"""When a recording was made, as far as its file tells."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from repcam.sources.tracks import open_file


def recorded_at(path: Path) -> tuple[int | None, int]:
    """When it began and how long it is, in milliseconds. A camera with no clock states 1904 or 1970."""
    with open_file(path) as container:
        stated, length = container.metadata.get("creation_time", ""), (container.duration or 0) // 1000
    with suppress(ValueError):
        if 2000 < (began := datetime.fromisoformat(stated)).year < 2200:
            return round(1000 * began.timestamp()), length
    return None, length
