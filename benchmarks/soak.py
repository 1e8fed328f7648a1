"""Puts a day of rendered work through `repcam run`, and checks its memory and its counts.

    python -m benchmarks.soak FOLDER [HOURS]

The day is one scene of a few minutes, repeated: eight jobs at a bench, which a bundle names, and below it a
belt with a line. Needs Linux, FFmpeg and Mosquitto.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from repcam_tools import scenes
from repcam_tools.scenes import ACTIVITIES, Empty, Stand, WalkIn, WalkOut, Work
from repcam_tools.scenes.belt import Belt
from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import FPS
from tests.rig.process import Run
from tests.rig.servers import Broker, Listener

MAX_GROWTH_MB = 5
MAX_COUNT_ERROR = 0.05
BELT = Belt(items=100, camera=scenes.Camera(width=320, height=160, fps=FPS), uneven=True, rest_s=160)
EDGE = 0.6  # of the picture, where the bench ends and the belt begins


def prepare(folder, hours):
    steps = []
    for activity, cycles in zip(ACTIVITIES, (40, 60, 25, 50, 30, 35, 45, 20), strict=False):
        steps += [Empty(5), WalkIn(), Stand(2), Work(activity, cycles), Stand(4), WalkOut()]
    scene = scenes.scripted(steps, seed=1000)
    assert BELT.crossings_s()[-1][1] + 5 < scene.duration_s < BELT.scene().duration_s
    laps = int(hours * 3600 / scene.duration_s) + 1
    if not (folder / "lap.mp4").exists():
        scenes.write_workshop(folder / "clips", 8, 8)
        both = zip(scene, BELT.scene(), strict=False)
        frames = (bench._replace(luma=np.vstack([bench.luma, belt.luma])) for bench, belt in both)
        scenes.write_video(folder / "lap.mp4", frames, FPS, crf=26)
    build = [sys.executable, "-m", "repcam", "build", folder / "clips", "-o", folder / "workshop.bundle"]
    subprocess.run(build, check=True)
    # A transport stream has no index, which the reader would otherwise hold in memory.
    repeat = f"ffmpeg -nostdin -v error -y -stream_loop {laps - 1} -i lap.mp4 -c copy day.ts"
    subprocess.run(repeat.split(), cwd=folder, check=True)
    return scene, laps


def soak(folder, scratch, lap_s):
    chips, resident_mb = Chips(scratch / "dev"), []
    config = {
        "source": str(folder / "day.ts"),
        "bundle": str(folder / "workshop.bundle"),
        "zones": [
            {"name": "bench", "bottom": EDGE},
            {"name": "belt", "top": EDGE, "line": [0.5, 0.71, 0.5, 0.89]},
        ],
        "gpio": [{"pin": 17}],
    }
    with Broker(scratch / "broker") as broker:
        broker.start()
        config["mqtt"] = broker.settings
        launcher = ["tests.rig.chips", chips.folder]
        with Listener(broker) as listener, Run(scratch, config, launcher=launcher, echo=False) as run:
            run.wait_for(lambda: run.events and run.events[-1]["t"] > lap_s)
            while run.process.poll() is None:
                resident_mb.append([run.status(field) / 1024 for field in ("VmRSS", "RssAnon")])
                time.sleep(2)
            assert run.process.returncode == 0, run.log
            wait_for(lambda: listener.availability == "offline")
            assert listener.events == run.events
            assert sum(zone["total"] for zone in listener.state["zones"].values()) == sum(
                one.get("count", 0) for one in run.events
            )
            assert chips.levels(17)[-1] == 0
            return run.events, resident_mb[:-1]  # the last reading may be of a process on its way out


def main(folder, hours="24"):
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    scene, laps = prepare(folder, float(hours))
    with tempfile.TemporaryDirectory() as scratch:
        events, resident_mb = soak(folder, Path(scratch), scene.duration_s)

    stops, belt = (
        [event for event in events if (event["event"], event["zone"]) == ("stop", zone)]
        for zone in ("bench", "belt")
    )
    truth, items = list(scene.bouts) * laps, sum(stop["count"] for stop in belt)
    counted, cycles = sum(stop["count"] for stop in stops), sum(bout.cycles for bout in truth)
    print(f"{laps * scene.duration_s / 3600:.1f} h, {laps * scene.duration_s * FPS:.0f} frames")
    resident, own = zip(*resident_mb, strict=True)
    for name, sizes in (("resident", resident), ("of that, not mapped from files", own)):
        print(f"{name}: {sizes[0]:.1f} MB, at last {sizes[-1]:.1f}; {min(sizes):.1f} to {max(sizes):.1f}")
    print(f"bouts: {len(stops)} of {len(truth)}; cycles: {counted} of {cycles}")
    print(f"items on the belt: {items} of {BELT.items * laps}")
    for name, part in (("first", stops[: len(scene.bouts)]), ("last", stops[-len(scene.bouts) :])):
        print(f"{name} lap:", ", ".join(f"{stop['activity']} {stop['count']}" for stop in part))
    print("truth:", ", ".join(f"{bout.activity} {bout.cycles}" for bout in scene.bouts))
    # The system may take back the pages of libraries, so the whole may fall, but not rise.
    assert max(resident) - resident[0] <= MAX_GROWTH_MB and max(own) - min(own) <= MAX_GROWTH_MB
    assert items == BELT.items * laps
    assert [stop["activity"] for stop in stops] == [bout.activity for bout in truth]
    errors = [abs(stop["count"] - bout.cycles) for stop, bout in zip(stops, truth, strict=True)]
    print(f"the worst bout is off by {max(errors)}")
    assert all(error <= MAX_COUNT_ERROR * bout.cycles for error, bout in zip(errors, truth, strict=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
