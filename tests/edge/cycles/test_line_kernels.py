"""The line counter's kernels against plain NumPy."""

import numpy as np
import pytest

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line import rows
from repcam.cycles.line.background import Background
from repcam.cycles.line.odometer import Odometer, Step
from repcam.cycles.line.outlines import seam, stretches
from repcam.motion.strip import ACROSS, ALONG, ON_LINE
from tests.rig.made_up import texture

pytestmark = pytest.mark.parametrize("seed", range(6))
SLICES = np.arange(ACROSS)
APART = abs(SLICES[:, None] - SLICES)


def strip(seed, travel=0.0):
    return texture(np.random.default_rng(seed), ACROSS, ALONG, down=travel).astype(np.float32)


def test_the_odometer_takes_the_shift_that_explains_most_and_refines_it(seed):
    travel = np.random.default_rng(seed).uniform(1, 2.4) * (-1) ** seed
    step = Odometer(strip(seed)).step(strip(seed, travel))
    assert step.travel == pytest.approx(travel, abs=0.1) and not step.light.any()

    blur = (APART <= 1) / (APART <= 1).sum(axis=1, keepdims=True)
    key, now = blur @ strip(seed), blur @ strip(seed, travel)
    weights = (3 - APART).clip(0) / 9 @ (abs(now - key) - tuned.CHANGE / 2).clip(0, tuned.CHANGE)
    shifts = np.arange(-2 * tuned.MAX_SHIFT, 2 * tuned.MAX_SHIFT + 1) / 2
    moved = (1 - abs((SLICES - shifts[:, None]).clip(0, ACROSS - 1)[..., None] - SLICES)).clip(0) @ key
    relit = key * (now.sum(axis=0) + 1) / (key.sum(axis=0) + 1)
    still = np.minimum(*((abs(now - one) * weights).sum(axis=0) for one in (key, relit)))
    explained = (still - (abs(now - moved) * weights).sum(axis=1)).clip(0) / (still + tuned.MATCH_FLOOR)
    best = ((explained**4).sum(axis=1) * (1 - tuned.SHIFT_PENALTY * abs(shifts))).argmax()
    np.testing.assert_allclose(step.motion, explained[best], atol=1e-3)


def test_light_is_no_travel(seed):
    light = np.random.default_rng(seed).uniform(25, 40, ALONG).astype(np.float32)
    step = Odometer(strip(seed) / 4).step(strip(seed) / 4 + light)
    assert step.travel == 0
    np.testing.assert_allclose(step.light, light, atol=1e-3)


def test_a_place_is_covered_where_it_moves_and_differs_in_tone_or_grain(seed):
    rng = np.random.default_rng(seed)
    belt = (80 + rng.normal(0, rng.uniform(1, 15, ALONG), (ACROSS, ALONG))).astype(np.float32)
    cells, motion = belt.copy(), rng.uniform(0, 0.6, ALONG).astype(np.float32)
    cells[:, 8:24] = rng.uniform(60, 200, 16)
    found = Background(belt).cover(cells, Step(1.0, motion, np.zeros(ALONG, np.float32)), 0.04)

    def grain(one):
        return np.median(abs(np.diff(one[ON_LINE - 4 : ON_LINE + 5], 2, axis=0)) / 2, axis=0)

    near = belt[ON_LINE][(np.arange(ALONG) + np.arange(-1, 2)[:, None]).clip(0, ALONG - 1)]
    off = np.maximum(cells[ON_LINE] - near.max(axis=0), near.min(axis=0) - cells[ON_LINE])
    spread = np.median(abs(belt[2:] - belt[:-2]), axis=0) / np.sqrt(2)
    lost = (grain(belt) - grain(cells)) / np.maximum(tuned.GRAIN_LOSS * grain(belt), tuned.CONTRAST)
    contrast = np.maximum(off / np.maximum(tuned.SPREADS * spread, tuned.CONTRAST), lost)
    np.testing.assert_allclose(found, contrast * (contrast > 1) * (motion >= tuned.MIN_MOTION), atol=1e-3)


def test_stretches_end_at_gaps_and_valleys(seed):
    rng = np.random.default_rng(seed)
    covered = (rng.uniform(1, 6, ALONG) * (rng.random(ALONG) < 0.8)).astype(np.float32)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(covered, 2, "edge"), 5)
    is_in = covered > tuned.VALLEY * np.minimum(around[:, :2].max(axis=1), around[:, 3:].max(axis=1))
    edges = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).reshape(-1, 2)
    np.testing.assert_allclose(
        stretches(covered), [(a, b - 1, covered[a:b].clip(0, 3).sum()) for a, b in edges]
    )


def test_a_seam_is_the_weaker_edge_of_the_two_sides(seed):
    cells, shift = strip(seed), (1, -1, 3, -3, 2, 6)[seed]
    edges = np.maximum(abs(cells[2:] - cells[1:-1]), abs(cells[2:] - cells[:-2]))
    passed = edges[ON_LINE - 1 + np.arange(abs(shift)) * np.sign(shift)]
    sides = np.minimum(passed[:, 7:10].max(axis=1), passed[:, 19:22].max(axis=1))
    assert seam(cells, shift, 8, 20) == pytest.approx((sides.max(), sides.mean(), passed[:, 13:16].max()))


def test_the_scan_is_sampled_evenly_and_gives_its_pitch(seed):
    rng = np.random.default_rng(seed)
    pitch, speed, phases = int(rng.integers(5, 30)), rng.uniform(0.6, 1.9), rng.uniform(0, 6, ALONG)

    def row(at):
        return (100 + 40 * np.sin(2 * np.pi * np.reshape(at, (-1, 1)) / pitch + phases)).astype(np.float32)

    scan, apart = (
        np.zeros((rows._KEPT, ALONG), np.float32),
        np.zeros((2, tuned.LONGEST_PITCH + 2), np.float32),
    )
    for number in range(1, 150):
        before, (slices, ahead) = int((number - 1) * speed), divmod(number * speed, 1)
        cells = row(number * speed + ON_LINE - SLICES)
        found = rows._add(cells, 1, int(slices) - before, ahead, before, scan, apart)
    assert found == pitch
    np.testing.assert_allclose(scan[:80], row(np.arange(1, 81)), atol=8)
    item, other = (part - part.mean(axis=0) for part in (scan[:pitch], scan[50 - pitch : 50]))
    expected = ((item - other) ** 2).sum() / ((item**2).sum() + (other**2).sum())
    assert rows._apart(scan[:pitch], scan, 50) == pytest.approx(expected, abs=1e-3)
