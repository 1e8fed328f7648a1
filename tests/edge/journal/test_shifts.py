from datetime import date

import pytest

from repcam.journal.shifts import HOUR, Calendar, hour_edges, instant, local
from tests.rig.plant import config_of, ms, time_zone

NIGHT = {
    "name": "night",
    "from": "22:00",
    "to": "6:00",
    "days": ["fri"],
    "breaks": [{"from": "02:30", "to": "03:10"}],
}


@pytest.mark.parametrize(
    ("time", "answer"),
    [
        ("2025-03-07 21:59", (None, False)),
        ("2025-03-07 22:00", ("night", True)),
        ("2025-03-08 02:30", ("night", False)),
        ("2025-03-08 05:59", ("night", True)),
        ("2025-03-08 06:00", (None, False)),
        ("2025-03-08 23:00", (None, False)),
    ],
)
def test_a_shift_belongs_to_the_day_on_which_it_begins(berlin, time, answer):
    assert Calendar(config_of(shifts=[NIGHT]).shifts).at(ms(time)) == answer


def test_a_time_that_summer_time_skips_comes_with_the_jump(berlin):
    assert instant(date(2025, 3, 30), 150) == ms("2025-03-30 03:00")


def test_shifts_round_the_clock_make_one_span(berlin):
    calendar = Calendar(config_of(shifts=[{"name": "day", "from": "06:00", "to": "06:00"}]).shifts)
    assert len(calendar.planned(ms("2025-03-01"), ms("2025-04-05"))) == 1


def test_hours_are_local_where_the_offset_is_not_whole(monkeypatch):
    with time_zone(monkeypatch, "NPT-5:45"):
        edges = hour_edges(10**12, 10**12 + 3 * HOUR)
        assert {local(edge).minute for edge in edges} == {0} and edges[0] <= 10**12 < edges[1]
