"""The bodies of requests, read within limits, and of answers."""

from collections.abc import Iterator
from typing import BinaryIO, TypeVar

import msgspec
from bottle import request, response

from repcam.web.refusal import RefusalError

T = TypeVar("T")

_JSON_BYTES, _CHUNK = 64 << 10, 64 << 10


def read_body(limit: int) -> Iterator[bytes]:
    """Refuses at once if it is too large, and reads as it is iterated."""
    if request.chunked or request.content_length < 0:
        raise RefusalError("The request must state its length.", 411)
    if request.content_length > limit:
        size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} kB"
        raise RefusalError(f"That is too large; the limit is {size}.", 413)
    return _chunks(request.environ["wsgi.input"], request.content_length)


def read_json(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(b"".join(read_body(_JSON_BYTES)), type=kind)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise RefusalError(f"The request is not as expected: {error}") from None


def answer(value: object, status: int = 200) -> bytes:
    response.status, response.content_type = status, "application/json"
    return msgspec.json.encode(value, enc_hook=float)


def _chunks(body: BinaryIO, length: int) -> Iterator[bytes]:
    while length:
        if not (chunk := body.read(min(length, _CHUNK))):
            raise RefusalError("The upload broke off, so nothing has changed.")
        length -= len(chunk)
        yield chunk
