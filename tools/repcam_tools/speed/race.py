"""Times the live path and its rivals over the same frames, on one thread."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from time import perf_counter_ns
from typing import Any, NamedTuple

import cv2
import numpy as np

from repcam.config.schema import WHOLE_PICTURE, ZoneConfig
from repcam.errors import InputError
from repcam.motion.cells import WORKING_PIXELS
from repcam.motion.shrink import shrink, shrink_factor
from repcam.motion.trace import Sample
from repcam.motion.tracer import Tracer, trace_frames
from repcam.pipeline import Pipeline, track_bouts
from repcam.recognition.model import Model
from repcam.sources.frame import Frame
from repcam_tools.speed import rivals
from repcam_tools.speed.view import Viewer

ROUNDS = 3
"""Each frame is timed on this many copies of a runner. The least time leaves out other programs."""
_LINE = ZoneConfig(name="belt", line=(0.5, 0.28, 0.5, 0.72))
_BATCH_BYTES = 24 << 20  # of frames held at once, which a 512 MB Pi can spare


class Times(NamedTuple):
    """Mean microseconds a frame."""

    shrink: float
    motion: float
    rhythm: float
    naming: float
    live: float
    worst: float
    """The slowest frame of `live`."""
    live_large: float | None
    view: float
    line: float
    """The whole path of a zone with a line down the middle."""
    kernel: float
    absdiff: float
    chain: float
    chain_name: str
    mog2: float
    running: float
    """The share of frames in which an activity ran."""


class _Runner:
    def __init__(self, make: Callable[[], Callable[[Any], object]], rounds: int = ROUNDS) -> None:
        self.copies = [make() for _ in range(rounds)]
        self.times_us: list[float] = []

    def run(self, items: Sequence[object]) -> None:
        least = np.full(len(items), np.inf)
        for step in self.copies:
            marks = [perf_counter_ns()]
            for item in items:
                step(item)
                marks.append(perf_counter_ns())
            least = np.minimum(least, np.diff(marks) / 1000)
        self.times_us += least.tolist()


def race(frames: Iterable[Frame], model: Model, large: Model | None) -> Times:
    """`large` is the same model with ten times the members."""
    frames = iter(frames)
    first, second = next(frames), next(frames, None)
    if second is None:
        raise InputError("the video has a single frame; give a longer one")
    height, width = first.luma.shape
    factor = shrink_factor(height, width, WORKING_PIXELS)
    sums, small = np.zeros(width, np.uint16), np.zeros((height // factor, width // factor), np.uint8)
    masks, colour = model.masks, model.needs_colour
    start = next(trace_frames([first, second._replace(t=first.t + 0.04)], masks, colour).samples())

    def primed(feed: Callable[[Frame], Any]) -> Callable[[Frame], Any]:
        feed(first)  # these two make the buffers
        feed(second)
        return feed

    on_frames = {
        "live": _Runner(lambda: primed(Pipeline(model).feed)),
        "large": _Runner(lambda: primed(Pipeline(large or model).feed)),
        "view": _Runner(lambda: primed(Viewer())),
        "line": _Runner(lambda: primed(Pipeline(None, _LINE).feed)),
        "tracer": _Runner(lambda: primed(Tracer(masks, colour).feed)),
    }
    on_samples = {
        "unnamed": _Runner(lambda: track_bouts(start, WHOLE_PICTURE, None).feed),
        "named": _Runner(lambda: track_bouts(start, WHOLE_PICTURE, model).feed),
    }
    on_planes = {
        "shrink": _Runner(lambda: lambda luma: shrink(luma, factor, sums, small)),
        "kernel": _Runner(lambda: rivals.Kernel(second.luma)),
        "absdiff": _Runner(lambda: rivals.Difference(second.luma)),
        "cv2.moments": _Runner(lambda: rivals.ByMoments(second.luma)),
        "cv2.reduce": _Runner(lambda: rivals.ByProjections(second.luma)),
        "mog2": _Runner(lambda: cv2.createBackgroundSubtractorMOG2(detectShadows=False).apply, rounds=1),
    }
    trace, tracker, running = (
        primed(Tracer(masks, colour).feed),
        track_bouts(start, WHOLE_PICTURE, model),
        [False],
    )
    while batch := list(islice(frames, max(_BATCH_BYTES // first.luma.size, 2))):
        samples = [_kept(sample) for frame in batch if (sample := trace(frame))]
        for sample in samples:
            tracker.feed(sample)
            running.append(tracker.status.running)
        for runners, items in (
            (on_frames, batch),
            (on_samples, samples),
            (on_planes, [f.luma for f in batch]),
        ):
            for runner in runners.values():
                runner.run(items)
    if not on_frames["live"].times_us:
        raise InputError("the video has only two frames; give a longer one")

    count = len(on_frames["live"].times_us)
    us = {name: sum(runner.times_us) / count for name, runner in (on_frames | on_samples | on_planes).items()}
    chain = min(rivals.CHAINS, key=us.__getitem__)
    return Times(
        shrink=us["shrink"],
        motion=max(us["tracer"] - us["shrink"], 0),
        rhythm=us["unnamed"],
        naming=max(us["named"] - us["unnamed"], 0),
        live=us["live"],
        worst=max(on_frames["live"].times_us),
        live_large=us["large"] if large else None,
        view=us["view"],
        line=us["line"],
        kernel=us["kernel"],
        absdiff=us["absdiff"],
        chain=us[chain],
        chain_name=chain,
        mog2=us["mog2"],
        running=float(np.mean(running)),
    )


def _kept(sample: Sample) -> Sample:
    return sample._replace(cells=sample.cells.copy(), moments=sample.moments.copy())
