"""The names that the user gives to a recording's groups and bouts, by `--name` or at the prompt."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import click

from repcam.errors import InputError
from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE

LEFT_OUT = "-"
_RANGE = r"\d{1,9}(?:-\d{1,9})?"
_TARGET = re.compile(rf"\s*(\d{{1,9}})(?:\.({_RANGE}(?:, ?{_RANGE})*))?\s*")
_Answer = TypeVar("_Answer")


class Naming(NamedTuple):
    """Groups, and the bouts within each, are numbered from 1."""

    group: int
    bouts: list[range]
    """Empty for the whole group."""
    name: str


def parse(text: str) -> Naming:
    target, _, name = text.partition("=")
    if not (found := _TARGET.fullmatch(target)) or not name.strip():
        raise InputError(
            f"--name {text}: give a group or some of its bouts, and a name, such as 1=sawing or "
            f"1.3-5,8=sanding; the name {LEFT_OUT} leaves them out"
        )
    ends = [sorted(map(int, part.split("-"))) for part in found[2].split(",")] if found[2] else []
    return Naming(int(found[1]), [range(pair[0], pair[-1] + 1) for pair in ends], _name(name))


def check(naming: Naming, sizes: Sequence[int]) -> Naming:
    """`sizes` are the groups' numbers of bouts."""
    group = naming.group
    if not 1 <= group <= len(sizes):
        raise InputError(f"--name {group}=...: the groups are numbered 1 to {len(sizes)}")
    size = sizes[group - 1]
    if beyond := [end for part in naming.bouts for end in (part[0], part[-1]) if not 1 <= end <= size]:
        raise InputError(f"--name {group}.{beyond[0]}=...: that group's bouts are numbered 1 to {size}")
    return naming


def ask(sizes: Sequence[int]) -> list[Naming]:
    click.echo(f"Give no name to leave a group out, and {IGNORE} to have it turned away.", err=True)
    namings = [
        Naming(group, [], name)
        for group in range(1, len(sizes) + 1)
        if (name := _prompt(f"Name of group {group}", _group_name))
    ]
    click.echo(
        f"To split a group, name some of its bouts, as in 1.3-5,8=sanding. 1.2={LEFT_OUT} leaves one out.",
        err=True,
    )
    while naming := _prompt(
        "Bouts and their name, or Enter to build", lambda text: check(parse(text), sizes)
    ):
        namings.append(naming)
    return namings


def name_bouts(namings: Sequence[Naming], sizes: Sequence[int]) -> list[list[str]]:
    """For each group, its bouts' names. A bout's own name holds over its group's, and otherwise the last."""
    names = [[LEFT_OUT] * size for size in sizes]
    for group, bouts, name in sorted(namings, key=lambda naming: bool(naming.bouts)):
        for part in bouts or [range(1, sizes[group - 1] + 1)]:
            names[group - 1][part.start - 1 : part.stop - 1] = [name] * len(part)
    return names


def _prompt(question: str, read: Callable[[str], _Answer]) -> _Answer | None:
    """Asks again after a slip, since reading the recording anew takes long."""
    while text := click.prompt(question, "", show_default=False, err=True).strip():
        try:
            return read(text)
        except InputError as error:
            click.echo(str(error).removeprefix("--name "), err=True)
    return None


def _group_name(typed: str) -> str:
    if "=" in typed and _TARGET.fullmatch(typed.partition("=")[0]):
        raise InputError("give this group's name, or none; single bouts come after the last group")
    return _name(typed)


def _name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if name.casefold() in (IDLE, UNKNOWN) or not name.isprintable():
        raise InputError(f"{name!r} cannot name an activity; choose another name")
    return name
