"""A kernel that compiled after READY would hold up the frames for longer than the watchdog allows."""

import gc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from numba.core.dispatcher import Dispatcher

from benchmarks.scenes.mishaps import knocked
from repcam.config.schema import ZoneConfig
from repcam.jit.warm_up import warm_up
from repcam.loading import load_model
from repcam.pipeline import Pipeline
from repcam.rect import WHOLE_FRAME, Rect
from repcam_tools.scenes import shapes
from repcam_tools.scenes.belt import Belt
from tests.rig.footage import sawing, timed, workshop_bundle
from tests.rig.made_up import blocks
from tests.rig.replay import replay


def compiled():
    kernels = (thing for thing in gc.get_objects() if isinstance(thing, Dispatcher))
    return {f"{kernel.__name__}{signature}" for kernel in kernels for signature in kernel.signatures}


def as_lent_by_a_camera(picture):
    """Larger, with padded rows, and read-only."""
    padded = np.pad(picture.repeat(2, 0).repeat(2, 1), ((0, 0), (0, 64)))
    padded.flags.writeable = False
    return padded[:, :-64]


def compiled_late(bundle):
    late = set()
    for model in None, load_model(bundle):
        warm_up(model)
        ready = compiled()
        for layout, region in (np.copy, WHOLE_FRAME), (as_lent_by_a_camera, Rect(0.05, 0.05, 0.9, 1)):
            pipeline = Pipeline(
                model, ZoneConfig(name="a", **region._asdict()), ignore=[Rect(0, 0, 0.1, 0.1)]
            )
            for frame in timed(map(layout, sawing())):
                pipeline.feed(frame)
            assert pipeline.finish("shutdown")
        pipeline = Pipeline(model)
        for frame in blocks(7, 30, 30):
            pipeline.feed(frame)
        late |= compiled() - ready
    belt = Belt(items=12, gap=0, shape=shapes.bottle, size=0.6, rest_s=5)
    for zone in {"name": "all"}, {"name": "belt", "line": belt.line()}:
        warm_up(None, places="line" in zone, lines="line" in zone)
        ready = compiled()
        replay(knocked(belt.scene(), 9, 0.08), zone)
        late |= compiled() - ready
    return late


def test_no_frame_waits_for_a_kernel(tmp_path_factory):
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        assert fresh.submit(compiled_late, workshop_bundle(tmp_path_factory)).result() == set()
