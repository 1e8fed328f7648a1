import cv2
import numpy as np
import pytest

from repcam.sources.frame import Frame
from repcam.sources.visibility import blindness
from tests.rig.footage import machine_cycle


def frame(picture, noise=4, full_range=True):
    noisy = picture + np.random.default_rng(0).normal(0, noise, picture.shape)
    return Frame(0, noisy.clip(0, 255).astype(np.uint8), full_range)


@pytest.mark.parametrize("shape", [(240, 320), (1080, 1920), (640, 360)])
def test_dark_and_covered(shape):
    assert blindness(frame(np.full(shape, 5))) == "dark"
    assert blindness(frame(np.full(shape, 24), full_range=False)) == "dark"
    assert blindness(frame(np.full(shape, 255))) == "covered"
    assert blindness(frame(np.full(shape, 60), noise=8)) == "covered"
    assert blindness(frame(np.linspace(40, 200, shape[1]) * np.ones(shape))) == "covered"


def test_a_cameras_clock_does_not_hide_the_dark():
    picture = np.full((240, 320), 5)
    picture[4:16, 10:150:2] = 255
    assert blindness(frame(picture)) == "dark"


def test_a_dim_room_and_one_lit_machine_are_seen():
    assert blindness(frame(machine_cycle()[0] * 0.25)) is None
    hall = np.full((240, 320), 5)
    hall[110:130, 150:170] = 150
    assert blindness(frame(hall)) is None


def test_a_bare_floor_is_not_a_covered_lens():
    floor = np.full((240, 320), 120)
    floor[100:120, 140:160] += 3  # a faint stain
    assert blindness(frame(floor, noise=1)) is None


@pytest.mark.parametrize("shape", [(240, 320), (270, 480), (1080, 1920)])
@pytest.mark.parametrize("flip", [1, -1], ids=["top", "bottom"])
@pytest.mark.parametrize(("wall", "fault"), [(5, "dark"), (120, "covered")])
def test_along_an_edge_a_part_is_seen_and_a_printed_clock_is_not(shape, flip, wall, fault):
    height, width = shape
    for left in range(0, width - width // 12, width // 7):
        picture = np.full(shape, wall)
        picture[height // 100 : height // 14, left : left + width // 12] = 200
        assert blindness(frame(picture[::flip])) is None
    picture, scale = np.full(shape, wall, np.uint8), height / 600
    for text, left in (("2026-01-05 09:30:11", 4), ("Camera 1", width * 3 // 4)):
        cv2.putText(picture, text, (left, height // 16), 0, scale, 255, max(round(2 * scale), 1), cv2.LINE_AA)
    assert blindness(frame(picture[::flip])) == fault
