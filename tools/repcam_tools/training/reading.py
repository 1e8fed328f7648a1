"""Reads clips into examples, on all cores."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from repcam.bundle.clips import Clip
from repcam.clip.video import trace_video
from repcam.errors import InputError
from repcam.jit.warm_up import compile_kernels
from repcam.recognition.recipe import Recipe
from repcam.sources.file import VideoError
from repcam.training.examples import Example, make_example, mask_settings
from repcam_tools.cores import Job, Result, map_on_cores
from repcam_tools.training.folder import ClipFile, list_clips


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job], label: str) -> Iterator[Result]:
    """With a progress bar on a terminal."""
    yield from tqdm(map_on_cores(work, jobs), label, len(jobs), leave=False, file=sys.stderr, disable=None)


def read_folder(root: Path, recipe: Recipe, groups: str | None = None) -> list[Example]:
    return read_examples(find_clips(root, groups), recipe, groups)


def find_clips(root: Path, groups: str | None) -> list[ClipFile]:
    """Says on standard error what it found and what it passes over."""
    files, skipped = list_clips(root)
    for path in skipped:
        print(f"Passing over {path}: not a video", file=sys.stderr)
    group_names(files, groups)
    folders = len({file.activity for file in files})
    print(f"Reading {len(files)} clips in {folders} folder{'s' * (folders > 1)}", file=sys.stderr)
    return files


def read_examples(files: Sequence[ClipFile], recipe: Recipe, groups: str | None = None) -> list[Example]:
    """Fails, naming every clip that cannot serve, rather than go on with fewer."""
    jobs = list(zip(files, group_names(files, groups), strict=True))
    compile_kernels(recipe)  # or every worker would compile the same kernels
    return all_read(list(on_all_cores(partial(_read, recipe), jobs, "Reading clips")))


def all_read(results: Sequence[Result | VideoError]) -> list[Result]:
    """The results, unless any is a fault: then it names them all."""
    if faults := [str(result) for result in results if isinstance(result, VideoError)]:
        raise InputError(
            "\nrepcam: ".join([*faults, f"mend or remove {len(faults)} of the {len(results)} clips"])
        )
    return [result for result in results if not isinstance(result, VideoError)]


def remake_examples(clips: Sequence[Clip], recipe: Recipe) -> list[Example]:
    """From traces that have been read before."""
    compile_kernels(recipe)
    return list(on_all_cores(partial(make_example, recipe=recipe), clips, "Describing clips"))


def group_names(files: Sequence[ClipFile], groups: str | None) -> list[str]:
    """What `groups`, a regular expression, matches in each file's name."""
    if groups is None:
        return [""] * len(files)
    try:
        matches = [re.search(groups, file.name.rpartition("/")[2]) for file in files]
    except re.error as error:
        raise InputError(f"--groups {groups}: is not a regular expression ({error})") from error
    for file, match in zip(files, matches, strict=True):
        if not (match and match[0]):
            raise InputError(
                f"{file.path}: --groups {groups} matches nothing in its name; it must match every clip"
            )
    return [match[0] for match in matches if match]


def _read(recipe: Recipe, job: tuple[ClipFile, str]) -> Example | VideoError:
    file, group = job
    try:
        trace = trace_video(file.path, mask_settings(recipe), recipe.colour)
    except VideoError as error:
        return error
    return make_example(Clip(file.name, file.activity, trace, group), recipe)
