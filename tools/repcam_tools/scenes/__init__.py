"""Rendered footage with known truth, and ways to alter any footage.

Everything is seeded and lazy. A `Scene` is an iterable of frames with `duration_s` and `bouts`, the truth;
a `Camera` sets its size, rate, angle, colour and steadiness. There is no motion blur.

- `workshop`: one of the `ACTIVITIES`. `scripted`: a sequence of `Empty`, `WalkIn`, `Stand`, `Work`, `Pause`
  and `WalkOut`. `CAMERA_ANGLES` are the paper's nine pairs of azimuth and elevation.
- `machine`: a block on a rail. `press`: strokes at the irregular times that `press_strokes_s` gives.
- `belt.Belt`: items on a conveyor, which may have `shapes`. `still`: nothing to count.
- `assembly.Assembly`: units of several steps, some of them with a slip.
- `mirror`, `zoom`, `rescale`, `shift`, `drift`, `start_later`, `resample`, and `occlude` with `find_motion`:
  from frames to frames.
- `write_video` and `write_workshop`: H.264 files.
"""

from repcam_tools.scenes.activities import ACTIVITIES
from repcam_tools.scenes.alterations import (
    MotionExtent,
    drift,
    find_motion,
    mirror,
    occlude,
    resample,
    rescale,
    shift,
    start_later,
    zoom,
)
from repcam_tools.scenes.bench import Empty, Pause, Stand, Step, WalkIn, WalkOut, Work, scripted, workshop
from repcam_tools.scenes.camera import CAMERA_ANGLES, Camera, Scene
from repcam_tools.scenes.empty import still
from repcam_tools.scenes.machines import machine, press, press_strokes_s
from repcam_tools.scenes.rhythm import Bout
from repcam_tools.scenes.video import write_video, write_workshop

__all__ = [
    "ACTIVITIES",
    "CAMERA_ANGLES",
    "Bout",
    "Camera",
    "Empty",
    "MotionExtent",
    "Pause",
    "Scene",
    "Stand",
    "Step",
    "WalkIn",
    "WalkOut",
    "Work",
    "drift",
    "find_motion",
    "machine",
    "mirror",
    "occlude",
    "press",
    "press_strokes_s",
    "resample",
    "rescale",
    "scripted",
    "shift",
    "start_later",
    "still",
    "workshop",
    "write_video",
    "write_workshop",
    "zoom",
]
