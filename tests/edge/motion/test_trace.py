import numpy as np

from repcam.motion.trace import RecentTrace, collect
from tests.rig import made_up


def test_samples_and_collect_undo_each_other():
    trace = made_up.trace(np.random.default_rng(0))
    for ours, theirs in zip(collect(trace.samples()), trace, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_an_endless_stream_keeps_its_newest_window_in_the_same_memory():
    trace = made_up.trace(np.random.default_rng(0), 9000, (20, 30))
    recent = RecentTrace(next(trace.samples()))
    for i, sample in enumerate(trace.samples()):
        recent.add(sample)
        if i % 97 == 0:
            window = sample.t - 30, sample.t
            np.testing.assert_array_equal(recent.trace.between(*window).cells, trace.between(*window).cells)
    assert len(recent.trace.cells) < len(trace.cells) / 2
