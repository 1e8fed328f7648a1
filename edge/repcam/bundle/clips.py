"""The training clips that a bundle keeps, as traces."""

import hashlib
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from repcam.bundle import read as bundle
from repcam.cycles.lessons import Lesson
from repcam.cycles.steps.script import Mark
from repcam.motion.trace import CELL_COLUMNS, Trace
from repcam.recognition.recipe import Recipe
from repcam.rect import WHOLE_FRAME, Rect

INDEX = "traces/index.json"
MOST_SHOWN = 12
"""Cycles in a lesson, and lessons in a bundle."""
MOST_STEPS = 16


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    activity: str
    group: str
    cycles: Annotated[tuple[tuple[float, float], ...], msgspec.Meta(max_length=MOST_SHOWN)] = ()
    view: Rect = WHOLE_FRAME
    steps: Annotated[tuple[Mark, ...], msgspec.Meta(max_length=MOST_STEPS)] = ()


class Index(msgspec.Struct, frozen=True):
    recipe: Recipe
    """As it was given, with its open settings still open."""
    clips: list[Entry]


class Clip(NamedTuple):
    name: str
    activity: str
    trace: Trace
    group: str = ""
    """Clips that share one, such as a person's, are never tested against each other."""
    cycles: tuple[tuple[float, float], ...] = ()
    view: Rect = WHOLE_FRAME
    """If the user has shown these cycles, the clip is a lesson."""
    steps: tuple[Mark, ...] = ()
    """Those of its first cycle."""

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.activity, self.trace, self.cycles, self.view, self.steps)


def read_clips(path: Path) -> tuple[Recipe, list[Clip]]:
    """The recipe and the traces that a bundle was built from."""
    with bundle.open_bundle(path) as archive:
        index = read_index(archive)
        return index.recipe, list(each_clip(archive, index))


def read_index(archive: zipfile.ZipFile) -> Index:
    return msgspec.json.decode(archive.read(INDEX), type=Index)


def each_clip(archive: zipfile.ZipFile, index: Index) -> Iterator[Clip]:
    for number, entry in enumerate(index.clips):
        trace = _trace(archive, number)
        yield Clip(entry.name, entry.activity, trace, entry.group, entry.cycles, entry.view, entry.steps)


def read_takes(path: Path) -> list[Entry]:
    """Of a bundle that has been loaded, and so is known to be whole."""
    with zipfile.ZipFile(path) as archive:
        return read_index(archive).clips


def read_take(path: Path, number: int) -> Trace:
    with zipfile.ZipFile(path) as archive:
        return _trace(archive, number)


def read_lessons(archive: zipfile.ZipFile, activities: Collection[str]) -> tuple[Lesson, ...]:
    """Raises ValueError unless they make sense."""
    shown = [(number, one) for number, one in enumerate(read_index(archive).clips) if one.cycles]
    for _, one in shown:
        is_seen = 0 <= one.view.left < one.view.right <= 1 and 0 <= one.view.top < one.view.bottom <= 1
        names = {step.name for step in one.steps if re.fullmatch(r"[^\x00-\x1f]{1,64}", step.name)}
        if (
            not is_seen
            or len(names) < len(one.steps)
            or one.activity not in activities
            or len(shown) > MOST_SHOWN
        ):
            raise ValueError("lessons")
    return tuple(
        Lesson(one.activity, _trace(archive, number), one.cycles, one.view, one.steps)
        for number, one in shown
    )


def footage_digest(trace: Trace) -> bytes:
    """A clip is known by this, whatever its name."""
    return hashlib.sha256(trace.times.tobytes() + trace.offsets.tobytes() + trace.cells.tobytes()).digest()


def trace_name(number: int) -> str:
    return f"traces/{number:04}.npz"


def _trace(archive: zipfile.ZipFile, number: int) -> Trace:
    """Raises ValueError unless the arrays fit each other, since kernels read them unchecked."""
    arrays = bundle.read_arrays(archive, trace_name(number), bundle.MAX_BYTES)
    rows, columns = map(int, arrays["grid"])
    times, offsets = arrays["times"].astype(np.float64), arrays["offsets"].astype(np.int64)
    cells = np.ascontiguousarray(arrays["cells"], np.uint8).reshape(-1, CELL_COLUMNS)
    moments = arrays["moments"].astype(np.float32)
    in_step = (
        times.shape == offsets.shape == (len(moments) + 1,) and offsets[0] == 0 and offsets[-1] == len(cells)
    )
    if not (in_step and (np.diff(offsets) >= 0).all() and (np.diff(times) >= 0).all()):
        raise ValueError("offsets")
    if not (0 < rows < 256 and 0 < columns < 256 and (cells[:, :2] < (rows, columns)).all()):
        raise ValueError("cells")
    return Trace((rows, columns), times, offsets, cells, moments)
