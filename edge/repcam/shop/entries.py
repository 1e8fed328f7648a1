"""What an operator or an MES can enter. docs/reference/http.md gives each as JSON."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from repcam.config.schema import IdealCycle, Name, PartsPerCycle, Quantity
from repcam.errors import InputError

_MOST_PARTS = 1_000_000
Id = Annotated[str, Meta(pattern=r"\A[!-~]{1,64}\Z")]
Note = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]{0,200}\Z")]


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Id
    """Chosen by the sender, so that a request can be sent again."""
    zone: str
    at: str | None = None
    note: Note = ""


class JobEntry(Entry, frozen=True, kw_only=True):
    job: Name | None
    parts_per_cycle: PartsPerCycle | None = None
    ideal_cycle_s: IdealCycle | None = None
    quantity: Quantity | None = None
    replaces: Id | None = None


class ReasonEntry(Entry, frozen=True, kw_only=True):
    reason: Name | None
    split: bool = False


class ScrapEntry(Entry, frozen=True, kw_only=True):
    parts: Annotated[float, Meta(gt=0, le=_MOST_PARTS)]
    reason: Name


class CorrectionEntry(Entry, frozen=True, kw_only=True):
    parts: Annotated[float, Meta(ge=-_MOST_PARTS, le=_MOST_PARTS)]

    def __post_init__(self) -> None:
        if not (self.parts and self.note.strip()):
            raise ValueError("a correction needs `parts` other than 0, and a `note` that says why")


KINDS: dict[str, type[Entry]] = {
    "jobs": JobEntry,
    "reasons": ReasonEntry,
    "scrap": ScrapEntry,
    "corrections": CorrectionEntry,
}


def read_entry(kind: str, body: object) -> Entry:
    try:
        return msgspec.convert(body, KINDS[kind])
    except msgspec.ValidationError as error:
        raise InputError(f"The entry is not as expected: {error}") from None
