"""A moved camera, through restarts."""

import pytest
from click.testing import CliRunner

from benchmarks.scenes.mishaps import knocked
from repcam.commands.cli import repcam
from tests.rig import wait_for
from tests.rig.shop import BATCH, LONE, Shop

AWAY, ASIDE = list(knocked(BATCH, 0, 0.35)), list(knocked(BATCH[-75:] + LONE, 0, 0.1))


@pytest.fixture
def shop(tmp_path, monkeypatch, capfd):
    shop = Shop(tmp_path, monkeypatch, capfd)
    assert shop.count(BATCH) == 10
    shop.idle = AWAY[:1]
    with shop.running() as running:
        shop.show(AWAY[:1] * 100 + AWAY)
        assert "has moved" in running.camera_detail
    assert shop.counted() == 0
    return shop


def test_it_stays_moved_until_it_is_put_back_and_then_knows_its_work(shop):
    assert shop.count(AWAY) == 0
    shop.idle = LONE[:1]
    assert shop.count(BATCH[-75:] + LONE) == 1


def test_a_small_knock_while_it_was_off_is_followed(shop):
    shop.idle = ASIDE[:1]
    assert shop.count(ASIDE) == shop.count(ASIDE[75:]) == 1


def test_the_new_view_can_be_accepted_and_holds_no_old_templates(shop):
    with shop.running() as running:
        assert CliRunner().invoke(repcam, ["accept-view", "--config", str(shop.config)]).exit_code == 0
        wait_for(lambda: running.camera_detail == "watching")
        shop.show(list(knocked(LONE, 0, 0.35)))
    assert shop.counted() == 0
    assert shop.count(AWAY) == 10


@pytest.mark.parametrize(
    ("zones", "count"),
    [([{"name": "new", "left": 0.3}], 10), ([{"name": "a", "right": 0.8}, {"name": "b"}], 0)],
)
def test_zones_that_are_all_drawn_anew_belong_to_the_new_view(shop, zones, count):
    assert shop.count(AWAY, zones=zones) == count


def test_a_damaged_signature_is_taken_afresh(shop, caplog):
    (shop.templates.parent / "view.npz").write_bytes(b"PK")
    assert shop.count(AWAY) == 10 and "cannot be read" in caplog.text
