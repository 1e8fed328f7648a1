"""The view's kernels against plain NumPy."""

import numpy as np
import pytest

from repcam.motion.shrink import soften
from repcam.sources.frame import Frame
from repcam.view import cover, registration, tiles
from repcam.view.correction import Corrector
from repcam.view.glance import COLUMNS, ROWS, Glance
from repcam.view.pose import UNMOVED, Pose
from tests.rig.made_up import padded, texture

pytestmark = pytest.mark.parametrize("seed", range(4))


def pose_of(rng):
    return Pose(*rng.uniform(-0.1, 0.1, 4).tolist())


def places(pose, shape, aspect):
    """Where the middle of each pixel now lies, in fractions."""
    a, b, c, d, e, f = pose.terms(aspect)
    y, x = (np.indices(shape) + 0.5) / np.reshape(shape, (2, 1, 1))
    return d * x + e * y + f, a * x + b * y + c


def edges_of(rng, pose=UNMOVED, shape=(ROWS, COLUMNS)):
    glance, luma = Glance(ROWS, COLUMNS), texture(rng, ROWS, COLUMNS)
    assert glance.take(Frame(0, padded(luma, rng))) and not glance.take(Frame(1, luma + 2))
    return luma, glance.edges(pose, np.zeros((3, *shape), np.float32))


def test_a_glance_is_sampled_at_the_pose_and_its_edges_are_scaled(seed):
    pose = pose_of(rng := np.random.default_rng(seed))
    luma, (across, down, level) = edges_of(rng, pose, (30, 40))
    soften(luma, True, np.zeros_like(luma), soft := np.zeros_like(luma))
    y, x = (place * size - 0.5 for place, size in zip(places(pose, (30, 40), 4 / 3), luma.shape, strict=True))
    rows, columns = (
        (1 - abs(at.clip(0, size - 1)[..., None] - np.arange(size))).clip(0)
        for at, size in zip((y, x), luma.shape, strict=True)
    )
    outside = np.maximum(abs(y - y.clip(0, ROWS - 1)), abs(x - x.clip(0, COLUMNS - 1)))
    sure = abs(outside - 1) > 0.01
    expected = np.where(outside > 1, -1, np.einsum("abr,rc,abc->ab", rows, soft.astype(float), columns))
    np.testing.assert_allclose(level[sure], expected[sure], atol=0.3)

    near = np.array([level[1:-1, 2:], level[1:-1, :-2], level[2:, 1:-1], level[:-2, 1:-1]])
    slopes = near[::2] - near[1::2]
    lengths = np.sqrt((slopes**2).sum(axis=0) + (0.04 * level.mean() + 1.4) ** 2)
    expected = np.pad(slopes / lengths * (near >= 0).all(axis=0), ((0, 0), (1, 1), (1, 1)))
    np.testing.assert_allclose([across, down], expected, atol=1e-4)


def test_agreement_and_the_scores_of_all_shifts(seed):
    rng, (rows, columns) = np.random.default_rng(seed), registration.SHAPE
    old, new = edges_of(rng, shape=(rows, columns))[1][:2].copy(), edges_of(rng, shape=(rows, columns))[1]
    sums = np.zeros((2, 5, 5), np.float32)
    alike, both = (old * new[:2]).sum(axis=0), np.hypot(*old) * np.hypot(*new[:2])
    assert registration._agree(old, new, sums) == pytest.approx(alike.sum() / (both.sum() + 3), abs=1e-4)
    np.testing.assert_allclose(sums, np.reshape([alike, both], (2, 5, 6, 5, 8)).sum(axis=(2, 4)), atol=1e-3)

    wide = np.pad([old, new[:2]], ((0, 0), (0, 0), (1, 1), (0, columns // 2)))
    registration._correlate(*wide, scores := np.zeros((rows + 1, columns + 1), np.float32))
    around = np.pad(new[:2], ((0, 0), (rows // 2,) * 2, (columns // 2,) * 2))
    windows = np.lib.stride_tricks.sliding_window_view(around, (rows, columns), (1, 2))
    np.testing.assert_allclose(scores, np.einsum("pyxrc,prc->yx", windows, old), atol=1e-2)

    expected = old + 0.25 * (new[:2] - old)
    registration._blend(new, 0.25, old)
    np.testing.assert_allclose(old, expected, atol=1e-5)


def test_frames_are_shifted_back_to_within_a_pixel_or_two(seed):
    pose = pose_of(rng := np.random.default_rng(seed))
    y, x = np.indices((120, 160), np.uint8) + 1
    moved = Corrector()(Frame(0, padded(x, rng), colour=np.dstack([y, x, y])), pose)
    seen, wanted = moved.luma > 0, places(pose, (120, 160), 4 / 3)
    assert seen.mean() > 0.6 and np.array_equal(moved.colour[..., 1], moved.luma)
    for found, place, size in zip((moved.colour[..., 0], moved.luma), wanted, (120, 160), strict=True):
        np.testing.assert_allclose(found[seen], (place * size + 0.5)[seen], atol=1.5)
        assert not seen[abs(place - 0.5) > 0.52].any()


def described(rng):
    edges = edges_of(rng)[1]
    tiles.describe(edges, found := np.zeros((tiles.TILES, tiles.LENGTH), np.int8))
    return edges, found


def test_tiles_are_unit_vectors_of_edges_and_tone(seed):
    edges, found = described(np.random.default_rng(seed))
    cut = edges.reshape(3, 12, 5, 16, 5).transpose(1, 3, 2, 0, 4).reshape(-1, 5, 3, 5)
    angle = 3 * np.log((cut[:, :, 2].mean(axis=(1, 2)) + 8) / (edges[2].mean() + 8))
    plain = np.column_stack(
        [cut[:, :, :2].reshape(-1, 50), np.zeros((len(cut), 12)), 1.6 * np.cos(angle), 1.6 * np.sin(angle)]
    )
    np.testing.assert_allclose(found, 127 * plain / np.linalg.norm(plain, axis=1, keepdims=True), atol=1.01)


def test_a_tile_is_strange_until_its_look_has_been_kept(seed):
    rng = np.random.default_rng(seed)
    looks, place = [described(rng)[1] for _ in range(4)], rng.random(tiles.TILES)
    kept, used = np.zeros((tiles.TILES, 24, tiles.LENGTH), np.int8), np.zeros((tiles.TILES, 24), np.int64)
    for lesson, look in enumerate(looks, 1):
        best = np.einsum("tl,tkl->tk", look.astype(int), kept.astype(int)).max(axis=1) / 127**2
        assert cover._strange_share(look, kept, place) == pytest.approx(place @ (best <= 0.7))
        before = kept.any(axis=2).sum(axis=1)
        cover._keep(look, kept, used, lesson)
        assert np.array_equal(kept.any(axis=2).sum(axis=1) - before, best <= 0.85)
        assert cover._strange_share(look, kept, place) == 0
