"""Reads clips into examples, on all cores."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from repcam.clip.answer import trace_video
from repcam.errors import InputError
from repcam.recipe import Recipe
from repcam.rehearsal import rehearse
from repcam.sources.file import VideoError
from repcam_tools.training.examples import Clip, Example, make_example, mask_settings
from repcam_tools.training.folder import ClipFile, list_clips

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def on_all_cores(work: Callable[[_Job], _Result], jobs: Sequence[_Job], label: str) -> Iterator[_Result]:
    """`map` in other processes, with a progress bar on a terminal."""
    workers = max(min(os.cpu_count() or 1, len(jobs), 61), 1)  # Windows allows no more
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        yield from tqdm(pool.map(work, jobs), label, len(jobs), leave=False, file=sys.stderr, disable=None)
    finally:
        pool.shutdown(cancel_futures=True)


def read_folder(root: Path, recipe: Recipe, groups: str | None = None) -> list[Example]:
    return read_examples(find_clips(root, groups), recipe, groups)


def find_clips(root: Path, groups: str | None) -> list[ClipFile]:
    """Says on standard error what it found and what it passes over."""
    files, skipped = list_clips(root)
    for path in skipped:
        print(f"Passing over {path}: not a video", file=sys.stderr)
    group_names(files, groups)
    print(f"Reading {len(files)} clips in {len({file.activity for file in files})} folders", file=sys.stderr)
    return files


def read_examples(files: Sequence[ClipFile], recipe: Recipe, groups: str | None = None) -> list[Example]:
    """Fails, naming every clip that cannot serve, rather than go on with fewer."""
    jobs = list(zip(files, group_names(files, groups), strict=True))
    rehearse(recipe, strokes=True)  # or every worker would compile the same kernels
    return all_read(list(on_all_cores(partial(_read, recipe), jobs, "Reading clips")))


def all_read(results: Sequence[_Result | VideoError]) -> list[_Result]:
    """The results, unless any is a fault: then it names them all."""
    if faults := [str(result) for result in results if isinstance(result, VideoError)]:
        raise InputError(
            "\nrepcam: ".join([*faults, f"mend or remove {len(faults)} of the {len(results)} clips"])
        )
    return [result for result in results if not isinstance(result, VideoError)]


def remake_examples(clips: Sequence[Clip], recipe: Recipe) -> list[Example]:
    """From traces that have been read before."""
    rehearse(recipe, strokes=True)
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
