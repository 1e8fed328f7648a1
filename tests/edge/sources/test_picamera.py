"""What libcamera's virtual camera cannot show: padded rows, sensor modes and controls."""

import itertools
import os
import sys
from contextlib import closing, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from repcam.config.schema import CameraConfig
from repcam.sources import picamera
from repcam.sources.address import Source
from repcam.sources.camera import CameraError, Drops
from repcam.sources.live import read_camera


def modes(*rows):
    return [
        {"size": size, "fps": fps, "crop_limits": (0, 0, *seen), "bit_depth": 10} for size, fps, seen in rows
    ]


MODULE_2 = modes(
    ((640, 480), 103, (1280, 960)),
    ((1640, 1232), 41, (3280, 2464)),
    ((1920, 1080), 47, (1920, 1080)),
    ((3280, 2464), 21, (3280, 2464)),
)
MODULE_3 = modes(
    ((1536, 864), 120, (3072, 1728)), ((2304, 1296), 56, (4608, 2592)), ((4608, 2592), 14, (4608, 2592))
)
OV5647 = modes(
    ((640, 480), 58, (2560, 1920)),
    ((1296, 972), 46, (2592, 1944)),
    ((1920, 1080), 32, (1928, 1080)),
    ((2592, 1944), 15, (2592, 1944)),
)
FIXED_FOCUS = {"FrameDurationLimits", "AeFlickerMode", "AeFlickerPeriod", "ExposureTime", "AnalogueGain"}


class FakeCamera:
    """Pads its rows to 128 bytes, as a Pi 5 does. Its picture is red, with a white top left corner."""

    def __init__(self):
        self.modes, self.known = MODULE_2, FIXED_FOCUS | {"AwbEnable", "ColourGains"}
        self.camera = SimpleNamespace(generate_configuration=self._raw_configuration)
        self.numbers = itertools.count()
        self.controls, self.lent, self.calls, self.allocator = {}, 0, [], None

    def _raw_configuration(self, roles):
        sizes = [SimpleNamespace(width=mode["size"][0], height=mode["size"][1]) for mode in self.modes]
        formats = SimpleNamespace(pixel_formats=["SRGGB10_CSI2P", "MJPEG"], sizes=lambda _: sizes)
        return SimpleNamespace(at=lambda _: SimpleNamespace(formats=formats))

    @property
    def camera_controls(self):
        mode = next(one for one in self.modes if one["size"] == self.camera_config["sensor"]["output_size"])
        limits = {"FrameDurationLimits": (1e6 / mode["fps"],), "ScalerCrop": (None, mode["crop_limits"])}
        return dict.fromkeys(self.known) | limits

    def create_video_configuration(self, **config):
        return config

    def configure(self, config):
        assert config["raw"] is None, "a Zero 2 W has no room for raw buffers"
        self.camera_config = config
        width, height = config["main"]["size"]
        self.buffer = np.zeros((height * 3 // 2, -(-width // 128) * 128), np.uint8)
        self.buffer[:height, :width], self.buffer[:8, :8] = 81, 235
        u, v = self.buffer[height:].reshape(2, height // 2, -1)
        u[:, : width // 2], v[:, : width // 2] = 90, 240

    def set_controls(self, controls):
        if controls.keys() - self.known:
            raise RuntimeError("Control is not advertised by libcamera")
        self.controls |= controls

    def capture_request(self, wait):
        assert wait > 0
        if (number := next(self.numbers, None)) is None:
            raise TimeoutError
        self.lent += 1
        metadata = {"SensorTimestamp": 7e12 + number * 1e9 / 30, "FrameDuration": 33333}
        metadata |= {"ExposureTime": 25_000, "AnalogueGain": 2.0, "ColourGains": (1.5, 1.8)}
        return SimpleNamespace(get_metadata=lambda: metadata, release=self._release)

    def _release(self):
        self.lent -= 1

    def start(self):
        self.calls.append("start")

    def cancel_all_and_flush(self):
        self.calls.append("flush")

    def close(self):
        self.calls.append("close")


@pytest.fixture
def camera(monkeypatch):
    camera = FakeCamera()
    library = SimpleNamespace(MappedArray=lambda *_, write: nullcontext(SimpleNamespace(array=camera.buffer)))
    monkeypatch.setattr(picamera, "_import_once", lambda: library)
    monkeypatch.setattr(picamera, "_open", lambda _: camera)
    monkeypatch.setitem(
        sys.modules,
        "libcamera",
        SimpleNamespace(ColorSpace=SimpleNamespace(Smpte170m=str), StreamRole=SimpleNamespace(Raw=0)),
    )
    return camera


def take(count, colour=False, **settings):
    with closing(read_camera(Source("picamera", ""), CameraConfig(**settings), colour=colour)) as frames:
        return list(itertools.islice(frames, count))


def test_padding_is_cut_off_without_a_copy(camera):
    (frame,) = take(1, colour=True)
    assert frame.luma.shape == (240, 320) and frame.luma.min() == 81 and not frame.full_range
    assert np.shares_memory(frame.luma, camera.buffer)
    assert frame.colour.shape == (240, 320, 3)
    assert np.abs(frame.colour[8:] - np.array([0, 0, 255])).max() <= 2
    assert (camera.lent, camera.calls) == (0, ["start", "close"])


@pytest.mark.parametrize(
    ("sensor_modes", "mode", "size"),
    [(MODULE_2, (1640, 1232), (320, 240)), (MODULE_3, (2304, 1296), (320, 180))],
)
def test_the_whole_field_of_view(camera, sensor_modes, mode, size):
    camera.modes = sensor_modes
    take(1)
    config = camera.camera_config
    assert (config["sensor"]["output_size"], config["main"]["size"], config["raw"]) == (mode, size, None)


@pytest.mark.parametrize(("rotate", "corner"), [(90, (0, -1)), (180, (-1, -1)), (270, (-1, 0))])
def test_rotation_is_clockwise(camera, rotate, corner):
    assert take(1, rotate=rotate)[0].luma[corner] == 235


def test_controls_that_the_camera_lacks_are_left_out(camera):
    take(1, fps=20, mains_hz=60, focus_m=2)
    flicker = {"AeFlickerMode": 1, "AeFlickerPeriod": 8333}
    assert camera.controls == {"FrameDurationLimits": (50_000, 50_000)} | flicker
    camera.known |= {"AfMode", "LensPosition"}
    take(1, focus_m=2)
    assert (camera.controls["AfMode"], camera.controls["LensPosition"]) == (0, 0.5)


def test_exposure_locks_after_settling_to_whole_flicker_periods(camera):
    take(20, exposure="locked")
    assert "ExposureTime" not in camera.controls
    take(40, exposure="locked")
    locked = {"ExposureTime": 20_000, "AnalogueGain": 2.5, "AwbEnable": False, "ColourGains": (1.5, 1.8)}
    assert locked.items() <= camera.controls.items()


def test_drops_are_counted_from_sensor_times_and_a_stall_is_flushed(camera):
    camera.numbers, drops, times = iter([0, 1, 4, 5]), Drops(), []
    with pytest.raises(CameraError, match="sends no frames"):
        for frame in picamera.read_picamera(CameraConfig(), drops, colour=False):
            times.append(frame.t - 7000)
    assert times == pytest.approx([0, 1 / 30, 4 / 30, 5 / 30])
    assert (drops.count, camera.lent, camera.calls) == (2, 0, ["start", "flush", "close"])


@pytest.mark.parametrize(
    ("width", "fps", "mode_width"),
    [(320, 30, 640), (640, 30, 640), (1280, 30, 1296), (1920, 15, 2592), (1920, 30, 1296)],
)
def test_the_sensor_mode_is_as_wide_as_the_picture_if_the_rate_allows(camera, caplog, width, fps, mode_width):
    camera.modes = OV5647
    take(1, width=width, fps=fps)
    assert camera.camera_config["sensor"]["output_size"][0] == mode_width
    assert ("is enlarged" in caplog.text) == (width > mode_width)


@pytest.mark.parametrize("is_the_users", [False, True])
def test_a_pipeline_file_guessed_before_udev_was_done_is_dropped(monkeypatch, is_the_users):
    variable, seen = "LIBCAMERA_RPI_CONFIG_FILE", []
    monkeypatch.setenv(variable, "vc4/rpi_apps.yaml")
    monkeypatch.setattr(picamera, "_USERS_PIPELINE_FILE", "vc4/rpi_apps.yaml" if is_the_users else None)
    monkeypatch.setitem(sys.modules, "libcamera", SimpleNamespace(CameraManager=None))
    manager = SimpleNamespace(reset=lambda: seen.append(variable in os.environ))
    with pytest.raises(CameraError, match="no Pi camera found"):
        picamera._open(SimpleNamespace(Picamera2=SimpleNamespace(global_camera_info=list, _cm=manager)))
    assert seen == [is_the_users]
