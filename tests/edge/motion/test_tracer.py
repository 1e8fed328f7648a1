import tracemalloc

import numpy as np
import pytest

from repcam.motion.moments import MaskSetting
from repcam.motion.trace import BRIGHTER, collect
from repcam.motion.tracer import Tracer, trace_frames
from repcam.rect import Rect
from repcam.sources.frame import Frame
from tests.rig.made_up import padded, texture


def frames(count=30, fps=25, shape=(240, 320)):
    """A block that crosses the left half."""
    wall = texture(np.random.default_rng(0), *shape) // 2
    for i in range(count):
        luma = wall.copy()
        luma[100:140, 10 + 3 * i % 100 :][:, :40] = 220
        yield Frame(i / fps, luma)


def area(trace):
    return int(trace.cells[:, BRIGHTER:].sum())


def test_a_frame_allocates_no_buffer():
    pictures, tracer = list(frames()), Tracer([MaskSetting(20, 3)])
    for frame in pictures[:10]:
        tracer.feed(frame)
    tracemalloc.start()
    moved = sum(len(tracer.feed(frame).cells) for frame in pictures[10:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert moved and peak < 4000  # views and tuples; the smallest plane has 19,200 bytes


def test_padded_rows_give_the_same_trace():
    rng = np.random.default_rng(0)
    lent = trace_frames(frame._replace(luma=padded(frame.luma, rng)) for frame in frames())
    np.testing.assert_array_equal(lent.cells, trace_frames(frames()).cells)


def test_video_range_gives_the_same_motion():
    narrow = (Frame(f.t, (16 + f.luma * (219 / 255)).round().astype(np.uint8), False) for f in frames())
    assert area(trace_frames(narrow)) == pytest.approx(area(trace_frames(frames())), rel=0.03)


@pytest.mark.parametrize(("fps", "looked_at"), [(10, 10), (25, 25), (30, 30), (60, 30), (240, 30)])
def test_every_frame_is_looked_at_up_to_30_a_second(fps, looked_at):
    trace = trace_frames(frames(2 * fps + 1, fps))
    assert (len(trace.times) - 1) / 2 == pytest.approx(looked_at, abs=0 if fps <= 30 else 1.5)


@pytest.mark.parametrize("options", [{"region": Rect(0.55, 0, 1, 1)}, {"ignore": [Rect(0, 0.3, 0.5, 0.7)]}])
def test_motion_outside_the_zone_or_in_an_ignored_area_is_not_seen(options):
    assert (
        area(collect(filter(None, map(Tracer(**options).feed, frames())))) == 0 < area(trace_frames(frames()))
    )


@pytest.mark.parametrize("shape", [(1, 1), (7, 300), (9, 9), (300, 13), (48, 48), (33, 4001)])
def test_a_picture_of_any_shape_is_measured_within_its_grid(shape):
    rng = np.random.default_rng(0)
    noise = (Frame(i / 25, rng.integers(0, 256, shape, np.uint8)) for i in range(6))
    trace = trace_frames(noise, [MaskSetting(20, 3)])
    assert len(trace.moments) == 5 and (trace.cells[:, :2] < trace.grid).all()
