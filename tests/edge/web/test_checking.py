import json

import numpy as np
import pytest

from repcam.events import Cycle
from repcam.reports import page, terminal
from repcam.web.checking import Checker, Taps, compare
from repcam.web.live import Live
from repcam.web.refusal import RefusalError


@pytest.mark.parametrize("seed", range(20))
def test_each_miss_and_extra_is_found_wherever_in_the_cycle_she_taps(seed):
    rng = np.random.default_rng(seed)
    period_s = rng.uniform(0.5, 8)
    ends = np.cumsum(rng.uniform(0.9, 1.1, 50)) * period_s
    taps = ends[10:40] + period_s * (rng.uniform(-0.8, 0.2) + rng.normal(0, 0.04, 30))
    extra = (ends[30] + ends[31]) / 2
    counted = np.sort([*np.delete(ends, [15, 22]), extra])
    found = compare(taps.tolist(), counted.tolist())
    assert found.missed == pytest.approx(taps[[5, 12]], abs=1.2 * period_s)
    assert found.extra == pytest.approx([extra], abs=1.2 * period_s)


def test_a_count_that_is_double_half_or_nothing_shows():
    taps = list(range(1, 21))
    for cycles, expected in (np.arange(0, 30, 0.5), (0, 19)), (range(0, 30, 2), (10, 0)), ([], (20, 0)):
        found = compare(taps, list(cycles))
        assert (len(found.missed), len(found.extra)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_right_count_is_never_blamed_for_the_time_before_and_after_her_taps_or_for_items_abreast(seed):
    rng = np.random.default_rng(seed)
    ends = np.arange(0.0, 99, 3)
    for cycles, taps in (ends, ends[4:-4]), (ends.repeat(3), (ends[4:-4, None] + [0, 0.25, 0.5]).ravel()):
        found = compare((taps + rng.normal(0.2, 0.04, len(taps))).tolist(), cycles.tolist())
        assert (len(found.matched), found.missed, found.extra) == (len(taps), [], [])


def test_the_last_check_follows_its_zone_into_reports(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([4] * 10)
    plant.stop()
    live = Live()
    live.began_at -= 100
    for age in (30, 26, 18, 14, 10, 6):
        live.send(Cycle("repeating", "press", 100, 96 - age, 100 - age, 1))
    checker = Checker(plant.folder, live)
    with pytest.raises(RefusalError, match="at least 5 taps"):
        checker.check(Taps("press", [30, 26]), plant.config)
    assert checker.check(Taps("press", list(range(30, 5, -4))), plant.config)["missed"] == [8]
    words = "6 counted for 7 seen, with 1 missed and 0 extra"
    assert words in "".join(terminal.summary(plant.report())) and words in page.render(plant.report())
    plant.reload(zones=[{"name": "renamed"}, {"name": "other", "left": 0.5}])
    checks = {line.zone: line.check and line.check.missed for line in plant.lines()}
    assert (checks["renamed"], checks["other"]) == (1, None)
    assert len(json.loads((plant.folder / "checks.json").read_text())) == 1
