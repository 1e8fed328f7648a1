import errno
import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from repcam.config.schema import Config, ZoneConfig
from repcam.events import Stop
from repcam.journal import committer, database
from repcam.journal import journal as module
from repcam.journal.entry import Numbers, fields_of
from repcam.system import device
from tests.rig import wait_for
from tests.rig.journals import bout, cycles, events, opened, start, stop, stored_ledger

TOTALS = (
    '{"format":1,"seq":41,"totals":{"all":{"sawing":90,"s\\u00e4gen":7},"b":{}},"last_counts":{"all":48}}'
)


@pytest.fixture
def disk(monkeypatch):
    """While it is cleared, every commit fails."""
    works, save = threading.Event(), database.Database.save

    def save_unless_full(*arguments):
        if not works.is_set():
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(*arguments)

    works.set()
    monkeypatch.setattr(database.Database, "save", save_unless_full)
    monkeypatch.setattr(committer, "SAVE_EVERY_S", 0.01)
    return works


def test_an_event_is_one_line_whatever_its_names():
    event = Stop("ended", 'sä"g\nen', "a b", 41.00004, 29.8, 48, None, 11.2, 41.0)
    fields = fields_of(event, "d", datetime(2026, 1, 5, 9, 30, 41, tzinfo=UTC))
    line = Numbers(seq=41, bouts={"a b": 40}).give([fields])[0].line
    assert b"\n" not in line and line.startswith(b'{"event": "stop", "seq": 42, ')
    assert json.loads(line) == {
        **{"event": "stop", "seq": 42, "reason": "ended", "activity": 'sä"g\nen', "zone": "a b", "t": 41.0},
        **{"time": "2026-01-05T09:30:41.000+00:00", "duration_s": 29.8, "count": 48, "cadence_hz": None},
        **{"device": "d", "began_t": 11.2, "ended_t": 41.0, "bout": 40},
    }


def test_totals_json_is_taken_over_whole_and_once(tmp_path):
    for run in range(1, 3):
        (tmp_path / "totals.json").write_text(TOTALS)  # again, as after a kill before it was renamed
        with opened(tmp_path) as journal:
            assert journal.counts("all") == ({"sawing": 90, "sägen": 7}, 48)
            journal.record([start("b")])
            assert events(journal)[0]["seq"] == 42
            journal.record([stop(0, "b")])
        assert (tmp_path / f"totals.json.imported-{run}").read_text() == TOTALS
    assert not (tmp_path / "totals.json").exists()


def test_a_sink_sees_an_event_only_once_it_is_stored(tmp_path):
    stored = []
    with opened(tmp_path) as journal:

        def ring():
            with closing(sqlite3.connect(tmp_path / "journal.db")) as other:
                stored.extend(seq for (seq,) in other.execute("SELECT position FROM events"))

        journal.cursor("sink", ring, lasting=False)
        journal.record([start()])
    assert stored == [1]


def test_a_power_cut_keeps_the_counts_and_the_bout_gets_its_stop(tmp_path, disk):
    with opened(tmp_path / "a") as journal:
        journal.record([start(), *cycles(777)])
        journal.flush()
        shutil.copytree(tmp_path / "a", tmp_path / "cut")
    for _ in range(2):
        with opened(tmp_path / "cut") as journal:
            _, end = events(journal)
            assert end.items() >= {"seq": 2, "reason": "shutdown", "count": 777, "recovered": True}.items()
            assert (end["bout"], end["duration_s"], end["cadence_hz"]) == (1, 777, 1)
            assert journal.counts("all") == ({"sawing": 777}, 777)


def test_a_bout_gets_one_stop_whenever_the_disk_fails(tmp_path, disk):
    marks = [tmp_path / "unsaved"]
    with opened(tmp_path, marks) as journal:
        journal.record([start()])
    disk.clear()
    with opened(tmp_path, marks) as journal:
        assert len(events(journal)) == 1
        disk.set()
        wait_for(lambda: events(journal)[-1].get("recovered"))
        journal.record([start()])
        journal.flush()
        disk.clear()
        journal.record([stop(0)])
    disk.set()
    with opened(tmp_path, marks) as journal:
        assert [event["event"] for event in events(journal)] == ["start", "stop", "start"]


def test_counts_are_saved_with_no_event_to_carry_them(tmp_path, disk):
    with opened(tmp_path) as journal, closing(sqlite3.connect(tmp_path / "journal.db")) as other:
        journal.record(cycles(5))
        wait_for(lambda: other.execute("SELECT cycles FROM totals").fetchall() == [(5,)])


def test_a_full_disk_costs_nothing_once_it_has_room_again(tmp_path, disk, caplog):
    with opened(tmp_path) as journal:
        journal.record(bout(3))
        journal.flush()
        disk.clear()
        journal.record(bout(4))
        told = events(journal)
        assert len(told) == 4 and journal.health()[0] == "unwritable"
        disk.set()
        wait_for(lambda: journal.health() == ("ok", None))
    with opened(tmp_path) as journal:
        assert events(journal) == told and journal.counts("all") == ({"sawing": 7}, 4)
    assert caplog.text.count("cannot be written") == 1


def test_numbers_rise_through_runs_that_could_save_nothing(tmp_path, disk):
    numbers = []
    for works in (True, False, False, True, True):
        disk.set() if works else disk.clear()
        time.sleep(0.01)  # numbers from the clock need a millisecond each
        with opened(tmp_path, [tmp_path / "unsaved"]) as journal:
            before = journal.position
            journal.record(bout(1))
            numbers += [event["seq"] for event in events(journal, before)]
    assert len(numbers) == 10 and numbers == sorted(set(numbers))


@pytest.mark.parametrize("name", ["totals.json", "journal.db"])
@pytest.mark.parametrize(
    "data", [b"\0" * 4000, b'{"format":1,"totals":{"\xff":{}}}' * 9, b'{"format":2}' * 20]
)
def test_a_damaged_file_is_kept_and_shown_and_counting_goes_on(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with opened(tmp_path) as journal:
        journal.record(bout(2))
        assert events(journal)[0]["seq"] > 10**12
        assert journal.health()[0] == "damaged" and f"{name}.unread-1" in journal.health()[1]
    assert (tmp_path / f"{name}.unread-1").read_bytes() == data
    assert stored_ledger(tmp_path).zones["all"].totals == {"sawing": 2}


def test_damage_among_the_events_leaves_the_totals(tmp_path, disk):
    with opened(tmp_path) as journal:
        journal.record(bout(1) * 500)
    with (tmp_path / "journal.db").open("r+b") as file:
        file.seek(50_000)
        file.write(b"\xff" * 50_000)
    with opened(tmp_path) as journal:
        events(journal)
        assert journal.health()[0] == "damaged"
        journal.record(bout(1))
    ledger = stored_ledger(tmp_path)
    assert ledger.numbers.seq > 10**12 and ledger.zones["all"].totals == {"sawing": 501}


def test_a_journal_from_a_later_release_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.db")) as later:
        later.execute("PRAGMA user_version = 99")
    before = (tmp_path / "journal.db").read_bytes()
    with opened(tmp_path) as journal:
        journal.record(bout(2))
        assert len(events(journal)) == 2 and "upgrade repcam" in journal.health()[1]
    assert (tmp_path / "journal.db").read_bytes() == before


def test_a_folder_that_appears_late_has_its_totals_added(tmp_path, disk):
    with opened(tmp_path / "real/state") as journal:
        journal.record(bout(5))
    (tmp_path / "mount").touch()
    with opened(tmp_path / "mount/state") as journal:
        journal.record(bout(2))
        assert len(events(journal)) == 2 and journal.health()[0] == "unwritable"
        (tmp_path / "link").symlink_to("real")
        (tmp_path / "link").replace(tmp_path / "mount")
        wait_for(lambda: journal.health()[0] == "ok")
    assert stored_ledger(tmp_path / "real/state").zones["all"].totals == {"sawing": 7}


def test_the_file_stays_within_its_size_and_says_what_it_drops(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(database, "MAX_BYTES", 200_000)
    monkeypatch.setattr(module, "MAX_IN_MEMORY", 100)
    with opened(tmp_path) as journal:
        cursor = journal.cursor("mqtt", lambda: None, lasting=True)
        for _ in range(100):
            journal.record(bout(1) * 25)
            journal.flush()
        numbers = [entry.position for entry in cursor.read(10_000)]
    assert numbers == list(range(numbers[0], 5001)) and 500 < len(numbers) < 1000
    assert (tmp_path / "journal.db").stat().st_size < 220_000
    assert stored_ledger(tmp_path).zones["all"].totals == {"sawing": 2500}
    assert "dropping the oldest events that wait for mqtt" in caplog.text


def test_cycles_keep_their_order_take_no_seq_and_make_room_before_any_stop(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "MAX_BYTES", 60_000)
    monkeypatch.setattr(database, "_PRUNED_AT_ONCE", 1)
    with opened(tmp_path) as journal:
        journal.cursor("mqtt", lambda: None, lasting=True, cycles=True)
        for _ in range(40):
            journal.record(bout(100))
            journal.flush()
    with opened(tmp_path) as journal:
        kept = events(journal)
    assert [event["seq"] for event in kept if event["event"] != "cycle"] == list(range(1, 81))
    assert [(event["event"], event["bout"]) for event in kept[-102:]] == [
        (kind, 79) for kind in ["start", *["cycle"] * 100, "stop"]
    ]
    assert len(kept) < 3000


def test_a_new_sink_gets_no_history_and_a_removed_one_keeps_only_what_waits(tmp_path):
    with opened(tmp_path) as journal:
        journal.record(bout(1))
        journal.flush()
        behind, done = (journal.cursor(name, lambda: None, lasting=True) for name in ("behind", "done"))
        journal.record(bout(2))
        journal.flush()
        done.place = behind.read(9)[-1].position
        journal.keep_sinks([])
    assert stored_ledger(tmp_path).places == {"behind": 2}


@pytest.mark.parametrize(
    ("zone", "total", "said"),
    [
        ({"right": 0.5}, 9, "was named 'press'"),
        ({"right": 0.4, "renamed_from": "press"}, 9, "was named 'press'"),
        ({"right": 0.5, "line": (0.2, 0, 0.2, 1)}, 0, "'press' has totals"),
        ({"right": 0.4}, 0, "'press' has totals"),
    ],
)
def test_a_renamed_zone(tmp_path, caplog, zone, total, said):
    with opened(tmp_path) as journal:
        journal.adopt(Config(zones=[ZoneConfig(name="press", right=0.5), ZoneConfig(name="loom", left=0.5)]))
        journal.record(bout(9, "press"))
    with opened(tmp_path) as journal:
        for _ in range(2):
            journal.adopt(Config(zones=[ZoneConfig(name="ram", **zone), ZoneConfig(name="loom", left=0.5)]))
        assert sum(journal.counts("ram")[0].values()) == total and caplog.text.count(said) == 1
        journal.record(bout(1, "ram"))
        journal.adopt(Config(zones=[ZoneConfig(name="ram", renamed_from="press")]))
        assert journal.counts("ram") == ({"sawing": 10}, 1)


def test_a_cloned_card_in_another_board_is_another_device(tmp_path, monkeypatch):
    def name(serial):
        (tmp_path / "serial").write_bytes(serial)
        return device.identify(tmp_path, live=True).name

    monkeypatch.setattr(device, "SERIAL", tmp_path / "serial")
    assert name(b"10000000a1\0") == name(b"10000000a1\0") != name(b"10000000b2\0")


def test_saved_totals_never_pass_what_a_power_cut_would_leave(tmp_path):
    with opened(tmp_path / "a") as journal:
        journal.record(bout(3))
        journal.flush()
        journal.record(cycles(5))
        shutil.copytree(tmp_path / "a", tmp_path / "cut")
        assert (journal.saved_totals("all"), journal.counts("all")[0]) == ({"sawing": 3}, {"sawing": 8})
        journal.flush()
        wait_for(lambda: journal.saved_totals("all") == {"sawing": 8})
    with opened(tmp_path / "cut") as journal:
        assert journal.saved_totals("all") == {"sawing": 3}
