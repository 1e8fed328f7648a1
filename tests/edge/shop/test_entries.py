import shutil
import sqlite3
from contextlib import closing

import pytest
from pytest import approx

from repcam.config.load import load_config
from repcam.errors import ConflictError, InputError, RepcamError
from repcam.journal import database
from repcam.journal.history import bookings
from tests.rig.plant import config_of
from tests.rig.process import CHECKOUT


@pytest.fixture
def running(plant):
    plant.boot("2026-03-02 06:00")
    plant.first = plant.enter("jobs", job="hinge")
    plant.work([10] * 20)
    return plant


def shown(plant):
    return [(one["reason"], round(one["duration_s"]), one["waiting"]) for one in plant.sheet()["stoppages"]][
        ::-1
    ]


def test_only_a_stoppage_beyond_the_limit_waits_and_its_reason_can_come_later_change_and_be_split(running):
    for seconds in (50, 400):
        running.stand(seconds)
        running.work([10] * 10)
    assert shown(running) == [(None, 400, True)] and running.look().waiting == 1
    running.enter("reasons", reason="breakdown ", at=running.ago(200))
    assert shown(running) == [("Breakdown", 400, False)] and running.look().waiting == 0
    running.enter("reasons", reason="Tool change", at=running.ago(300))
    running.enter("reasons", reason="Maintenance", at=running.ago(250), split=True)
    assert shown(running) == [("Tool change", 250, False), ("Maintenance", 150, False)]
    running.enter("reasons", reason=None, at=running.ago(400))
    assert shown(running) == [(None, 250, True), ("Maintenance", 150, False)]
    (line,) = running.lines()
    assert (line.stopped_s, line.planned_stop_s, line.stops) == (300, 150, 2)


def test_a_reason_holds_until_its_stoppage_ends_and_not_for_the_next(running):
    running.stand(70)
    running.enter("reasons", reason="Meeting")
    running.stand(130)
    running.work([10] * 10)
    running.stand(100)
    running.work([10] * 10)
    assert shown(running) == [("Meeting", 200, False), (None, 100, True)]


def test_a_new_job_ends_a_reason_and_a_reason_can_take_a_part_of_a_changeover(running):
    running.stand(100)
    running.enter("reasons", reason="No orders")
    running.enter("jobs", job="bracket")
    running.stand(300)
    running.enter("reasons", reason="No material", split=True, at=running.ago(120))
    running.work([4] * 10)
    rows = {row["reason"] or row["kind"]: row["duration_s"] for row in running.listed("reasons")}
    assert rows == {"changeover": 180, "No material": 120, "No orders": 100}


def test_a_start_can_be_corrected_hours_later(running):
    running.stand(600)
    running.work([4] * 3000)
    late = running.enter("jobs", job="bracket")
    running.work([4] * 10)
    running.enter("jobs", job="bracket", at=running.ago(4 * 3010 + 590), replaces=late["id"])
    hinge, bracket = running.lines("job")
    assert (hinge.parts, bracket.parts, bracket.changeover_s) == (20, 6020, 590)
    assert running.journal.made("press", "today")[1] == 6040
    assert [row["withdrawn"] for row in running.listed("entries")] == [False, False, True]


def test_a_batch_of_one_is_no_changeover(running):
    running.stand(10)
    running.enter("jobs", "mes", job="order 7", ideal_cycle_s=30, quantity=1)
    running.stand(200)
    running.work([40])
    running.stand(100)
    assert not running.look().changeover and running.lines("job")[-1].changeover_s == 200


def test_a_job_that_began_weeks_ago_keeps_its_parts(running):
    running.enter("scrap", parts=2, reason="Damaged")
    running.stand(5)
    running.stop()
    running.boot("2026-04-20 06:00")
    running.work([10] * 10)
    assert (running.look().job_parts, running.look().good_parts) == (28, 10)
    with pytest.raises(InputError, match="can no longer be changed"):
        running.shop.withdraw(running.first["id"])


def test_a_request_sent_twice_counts_once_even_after_a_kill_or_its_withdrawal(running):
    scrap = {"id": "mes-1", "parts": 3, "reason": "Damaged"}
    first = running.enter("scrap", **scrap)
    running.kill()
    running.start()
    running.stand(10)
    assert running.enter("scrap", **scrap) == first and running.lines()[0].scrap == 3
    with pytest.raises(ConflictError):
        running.enter("scrap", **scrap | {"parts": 4})
    running.shop.withdraw("mes-1")
    assert running.enter("scrap", **scrap)["withdrawn"] and running.lines()[0].scrap == 0


@pytest.mark.parametrize(
    ("kind", "entry", "words"),
    [
        ("jobs", {"job": "flange"}, "not in the list"),
        ("jobs", {"job": "hinge", "zone": "lathe"}, "no zone 'lathe'"),
        ("jobs", {"job": "hinge", "at": "2026-03-02 07:00"}, "has not come yet"),
        ("jobs", {"job": "hinge", "at": "2026-02-01"}, "over 14 days ago"),
        ("jobs", {"job": "hinge", "at": "soon"}, "give a time"),
        ("jobs", {"job": "hinge", "replaces": "nothing"}, "no entry with the id"),
        ("reasons", {"reason": "Breakdown"}, "not in a stoppage"),
        ("reasons", {"reason": "Brakedown"}, "There are: Breakdown"),
        ("scrap", {"parts": 0, "reason": "Damaged"}, "parts"),
        ("scrap", {"parts": 1, "reason": "Damaged", "prts": 2}, "prts"),
        ("corrections", {"parts": 1, "note": " "}, "says why"),
        ("corrections", {"parts": 1, "note": "a\nb"}, "note"),
    ],
)
def test_a_wrong_entry_is_refused_with_the_cause_and_changes_nothing(running, kind, entry, words):
    before = running.listed("entries")
    with pytest.raises(InputError, match=words):
        running.enter(kind, **entry)
    assert running.listed("entries") == before


def test_a_start_cannot_be_moved_past_another(running):
    second = running.enter("jobs", job="bracket")
    with pytest.raises(InputError, match="would pass the start"):
        running.enter("jobs", job="bracket", at="2026-03-02 05:00", replaces=second["id"])
    assert running.look().job == "bracket"


def test_an_entry_that_cannot_be_saved_is_refused(running, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(RepcamError, match="nothing was entered"):
        patch.setattr(bookings.Bookings, "add", full)
        running.enter("scrap", id="again", parts=1, reason="Damaged")
    running.enter("scrap", id="again", parts=1, reason="Damaged")
    assert running.lines()[0].scrap == 1


def test_entries_move_with_a_clock_that_is_set(plant):
    plant.boot("2026-03-01 22:00", is_set=False)
    plant.stand(10)
    plant.enter("jobs", job="bracket")
    plant.stand(100)
    plant.work([4] * 50)
    plant.enter("scrap", parts=1, reason="Damaged")
    plant.set_clock("2026-03-02 06:10")
    plant.work([4] * 50)
    line = plant.lines("job", since="2026-03-02")[-1]
    assert (line.job, line.good_parts, line.changeover_s) == ("bracket", 199, approx(100, abs=0.01))


def test_entries_follow_a_renamed_zone(running):
    running.enter("scrap", parts=1, reason="Damaged")
    running.reload(zones=[{"name": "ram"}])
    running.work([10] * 5)
    assert (running.look().job, running.look().job_parts) == ("hinge", 24)


def test_turning_the_shop_off_ends_the_job(running):
    running.stand(1)
    running.reload(shop=None, zones=[{"name": "press", "parts_per_cycle": 10}])
    assert running.look() is None
    running.work([10] * 5)
    assert [(line.job, line.parts) for line in running.lines("job")] == [("hinge", 20), (None, 50)]


def test_the_oldest_entries_make_room_but_not_the_job_that_runs(running, monkeypatch):
    monkeypatch.setattr(bookings, "MOST", 5)
    for _ in range(9):
        running.enter("scrap", parts=1, reason="Damaged")
    assert running.look().job == "hinge" and running.look().scrap <= 5


def test_entries_are_salvaged_from_a_damaged_journal(running):
    running.enter("scrap", parts=2, reason="Damaged")
    running.stop()
    with closing(sqlite3.connect(path := running.folder / database.NAME)) as link:
        (page,) = link.execute("SELECT rootpage FROM sqlite_master WHERE name = 'zones'").fetchone()
    with path.open("r+b") as file:
        file.seek(1024 * (page - 1))
        file.write(bytes(1024))
    running.start()
    assert running.journal.health()[0] == "damaged"
    assert (running.look().job, running.look().scrap) == ("hinge", 2)


def test_a_journal_of_format_2_is_read_as_it_is_and_then_takes_entries(plant):
    shutil.copy(CHECKOUT / "tests/journals/format-2.db", path := plant.folder / database.NAME)
    plant.config, stored = config_of(), path.read_bytes()
    before = list(plant.report().lines())
    assert path.read_bytes() == stored and sum(line.cycles for line in before) > 0
    plant.boot("2026-12-01 06:00")
    plant.enter("jobs", job="hinge")
    plant.work([10] * 10)
    assert plant.look().job_parts == 10
    after = plant.lines(until=before[0].ended)
    assert [(one.zone, one.cycles, one.stopped_s) for one in after] == [
        (one.zone, one.cycles, one.stopped_s) for one in before
    ]


def test_a_start_keeps_its_numbers_however_often_it_is_corrected(running):
    running.stand(100)
    start = running.enter("jobs", "mes", job="BRACKET", parts_per_cycle=8)
    running.work([4] * 10)
    running.reload(shop={"jobs": [{"name": "bracket", "ideal_cycle_s": 1}]})
    for seconds in (50, 60):
        start = running.enter("jobs", job="Bracket", at=running.ago(seconds), replaces=start["id"])
    assert (start["parts_per_cycle"], start["ideal_cycle_s"], start["quantity"]) == (8, 4, 500)


@pytest.mark.parametrize("given_after_s", [70, 1000])
def test_a_start_that_is_dated_back_leaves_reasons_and_scrap_where_they_were(running, given_after_s):
    running.stand(given_after_s)
    running.enter("reasons", reason="Maintenance")
    running.enter("scrap", parts=3, reason="Damaged")
    running.stand(1000 - given_after_s)
    running.work([4] * 10)
    running.enter("jobs", job="bracket", at=running.ago(1039))
    assert shown(running) == [("Maintenance", 1000, False)]
    assert [(line.scrap, line.changeover_s) for line in running.lines("job")] == [(3, 0), (0, 0)]


def test_a_reason_for_the_time_before_a_job_never_grows_over_its_changeover(running):
    running.stand(300)
    start = running.enter("jobs", job="bracket")
    running.stand(600)
    running.work([4] * 10)
    running.enter("reasons", reason="No orders", at=running.ago(800))
    running.enter("jobs", job="bracket", at=running.ago(700), replaces=start["id"])
    assert shown(running) == [("No orders", 300, False), (None, 600, False)]


def test_a_reason_covers_a_stoppage_of_days_that_has_been_folded(running):
    running.commit_every_s = 3600
    running.stand(3 * 86400)
    running.work([10] * 900)
    running.enter("reasons", reason="Maintenance", at=running.ago(9100))
    assert shown(running) == [("Maintenance", 3 * 86400, False)]


def test_scrap_that_is_entered_after_the_shift_is_that_shifts(plant):
    plant.boot("2026-03-02 06:00", shifts=[{"name": "early", "from": "06:00", "to": "06:10"}])
    plant.enter("jobs", job="hinge")
    plant.work([10] * 59)
    plant.stand(130)
    plant.enter("scrap", parts=4, reason="Damaged")
    assert plant.look().scrap == 4 and plant.sheet()["earlier"][0]["is_usual"]


def test_a_start_at_the_moment_of_an_end_can_be_moved_later(running):
    running.enter("jobs", job=None, at=running.ago(100))
    start = running.enter("jobs", job="bracket", at=running.ago(100))
    running.enter("jobs", job="bracket", at=running.ago(50), replaces=start["id"])
    assert [line.job for line in running.lines("job")] == ["hinge", None, "bracket"]


def test_an_entry_for_an_earlier_boot_stays_when_the_clock_is_set(running):
    running.stop()
    running.boot("2026-03-02 07:00", is_set=False)
    running.enter("scrap", parts=2, reason="Damaged", at="2026-03-02 06:01")
    running.set_clock("2026-03-03 06:00")
    running.stand(10)
    assert [line.scrap for line in running.lines("day")] == [2, 0]


def test_a_stop_counts_unless_all_of_it_is_planned(running):
    running.stand(600)
    running.enter("reasons", reason="Meeting")
    assert running.lines()[0].stops == 0
    running.enter("reasons", reason="Breakdown", split=True, at=running.ago(200))
    assert running.lines()[0].stops == 1


def test_a_start_ends_a_growing_reason_wherever_it_is_dated(running):
    running.stand(300)
    running.enter("reasons", reason="No orders")
    running.stand(30)
    start = running.enter("jobs", job="bracket")
    running.stand(1800)
    running.work([4] * 10)
    running.enter("jobs", job="bracket", at=running.ago(1900), replaces=start["id"])
    (line,) = running.lines()
    assert (line.planned_stop_s, line.changeover_s) == (330, 1800)


def test_scrap_stays_with_its_job_whichever_way_a_start_is_moved(running):
    start = running.enter("jobs", job="bracket")
    running.stand(600)
    running.enter("scrap", parts=7, reason="Damaged", at=running.sheet()["earlier"][0]["at"])
    running.enter("scrap", parts=2, reason="Set-up piece")
    running.work([4] * 10)
    for seconds in (600, 670):
        start = running.enter("jobs", job="bracket", at=running.ago(seconds), replaces=start["id"])
        assert [line.scrap for line in running.lines("job")] == [7, 2]


def test_a_split_goes_with_its_reason(running):
    running.stand(100)
    running.work([10] * 5)
    running.enter("reasons", reason="Meeting", split=True, at=running.ago(100))
    running.enter("reasons", reason=None, at=running.ago(70))
    assert shown(running) == [(None, 100, True)]


def test_jobs_that_differ_only_in_case_are_refused(tmp_path):
    text = b"shop: {jobs: [{name: Clip, ideal_cycle_s: 1}, {name: clip, ideal_cycle_s: 2}]}"
    with pytest.raises(InputError, match="more than once"):
        load_config(tmp_path / "config.yaml", text)
