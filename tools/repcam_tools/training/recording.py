"""One long recording in place of a folder: its bouts are sorted into groups, which the user names."""

import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import click

from repcam.bundle.clips import Clip
from repcam.clip.video import trace_video
from repcam.errors import InputError
from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, mask_settings
from repcam.training.grouping import bout_vector, group_bouts, spread
from repcam.training.rhythms import MARGIN_S, Rhythm, find_rhythms
from repcam_tools.training.reading import remake_examples

_MOST_CLIPS, _LONGEST_CLIP_S, _TIMES_SHOWN = 12, 60.0, 4


def read_recording(path: Path, recipe: Recipe, given: Sequence[str]) -> list[Example]:
    """`given` are names as NUMBER=NAME. With none, it asks at a terminal."""
    names = dict(map(_parse, given))
    click.echo(f"Reading {path} as one long recording", err=True)
    trace = trace_video(path, mask_settings(recipe), recipe.colour)
    if not (bouts := find_rhythms(trace)):
        raise InputError(f"{path}: holds no repeating work; film ten cycles in a row, from a fixed place")
    groups = group_bouts([bout_vector(trace.between(one.start_s, one.end_s), one.box) for one in bouts])
    for number, group in enumerate(groups, 1):
        click.echo(f"Group {number}: {_described([bouts[index] for index in group])}", err=True)
    if beyond := [number for number in names if not 1 <= number <= len(groups)]:
        raise InputError(f"--name {beyond[0]}=...: the groups are numbered 1 to {len(groups)}")
    if not names and sys.stdin.isatty():
        names = _ask(len(groups))
    if not names:
        raise InputError(f"{path}: look at those times in it, and name the groups with `--name 1=sawing`")
    clips = []
    for number, name in sorted(names.items()):
        for bout in (bouts[index] for index in spread(groups[number - 1], _MOST_CLIPS)):
            end_s = min(bout.end_s, bout.start_s + max(_LONGEST_CLIP_S, 10 * bout.cycle_s))
            part = trace.between(bout.start_s - MARGIN_S, end_s + MARGIN_S)
            clips.append(Clip(f"{name}/{path.name} at {bout.start_s:.1f} s", name, part))
    return remake_examples(clips, recipe)


def _described(bouts: Sequence[Rhythm]) -> str:
    times = ", ".join("{}:{:02}".format(*divmod(int(bout.start_s), 60)) for bout in bouts[:_TIMES_SHOWN])
    return (
        f"{len(bouts)} bout{'s' * (len(bouts) > 1)} of about {bouts[0].cycle_s:.1f} s a cycle, as at {times}"
    )


def _ask(groups: int) -> dict[int, str]:
    click.echo(f"Give no name to leave a group out, and {IGNORE} to have it turned away.", err=True)
    typed = (
        (n, click.prompt(f"Name of group {n}", "", show_default=False, err=True))
        for n in range(1, groups + 1)
    )
    return {number: _name(name) for number, name in typed if name.strip()}


def _parse(text: str) -> tuple[int, str]:
    number, _, name = text.partition("=")
    if not number.strip().isdecimal() or not name.strip():
        raise InputError(f"--name {text}: give a group's number and its name, such as 1=sawing")
    return int(number), _name(name)


def _name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if name.casefold() in (IDLE, UNKNOWN) or not name.isprintable():
        raise InputError(f"{name!r} cannot name an activity; choose another name")
    return name
