"""What each filter adds to the time for a clip, which the second paper measures."""

import timeit
from functools import partial
from typing import get_args

from msgspec.structs import replace

from repcam.motion.tracer import trace_frames
from repcam.recognition.features.describe import Describer
from repcam.recognition.features.filters import apply_filter
from repcam.recognition.recipe import PAPER, FilterName
from repcam_tools.speed.footage import in_colour, rendered
from repcam_tools.speed.rivals import SETTING

RADIUS = 10


def filter_shares() -> dict[str, float]:
    """Each filter's time over that of the rest of the `paper` recipe, from frames in memory to features."""
    frames = list(in_colour(rendered("working", 320, 240, 64)))
    frames = [frames[i % len(frames)]._replace(t=i / 30) for i in range(PAPER.window_frames + 1)]
    describe = Describer(replace(PAPER, function="location"))
    clip_s = min(timeit.repeat(lambda: describe(trace_frames(frames, [SETTING], True)), number=1, repeat=3))
    signals = describe.signals(trace_frames(frames, [SETTING], True))
    return {
        name: min(
            timeit.repeat(partial(apply_filter, signals, name, RADIUS, noise=1e-4), number=1, repeat=20)
        )
        / clip_s
        for name in get_args(FilterName)
        if name != "none"
    }
