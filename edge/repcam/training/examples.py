"""Turns each clip into what training needs of it: its trace, its bouts and its feature vectors."""

import functools
import zlib
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from repcam.bundle.clips import Clip
from repcam.clip.answer import describe_windows
from repcam.clip.bouts import FoundBout, find_bouts
from repcam.clip.spans import Work, find_work
from repcam.motion.moments import MaskSetting
from repcam.motion.trace import COLUMN, ROW, Trace
from repcam.recognition.features.describe import Describer
from repcam.recognition.model import IGNORE
from repcam.recognition.recipe import Recipe
from repcam.recognition.windows import Window
from repcam.training.lessons import rehearsed
from repcam.training.variations import vary

_THRESHOLDS, _NEIGHBOURS = (12, 24, 48), (3, 6)
_LEE_NOISES = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.5)
_MOST_WINDOWS, _MOST_WHOLES, _MOST_IGNORED = 6, 24, 60  # of one clip
_MOST_CELLS = 6000
_IDLE_S, _LEAST_WORK = 1.0, 0.4  # work beside a fan leaves this long free, and takes this share of its clip
_SAME_PACE = 1.15
_LONGEST_REST_S = 15.0  # between the strokes of a training clip


class Rows(NamedTuple):
    """One clip's feature vectors under one recipe, each (row, feature)."""

    whole: np.ndarray
    """One row: the clip as `classify` sees it."""
    windows: np.ndarray
    """As `run` sees it."""
    varied: np.ndarray


class Example(NamedTuple):
    clip: Clip
    bouts: list[FoundBout]
    work: Work
    rows: list[Rows]
    """One for each of the recipe's `choices`."""

    @property
    def has_rhythm(self) -> bool:
        """One that the daemon would find, which never learns where a clip ends."""
        return any(not bout.is_trimmed for bout in self.bouts)


def mask_settings(recipe: Recipe) -> list[MaskSetting]:
    """Those that a training trace must hold."""
    thresholds = _THRESHOLDS if recipe.threshold is None else (recipe.threshold,)
    neighbours = _NEIGHBOURS if recipe.neighbours is None else (recipe.neighbours,)
    return [MaskSetting(*pair) for pair in product(thresholds, neighbours)] if recipe.reads_moments else []


@functools.cache
def choices(recipe: Recipe) -> list[Describer]:
    """The recipe with its open settings filled in each way."""
    noises = _LEE_NOISES if recipe.filter == "lee" and recipe.lee_noise is None else (recipe.lee_noise,)
    if not recipe.reads_moments:
        return [Describer(replace(recipe, lee_noise=noise)) for noise in noises]
    return [
        Describer(replace(recipe, lee_noise=noise, **mask._asdict()), setting)
        for (setting, mask), noise in product(enumerate(mask_settings(recipe)), noises)
    ]


def make_example(clip: Clip, recipe: Recipe) -> Example:
    if clip.cycles:
        trace, bouts = rehearsed(clip)
    else:
        trace, bouts = clip.trace, _bouts(clip.trace) if clip.activity != IGNORE else find_bouts(clip.trace)
    work, seen = find_work(trace, bouts, recipe), clip._replace(trace=trace)
    return Example(clip, bouts, work, [describe_clip(describer, seen, work) for describer in choices(recipe)])


def describe_clip(describe: Describer, clip: Clip, work: Work) -> Rows:
    trace, recipe = clip.trace, describe.recipe
    wholes = work.wholes or [Window(trace.times[0], trace.times[-1])]
    windows = _spread(work.windows or wholes, _MOST_IGNORED if clip.activity == IGNORE else _MOST_WINDOWS)
    # Seeded by the motion, so that neither a file's name nor its neighbours change the result.
    rng = np.random.default_rng(zlib.crc32(trace.offsets.tobytes()))
    varied = []
    for i in range(recipe.variations):
        choices = wholes if i % 2 else windows
        window = choices[rng.integers(len(choices))]
        varied.append(describe(vary(_cut(trace, window), rng)))
    return Rows(
        describe_windows(describe, trace, _spread(wholes, _MOST_WHOLES)).mean(axis=0, keepdims=True),
        describe_windows(describe, trace, windows),
        np.array(varied, np.float32).reshape(-1, describe.size),
    )


def _bouts(trace: Trace) -> list[FoundBout]:
    """Those of the work. A mover that never starts or stops, such as a fan, yields to one that does."""
    bouts = _whole_bouts(trace)
    if not _fills(bouts, trace):
        return bouts
    top, left, bottom, right = bouts[0].cycles[0].box
    rows, columns = trace.cells[:, ROW], trace.cells[:, COLUMN]
    outside = np.flatnonzero(
        (rows < max(top, 0)) | (rows > bottom) | (columns < max(left, 0)) | (columns > right)
    )
    others = _whole_bouts(
        trace._replace(cells=trace.cells[outside], offsets=outside.searchsorted(trace.offsets))
    )
    if not others or _fills(others, trace) or _length_s(others) < _LEAST_WORK * trace.duration_s:
        return bouts
    # A shadow or a mirror image keeps the same time.
    ratio = (others[0].cadence_hz or 1) / (bouts[0].cadence_hz or 1)
    return bouts if 1 / _SAME_PACE < ratio < _SAME_PACE else others


def _whole_bouts(trace: Trace) -> list[FoundBout]:
    """Single strokes make one bout, however long their rests."""
    bouts = find_bouts(trace, is_lesson=True)
    joined = find_bouts(trace, _LONGEST_REST_S, is_lesson=True) if len(bouts) > 1 else bouts
    return joined if any(bout.rest_s for bout in joined) else bouts


def _fills(bouts: list[FoundBout], trace: Trace) -> bool:
    return bool(bouts) and bouts[-1].end_s - bouts[0].start_s > trace.duration_s - _IDLE_S


def _length_s(bouts: list[FoundBout]) -> float:
    return sum(bout.end_s - bout.start_s for bout in bouts)


def _cut(trace: Trace, window: Window) -> Trace:
    """The window as a trace of its own: the cells in its box, or an even sample of them if they are many."""
    part, (top, left, bottom, right) = trace.between(window.start_s, window.end_s), window.box
    rows, columns = part.cells[:, ROW], part.cells[:, COLUMN]
    kept = np.flatnonzero(
        (rows >= max(top, 0)) & (rows <= bottom) & (columns >= max(left, 0)) & (columns <= right)
    )
    kept = kept[:: len(kept) // _MOST_CELLS + 1]
    return part._replace(cells=part.cells.take(kept, axis=0), offsets=kept.searchsorted(part.offsets))


def _spread(windows: Sequence[Window], most: int) -> list[Window]:
    return [windows[i] for i in np.linspace(0, len(windows) - 1, min(len(windows), most)).round().astype(int)]
