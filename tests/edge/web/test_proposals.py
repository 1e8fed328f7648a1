"""Proposed zones, asked for every second."""

from itertools import pairwise, takewhile

import pytest

from benchmarks.scenes.mechanisms import PACKING, STROKE, Slider, sliding
from repcam.config.schema import WHOLE_PICTURE, Config, ZoneConfig
from repcam.service.bundles import Models
from repcam.service.replay import count_zones
from repcam.service.setup import Setup
from repcam.service.zones import Zones
from repcam.sources.file import read_video
from repcam.web.traces.episodes import Episodes
from repcam.web.traces.proposals import Proposals
from repcam.web.traces.taper import Taper

FPS = 15
PRESS = Slider(STROKE, [2 + 1.5 * n for n in range(75)], (12, 20), degrees=90)
PACKER = Slider(PACKING, [1 + 14 * n for n in range(8)], (100, 5), (24, 20), 90)


def answers(frames, zone=WHOLE_PICTURE):
    """The last. None may take back what an earlier one had, and a box changes only with a new choice."""
    config, zones, proposals, found = Config(zones=(zone,)), Zones(), Proposals(), [[]]
    taper = Taper(lambda: Setup(config, None, Models()), Episodes())
    zones.configure(config, {})
    proposals.scout.wake()
    for number, frame in enumerate(frames):
        zones.feed(frame)
        taper.see(zones)
        proposals.scout.see(frame)
        if number % FPS == 0:
            proposals.turn(config, taper.catch_up().values())
            found.append(proposals.zones(config))
    for earlier, later in pairwise(found):
        for one in earlier:
            assert one in later or any(set(one.choices) < set(other.choices) for other in later)
    return found[-1]


def test_each_machine_gets_a_zone_that_stays_and_a_packer_offers_its_box_and_its_arm():
    press, packer = answers(sliding([PRESS, PACKER], FPS))
    assert press.rect.left < 0.1 < 0.2 < press.rect.right < 0.35 < 0.5 < packer.rect.left < 0.65
    assert [[one.cycle_s for one in place.choices] for place in (press, packer)] == [
        [1.5],
        pytest.approx([14, 2], rel=0.15),
    ]
    zone = ZoneConfig(*packer.rect, name="packer", cycle_s=packer.choices[0].cycle_s)
    assert len(count_zones(sliding([PRESS, PACKER], FPS), Config(zones=(zone,)), {})["packer"].cycles) == 8


def test_work_outside_the_saved_zones_is_proposed():
    (packer,) = answers(sliding([PRESS, PACKER], FPS), ZoneConfig(name="press", right=0.3))
    assert packer.rect.left > 0.5


def test_the_factorys_three_machines_are_proposed_and_then_counted(real_clips):
    def frames():
        return takewhile(lambda frame: frame.t < 240, read_video(real_clips.parent / "cases/factory.mp4"))

    def counts(zones):
        return [len(one.cycles) for one in count_zones(frames(), Config(zones=zones), {}).values()]

    places = answers(frames())
    assert [len(place.choices) for place in places] == [1, 1, 2]
    meant = None, None, places[2].choices[0].cycle_s
    proposed = [
        ZoneConfig(*one.rect, name=str(one.rect), cycle_s=s) for one, s in zip(places, meant, strict=True)
    ]
    by_hand = ZoneConfig(name="a", right=0.32), ZoneConfig(name="b", left=0.33, right=0.66)
    assert counts(proposed) == counts((*by_hand, ZoneConfig(name="c", left=0.67, cycle_s=15)))
