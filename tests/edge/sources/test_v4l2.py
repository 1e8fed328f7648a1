"""What OpenCV may hand over. The virtual machine's run has a real V4L2 driver."""

from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from repcam.config.schema import CameraConfig
from repcam.sources.camera import CameraError, Drops
from repcam.sources.v4l2 import read_v4l2

GREY = np.arange(24, dtype=np.uint8).reshape(4, 6)
BGR = np.dstack([GREY] * 3)


def first_frame(tmp_path, monkeypatch, outcome):
    size = {cv2.CAP_PROP_FRAME_HEIGHT: 4.0, cv2.CAP_PROP_FRAME_WIDTH: 6.0}
    capture = Mock(get=lambda key: size.get(key, 30.0), read=Mock(side_effect=[outcome]))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    (tmp_path / "video0").touch()
    return next(read_v4l2(str(tmp_path / "video0"), CameraConfig(), Drops(), colour=True))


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
def test_a_missing_or_damaged_frame_is_a_camera_fault(tmp_path, monkeypatch, outcome):
    with pytest.raises(CameraError, match="check its cable"):
        first_frame(tmp_path, monkeypatch, outcome)
