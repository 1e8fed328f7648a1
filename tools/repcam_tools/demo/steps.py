"""The demo, step by step. It builds and runs through the very commands that a user would type."""

import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from repcam.errors import RepcamError
from repcam.jit.warm_up import compile_kernels
from repcam.loading import load_model
from repcam.recognition.recipe import DEFAULT
from repcam_tools import scenes
from repcam_tools.demo import footage
from repcam_tools.demo.comparison import compare

_CLIPS, _BUNDLE, _SCENE, _EVENTS = "clips", "workshop.bundle", "unseen.mp4", "events.jsonl"


def run_demo(
    folder: Path, seed: int, picture: Path | None, activities: Sequence[str] = scenes.ACTIVITIES
) -> None:
    click.echo("This demo uses no camera: all its footage is rendered, and is easier than real video.\n")
    click.echo(
        f"1. Rendering {footage.CLIPS} clips of each of {len(activities)} activities, and "
        "a scene of another person.\n   A first run also compiles the kernels, which can take a minute."
    )
    scene = footage.unseen_scene(activities, seed)
    with ThreadPoolExecutor() as threads:
        compiling = threads.submit(compile_kernels, DEFAULT)
        scenes.write_workshop(
            folder / _CLIPS, footage.CLIPS, footage.CLIP_S, seed, footage.CAMERA, activities=activities
        )
        compiling.result()
        # Much of a build keeps only one core busy.
        filming = threads.submit(scenes.write_video, folder / _SCENE, scene, footage.CAMERA.fps)
        click.echo(_repcam(2, folder, "build", _CLIPS, "-o", _BUNDLE), nl=False)
        filming.result()
    events = _repcam(3, folder, "run", "--bundle", _BUNDLE, "--source", _SCENE)
    (folder / _EVENTS).write_text(events, "utf-8")
    lines = events.splitlines()
    click.echo("\n".join([*lines[:2], f"({len(lines)} events in all)"]))
    click.echo("\n4. The events beside what was rendered, in seconds\n")
    click.echo("\n".join(compare(scene.bouts, lines)))
    if picture:
        footage.save_picture(picture, folder / _SCENE, scene.bouts, load_model(folder / _BUNDLE))
        click.echo(f"Wrote {picture}")


def _repcam(step: int, folder: Path, *arguments: str) -> str:
    click.echo(f"\n{step}. repcam {' '.join(arguments)}\n")
    done = subprocess.run(
        [sys.executable, "-m", "repcam", *arguments], cwd=folder, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise RepcamError(
            f"the demo's `repcam {arguments[0]}` failed with status {done.returncode}; see above"
        )
    return done.stdout
