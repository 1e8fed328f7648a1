"""Reports and counts around gaps in sight, shifts and wrong clocks."""

import time

import pytest

from repcam.errors import InputError
from repcam.reports import page, terminal
from tests.rig.plant import ms

SHIFTS = [{"name": "day", "from": "06:00", "to": "14:00"}, {"name": "night", "from": "22:00", "to": "06:00"}]
TIMES = "running_s", "stopped_s", "planned_stop_s", "blind_s", "off_s"


@pytest.fixture
def plant(plant, monkeypatch):
    """Reports go by its clock too."""
    monkeypatch.setattr(time, "time_ns", lambda: 10**6 * (plant.uptime + plant.clock.offset))
    return plant


@pytest.mark.parametrize("fault", ["blind", "stop", "kill"])
def test_a_stoppage_goes_on_through_a_short_time_unseen(plant, fault):
    plant.commit_every_s = 4
    plant.boot("2025-03-03 08:00")
    plant.work([5] * 12)
    for _ in range(3):
        plant.stand(200)
        if fault == "blind":
            plant.go_blind(2)
        else:
            getattr(plant, fault)()
            plant.uptime += 2000
            plant.start()
    plant.stand(200)
    plant.work([5] * 12)
    plant.stop()
    (line,) = plant.lines()
    assert [one.duration_s for one in line.stoppages] == [806] and line.stops == 1
    assert line.stopped_s + line.blind_s + line.off_s == pytest.approx(806) and line.stopped_s <= 800


@pytest.mark.parametrize(
    ("cycle_s", "seen_s", "looks"), [(25, 60, 3), (25, 58, 20), (4, 10, 40), (60, 200, 6)]
)
@pytest.mark.parametrize("commit_every_s", [4, 4000])
def test_pieces_too_short_to_tell_alone_are_a_stoppage_together(
    plant, cycle_s, seen_s, looks, commit_every_s
):
    plant.commit_every_s = commit_every_s
    plant.boot("2025-03-03 08:00")
    plant.work([cycle_s] * (3500 // cycle_s))
    for _ in range(looks):
        plant.stand(seen_s)
        plant.go_blind(3)
    plant.work([cycle_s] * 5)
    plant.stop()
    (line,) = plant.lines()
    assert line.stops == len(line.stoppages) == 1
    assert (line.stopped_s, line.blind_s) == pytest.approx((looks * (seen_s - 1.5), looks * 4.5))


def test_looks_that_are_shorter_than_a_cycle_never_make_a_stoppage(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([25] * 10)
    for _ in range(100):
        plant.go_blind(3)
        plant.stand(20)
    plant.stop()
    (line,) = plant.lines()
    assert line.stopped_s == 0 and line.blind_s == pytest.approx(2300, abs=2)


def test_work_between_two_gaps_parts_their_stoppages(plant):
    plant.boot("2025-03-03 08:00")
    plant.work([5] * 12)
    plant.stand(200)
    plant.go_blind(5)
    plant.work([5] * 3)
    plant.stand(200)
    plant.stop()
    (line,) = plant.lines()
    assert line.stops == len(line.stoppages) == 2


@pytest.mark.parametrize("is_running", [True, False])
def test_a_report_has_a_stoppage_up_to_its_last_seconds_but_only_while_the_daemon_runs(plant, is_running):
    plant.commit_every_s = 4
    plant.boot("2025-03-03 08:00")
    plant.work([4] * 12)
    plant.stand(30)
    plant.work([4] * 12)
    plant.stand(55)
    if not is_running:
        plant.kill()
    (line,) = plant.lines()
    assert [one.duration_s for one in line.stoppages] == [30, 49][: 1 + is_running]


def night_and_morning(plant):
    plant.boot("2025-03-03 22:00:30", shifts=SHIFTS)
    plant.work([60] * 125)
    plant.stand(6 * 3600)
    plant.work([60] * 20)
    plant.commit()


def test_a_part_of_a_shift_is_marked_and_this_and_the_last_are_whole(plant):
    night_and_morning(plant)
    report = plant.report("shift", "2025-03-04")
    assert [(line.shift, line.cycles, line.partial) for line in report.lines()] == [
        ("night", 6, True),
        ("day", 20, True),
    ]
    assert "night (part)" in page.render(report) and "night (part)" in "".join(terminal.summary(report))
    (last,), (this,) = (plant.lines("shift", words) for words in ("Last shift", "this shift"))
    assert (last.shift, last.cycles, last.partial, this.shift, this.cycles) == (
        "night",
        125,
        False,
        "day",
        20,
    )
    plant.stand(8 * 3600)
    assert plant.lines("shift", "last shift")[0].shift == "day"
    with pytest.raises(InputError, match="no shift is under way"):
        plant.lines(since="this shift")


def test_the_counts_of_this_shift_and_the_last_outlast_a_restart(plant):
    def made():
        return [
            (one := plant.journal.made("press", period)) and one[0]
            for period in ("shift", "last_shift", "today")
        ]

    night_and_morning(plant)
    assert made() == [20, 125, 26]
    plant.stop()
    plant.start(shifts=SHIFTS)
    plant.commit()
    assert made() == [20, 125, 26]
    plant.stand(8 * 3600)
    assert made() == [None, 20, 26]


def test_work_under_a_clock_that_was_ahead_is_not_in_today(plant):
    for at, cycles in ("2026-03-03 08:00", 7), ("2025-03-03 08:00", 10):
        plant.boot(at)
        plant.work([60] * cycles)
        plant.stop()
    (today,), (whole,) = plant.lines(since="2025-03-03"), plant.lines()
    assert (today.cycles, today.ended[:16], whole.cycles) == (10, "2025-03-03T08:10", 17)


@pytest.mark.parametrize("order", [1, -1])
def test_a_boot_in_1970_leaves_the_plain_report_to_the_rest(plant, order):
    for at, cycles in [("1970-01-02 08:00", 7), ("2025-03-03 08:00", 10)][::order]:
        plant.boot(at, is_set=cycles == 10)
        plant.work([60] * cycles)
        plant.stop()
    report = plant.report()
    assert [line.cycles for line in report.lines()] == [10] and "1970" in report.warnings["clock"]


def test_two_boots_at_the_same_time_keep_their_sets_and_fit_the_period(plant):
    for at, sets in ("2025-03-03 08:00:00", [300]), ("2025-03-03 08:10:07", [300, 100]):
        plant.boot(at)
        for cycles in sets:
            plant.work([30] * cycles)
            plant.stand(300)
        plant.stop()
    (whole,) = plant.lines()
    assert [one.reps for one in whole.sets] == [300, 300, 100]
    for line in [whole, *(report := plant.report("hour")).lines()]:
        assert sum(getattr(line, key) for key in TIMES) == pytest.approx(
            (ms(line.ended) - ms(line.began)) / 1000, abs=1
        )
    assert "overlap" in report.warnings
