"""`python -m tests.rig.staged_camera FOLDER ARGUMENTS...` is `repcam` with fake chips and a camera that
shows what FOLDER/scene names: still, work or dark. The work is a machine, or with $SAWING a saw.
The time that each frame took is noted in FOLDER/delays.
"""

import itertools
import os
import select
import sys
import time
from pathlib import Path

from repcam.journal.history import clock
from repcam.service import capture
from repcam.sources.frame import Frame
from tests.rig.chips import Chips
from tests.rig.footage import FPS, machine_cycle, sawing


def frames(folder):
    working = sawing() if os.environ.get("SAWING") else machine_cycle()
    scenes = {"still": working[:1], "work": working, "dark": [working[0] * 0]}
    began = time.monotonic()
    with (folder / "delays").open("w", buffering=1) as delays:
        for number in itertools.count():
            # Not time.sleep, which fails under libfaketime.
            select.select([], [], [], max(began + number / FPS - time.monotonic(), 0))
            scene, at = scenes[(folder / "scene").read_text()], time.monotonic()
            yield Frame(number / FPS, scene[number % len(scene)])
            print(time.monotonic() - at, file=delays)


def stage(folder, scene):
    (folder / "scene.new").write_text(scene)
    (folder / "scene.new").replace(folder / "scene")


if __name__ == "__main__":
    from repcam.commands.cli import main

    folder = Path(sys.argv.pop(1))
    Chips(folder / "dev")
    clock.SYNCHRONISED = folder / "synchronized"
    capture.read_camera = lambda *_, **__: frames(folder)
    main()
