import numpy as np
import pytest

from repcam.motion.shrink import shrink, soften, stretch
from tests.rig.made_up import padded


@pytest.mark.parametrize("factor", [1, 2, 3, 4, 5, 7, 16, 31])
def test_shrinking_gives_the_rounded_mean_of_each_block(factor):
    rng = np.random.default_rng(factor)
    height, width = rng.integers(3, 70, 2)
    luma = rng.integers(0, 256, ((height + 1) * factor - 1, (width + 1) * factor - 1), np.uint8)
    luma[:factor] = 255
    small = np.zeros((height, width), np.uint8)
    lent = padded(luma, rng)
    lent.flags.writeable = False
    shrink(lent, factor, np.zeros(luma.shape[1], np.uint16), small)
    blocks = luma[: height * factor, : width * factor].reshape(height, factor, width, factor)
    np.testing.assert_array_equal(small, (blocks.sum(axis=(1, 3)) + factor**2 // 2) // factor**2)


@pytest.mark.parametrize("seed", range(5))
def test_softening_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    small = rng.integers(0, 256, rng.integers(4, 170, 2), np.uint8)
    twin = small.astype(int)
    for plane in (twin, twin.T):
        plane[1:-1] = ((plane[:-2] + plane[2:] + 1) // 2 + plane[1:-1] + 1) // 2
    out = np.zeros_like(small)
    soften(small, True, np.zeros_like(small), out)
    np.testing.assert_array_equal(out, twin)


def test_video_range_is_stretched_to_full_range():
    levels = np.arange(256, dtype=np.uint8)[None]
    wanted = (levels.clip(16, 235) - 16.0) * 255 / 219
    stretch(levels)
    assert np.abs(levels - wanted).max() < 0.6
