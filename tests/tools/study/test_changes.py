import numpy as np
import pytest

from repcam.clip.spans import Work
from repcam.motion.moments import MaskSetting
from repcam.motion.trace import CENTROID_X, CENTROID_Y, VARIANCE_X
from repcam.motion.tracer import trace_frames
from repcam.recognition.windows import Window
from repcam_tools.scenes import MotionExtent, machine
from repcam_tools.study.changes import Change, change_measurements, change_pictures
from repcam_tools.study.rivals import RIVALS

FRAMES = list(machine(2.0, 2, rest_s=0.1))
WORK = Work([Window(2.0, 6.0), Window(6.0, 12.0)], [], False)


def test_measurements_are_scaled_slid_and_cut_as_asked():
    trace = trace_frames(FRAMES, [MaskSetting(20, 3)])
    scaled = change_measurements(trace, WORK, Change("scale", 2))[0].moments
    assert (scaled[..., CENTROID_X] == 2 * trace.moments[..., CENTROID_X]).all()
    assert (scaled[..., VARIANCE_X] == 4 * trace.moments[..., VARIANCE_X]).all()
    slid_px = (change_measurements(trace, WORK, Change("slide", 5, 0))[0].moments - trace.moments) * (
        320 * 240
    ) ** 0.5
    assert slid_px[10, 0, CENTROID_X] == pytest.approx(50) and not slid_px[..., CENTROID_Y:].any()
    assert change_measurements(trace, WORK, Change("half", 0.2))[1] == [Window(4.0, 9.0)]


def test_pictures_are_mirrored_and_moved_along_the_axis_asked_for():
    def changed(change):
        return list(change_pictures(FRAMES, change, MotionExtent((0.5, 0.5), (1, 1), True)))[25].luma

    plain = FRAMES[25].luma  # after a second
    assert (changed(Change("mirror", 0, 1)) == plain[::-1]).all()
    assert (changed(Change("pan", 4, 0))[:, 4:] == plain[:, :-4]).all()


def test_the_rivals_differ_where_they_should():
    # The new point touches one stray member of "wide", and is near all of "tight".
    points, names = np.array([[0.0], [20], [21], [1], [1.1], [1.2]]), np.repeat(["wide", "tight"], 3)
    answers = {rival: settings[0](points, names, np.array([[0.1]]))[0] for rival, settings in RIVALS.items()}
    assert answers == {"k nearest neighbours": "wide", "naive Bayes": "wide", "average link": "tight"}
