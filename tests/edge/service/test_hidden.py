"""A hidden machine, through restarts."""

import math

import pytest

from benchmarks.scenes.mishaps import behind_a_pallet
from repcam.rect import Rect
from tests.rig.shop import BATCH, FPS, LONE, Shop

COVERED = list(behind_a_pallet(LONE[: 2 * FPS], Rect(0.05, 0.25, 0.55, 0.75), 0.5, math.inf))


def is_hidden(running):
    return running._watch.views()["press"].hidden


@pytest.fixture
def shop(tmp_path, monkeypatch, capfd):
    shop = Shop(tmp_path, monkeypatch, capfd)
    with shop.running() as running:
        shop.show(BATCH)
        shop.idle = COVERED[-1:]
        shop.show(COVERED + COVERED[-FPS:] * 8)
        assert is_hidden(running)
    assert shop.counted() == 10
    return shop


def test_it_stays_hidden_through_restarts_until_the_pallet_goes(shop):
    for is_lifted in False, True:
        with shop.running() as running:
            shop.show(COVERED[-FPS:] * 3)
            shop.show(list(behind_a_pallet(COVERED[-1:] * 2 * FPS, Rect(0, 0, 0.6, 1), 0, 9, 5, 40)))
            assert is_hidden(running)
            shop.show(COVERED[-FPS:] * 8)
            assert is_hidden(running)
            if is_lifted:
                shop.idle = LONE[:1]
                shop.show(LONE[: 2 * FPS] * 4)
                assert not is_hidden(running)
    with shop.running() as running:
        shop.show(LONE[: 2 * FPS])
        assert not is_hidden(running)


def test_if_it_went_while_repcam_was_off_the_first_cycle_shows_that(shop):
    shop.idle = LONE[:1]
    with shop.running() as running:
        shop.show(LONE)
        assert not is_hidden(running)
    assert shop.counted() == 1
