"""Motion and alarms on pictures, through the gate that the daemon and a replay share."""

import weakref

import numpy as np
import pytest

from repcam.events import Alarm
from repcam.service.health import CameraHealth
from repcam.service.watch import Watch
from repcam.sources.frame import Frame
from tests.rig.made_up import texture
from tests.rig.plant import config_of, ms

FPS = 10
WALL = texture(np.random.default_rng(0), 120, 160) // 2
DARK = np.zeros_like(WALL)


def block_at(left):
    picture = WALL.copy()
    picture[50:70, left : left + 12] = 200
    return picture


def watched(pictures, **config):
    """Each frame's time, with the alarms and the views after it."""
    watch = Watch(CameraHealth(0), lambda t: ms("2025-03-03 09:59") + round(1000 * t))
    watch.configure(config_of(**config), {})
    for number, picture in enumerate(pictures):
        events = watch.see(Frame(number / FPS, picture))
        yield watch.t, [event for event in events if isinstance(event, Alarm)], watch.views()


def alarms(pictures, **config):
    found = watched(pictures, zones=[{"name": "a", "down_after_s": 20}], **config)
    return [(round(t), alarm.reason or "raised") for t, raised, _ in found for alarm in raised]


def test_a_single_cut_is_motion_in_its_own_zone_only():
    cut = [block_at(round(30 - 20 * np.cos(np.pi * n / 20))) for n in range(21)]
    zones = [{"name": "saw", "right": 0.5}, {"name": "other", "left": 0.5}]
    seen = list(watched(cut[:1] * 20 + cut + cut[-1:] * 30, zones=zones))
    moving = [t for t, _, views in seen if views["saw"].moving]
    assert (moving[0], moving[-1]) == pytest.approx((2.6, 4.9), abs=0.35) and np.diff(moving).max() < 0.11
    assert not any(views["other"].moving or views["saw"].status.running for _, _, views in seen)


def test_torn_frames_are_no_motion():
    torn = [np.roll(block_at(60), 37, axis=1) if n % 7 == 6 else block_at(60) for n in range(100)]
    assert not any(views["press"].moving for _, _, views in watched(torn))


def test_time_in_the_dark_does_not_count_toward_a_stopped_alarm():
    # After a short dark spell the time goes on, once the machine has had 10 s to show a cycle.
    assert alarms([WALL] * 150 + [DARK] * 300 + [WALL] * 400) == [(55, "raised")]
    assert alarms([WALL] * 150 + [DARK] * 1000 + [WALL] * 400) == [(135, "raised")]


def test_a_break_clears_the_alarm_and_its_time_begins_anew_afterwards(berlin):
    shift = {"name": "early", "from": "06:00", "to": "14:00", "breaks": [{"from": "10:00", "to": "10:01"}]}
    assert alarms([WALL] * 1500, shifts=[shift]) == [(20, "raised"), (60, "off_shift"), (140, "raised")]


def test_no_view_of_a_camera_s_buffer_is_kept():
    watch, picture = Watch(CameraHealth(0)), block_at(60)
    watch.configure(config_of(zones=[{"name": "a"}, {"name": "b", "line": [0.5, 0, 0.5, 1]}]), {})
    for number in range(20):
        watch.see(Frame(number / FPS, picture))
    lent = weakref.ref(picture)
    del picture
    assert lent() is None
