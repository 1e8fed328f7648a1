"""`python -m tests.rig.simulated_shift FOLDER ARGUMENTS...` is `repcam` before a rendered machine, on a clock
that goes by the frames. They come as fast as they are taken, up to the time in FOLDER/plan.json, and then
time stands still.
"""

import json
import re
import sys
import time
from pathlib import Path

from repcam.journal.history import clock
from repcam.service import capture, health
from repcam.shop import shop
from repcam.sources.frame import Frame
from tests.rig.footage import FPS, machine_cycle
from tests.rig.page import CONFIG, Device
from tests.rig.process import Run
from tests.rig.servers import free_port


class ShiftDevice(Device):
    """`work` has each run's first second, cycles, and frames a cycle. Seconds count from `began_ms`."""

    def __init__(self, folder, began_ms, work, more="", since_s=0, **options):
        self._folder, self._plan = folder, {"began_ms": began_ms, "work": work, "since_s": since_s}
        self._write_plan(since_s + 1)
        if (config := folder / "config.yaml").exists():
            self.port = int(re.search(r"web: .*port: (\d+)", text := config.read_text())[1])
        else:
            self.port = free_port()
            text = CONFIG.format(source="picamera", more=more, port=self.port, web="")
        self.tls, self.url = False, f"http://127.0.0.1:{self.port}/"
        Run.__init__(self, folder, text, launcher=(__name__, str(folder)), **options)

    def run_until(self, second):
        self._write_plan(second)
        self.wait_for(lambda: (file := self._folder / "reached").exists() and file.read_text() == str(second))

    def _write_plan(self, until_s):
        (draft := self._folder / "plan.new").write_text(json.dumps(self._plan | {"until_s": until_s}))
        draft.replace(self._folder / "plan.json")


class Clock:
    def __init__(self, folder):
        self.folder, self.plan = folder, json.loads((folder / "plan.json").read_text())
        self.number = FPS * self.plan["since_s"]

    @property
    def ms(self):
        return 1000 * self.number // FPS

    def frames(self):
        work, first = self.plan["work"], self.number
        cycles = {length: machine_cycle(length) for *_, length in work}
        while True:
            while self.number >= FPS * self.plan["until_s"]:
                (self.folder / "reached").write_text(str(self.plan["until_s"]))
                time.sleep(0.05)
                self.plan = json.loads((self.folder / "plan.json").read_text())
            self.number += 1
            picture = cycles[work[0][2]][0]
            for began_s, count, length in work:
                if 0 <= (at := self.number - FPS * began_s) < count * length:
                    picture = cycles[length][at % length]
            yield Frame((self.number - first) / FPS, picture)


if __name__ == "__main__":
    from repcam.commands.cli import main

    simulated = Clock(Path(sys.argv.pop(1)))
    if sys.argv[1] == "run":
        clock.since_boot = lambda: simulated.ms + 60_000
        clock.read_clock = lambda: clock.Clock("boot", simulated.plan["began_ms"] - 60_000, True)
        time.time_ns = lambda: (simulated.plan["began_ms"] + simulated.ms) * 1_000_000
        health.STALL_S = capture.STUCK_S = 1e9
        capture._CLOSE_S, shop.EVERY_S = 0.1, 0.5
        capture.read_camera = lambda *_, **__: simulated.frames()
    main()
