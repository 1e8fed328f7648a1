"""Rendered pictures that can be shown in a loop."""

import functools
import itertools

from repcam.frame import Frame
from repcam_tools.scenes import Camera, machine

FPS = 25
CYCLE_FRAMES = 20
CADENCE_HZ = FPS / CYCLE_FRAMES


@functools.cache
def machine_cycle(frames=CYCLE_FRAMES, seed=0):
    """The pictures of one steady cycle, from rest to rest."""
    scene = machine(FPS / frames, 4, seed, Camera(fps=FPS), rest_s=1.0)
    return [frame.luma.copy() for frame in itertools.islice(scene, FPS + frames, FPS + 2 * frames)]


def timed(pictures, fps=FPS):
    return (Frame(index / fps, picture) for index, picture in enumerate(pictures))
