"""The one place where FFmpeg opens something to read."""

from typing import Any

import av
from av.container import InputContainer

# Cameras write titles in any encoding. Before version 19, PyAV refuses those unless told otherwise.
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_container(
    url: str,
    *,
    format: str | None = None,
    options: dict[str, str] | None = None,
    timeout: tuple[float, float] | None = None,
) -> InputContainer:
    """`timeout` is in seconds, for opening and for each read."""
    return av.open(url, "r", format=format, options=options, timeout=timeout, **_ANY_METADATA)
