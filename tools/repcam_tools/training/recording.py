"""One long recording in place of a folder: its bouts are sorted into groups, which the user names."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import click

from repcam.bundle.clips import Clip
from repcam.clip.video import trace_video
from repcam.errors import InputError
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, mask_settings
from repcam.training.grouping import bout_vector, group_bouts, spread
from repcam.training.rhythms import MARGIN_S, find_rhythms
from repcam_tools.training.bout_list import list_group
from repcam_tools.training.bout_names import LEFT_OUT, ask, check, name_bouts, parse
from repcam_tools.training.reading import remake_examples

_MOST_CLIPS, _LONGEST_CLIP_S = 12, 60.0


def read_recording(path: Path, recipe: Recipe, given: Sequence[str]) -> list[Example]:
    """`given` are the values of `--name`. With none, it asks at a terminal."""
    namings = [parse(text) for text in given]
    click.echo(f"Reading {path} as one long recording", err=True)
    trace = trace_video(path, mask_settings(recipe), recipe.colour)
    if not (bouts := sorted(find_rhythms(trace))):
        raise InputError(f"{path}: holds no repeating work; film ten cycles in a row, from a fixed place")
    groups = group_bouts([bout_vector(trace.between(one.start_s, one.end_s), one.box) for one in bouts])
    click.echo("Each bout has its number, when it begins, and its cycles x the time of one.", err=True)
    width = shutil.get_terminal_size().columns
    for number, group in enumerate(groups, 1):
        click.echo(list_group(number, [bouts[index] for index in sorted(group)], width), err=True)
    sizes = [len(group) for group in groups]
    namings = ask(sizes) if not namings and sys.stdin.isatty() else [check(one, sizes) for one in namings]
    names = name_bouts(namings, sizes)
    if not (counts := Counter(name for name in chain(*names) if name != LEFT_OUT)):
        raise InputError(
            f"{path}: look at those times in it, and name the groups with `--name 1=sawing`, "
            "or some of their bouts with `--name 1.3-5=sanding`"
        )
    named = ", ".join(f"{count} {name}" for name, count in counts.items())
    click.echo(f"Bouts: {named}, {len(bouts) - counts.total()} left out", err=True)
    clips = []
    for name, index in chain.from_iterable(map(_chosen, groups, names)):
        bout = bouts[index]
        end_s = min(bout.end_s, bout.start_s + max(_LONGEST_CLIP_S, 10 * bout.cycle_s))
        part = trace.between(bout.start_s - MARGIN_S, end_s + MARGIN_S)
        clips.append(Clip(f"{name}/{path.name} at {bout.start_s:.1f} s", name, part))
    return remake_examples(clips, recipe)


def _chosen(group: Sequence[int], names: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Some bouts of each name, so that a few split off from hundreds are used. `names` are in time order."""
    name_of = dict(zip(sorted(group), names, strict=True))
    for name in dict.fromkeys(names):
        if name != LEFT_OUT:
            alike = [index for index in group if name_of[index] == name]
            yield from ((name, index) for index in spread(alike, _MOST_CLIPS))
