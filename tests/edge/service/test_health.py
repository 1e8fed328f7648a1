import numpy as np

from repcam.service.health import CameraHealth
from tests.rig.footage import machine_cycle, timed

DARK = np.zeros((240, 320), np.uint8)


def test_a_moment_of_darkness_is_no_fault_and_a_long_one_is_reported_once(caplog):
    lit, health = machine_cycle()[0], CameraHealth(0)
    pictures = [lit] * 25 + [DARK] * 20 + [lit] * 55 + [DARK] * 500 + [lit] * 25
    changes = [(round(frame.t), health.state) for frame in timed(pictures) if health.see(frame)]
    assert changes == [(0, "ok"), (5, "dark"), (24, "ok")]
    assert caplog.text.count("the picture is dark") == 1


def test_frame_rate_and_drops(caplog):
    health = CameraHealth(0)
    for frame in timed(machine_cycle() * 5):
        health.see(frame)
    health.drops.count = 25
    health.measure(5)
    assert (health.report().fps, health.report().dropped_frames) == (20, 25)
    assert "dropped 25 of 125 frames" in caplog.text
