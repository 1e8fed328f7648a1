"""What the journal's history says of work whose truth is known."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repcam.journal import database
from repcam.journal.history import blocks, spans, tables
from repcam.reports import page
from repcam.reports.formats import items
from tests.rig.journals import bout, events, opened, stored_ledger
from tests.rig.plant import ms

SHIFTS = [
    {"name": "early", "from": "06:00", "to": "14:00", "breaks": [{"from": "09:10", "to": "09:35"}]},
    {"name": "night", "from": "22:00", "to": "05:20", "breaks": [{"from": "23:50", "to": "00:10"}]},
]


def stoppages(line):
    return [(one.began[11:19], one.ended[11:19]) for one in line.stoppages]


def counts(plant, by):
    return [(line.period, line.cycles) for line in plant.lines(by) if line.cycles]


def test_stoppages_go_by_the_cycles_own_times_however_late_they_are_told(plant):
    plant.commit_every_s = 4
    plant.boot("2025-03-03 08:00", zones=[{"name": "press", "parts_per_cycle": 2, "ideal_cycle_s": 240}])
    plant.work([300] * 6, late=3)
    plant.stand(1200)
    plant.work([300] * 6, late=3)
    plant.stop()
    (line,) = plant.lines()
    assert stoppages(line) == [("08:30:00", "08:50:00")]
    assert (line.cycles, line.parts, line.cycle_s, line.stops) == (12, 24, 300, 1)
    assert (line.running_s, line.stopped_s, line.blind_s, line.off_s) == (3600, 1200, 0, 0)
    assert (line.availability, line.performance) == (0.75, 0.8)
    assert [one.reps for one in line.sets] == [6, 6]


@pytest.mark.parametrize("fault", ["blind", "stop", "kill"])
def test_time_unseen_is_no_stoppage_and_nor_is_a_cycle_that_it_cut_off(plant, fault):
    plant.commit_every_s = 4
    plant.boot("2025-03-03 08:00")
    plant.stand(15)
    plant.work([20] * 10)
    plant.stand(19)
    if fault == "blind":
        plant.go_blind(3600)
    else:
        getattr(plant, fault)()
        plant.uptime += 3_600_000
        plant.start()
    plant.stand(30)
    plant.work([20] * 10)
    plant.stop()
    (line,) = plant.lines()
    assert (line.stopped_s, line.stoppages, line.cycles) == (0, (), 20)
    # A kill also loses the 19 s with nothing to count, which are noted only once a minute.
    unseen = {"blind": (3600, 0), "stop": (0, 3600), "kill": (0, 3619)}[fault]
    assert (line.blind_s, line.off_s) == pytest.approx(unseen, abs=2)


def test_a_stoppage_ends_where_the_camera_went_blind_and_a_short_look_tells_nothing(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([20] * 6)
    plant.stand(600)
    plant.go_blind(100)
    plant.stand(40)
    plant.go_blind(100)
    plant.stand(600)
    plant.stop()
    (line,) = plant.lines()
    assert stoppages(line) == [("08:02:00", "08:11:58"), ("08:16:00", "08:26:00")]
    assert (line.running_s, line.blind_s) == (120, 241.5)


def test_a_change_of_activity_is_no_stoppage_and_each_has_its_own_figures(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([3] * 10, activity="squat")
    plant.stand(3)
    plant.work([2] * 8, activity="curl")
    plant.stop()
    (line,) = plant.lines()
    assert [(one.activity, one.reps) for one in line.sets] == [("squat", 10), ("curl", 8)]
    figures = {name: (work.cycles, work.cycle_s, work.running_s) for name, work in line.activities.items()}
    assert (figures, line.stopped_s) == ({"curl": (8, 2, 16), "squat": (10, 3, 30)}, 0)


def test_a_break_is_no_stoppage_but_a_late_return_from_it_is(plant):
    plant.boot("2025-03-03 09:00", shifts=SHIFTS, zones=[{"name": "press", "ideal_cycle_s": 10}])
    plant.work([10] * 63)
    plant.stand(1770)
    plant.work([10] * 60)
    plant.stop()
    (line,) = plant.lines("shift")
    assert (line.shift, line.period, stoppages(line)) == (
        "early",
        "2025-03-03 06:00",
        [("09:35:00", "09:40:00")],
    )
    assert (line.stopped_s, line.planned_stop_s, line.stops, line.availability) == (300, 1470, 1, 0.8)


@pytest.mark.parametrize(("evening", "hours"), [("2025-03-29", 23), ("2025-10-25", 25)])
def test_days_and_night_shifts_across_a_change_of_summer_time(plant, evening, hours):
    plant.boot(f"{evening} 21:00", shifts=SHIFTS)
    plant.stand(1)
    plant.work([120] * 30 * 29)
    plant.stop()
    assert [cycles for _, cycles in counts(plant, "day")][1] == 30 * hours
    night = next(line for line in plant.lines("shift") if line.shift == "night")
    assert (night.period, night.cycles) == (f"{evening} 22:00", 30 * (hours - 17) + 10)
    labels = [line.period[11:] for line in plant.lines("hour")]
    assert labels[:8].count("02:00") == hours - 23


@pytest.mark.parametrize("seed", range(2))
def test_sums_agree_with_each_other_and_the_totals_through_restarts_and_kills(plant, seed):
    rng = random.Random(seed)
    plant.boot("2025-10-25 19:47", shifts=SHIFTS)
    for _ in range(40):
        plant.work([rng.uniform(5, 9) for _ in range(rng.randrange(1, 200))], late=rng.choice([0, 0, 3]))
        plant.stand(rng.choice([5, 40, 900]))
        if (fate := rng.random()) < 0.3:
            plant.kill() if fate < 0.2 else plant.stop()
            plant.uptime += rng.randrange(3_000_000)
            plant.start(shifts=SHIFTS)
        elif fate < 0.4:
            plant.go_blind(rng.uniform(1, 2000))
    plant.kill()
    (whole,) = plant.lines()
    assert whole.cycles == stored_ledger(plant.folder).zones["press"].totals["repeating"] > 2000
    assert whole.cycles == sum(one.reps for one in whole.sets) and len(whole.stoppages) == whole.stops > 5
    times = "running_s", "stopped_s", "planned_stop_s", "blind_s", "off_s"
    for by in ("hour", "shift", "day"):
        lines = plant.lines(by)
        for key in ("cycles", "parts", "stops", *times):
            assert sum(getattr(line, key) for line in lines) == pytest.approx(getattr(whole, key), abs=0.1)
        for line in lines:
            assert sum(getattr(line, key) for key in times) == pytest.approx(
                (ms(line.ended) - ms(line.began)) / 1000, abs=1
            )
            assert sum(one.duration_s for one in line.stoppages) == pytest.approx(line.stopped_s)


@pytest.mark.parametrize("seed", range(8))
def test_no_order_of_faults_and_clock_steps_loses_a_count_or_breaks_a_report(plant, seed):
    rng = random.Random(seed)

    def some_time():
        return (
            f"{rng.choice([2019, 2025, 2025, 2027])}-03-{rng.randrange(28, 32)} {rng.randrange(24):02}:59:50"
        )

    def settings():
        return {
            "zones": [{"name": rng.choice("ab"), "ideal_cycle_s": rng.choice([None, 3])}],
            "shifts": SHIFTS[: rng.randrange(3)],
        }

    plant.boot(some_time(), is_set=False)
    steps = [
        lambda: plant.work(rng.choices([0, 0.2, 7, 400], k=rng.randrange(1, 9)), activity=rng.choice("xy")),
        lambda: plant.stand(rng.choice([0, 3, 4000])),
        lambda: plant.go_blind(rng.choice([0, 3, 3_000_000])),
        lambda: plant.set_clock(some_time(), is_set=rng.random() < 0.5),
        lambda: plant.reload(**settings()),
        lambda: (plant.kill(), plant.boot(some_time(), is_set=rng.random() < 0.5, **settings())),
        plant.commit,
    ]
    for step in rng.choices(steps, [4, 2, 1, 1, 1, 1, 2], k=50):
        step()
        assert plant.journal.health() == ("ok", None)
    plant.stop()
    totals = {name: sum(zone.totals.values()) for name, zone in stored_ledger(plant.folder).zones.items()}
    assert {line.zone: line.cycles for line in plant.lines()} == totals
    assert page.render(plant.report())


def test_median_spread_and_drift_are_those_of_the_cycles(plant):
    times = (np.random.default_rng(0).normal(4, 0.2, 3000) + np.linspace(0, 1.5, 3000)).round(3)
    plant.boot("2025-03-03 08:07")
    plant.work([1, *times.tolist()])
    plant.stop()
    (line,), (low, median, high) = plant.lines(), np.quantile(times, [0.25, 0.5, 0.75])
    slope = np.polyfit(times.cumsum(), times, 1)[0]
    assert (line.cycle_s, line.spread_s) == pytest.approx((median, high - low), abs=0.02)
    assert line.drift_s == pytest.approx(slope * times.sum(), abs=0.02)
    assert plant.report().zones[0].cycles()["repeating"][1:, blocks.LENGTH] == pytest.approx(1000 * times)


@pytest.mark.parametrize("by_ntp", [True, False])
@pytest.mark.parametrize("restart", [False, True])
def test_work_before_the_clock_is_set_lands_in_the_right_hour(plant, by_ntp, restart):
    plant.boot("2025-02-28 17:20", is_set=False)  # truly 06:30 on Monday
    plant.stand(1)
    plant.work([60] * 120)
    if restart:
        plant.stop()
        plant.start()
        plant.work([60])
        plant.commit()
    else:
        plant.work([60])
    plant.set_clock("2025-03-03 08:31:01", is_set=by_ntp)
    plant.commit()
    assert plant.journal.made("press", "today") == (121, 121)
    plant.work([60] * 100)
    plant.stop()
    assert [cycles for _, cycles in counts(plant, "hour")] == [29, 60, 60, 60, 12]
    assert counts(plant, "hour")[0][0] == "2025-03-03 06:00" and plant.lines()[0].stopped_s == 0


def test_a_step_of_a_clock_that_was_set_leaves_the_past_alone(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([60] * 10)
    plant.commit()
    plant.set_clock("2025-03-04 08:00")
    plant.work([60] * 5)
    plant.stop()
    assert counts(plant, "day") == [("2025-03-03", 10), ("2025-03-04", 5)]
    assert plant.lines()[0].stopped_s == 0


def test_todays_count_outlasts_a_restart_and_ends_at_midnight(plant):
    zones = [{"name": "press", "parts_per_cycle": 3}]
    plant.boot("2025-03-03 21:00:10", zones=zones)
    plant.work([60] * 150)
    plant.stop()
    plant.start(zones=zones)
    assert plant.journal.made("press", "today") == (150, 450)
    plant.work([60] * 40)
    assert plant.journal.made("press", "today") == (11, 33)


def test_history_follows_a_renamed_zone_and_keeps_the_parts_of_its_time(plant):
    plant.boot("2025-03-03 08:00", zones=[{"name": "press", "parts_per_cycle": 2}])
    plant.work([60] * 100)
    plant.reload(zones=[{"name": "ram", "parts_per_cycle": 4}])
    plant.work([60] * 10)
    assert plant.journal.made("ram", "today") == (110, 240)
    plant.stop()
    assert [(line.zone, line.cycles, line.parts, line.stopped_s) for line in plant.lines()] == [
        ("ram", 110, 240, 0)
    ]


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        ({"right": 0.4}, {"press": 13}),
        ({"left": 0.6}, {"press": 3, "press (removed 1)": 10}),
        ({"left": 0.6, "renamed_from": "press (removed 1)"}, {"press": 13}),
    ],
)
def test_a_zone_with_a_removed_ones_name_has_its_counts_only_in_its_place(plant, again, expected):
    loom = {"name": "loom", "bottom": 0.2}
    plant.boot("2025-03-03 08:00", zones=[{"name": "press", "right": 0.4}, loom])
    plant.work([60] * 10)
    plant.reload(zones=[loom])
    plant.stop()
    plant.start(zones=[{"name": "press", **again}, loom])
    plant.work([60] * 3)
    assert plant.journal.made("press", "today")[0] == expected["press"]
    plant.stop()
    assert plant.journal.saved_totals("press") == {"repeating": expected["press"]}
    assert {line.zone: line.cycles for line in plant.lines() if line.cycles} == expected


def test_since_and_until_are_exact_in_the_last_hour_and_else_go_out_to_a_quarter(plant):
    plant.boot("2025-03-03 08:00:01")
    plant.work([60] * 170)
    plant.stop()
    (old,) = plant.lines(since="2025-03-03 08:20", until="2025-03-03 08:40")
    (new,) = plant.lines(since="2025-03-03 10:40", until="2025-03-03 10:47")
    assert (old.began[11:16], old.ended[11:16], old.cycles, new.cycles) == ("08:15", "08:45", 30, 7)


def test_history_waits_in_memory_for_a_full_disk(plant, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    plant.boot("2025-03-03 08:00")
    with monkeypatch.context() as patch:
        patch.setattr(database.Database, "_prune", full)
        plant.work([60] * 100)
    plant.stop()
    assert [(line.cycles, line.running_s) for line in plant.lines()] == [(100, 6000)]


def test_old_cycles_make_room_while_their_sums_stay(plant, monkeypatch):
    monkeypatch.setattr(tables, "MAX_DETAIL_BYTES", 5000)
    plant.commit_every_s = 7200
    plant.boot("2025-03-03 08:00")
    plant.work([600] * 500)
    plant.stop()
    assert plant.lines()[0].cycles == 500
    assert 100 < len(plant.report().zones[0].cycles()["repeating"]) < 300
    list(items(report := plant.report(), "cycles"))
    assert "of the 500 cycles are at hand" in report.warnings["cycles"]


def test_the_history_takes_no_room_from_the_events(plant, monkeypatch):
    monkeypatch.setattr(database, "MAX_BYTES", 30_000)
    plant.boot("2025-03-03 08:00", is_set=False)
    plant.journal.record(bout(1, "press"))
    plant.work(np.random.default_rng(0).uniform(1, 2, 10_000).tolist())
    plant.stop()
    assert (plant.folder / database.NAME).stat().st_size > 60_000
    with opened(plant.folder) as journal:
        assert [event["seq"] for event in events(journal)][:2] == [1, 2]


def test_a_journal_of_format_2_opens_whole(plant):
    """The release at commit 541de16 wrote it. It has rows in every table, and a bout left open."""
    plant.folder.mkdir()
    shutil.copy(Path(__file__).parents[2] / "journals/format-2.db", plant.folder / database.NAME)
    with opened(plant.folder) as journal:
        told = events(journal)
        assert journal.health() == ("ok", None) and journal.note("key") == "value"
        assert journal.counts("press") == ({"repeating": 90}, 60)
        assert journal.counts("saw") == ({"sawing": 12}, 5)
        assert journal.cursor("mqtt", lambda: None, lasting=True).place == 3
    kinds = ["stop", "start", *["cycle"] * 7, "stop", "start", *["cycle"] * 5, "stop"]
    assert [one["event"] for one in told] == kinds
    assert (told[-1]["seq"], told[-1]["bout"], told[-1]["recovered"]) == (5, 4, True)
    plant.boot("2025-03-03 12:00", zones=[{"name": "ram", "right": 0.5}, {"name": "saw", "left": 0.5}])
    assert plant.journal.made("ram", "today") == (90, 180)
    plant.work([5] * 3)
    plant.stop()
    ram, saw = plant.lines()
    assert (ram.cycles, ram.parts, ram.running_s, saw.cycles) == (93, 183, 5415, 12)
    assert stoppages(ram) == [("09:30:00", "09:50:00")]


def test_a_reader_that_stalls_holds_up_no_commit(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([60] * 20)
    with closing(sqlite3.connect(plant.folder / database.NAME, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM log").fetchone()
        plant.work([60] * 100)
        plant.commit()
        assert plant.journal.health() == ("ok", None) and plant.lines()[0].cycles == 120


SPANS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 30)), max_size=8)


@given(SPANS, st.sets(st.integers(0, 80), min_size=2))
def test_spans_against_counting_each_millisecond(pairs, edges):
    (began, length), edges = np.array(pairs, np.int64).reshape(-1, 2).T, np.array(sorted(edges))
    depth = ((began[:, None] <= np.arange(100)) & (np.arange(100) < (began + length)[:, None])).sum(axis=0)
    wanted = np.add.reduceat(depth, edges)[:-1].tolist()
    assert spans.overlap(began, began + length, edges).tolist() == wanted
    first, last, place = spans.cut(began, began + length, edges)
    assert np.bincount(place, last - first, len(wanted)).tolist() == wanted
    joined = np.column_stack(spans.join(began, began + length))
    assert spans.within(joined, np.arange(100)).tolist() == (depth > 0).tolist()
