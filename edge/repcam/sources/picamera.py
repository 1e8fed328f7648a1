"""Frames from a Raspberry Pi camera, lent straight from its buffers."""

import functools
import gc
import logging
import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import numpy as np

from repcam.config.schema import CameraConfig
from repcam.sources.camera import STALL_S, CameraBusyError, CameraError, Drops, Frames
from repcam.sources.frame import Frame

_FIRST_FRAME_S = 5.0
_SETTLE_S = 1.0  # for automatic exposure, before it is locked
_PROBE_SIZE = 320, 240
_MANUAL_FLICKER, _MANUAL_FOCUS = 1, 0
_PIPELINE_FILE = "LIBCAMERA_RPI_CONFIG_FILE"
_USERS_PIPELINE_FILE = os.environ.get(_PIPELINE_FILE)  # read before picamera2 sets it

log = logging.getLogger(__name__)

# When the camera closes, its reader may still name the last frame. Unmapping would then fail and leak
# every buffer, so they are kept until the next opening.
_retired_buffers: list[object] = []


def read_picamera(settings: CameraConfig, drops: Drops, *, colour: bool) -> Frames:
    library = _import_once()
    if isinstance(library, str):
        raise CameraError(f"picamera2 does not load ({library}); run `sudo apt install python3-picamera2`")
    with ExitStack() as stack:
        try:
            camera = _open(library)
            stack.callback(camera.close)
            _retired_buffers.append(camera.allocator)
            _configure(camera, settings)
            camera.start()
            yield from _capture(library, camera, settings, drops, colour)
        except TimeoutError:
            # Without this the job stays queued: it keeps a buffer for good, and closing hangs.
            camera.cancel_all_and_flush()
            raise CameraError("the Pi camera sends no frames; power off and reseat its cable") from None
        except (RuntimeError, IndexError, OSError) as error:
            raise CameraError(f"the Pi camera failed ({error}); try it with rpicam-hello") from error


@functools.cache
def _import_once() -> ModuleType | str:
    """The module, or why it is missing: a second attempt would only give a misleading error."""
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")  # it would write a page at each retry
    try:
        import picamera2
    except Exception as error:  # a numpy of the wrong version raises ValueError
        return str(error)
    return picamera2


def _open(library: ModuleType) -> Any:
    from libcamera import CameraManager

    if _retired_buffers:
        _retired_buffers.clear()
        gc.collect()  # picamera2 leaves the descriptors of two selectors in reference cycles
    cameras = library.Picamera2.global_camera_info()
    if not cameras or "/usb" in cameras[0]["Id"]:  # USB cameras come last
        if os.environ.get(_PIPELINE_FILE) != _USERS_PIPELINE_FILE:
            # Imported before udev is done, picamera2 takes a Pi 5 for a Pi 4 and names that one's file, which
            # hides the camera for good. libcamera needs no such file.
            os.environ.pop(_PIPELINE_FILE, None)
        library.Picamera2._cm.reset()  # or the next look would get the same list
        raise CameraError("no Pi camera found; power off and check its cable (a USB camera is /dev/video0)")
    try:
        # picamera2 leaks a pipe each time that it meets a busy camera, so libcamera is asked first.
        probe = CameraManager.singleton().cameras[cameras[0]["Num"]]
        probe.acquire()
        probe.release()
    except RuntimeError:
        raise CameraBusyError("the Pi camera is in use by another program; stop that one") from None
    return library.Picamera2(0)


def _configure(camera: Any, settings: CameraConfig) -> None:
    from libcamera import ColorSpace

    # Left alone, a small picture selects a sensor mode that sees only the middle of the scene.
    mode = _widest_mode(_sensor_modes(camera), settings)
    sensor_width, sensor_height = mode["size"] if mode else camera.sensor_resolution
    width = settings.width // 2 * 2
    if width > sensor_width:
        log.warning(
            "the Pi camera's whole view is %d pixels wide at %g frames a second, and is enlarged to %d; "
            "lower camera.width or camera.fps",
            *(sensor_width, settings.fps, width),
        )
    camera.configure(
        camera.create_video_configuration(
            main={"size": (width, round(width * sensor_height / sensor_width / 2) * 2), "format": "YUV420"},
            raw=None,
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]} if mode else {},
            colour_space=ColorSpace.Smpte170m(),
            buffer_count=4,
        )
    )
    if (layout := camera.camera_config["main"]["format"]) != "YUV420":
        raise CameraError(f"the Pi camera gives {layout}, not YUV420; update libcamera with apt")

    frame_us = round(1e6 / settings.fps)
    controls: dict[str, object] = {"FrameDurationLimits": (frame_us, frame_us)}
    if settings.mains_hz:
        controls |= {"AeFlickerMode": _MANUAL_FLICKER, "AeFlickerPeriod": _flicker_us(settings)}
    if settings.focus_m:
        controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": 1 / settings.focus_m}
    _set_known(camera, controls)


def _sensor_modes(camera: Any) -> list[dict[str, Any]]:
    """picamera2's own list takes four raw buffers for each mode, which a Zero 2 W has no room for."""
    from libcamera import StreamRole

    raw, modes = camera.camera.generate_configuration([StreamRole.Raw]), []
    if raw is None:  # it has no raw stream, and so no modes to choose from
        return []
    for layout in (formats := raw.at(0).formats).pixel_formats:
        if not (bits := re.match(r"(?:S[RGB]{4}|R)([0-9]+)", str(layout))):
            continue
        for size in formats.sizes(layout):
            sensor = {"output_size": (size.width, size.height), "bit_depth": int(bits[1])}
            main = {"size": _PROBE_SIZE, "format": "YUV420"}
            camera.configure(
                camera.create_video_configuration(main=main, raw=None, sensor=sensor, buffer_count=1)
            )
            fps, seen = (
                round(1e6 / camera.camera_controls["FrameDurationLimits"][0], 2),
                camera.camera_controls["ScalerCrop"][1],
            )
            modes.append(
                {"size": sensor["output_size"], "bit_depth": int(bits[1]), "fps": fps, "crop_limits": seen}
            )
    return modes


def _widest_mode(modes: list[dict[str, Any]], settings: CameraConfig) -> dict[str, Any] | None:
    """Of the modes that see most, one that is fast enough, then wide enough, and of those the smallest."""

    def rank(mode: dict[str, Any]) -> tuple[float, ...]:
        (_, _, seen_width, seen_height), (width, height) = mode["crop_limits"], mode["size"]
        seen = round(seen_width * seen_height / widest, 1)
        return seen, min(mode["fps"], settings.fps), min(width, settings.width), -width * height

    widest = max((mode["crop_limits"][2] * mode["crop_limits"][3] for mode in modes), default=1)
    return max(modes, key=rank, default=None)


def _capture(library: ModuleType, camera: Any, settings: CameraConfig, drops: Drops, colour: bool) -> Frames:
    width, height = camera.camera_config["main"]["size"]
    to_bgr = _bgr_converter(width) if colour else None
    lock_pending = settings.exposure == "locked"
    first = previous = None
    while True:
        request = camera.capture_request(wait=_FIRST_FRAME_S if first is None else STALL_S)
        try:
            metadata = request.get_metadata()
            t = metadata["SensorTimestamp"] / 1e9
            if first is None or previous is None:
                first = t
            else:
                drops.add_gap(t - previous, metadata.get("FrameDuration", 1e6 / settings.fps) / 1e6)
            previous = t
            if lock_pending and t - first >= _SETTLE_S:
                _lock_exposure(camera, metadata, settings)
                lock_pending = False
            with library.MappedArray(request, "main", write=False) as mapped:
                bgr = to_bgr(mapped.array) if to_bgr else None
                yield Frame(t, mapped.array[:height, :width], False, bgr)
        finally:
            request.release()


def _bgr_converter(width: int) -> Callable[[np.ndarray], np.ndarray]:
    import cv2

    # All three planes are padded alike, so the padding converts as extra columns.
    return lambda planes: np.ascontiguousarray(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width])


def _lock_exposure(camera: Any, metadata: dict[str, Any], settings: CameraConfig) -> None:
    if "ExposureTime" not in metadata:
        return
    exposure_us, gain = metadata["ExposureTime"], metadata["AnalogueGain"]
    if settings.mains_hz and (periods := exposure_us // _flicker_us(settings)):
        # Locking turns flicker avoidance off, so the exposure itself must span whole periods.
        whole_us = periods * _flicker_us(settings)
        exposure_us, gain = whole_us, gain * exposure_us / whole_us
    controls = {"ExposureTime": exposure_us, "AnalogueGain": gain}
    if "ColourGains" in metadata:
        controls |= {"AwbEnable": False, "ColourGains": metadata["ColourGains"]}
    _set_known(camera, controls)


def _flicker_us(settings: CameraConfig) -> int:
    return round(1e6 / (2 * settings.mains_hz))


def _set_known(camera: Any, controls: dict[str, Any]) -> None:
    camera.set_controls({name: value for name, value in controls.items() if name in camera.camera_controls})
