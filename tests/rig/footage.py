"""Rendered pictures that can be shown in a loop, and a bundle that knows some of them."""

import functools
import itertools
import subprocess
import sys

from repcam.sources.frame import Frame
from repcam_tools.scenes import Camera, Work, machine, scripted, workshop, write_video

FPS = 25
CYCLE_FRAMES = 20
CADENCE_HZ = FPS / CYCLE_FRAMES
SAWING_HZ = 1.25
WORKERS = range(1000, 1005)  # seeds


@functools.cache
def machine_cycle(frames=CYCLE_FRAMES, seed=0):
    """The pictures of one steady cycle, from rest to rest."""
    scene = machine(FPS / frames, 4, seed, Camera(fps=FPS), rest_s=1.0)
    return [frame.luma.copy() for frame in itertools.islice(scene, FPS + frames, FPS + 2 * frames)]


@functools.cache
def sawing(fps=FPS):
    """Eight seconds of it, from rest to rest."""
    scene = scripted([Work("sawing", round(8 * SAWING_HZ), SAWING_HZ)], WORKERS[0], Camera(fps=fps))
    return [frame.luma.copy() for frame in scene]


def workshop_bundle(tmp_path_factory):
    """Sanding and sawing, built once in a test run. It knows the workers: accuracy is tested elsewhere."""
    bundle = tmp_path_factory.getbasetemp() / "sanding-sawing.bundle"
    if not bundle.exists():
        clips = tmp_path_factory.mktemp("clips")
        for activity, seed in itertools.product(["sanding", "sawing"], WORKERS):
            (clips / activity).mkdir(exist_ok=True)
            write_video(clips / activity / f"{seed}.mp4", workshop(activity, 6, seed), FPS)
        subprocess.run(
            [sys.executable, "-m", "repcam", "build", clips, "-o", bundle],
            check=True,
            stdout=subprocess.DEVNULL,
        )
    return bundle


def timed(pictures, fps=FPS):
    return (Frame(index / fps, picture) for index, picture in enumerate(pictures))
