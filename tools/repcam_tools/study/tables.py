"""A table of questions or of their answers, and its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

_Cell = TypeVar("_Cell")


@dataclass(frozen=True)
class Table(Generic[_Cell]):
    title: str
    note: str
    across: str
    """What the columns are."""
    columns: list[str]
    rows: Mapping[str, list[_Cell]]
    is_series: bool = False
    """The columns are steps of one quantity, so it is plotted as lines."""
    unit: str = "accuracy"


def in_text(table: Table[float]) -> str:
    rows = [[table.across, *table.columns]]
    rows += [[label, *(f"{value:.2f}" for value in values)] for label, values in table.rows.items()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in rows]
    return "\n".join([f"{table.title} ({table.unit})", table.note, *lines])
