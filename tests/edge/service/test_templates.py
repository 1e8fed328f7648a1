"""What a zone has learnt, through restarts. A lone stroke counts only if the zone knows it."""

import json
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.commands.cli import repcam
from repcam.errors import InputError
from repcam.service import capture, daemon, health
from repcam.service.daemon import Daemon
from repcam.service.setup import Arguments
from repcam.sources.frame import Frame
from repcam_tools.scenes import write_video
from tests.rig import wait_for
from tests.rig.page import Client
from tests.rig.servers import free_port

FPS = 25
BATCH = list(sliding([Slider(STROKE, [2 + 1.5 * n for n in range(10)])], FPS, after_s=5))
LONE = list(sliding([Slider(STROKE, [2])], FPS, after_s=5))
CONFIG = {"source": "rtsp://me:old@127.0.0.1:1/press", "zones": [{"name": "press", "right": 0.8}]}


class Shop:
    """The daemon, with a stand-in for every camera that shows only what it is given."""

    def __init__(self, folder, monkeypatch, capfd):
        self.config, self.templates = folder / "config.yaml", folder / "state" / "templates"
        self._capfd, self._scenes, self._t = capfd, queue.SimpleQueue(), 0.0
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
        with closing(Daemon(Arguments(self.config, printed=("cycle",)), requests)) as running:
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
        while True:
            try:
                frames, seen = self._scenes.get(timeout=0.01)
            except queue.Empty:
                frames, seen = LONE[:1], threading.Event()
            for frame in frames:
                self._t += 1 / FPS
                yield Frame(self._t, frame.luma)
            seen.set()


@pytest.fixture
def shop(tmp_path, monkeypatch, capfd):
    shop = Shop(tmp_path, monkeypatch, capfd)
    assert shop.count(BATCH) == 10
    return shop


def test_known_work_counts_at_once_after_a_restart_until_the_zone_moves(shop):
    assert shop.count(LONE) == 1
    assert shop.count(LONE, zones=[{"name": "renamed", "right": 0.8}]) == 1
    assert shop.count(LONE, zones=[{"name": "press", "right": 0.7}]) == 0
    assert not list(shop.templates.iterdir())


def test_templates_belong_to_a_camera_whatever_its_login(shop):
    assert shop.count(LONE, source="/dev/video9") == 0
    assert shop.count(LONE, source="rtsp://me:new@127.0.0.1:1/press") == 1
    with shop.running() as running:
        shop.configure(source="rtsp://me:old@127.0.0.1:1/lathe")
        running.reload()
        wait_for(lambda: "lathe" in shop.opened)
        shop.show(LONE)
    assert shop.counted() == 0


def test_a_replay_neither_uses_nor_changes_them(shop, tmp_path):
    write_video(tmp_path / "lone.mp4", LONE, FPS)
    shop.configure(source="lone.mp4")
    with closing(Daemon(Arguments(shop.config, printed=("cycle",)), queue.SimpleQueue())) as replay:
        replay.prepare()
        replay.run()
    assert shop.counted() == 0
    assert shop.count(LONE) == 1


@pytest.mark.parametrize("damage", ["cut short", "not numbers"])
def test_a_damaged_file_is_learnt_afresh(shop, caplog, damage):
    (path,) = shop.templates.iterdir()
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:500])
    else:
        arrays = dict(np.load(path))
        np.savez(path, **arrays | {"steps": arrays["steps"] * np.nan})
    assert shop.count(BATCH) == 10
    assert "cannot be read" in caplog.text
    assert shop.count(LONE) == 1


def test_forgetting_while_the_daemon_is_off(shop):
    refusal = shop.forget("--zone", "lathe").exception
    assert isinstance(refusal, InputError) and "those that do: press" in str(refusal)
    assert shop.forget().output == "press: forgets its templates\n"
    assert shop.count(LONE) == shop.count(LONE) == 0


def test_forgetting_from_the_page(shop, caplog):
    caplog.set_level("INFO", "repcam")
    with shop.running(web={"host": "127.0.0.1", "port": (port := free_port())}):
        wait_for(lambda: "the page is at" in caplog.text)
        told = CliRunner().invoke(repcam, ["password", "--config", str(shop.config)]).output
        client, password = Client(port), told.split()[-1]
        assert client.post("login", {"password": password}).status == 200
        assert client.post("templates/forget", {"zone": "lathe"}).status == 400
        shop.show(LONE)
        assert client.post("templates/forget", {"zone": "press"}).status == 200
        wait_for(lambda: not list(shop.templates.iterdir()))
        shop.show(BATCH[-3 * FPS :] * 3)  # the zone forgets a turn after its file has gone
        shop.show(LONE)
    assert shop.counted() == 1
    assert shop.count(LONE) == 0
