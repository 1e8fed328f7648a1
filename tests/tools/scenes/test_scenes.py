"""The drawn motion agrees with the truth that each scene gives."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest

from benchmarks.scenes.nonwork import non_work
from repcam_tools import scenes
from repcam_tools.scenes import Camera, Empty, Pause, Stand, WalkIn, WalkOut, Work

SMALL = Camera(width=96, height=72, noise=0)


def pictures(frames):
    return np.array([frame.luma for frame in frames], np.float32)


def difference(clip, picture):
    return abs(clip - picture).mean(axis=(1, 2))


def departures(distance):
    """The frames at which the picture leaves its state of rest."""
    found, away = [], False
    for index, share in enumerate(distance / distance.max()):
        if share > 0.7 and not away:
            found.append(index)
        away = share > 0.7 or (away and share > 0.55)
    return found


@pytest.mark.parametrize(
    "make",
    [
        lambda seed, camera: scenes.workshop("filing", 1, seed, replace(camera, handheld=True)),
        lambda seed, camera: scenes.press(2, seed, camera),
        lambda seed, camera: non_work(100, seed, replace(camera, fps=0.1)),
    ],
)
def test_the_seed_decides_every_pixel(make):
    camera = Camera(width=45, height=81, colour=True)
    first, again, other = (np.array([f.colour for f in islice(make(s, camera), 10)]) for s in (1, 1, 2))
    assert first.shape == (10, 81, 45, 3)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("activity", scenes.ACTIVITIES)
def test_a_bout_draws_as_many_cycles_as_it_claims(activity):
    clip = pictures(scenes.scripted([Work(activity, 3, 1.5), Pause(0.1)], 3, SMALL))
    assert len(departures(difference(clip, clip[0]))) == 3


def test_a_script_keeps_its_times_and_leaves_the_room_empty():
    steps = (
        Empty(0.5),
        WalkIn(2),
        Stand(1),
        Work("sawing", 2, 2),
        Work("wrench", 1, 1),
        WalkOut(2),
        Empty(0.5),
    )
    scene = scenes.scripted(steps, 1, replace(SMALL, fps=10))
    assert scene.bouts == (("sawing", 3.5, 4.5, 2), ("wrench", 4.5, 5.5, 1))
    clip = pictures(scene)
    present = difference(clip, clip[0]) > 0
    assert len(clip) == 80
    assert present[20:60].all()
    assert not present[:6].any() and not present[74:].any()


@pytest.mark.parametrize(("cadence_hz", "fps"), [(0.1, 2), (14, 200)])
def test_a_machine_drifts_about_its_cadence(cadence_hz, fps):
    scene = scenes.machine(cadence_hz, 20, 0, replace(SMALL, fps=fps), drift=0.3, amplitude=0.05, rest_s=0)
    clip = pictures(scene)
    starts = departures(difference(clip, clip[0]))
    assert scene.bouts[0].cadence_hz == pytest.approx(cadence_hz)
    assert len(starts) == 20
    assert (starts[4] - starts[0]) / (starts[-1] - starts[-5]) == pytest.approx(1.25, abs=0.06)


def test_a_press_strikes_when_it_says_and_a_hand_reaches_in_between():
    clip, starts_s = pictures(scenes.press(4, 1, SMALL)), scenes.press_strokes_s(4, 1)
    ram = difference(clip[:, 22:34, 40:56], clip[0, 22:34, 40:56])
    assert np.array(departures(ram)) / SMALL.fps == pytest.approx(np.add(starts_s, 0.1), abs=0.05)
    assert difference(clip, clip[0])[ram == 0].max() > 1
    dwells_s = np.diff(scenes.press_strokes_s(1000)) - 0.3
    assert 1 <= dwells_s.min() < 1.1 and 7.9 < dwells_s.max() <= 8


def test_non_work_has_busy_and_quiet_spells():
    scene = non_work(300, 0, replace(SMALL, fps=1))
    moving = np.array([(abs(a - b) > 15).any() for a, b in pairwise(pictures(scene))])
    assert scene.bouts == ()
    assert 0.2 < moving.mean() < 0.95


def test_a_still_scene_has_fresh_noise_of_the_stated_strength():
    clip = pictures(scenes.still(4, 0, replace(SMALL, noise=3)))
    assert clip.std(axis=0).mean() == pytest.approx(3, rel=0.05)
    assert len({picture.tobytes() for picture in clip}) == len(clip)


def test_an_unknown_activity_is_named():
    with pytest.raises(ValueError, match="juggling"):
        scenes.workshop("juggling")
