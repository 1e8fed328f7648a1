"""What a zone has learnt, through restarts. A lone stroke counts only if the zone knows it."""

import queue
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner

from repcam.commands.cli import repcam
from repcam.errors import InputError
from repcam.service.daemon import Daemon
from repcam.service.setup import Arguments
from repcam_tools.scenes import write_video
from tests.rig import wait_for
from tests.rig.page import Client
from tests.rig.servers import free_port
from tests.rig.shop import BATCH, FPS, LONE, Shop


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


def test_a_mistyped_camera_that_is_taken_back_costs_no_template(shop):
    before = shop.config.read_text()
    with shop.running() as running:
        shop.configure(source="/dev/video-mistyped")
        running.reload()
        shop.config.write_text(before)
        running.reload()
    assert shop.count(LONE) == 1


def test_nor_does_a_restart_before_it_is_corrected(shop):
    view = shop.templates.with_name("view.npz")
    before = view.read_bytes()
    with shop.running(source="/dev/video-mistyped"):
        pass
    assert view.read_bytes() == before
    with shop.running(source="/dev/video-mistyped") as running:
        shop.configure()
        running.reload()
        wait_for(lambda: "press" in shop.opened)
        shop.show(LONE)
    assert shop.counted() == 1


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
