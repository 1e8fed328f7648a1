import numpy as np
import pytest

from repcam.motion.steady import TILE, find_shake, measure_change, relight, warp
from tests.rig.made_up import pair, texture


def view(seed, right=0.0, down=0.0):
    return texture(np.random.default_rng(seed), 120, 160, right, down)


@pytest.mark.parametrize("seed", range(12))
def test_the_survey_equals_its_twin(seed):
    now, reference = pair(np.random.default_rng(seed), (120, 160))
    change = np.abs(now.astype(int) - reference)[: 7 * TILE].reshape(7, TILE, 10, TILE)[:, 1::4]
    rows, columns = np.nonzero(change.max(axis=(1, 3)) > 6)
    wide, tall = ((np.ptp(places) + 1) / n if len(places) else 0 for places, n in ((columns, 10), (rows, 7)))
    median = np.sort(np.minimum(change.sum(axis=(1, 3)) // 8, 255), axis=None)[34] / 8
    widespread = len(rows) > 2 and (max(wide, tall) >= 0.7 and (wide >= 0.6 or seed % 2 == 1))
    assert measure_change(now, reference, 6, seed % 2 == 1, np.zeros((3, 256), np.uint16)) == (
        median,
        widespread,
    )


@pytest.mark.parametrize("moved", [(0.3, -0.2), (-1.4, 0.8), (4.2, 3.1)])
def test_a_shake_is_found_to_a_tenth_of_a_pixel_though_a_subject_moves_otherwise(moved):
    now = view(0, *moved)
    now[40:80, 60:100] = view(1)[40:80, 60:100]
    np.testing.assert_allclose(find_shake(now, view(0), True, False)[:2], moved, atol=0.1)


def test_a_subject_alone_is_no_shake():
    now = view(0)
    now[30:90, 50:110] = view(0, 2)[30:90, 50:110]
    assert not find_shake(now, view(0), True, False).any()


@pytest.mark.parametrize(("right", "down"), [(0.25, 0.5), (-2.75, 1.125), (3, -3)])
def test_warping_equals_its_twin(right, down):
    reference, out = view(2), np.zeros((120, 160), np.uint8)
    warp(reference, np.array([right, down, 0.0, 0.0]), reference ^ 128, out)
    (dx, fx), (dy, fy) = divmod(-right, 1), divmod(-down, 1)
    twin = sum(
        (fy if y else 1 - fy)
        * (fx if x else 1 - fx)
        * np.roll(reference, (-int(dy) - y, -int(dx) - x), (0, 1))
        for y in (0, 1)
        for x in (0, 1)
    )
    np.testing.assert_array_equal(out[6:-6, 6:-6], np.floor(twin + 0.5)[6:-6, 6:-6])


@pytest.mark.parametrize("added", [False, True])
def test_relighting_follows_rolling_bands_and_leaves_a_subject(added):
    reference, change = view(3), (0.12 * np.sin(np.arange(120) / 9) - 0.15)[:, None]
    now = (reference + change * (128 if added else reference)).round().astype(np.uint8)
    now[50:70, 20:50] = 255
    relight(reference, now)
    changed = np.abs(reference.astype(int) - now) > 6
    assert changed[50:70, 20:50].all() and changed.sum() == 20 * 30
