"""The daemon in this process, before a press that does what the test says."""

import json
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from click.testing import CliRunner

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.commands.cli import repcam
from repcam.commands.run import _load_page
from repcam.service import capture, daemon, health
from repcam.service.daemon import Daemon
from repcam.service.setup import Arguments
from repcam.sources.camera import CameraError
from repcam.sources.frame import Frame

FPS = 25
BATCH = list(sliding([Slider(STROKE, [2 + 1.5 * n for n in range(10)])], FPS, after_s=5))
LONE = list(sliding([Slider(STROKE, [2])], FPS, after_s=5))
CONFIG = {"source": "rtsp://me:old@127.0.0.1:1/press", "zones": [{"name": "press", "right": 0.8}]}


class Shop:
    """The daemon, with a stand-in for every camera that shows only what it is given."""

    def __init__(self, folder, monkeypatch, capfd):
        self.config, self.templates = folder / "config.yaml", folder / "state" / "templates"
        self._capfd, self._scenes, self._t = capfd, queue.SimpleQueue(), 0.0
        self.idle = LONE[:1]
        monkeypatch.setenv("STATE_DIRECTORY", str(folder / "state"))
        monkeypatch.setattr(capture, "read_camera", self._camera)
        monkeypatch.setattr(daemon, "TURN_S", 0.01)
        monkeypatch.setattr(health, "STALL_S", 600)

    def configure(self, **changes):
        self.config.write_text(json.dumps(CONFIG | changes))

    @contextmanager
    def running(self, **changes):
        self.configure(**changes)
        requests = queue.SimpleQueue()
        with closing(Daemon(Arguments(self.config, printed=("cycle",)), requests, _load_page)) as running:
            running.prepare()
            outcome = ThreadPoolExecutor(1).submit(running.run)
            try:
                yield running
            finally:
                requests.put("stop")
                outcome.result(60)

    def show(self, frames):
        self._scenes.put((frames, seen := threading.Event()))
        assert seen.wait(300)

    def counted(self):
        return self._capfd.readouterr().out.count('"event": "cycle"')

    def count(self, frames, **changes):
        with self.running(**changes):
            self.show(frames)
        return self.counted()

    def forget(self, *more):
        return CliRunner().invoke(repcam, ["forget", "--config", str(self.config), *more])

    def _camera(self, source, *_, **__):
        self.opened = source.address
        if "mistyped" in source.address:
            raise CameraError("no such camera")
        while True:
            try:
                frames, seen = self._scenes.get(timeout=0.01)
            except queue.Empty:
                frames, seen = self.idle, threading.Event()
            for frame in frames:
                self._t += 1 / FPS
                yield Frame(self._t, frame.luma)
            seen.set()
