"""Joins new clips to those that a bundle keeps, as if all had been in one folder."""

import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from repcam.bundle.clips import Clip, footage_digest, read_clips
from repcam.errors import InputError
from repcam.motion.trace import MOMENT_COLUMNS
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, mask_settings
from repcam_tools.training.folder import MAX_CLASSES, MAX_CLIPS, ClipFile
from repcam_tools.training.reading import group_names, read_folder, remake_examples


def add_folder(
    bundle: Path, root: Path, asked: Recipe | None, groups: str | None
) -> tuple[Recipe, list[Example]]:
    """The bundle's recipe, with the examples of its clips and the folder's together."""
    recipe, old = read_clips(bundle)
    if asked and asked != recipe:
        raise InputError(f"{bundle}: was built with another recipe; leave out --recipe, or build it afresh")
    if any(clip.trace.moments.shape[1:] != (len(mask_settings(recipe)), MOMENT_COLUMNS) for clip in old):
        raise InputError(f"{bundle}: its traces do not fit its recipe; build it afresh from the clips")
    if groups is None and any(clip.group for clip in old):
        raise InputError(
            f"{bundle}: was built with --groups; give --groups again, for old and new clips alike"
        )
    names = group_names([ClipFile(bundle / clip.name, clip.name, clip.activity) for clip in old], groups)
    old = [clip._replace(group=name) for clip, name in zip(old, names, strict=True)]

    new = read_folder(root, recipe, groups)
    kept = _not_among(old, [example.clip for example in new])
    taken = {clip.name for clip in kept}
    new = [example._replace(clip=_renamed(example.clip, taken)) for example in new]
    clips = kept + [example.clip for example in new]
    if len(clips) > MAX_CLIPS or len({clip.activity for clip in clips}) > MAX_CLASSES:
        raise InputError(
            f"{bundle}: can hold at most {MAX_CLIPS} clips of {MAX_CLASSES} activities; add fewer"
        )
    print(
        f"Keeping {len(kept)} clips from {bundle}; {len(old) - len(kept)} were given again", file=sys.stderr
    )
    return recipe, sorted(remake_examples(kept, recipe) + new, key=lambda example: example.clip.name)


def _not_among(old: Sequence[Clip], new: Sequence[Clip]) -> list[Clip]:
    """Footage that is given again replaces itself, which is also how a wrong label is mended."""
    given, kept = {footage_digest(clip.trace): clip for clip in new}, []
    for clip in old:
        if (again := given.get(footage_digest(clip.trace))) is None:
            kept.append(clip)
        elif again.activity != clip.activity:
            print(f"Moving {clip.name!r} to {again.activity}", file=sys.stderr)
    return kept


def _renamed(clip: Clip, taken: set[str]) -> Clip:
    """Cameras use their file names again, so a name that is taken does not make it the same clip."""
    if clip.name not in taken:
        return clip
    return clip._replace(name=next(name for n in count(2) if (name := f"{clip.name} ({n})") not in taken))
