from dataclasses import replace

import numpy as np
import pytest

from benchmarks.scenes.nuisances import NUISANCES
from repcam.cycles.line.crossings import CrossingDetector
from repcam.cycles.line.parameters import WAIT_S
from repcam.motion.strip import ACROSS, ALONG, StripMeter
from repcam.sources.frame import Frame
from repcam_tools.scenes import Camera, shapes, still
from repcam_tools.scenes.belt import Belt

UPRIGHT = 0.5, 0.0, 0.5, 1.0
UNLIKE = Belt(items=5, unlike=True, uneven=True)
HARMLESS = sorted(set(NUISANCES) - {"someone_crossing"})


def strips(frames, line):
    meter = StripMeter(line)
    return [strip for frame in frames if (strip := meter.feed(frame))]


def crossings(frames, line):
    detector = CrossingDetector()
    return [c for strip in strips(frames, line) for c in detector.feed(strip)] + list(detector.flush())


def sides(frames, line):
    return [crossing.side for crossing in crossings(frames, line)]


BELTS = {
    "even": Belt(items=5),
    "unlike at uneven gaps": UNLIKE,
    "close": Belt(gap=0.04),
    "touching": Belt(gap=0),
    "touching and round": Belt(gap=0, rounding=1),
    "thin": Belt(items=5, size=0.3),
    "longer than the strip": Belt(items=3, size=3),
    "slow": replace(UNLIKE, items=2, speed=0.03, lead=0.2, camera=Camera(fps=10)),
    "fast": replace(UNLIKE, speed=2),
    "textured": replace(UNLIKE, texture=8),
    "5 fps": replace(UNLIKE, speed=0.3, camera=Camera(fps=5)),
    "60 fps": replace(UNLIKE, camera=Camera(fps=60)),
    "upright picture": replace(UNLIKE, camera=Camera(width=270, height=480)),
    "stops for a minute": replace(UNLIKE, stop_s=60, camera=Camera(fps=10)),
    **{f"toward {angle}": replace(UNLIKE, direction_deg=angle) for angle in (35, 90, 180, 250)},
}


@pytest.mark.parametrize("name", BELTS)
def test_each_item_is_given_once_with_its_times_and_soon(name):
    belt, detector = BELTS[name], CrossingDetector()
    given = [(c, strip.t) for strip in strips(belt.scene(), belt.line()) for c in detector.feed(strip)]
    assert not detector.flush()
    assert [crossing.side for crossing, _ in given] == [1] * belt.items
    frame_s = 1 / belt.camera.fps
    times_s = [crossing[:2] for crossing, _ in given]
    np.testing.assert_allclose(times_s, belt.crossings_s(), atol=frame_s + 0.04 / belt.speed)
    assert max(t - crossing.ended_t for crossing, t in given) <= WAIT_S + frame_s


def test_most_unlike_items_that_touch_are_told_apart():
    """Those much wider than long, or too like a neighbour, are not."""
    belt = Belt(items=20, gap=0, unlike=True)
    assert 16 <= sum(sides(belt.scene(), belt.line())) <= 20


@pytest.mark.parametrize("seed", [11, 12])
@pytest.mark.parametrize(
    ("belt", "missed"),
    [
        (Belt(items=8, lanes=2, uneven=True), 0),
        (Belt(items=8, lanes=2, gap=0.1, direction_deg=90), 0),
        (Belt(items=8, lanes=3, gap=0.15, uneven=True), 1),
        (Belt(items=12, lanes=3, gap=0, rounding=1), 2),
        (Belt(items=40, gap=0, shape=shapes.bottle, size=0.4), 1),
        (Belt(items=20, gap=0, shape=shapes.can, direction_deg=180), 0),
        (Belt(items=4, shape=shapes.bone, size=2), 0),
        (Belt(items=4, shape=shapes.tee, size=2), 0),
        (Belt(items=4, shape=shapes.bracket, size=1.5), 0),
    ],
)
def test_items_abreast_in_dense_rows_and_of_odd_shapes(belt, missed, seed):
    belt = replace(belt, seed=seed)
    assert 0 <= belt.items * belt.lanes - sum(sides(belt.scene(), belt.line())) <= missed


def test_a_dense_row_is_counted_though_the_belt_has_never_shown():
    belt = Belt(items=30, gap=0, shape=shapes.bottle, size=0.6, lead=-0.3, seed=11)
    crossed = sum(ended_s > belt.rest_s for _, ended_s in belt.crossings_s())
    assert 0 <= crossed - sum(sides(belt.scene(), belt.line())) <= 2  # those on the line at either end


def test_the_slats_of_an_empty_belt_are_no_row():
    belt = Belt(items=0, slats=0.1, speed=0.3, seed=11)
    assert len(sides(belt.scene(), belt.line())) <= 1  # it may begin on a joint


def test_plain_parcels_that_fill_the_line_do_not_become_the_belt():
    belt = Belt(items=8, size=4, gap=0.25, rounding=0.05, seed=11, lead=0.8)
    assert sides(belt.scene(), belt.line(0.15)) == [1] * 8


@pytest.mark.parametrize("seed", range(11, 15))
def test_nor_do_unlike_ones_however_many_pass(seed):
    belt = Belt(items=14, size=4, gap=0.25, unlike=True, uneven=True, seed=seed, camera=Camera(fps=15))
    assert sides(belt.scene(), belt.line(0.15)) == [1] * 14


def test_a_line_drawn_the_other_way_gives_the_other_side():
    assert sides(UNLIKE.scene(), UPRIGHT) == [1] * 5
    assert sides(UNLIKE.scene(), (0.5, 1.0, 0.5, 0.0)) == [-1] * 5


def test_a_belt_that_reverses_is_counted_each_way_apart():
    frames = list(UNLIKE.scene())
    there_and_back = [Frame(i / 25, frame.luma) for i, frame in enumerate(frames + frames[::-1])]
    assert sides(there_and_back, UNLIKE.line()) == [1] * 5 + [-1] * 5


@pytest.mark.parametrize(("length", "shift"), [(0.3, 0), (0.44, -0.2), (0.44, 0.2), (0.9, 0.1)])
def test_the_place_of_the_line_does_not_matter(length, shift):
    assert sides(UNLIKE.scene(), UNLIKE.line(length, shift)) == [1] * 5


def test_a_start_with_an_item_on_the_line_costs_at_most_that_item():
    belt = Belt(lead=-0.05)
    ends_s = [crossing.ended_t for crossing in crossings(belt.scene(), belt.line())]
    assert len(ends_s) in (7, 8)
    assert ends_s[-5:] == pytest.approx([ended_s for _, ended_s in belt.crossings_s()[-5:]], abs=0.12)


@pytest.mark.parametrize("options", [{}, {"texture": 8}, {"stop_s": 3}, {"direction_deg": 120}])
def test_an_item_that_backs_off_is_not_counted(options):
    belt = Belt(backs_off=True, **options)
    assert sides(belt.scene(), belt.line()) == []


@pytest.mark.parametrize("texture", [0, 6, 12])
def test_an_empty_belt_counts_nothing(texture):
    belt = Belt(items=0, texture=texture, speed=1)
    assert sides(belt.scene(), belt.line()) == []


@pytest.mark.parametrize("name", HARMLESS)
def test_a_still_scene_counts_nothing(name):
    frames = list(NUISANCES[name](still(6), 0))
    assert sides(frames, UPRIGHT) == sides(frames, (0.3, 0.4, 0.7, 0.6)) == []


@pytest.mark.parametrize("name", HARMLESS)
def test_a_belt_is_counted_through_a_nuisance(name):
    belt = Belt(items=4, seed=1)
    found = sides(NUISANCES[name](belt.scene(), 1), belt.line())
    assert set(found) == {1}
    assert abs(len(found) - 4) <= (name == "infrared")  # the belt's new tone has to be learnt


def test_a_lamp_that_blinks_on_the_line_counts_nothing():
    assert sides(NUISANCES["blinking_lamp"](still(6, 201), 201), (0.7, 0.3, 0.85, 0.5)) == []


def test_a_flush_gives_the_item_on_the_line_and_forgets():
    belt, detector = Belt(items=1), CrossingDetector()
    ((began_s, ended_s),) = belt.crossings_s()
    cut = [strip for strip in strips(belt.scene(), belt.line()) if strip.t < ended_s - 0.08]
    for _ in range(2):
        assert not any(detector.feed(strip) for strip in cut)
        assert [crossing.began_t for crossing in detector.flush()] == [pytest.approx(began_s, abs=0.08)]
        assert not detector.flush()


def test_the_count_goes_on_when_the_frames_change_size():
    small, large = UNLIKE.scene(), replace(UNLIKE, camera=Camera(width=640, height=480)).scene()
    frames = (a if a.t < 3 else Frame(a.t, a.luma.repeat(2, 0).repeat(2, 1)) for a in small)
    assert sides(frames, UNLIKE.line()) == sides(large, UNLIKE.line()) == [1] * 5


def test_a_strip_runs_along_the_line_and_toward_its_normal():
    ramp = np.tile(np.arange(200, dtype=np.uint8), (100, 1))
    (strip,) = strips([Frame(3.0, ramp)], UPRIGHT)
    assert (strip.t, strip.cells.shape, strip.pitch) == (3.0, (ACROSS, ALONG), pytest.approx(100 / ALONG / 2))
    np.testing.assert_allclose(strip.cells[:, 0], 99.5 + 2 * (np.arange(ACROSS) - ACROSS // 2), atol=0.01)
    (strip,) = strips([Frame(0.0, ramp)], (0.0, 0.0, 1.0, 0.0))  # half of it is outside the picture
    np.testing.assert_allclose(strip.cells[0], (np.arange(ALONG) + 0.5) * 200 / ALONG - 0.5, atol=0.5)


def test_padded_rows_and_video_range_give_the_same_strip():
    luma = next(iter(UNLIKE.scene())).luma
    padded = np.pad(luma, ((0, 0), (0, 64)))[:, :320]
    video = np.rint(16 + luma * (219 / 255)).astype(np.uint8)
    plain, *others = (
        strips([frame], (0.2, 0.1, 1.0, 1.0))[0].cells
        for frame in (Frame(0, luma), Frame(0, padded), Frame(0, video, full_range=False))
    )
    np.testing.assert_array_equal(others[0], plain)
    np.testing.assert_allclose(others[1], plain, atol=0.6)


def test_a_frame_that_repeats_a_time_gives_no_strip():
    frame = Frame(0.0, np.zeros((24, 32), np.uint8))
    assert len(strips([frame, frame], UPRIGHT)) == 1


def test_a_line_of_no_length_is_refused():
    with pytest.raises(ValueError, match="two different ends"):
        StripMeter((0.5, 0.5, 0.5, 0.5))


def test_a_strip_tells_of_a_change_past_both_ends_and_not_of_one_past_a_single_end():
    wall = np.full((100, 200), 90, np.uint8)
    tall, beside = wall.copy(), wall.copy()
    tall[:, 95:105] = beside[:40, 95:105] = 200
    frames = [Frame(t, luma) for t, luma in enumerate([wall, wall, tall, wall, beside])]
    assert [strip.beyond for strip in strips(frames, (0.5, 0.4, 0.5, 0.6))[1:]] == [0, 2, 2, 0]
