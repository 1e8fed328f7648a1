import numpy as np
import pytest

from repcam.motion.moments import MaskSetting, MomentMeter, mask_moments, moment_buffers
from repcam.motion.trace import AREA
from repcam.rect import Rect
from repcam.sources.frame import Frame
from tests.rig.made_up import padded, pair, shifts


def twin(now, before, threshold, neighbours):
    changed = (np.abs(now.astype(int) - before) > threshold).any(axis=0)
    y, x = np.nonzero(changed & (shifts(changed).sum(axis=0) - 1 >= neighbours))
    size = changed.size
    return (
        [len(x) / size, x.mean() / size**0.5, y.mean() / size**0.5, x.var() / size, y.var() / size]
        if len(x)
        else [0] * 5
    )


def kernel(now, before, threshold, neighbours):
    out, rng = np.full(5, np.nan, np.float32), np.random.default_rng(0)
    buffers = moment_buffers(*now.shape[1:])
    for pictures in ((255 - now, before), (now, before)):  # the first leaves the buffers used
        mask_moments(*(padded(one, rng) for one in pictures), threshold, neighbours, *buffers, out)
    return out


@pytest.mark.parametrize("seed", range(40))
def test_it_equals_its_twin_on_padded_planes_of_any_size(seed):
    rng = np.random.default_rng(seed)
    now, before = pair(rng, (rng.choice([1, 3]), rng.integers(2, 60), rng.integers(1, 340)))
    setting = int(rng.integers(0, 90)), int(rng.integers(0, 9))
    np.testing.assert_allclose(
        kernel(now, before, *setting), twin(now, before, *setting), rtol=1e-5, atol=1e-7
    )


def test_a_block_has_the_moments_of_the_papers_equations():
    before = np.zeros((1, 10, 10), np.uint8)
    now = before.copy()
    now[0, 2:5, 4:9] = 200
    # Area 15; centroid (6, 3); variances (4 + 1 + 0 + 1 + 4) / 5 and (1 + 0 + 1) / 3.
    np.testing.assert_allclose(
        kernel(now, before, 10, 0) * (100, 10, 10, 100, 100), (15, 6, 3, 2, 2 / 3), rtol=1e-5
    )


@pytest.mark.parametrize(("step", "area"), [(16, 1), (-16, 1), (15, 0)])
def test_a_uniform_step_counts_if_it_is_above_the_threshold(step, area):
    before = np.full((1, 8, 8), 100, np.uint8)
    assert kernel(np.full_like(before, 100 + step), before, 15, 0)[AREA] == area


def area_seen(before, now, **options):
    meter = MomentMeter(*now.luma.shape, [MaskSetting(20, 0)], **options)
    meter.measure(before)
    return meter.measure(now)[0, AREA]


def test_a_change_of_colour_alone_shows_only_in_colour():
    luma, grey = np.full((32, 32), 90, np.uint8), np.full((32, 32, 3), 90, np.uint8)
    frames = Frame(0, luma, True, grey), Frame(1, luma, True, grey + np.array([40, 0, 0], np.uint8))
    assert (area_seen(*frames, colour=True), area_seen(*frames, colour=False)) == (1, 0)


def test_an_ignored_area_never_moves():
    frames = [Frame(i, np.full((32, 32), level, np.uint8)) for i, level in enumerate((50, 150))]
    assert area_seen(*frames, colour=False, ignore=[Rect(0, 0, 0.25, 1)]) == 0.75
