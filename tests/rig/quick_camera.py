"""`python -m tests.rig.quick_camera FOLDER ARGUMENTS...` is `repcam` with a camera at ten times the pace.

It shows bouts of random lengths, seeded by $SEED. Each count that the pipeline makes is noted in
FOLDER/counted with its time, as a witness that owes nothing to the journal.
"""

import os
import random
import sys
import time
from pathlib import Path

from repcam.events import Cycle
from repcam.service import capture
from repcam.service.zones import Zones
from repcam.sources.frame import Frame
from tests.rig.made_up import blocks

FPS, SPEED = 20, 10


def frames(*_, **__):
    rng, number = random.Random(os.environ.get("SEED")), 0
    cycle = [frame.luma for frame in blocks(2, 1, FPS)][FPS : FPS + FPS // 2]
    while True:
        for picture in cycle * rng.choice([6, 6, 6, 10, 200]) + cycle[:1] * 3 * FPS:
            time.sleep(1 / FPS / SPEED)
            yield Frame((number := number + 1) / FPS, picture)


def witnessed(method, path):
    def call(*arguments):
        events = method(*arguments)
        if added := sum(isinstance(event, Cycle) for event in events):
            with path.open("a") as file:
                file.write(f"{time.monotonic()} {added}\n")
        return events

    return call


if __name__ == "__main__":
    from repcam.commands.cli import main

    counted = Path(sys.argv.pop(1), "counted")
    capture.read_camera = frames
    Zones.feed, Zones.finish = witnessed(Zones.feed, counted), witnessed(Zones.finish, counted)
    main()
