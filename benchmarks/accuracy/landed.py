"""Holds a figure against the one that a page of the manual gives for it. Lower must be better.

A measure has a row of its own, with the figure in the last column. Or, as `ROW: COLUMN`, it has a cell in a
table of several measures. The figure comes first in its cell, and may be bold.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.accuracy.lab import Figure

_SLACK = 0.01  # processors round differently, which can move a count by one


def complaint(figure: Figure, page: Path) -> str | None:
    landed = dict(_figures(page)).get(figure.measure)
    if landed is None:
        return f"{page} has no figure for {figure.measure!r}"
    if float(figure.value) > float(landed) + _SLACK:
        return f"{figure.measure} is {figure.value}, and {page} says {landed}"
    return None


def _figures(page: Path) -> Iterator[tuple[str, str]]:
    for is_table, lines in groupby(page.read_text("utf-8").splitlines(), lambda line: line.startswith("|")):
        if not is_table:
            continue
        heads, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
        for name, *cells in rows:
            measures = [f"{name}: {head.lower()}" for head in heads[1:]]
            for measure, cell in [*zip(measures, cells, strict=True), (name, cells[-1])]:
                if number := re.match(r"\**(\d+(\.\d+)?)", cell):
                    yield measure, number[1]
