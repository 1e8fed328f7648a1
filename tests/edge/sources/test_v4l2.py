"""What OpenCV may hand over. The virtual machine's run has a real V4L2 driver."""

import cv2
import numpy as np
import pytest

from repcam.config.schema import CameraConfig
from repcam.sources.camera import CameraError, Drops
from repcam.sources.v4l2 import read_v4l2
from tests.rig.footage import machine_cycle

GREY = np.arange(24, dtype=np.uint8).reshape(4, 6)
BGR = np.dstack([GREY] * 3)
YUYV, MJPG = (int.from_bytes(name, "little") for name in (b"YUYV", b"MJPG"))


class Webcam:
    """Stands in for VideoCapture. It has one size, and a highest rate for each format."""

    def __init__(self, outcomes, rates=None, size=(6, 4)):
        self._outcomes, self._rates = iter(outcomes), rates or {YUYV: 30}
        self._fixed = {cv2.CAP_PROP_FRAME_WIDTH: size[0], cv2.CAP_PROP_FRAME_HEIGHT: size[1]}
        self.values = {cv2.CAP_PROP_FOURCC: YUYV, cv2.CAP_PROP_POS_MSEC: 0, cv2.CAP_PROP_CONVERT_RGB: 1}
        self.isOpened = self.release = lambda: True

    def set(self, key, value):
        if key == cv2.CAP_PROP_FOURCC and value not in self._rates:
            return False
        if key == cv2.CAP_PROP_FPS:
            value = min(value, self._rates[self.values[cv2.CAP_PROP_FOURCC]])
        self.values[key] = value
        return True

    def get(self, key):
        return float((self.values | self._fixed)[key])

    def read(self):
        if isinstance(outcome := next(self._outcomes, (False, None)), Exception):
            raise outcome
        return outcome


def frames_of(tmp_path, monkeypatch, webcam, **settings):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: webcam)
    (tmp_path / "video0").touch()
    return read_v4l2(str(tmp_path / "video0"), CameraConfig(**settings), Drops(), colour=True)


def first_frame(tmp_path, monkeypatch, *outcomes):
    return next(frames_of(tmp_path, monkeypatch, Webcam(outcomes)))


@pytest.mark.parametrize(
    "given",
    [BGR, BGR.reshape(1, -1), np.pad(BGR.reshape(4, -1), ((0, 0), (0, 2))).reshape(1, -1)],
    ids=["picture", "one row", "one row with padding"],
)
def test_every_layout_gives_the_picture(tmp_path, monkeypatch, given):
    frame = first_frame(tmp_path, monkeypatch, (True, given))
    assert np.array_equal(frame.luma, GREY) and np.array_equal(frame.colour, BGR)


@pytest.mark.parametrize(
    "outcome", [(False, None), (True, BGR.reshape(1, -1)[:, :40]), cv2.error("bad JPEG")]
)
def test_one_bad_frame_is_passed_over_and_many_are_a_camera_fault(tmp_path, monkeypatch, outcome):
    assert np.array_equal(first_frame(tmp_path, monkeypatch, outcome, (True, BGR)).luma, GREY)
    with pytest.raises(CameraError, match="check its cable"):
        first_frame(tmp_path, monkeypatch, *[outcome] * 100, (True, BGR))


@pytest.mark.parametrize(
    ("rates", "taken", "told"),
    [
        ({YUYV: 30, MJPG: 30}, YUYV, ""),
        ({YUYV: 15, MJPG: 30}, MJPG, ""),
        ({YUYV: 15, MJPG: 15}, YUYV, "320x240 at 15 frames a second, not 320 wide at 30"),
        ({YUYV: 15}, YUYV, "at 15 frames"),
    ],
)
def test_mjpeg_is_taken_where_it_alone_gives_the_rate(tmp_path, monkeypatch, caplog, rates, taken, told):
    webcam = Webcam([], rates, (320, 240))
    with pytest.raises(CameraError):
        next(frames_of(tmp_path, monkeypatch, webcam))
    assert webcam.values[cv2.CAP_PROP_FOURCC] == taken
    assert told in caplog.text and bool(told) == bool(caplog.text)


def test_another_size_is_named(tmp_path, monkeypatch, caplog):
    next(frames_of(tmp_path, monkeypatch, Webcam([(True, BGR)]), width=640))
    assert "gives 6x4 at 30 frames a second, not 640 wide" in caplog.text


def test_torn_jpegs_are_passed_over_in_silence(tmp_path, monkeypatch, capfd):
    picture = machine_cycle()[0]
    jpeg = cv2.imencode(".jpg", picture)[1].reshape(1, -1)
    padded = np.insert(jpeg, [-2] * 9, 0, axis=1)  # libjpeg warns of these "extraneous bytes"
    given = [jpeg[:, : jpeg.size // 2], jpeg[:, :0], jpeg[:, 900:], padded]
    webcam = Webcam([(True, data) for data in given], {YUYV: 10, MJPG: 30}, (320, 240))
    frame = next(frames_of(tmp_path, monkeypatch, webcam))
    assert np.abs(frame.luma.astype(int) - picture).mean() < 3 and frame.colour.shape == (240, 320, 3)
    assert webcam.values[cv2.CAP_PROP_CONVERT_RGB] == 0 and capfd.readouterr().err == ""
