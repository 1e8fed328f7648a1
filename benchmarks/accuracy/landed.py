"""Holds a figure against the one that a page of the manual gives for it. Lower must be better."""

from pathlib import Path

from benchmarks.accuracy.lab import Figure

_SLACK = 0.01  # processors round differently, which can move a count by one


def complaint(figure: Figure, page: Path) -> str | None:
    rows = (
        [cell.strip(" *") for cell in line.split("|")[1:-1]] for line in page.read_text("utf-8").splitlines()
    )
    landed = next((row[-1] for row in rows if row[:1] == [figure.measure]), None)
    if landed is None:
        return f"{page} has no row for {figure.measure!r}"
    if float(figure.value) > float(landed) + _SLACK:
        return f"{figure.measure} is {figure.value}, and {page} says {landed}"
    return None
