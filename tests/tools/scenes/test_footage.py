"""Spoiling, altering and writing footage."""

import numpy as np
import pytest

from benchmarks.scenes.nuisances import NUISANCES
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes import Camera


@pytest.fixture(scope="module")
def clip():
    return list(scenes.machine(1, 3, 0, Camera(width=81, height=61, fps=10, colour=True), rest_s=0))


def dot(x=20, y=10, count=11):
    """A bright square on black, at 10 frames a second."""
    luma = np.zeros((60, 80), np.uint8)
    luma[y - 2 : y + 2, x - 2 : x + 2] = 200
    return [Frame(index / 10, luma.copy()) for index in range(count)]


def place(frame):
    rows, columns = np.indices(frame.luma.shape) + 0.5
    return np.average(columns, weights=frame.luma), np.average(rows, weights=frame.luma)


def contents(frames):
    return [(frame.t, frame.luma.tobytes(), frame.colour.tobytes()) for frame in frames]


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_is_seeded_and_changes_only_its_own_copy(name, clip):
    before = contents(clip)
    spoiled = list(NUISANCES[name](iter(clip), 1))
    assert contents(spoiled) == contents(NUISANCES[name](clip, 1)) != before
    assert {(frame.luma.shape, frame.colour.shape) for frame in spoiled} == {((61, 81), (61, 81, 3))}
    for frame in spoiled:
        frame.luma[:] = frame.colour[:] = 0
    assert contents(clip) == before
    assert list(NUISANCES[name]([], 1)) == []


def test_someone_crosses_in_about_two_seconds():
    frames = dot(count=50)
    crossed = NUISANCES["someone_crossing"](frames, 0)
    seen = [frame.t for frame in crossed if not np.array_equal(frame.luma, frames[0].luma)]
    assert 1.6 <= seen[-1] - seen[0] < 2


def test_frames_go_missing_at_the_stated_rates():
    assert len(list(NUISANCES["dropped_frames"](dot(count=1000), 0))) == pytest.approx(900, abs=30)
    steps_s = np.diff([frame.t for frame in NUISANCES["halved_frame_rate"](dot(count=40), 0)])
    assert (steps_s[0], steps_s[-1]) == pytest.approx((0.1, 0.2))


@pytest.mark.parametrize(
    ("alter", "expected"),
    [
        (scenes.mirror, (60, 10)),
        (lambda frames: scenes.mirror(frames, horizontal=False, vertical=True), (20, 50)),
        (lambda frames: scenes.zoom(frames, 0.25), (35, 25)),
        (lambda frames: scenes.zoom(frames, 4, (0.2, 0.1)), (32, 22)),
        (lambda frames: scenes.rescale(frames, 2), (40, 20)),
        (lambda frames: scenes.shift(frames, 5.5, -3), (25.5, 7)),
        (lambda frames: scenes.drift(frames, 10, 20), (30, 30)),
    ],
)
def test_an_alteration_puts_the_subject_where_it_should(alter, expected):
    assert place(list(alter(dot()))[-1]) == pytest.approx(expected, abs=0.2)


def test_a_subject_at_the_edge_leaves_no_streak():
    *_, last = scenes.shift([*dot(count=1), *dot(x=2, count=1)], 30)
    assert place(last) == pytest.approx((32, 10), abs=0.1)


def test_retiming_picks_or_blends_frames():
    ramp = [Frame(index / 10, np.full((2, 2), 10 * index, np.uint8)) for index in range(11)]
    assert [frame.luma[0, 0] for frame in scenes.resample(ramp, 3)] == [0, 30, 70, 100]
    assert [frame.luma[0, 0] for frame in scenes.resample(ramp, 20)] == list(range(0, 101, 5))
    later = next(scenes.start_later(ramp, 0.3))
    assert (later.t, later.luma[0, 0]) == (0, 30)


@pytest.mark.parametrize("direction_deg", [0, 90])
def test_the_bar_lies_across_the_middle_of_the_motion(direction_deg):
    camera = Camera(width=120, height=120, fps=15)
    frames = list(scenes.machine(1, 1, 0, camera, direction_deg=direction_deg, amplitude=0.4, rest_s=0))
    motion = scenes.find_motion(frames)
    assert motion.horizontal == (direction_deg == 0)
    assert motion.centre == pytest.approx((0.5, 0.5), abs=0.08)
    hidden = (next(scenes.occlude(frames, motion)).luma == 40).all(axis=0 if motion.horizontal else 1)
    assert hidden.mean() == pytest.approx(0.2 * 0.6, abs=0.03)


@pytest.mark.parametrize("full_range", [True, False])
def test_a_video_keeps_times_levels_and_range(tmp_path, clip, full_range):
    frames = [frame._replace(full_range=full_range) for frame in NUISANCES["dropped_frames"](clip, 1)]
    scenes.write_video(tmp_path / "clip.mp4", frames, 10)
    for written, read in zip(frames, read_video(tmp_path / "clip.mp4", colour=True), strict=True):
        assert read.t == pytest.approx(written.t, abs=1e-4)
        assert read.full_range == full_range
        assert abs(read.luma[:61, :81] - written.luma.astype(float)).mean() < 3
        if full_range:
            assert read.colour.mean(axis=(0, 1)) == pytest.approx(written.colour.mean(axis=(0, 1)), abs=3)


def test_a_workshop_is_written_the_same_twice(tmp_path):
    camera, activities = Camera(width=48, height=64), ("sawing", "paint_roller")
    first, again = (
        scenes.write_workshop(tmp_path / n, 2, 0.4, 0, camera, activities=activities) for n in "ab"
    )
    assert [path.parent.name for path in first] == ["sawing", "sawing", "paint_roller", "paint_roller"]
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in again]
    assert len({path.read_bytes() for path in first}) == 4
