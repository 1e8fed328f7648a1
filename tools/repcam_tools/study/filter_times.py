"""What each filter adds to the time for a clip, from frames in memory to features."""

import timeit
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from repcam.motion.tracer import trace_frames
from repcam.recognition.features.describe import Describer
from repcam.recognition.features.filters import apply_filter
from repcam.recognition.recipe import DEFAULT, PAPER, FilterName
from repcam.training.examples import mask_settings
from repcam_tools.study.tables import Table
from repcam_tools.study.takes import read_frames

_RADIUS = 10  # as in the paper


def time_filters(path: Path) -> Table[float]:
    frames = list(islice(read_frames(path), PAPER.window_frames + 1))
    names, rows = get_args(FilterName)[1:], {}
    for recipe in (replace(PAPER, function="location"), DEFAULT):
        measure = partial(trace_frames, frames, mask_settings(recipe)[:1], recipe.colour)
        trace, describe = measure(), Describer(recipe)
        clip_s, signals = _seconds(measure) + _seconds(partial(describe, trace)), describe.signals(trace)
        filters = (partial(apply_filter, signals, name, _RADIUS, noise=1e-4) for name in names)
        rows[str(recipe.base)] = [100 * _seconds(run) / clip_s for run in filters]
    note = f"Radius {_RADIUS}, on the first clip's {len(frames)} frames. Decoding is not counted."
    return Table("Run time that a filter adds", note, "filter", list(names), rows, unit="per cent")


def _seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=5))
