"""A journal with seeded damage: what the daemon keeps, and what a report then says."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from repcam.errors import RepcamError
from repcam.journal import database, spare
from repcam.journal.damage import is_sound
from repcam.journal.history import fold
from repcam.reports import page
from tests.rig.journals import bout, events, opened, start, stored_ledger
from tests.rig.plant import Plant, config_of

PAGE = 1024
DAYS, CYCLES, BOUTS = 4, 60, 120
TOTAL = DAYS * 2 * CYCLES


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """Some days' work, of which the last hour is not yet folded, with events that wait for a broker."""
    folder = tmp_path_factory.mktemp("sound")
    with pytest.MonkeyPatch.context() as monkeypatch:
        plant = Plant(folder, monkeypatch)
        for day in range(DAYS):
            plant.boot(f"2025-03-0{day + 1} 08:00")
            plant.journal.cursor("mqtt", lambda: None, lasting=True)
            plant.journal.record(bout(0, "press") * (BOUTS // DAYS))
            for _ in range(2):
                plant.work([30] * CYCLES)
                plant.stand(900)
            plant.stop()
    return folder


@pytest.fixture
def folder(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "copy")


@pytest.fixture
def plant(plant):
    plant.set_clock("2025-03-10 08:00")
    return plant


def overwrite(folder, at, data):
    with (folder / database.NAME).open("r+b") as file:
        file.seek(at)
        file.write(data)


def root_of(folder, table):
    with closing(sqlite3.connect(folder / database.NAME)) as link:
        return link.execute("SELECT rootpage - 1 FROM sqlite_schema WHERE name = ?", (table,)).fetchone()[0]


def reported(plant, folder):
    plant.folder, plant.config = folder, config_of()
    report = plant.report()
    cycles = sum(line.cycles for line in report.lines())
    assert ("Not whole" in page.render(report)) == ("damage" in report.warnings)
    return cycles, "damage" in report.warnings


def run_on(folder):
    """A start, the broker's backlog, some work and a stop. Gives the backlog, and the next seq."""
    with opened(folder) as journal:
        events(journal)  # damage that only now shows is mended, and the sink then asks again
        waiting = [event for event in events(journal) if not event.get("recovered")]
        before = journal.position
        journal.record(bout(1, "press"))
        journal.flush()
        new = events(journal, before)
        assert journal.health()[0] in ("ok", "damaged")
    return waiting, new[0]["seq"]


@pytest.mark.parametrize(
    "table", ["totals", "zones", "places", "notes", "open_bouts", "series", "clocks", "progress"]
)
def test_the_loss_of_any_small_table_costs_no_count_no_history_and_no_event(plant, folder, table):
    overwrite(folder, PAGE * root_of(folder, table), bytes(PAGE))
    assert reported(plant, folder)[0] == TOTAL
    waiting, seq = run_on(folder)
    assert len(waiting) == 2 * BOUTS < seq
    ledger = stored_ledger(folder)
    assert ledger.zones["press"].totals == {"repeating": TOTAL, "sawing": 1} and ledger.places == {"mqtt": 0}
    assert reported(plant, folder) == (TOTAL + 1, False)


def test_totals_that_are_lost_with_their_spare_copy_come_from_the_history(folder):
    overwrite(folder, PAGE * root_of(folder, "totals"), bytes(PAGE))
    (folder / spare.NAME).write_bytes(b"\xff")
    run_on(folder)
    assert stored_ledger(folder).zones["press"].totals["repeating"] == TOTAL


@pytest.mark.parametrize("size", [None, 0, 1, 99, 3000, 20_000])
def test_a_file_that_is_cut_short_or_gone_is_not_taken_for_new(folder, size):
    path = folder / database.NAME
    path.unlink() if size is None else path.write_bytes(path.read_bytes()[:size])
    with opened(folder) as journal:
        journal.record([start()])
        assert events(journal)[-1]["seq"] > 10**12 and journal.health()[0] == "damaged"
        assert journal.counts("press")[0] == {"repeating": TOTAL}


@pytest.mark.parametrize("fill", ["zeros", "noise", "half", "sector"])
def test_whichever_page_is_hit_the_totals_stay_and_no_report_is_wrong_in_silence(
    plant, sound, tmp_path, fill
):
    rng, kept = random.Random(fill), []
    pages = (sound / database.NAME).stat().st_size // PAGE
    for number in range(pages):
        folder = shutil.copytree(sound, tmp_path / str(number))
        data = bytes(PAGE) if fill == "zeros" else rng.randbytes(PAGE // (1 + (fill == "half")))
        overwrite(folder, *((PAGE * number + 512, bytes(512)) if fill == "sector" else (PAGE * number, data)))
        try:
            cycles, is_warned = reported(plant, folder)
            assert cycles == TOTAL or (cycles < TOTAL and is_warned), number
        except RepcamError as error:
            assert "cannot be read" in str(error)
        waiting, seq = run_on(folder)
        assert seq > 2 * BOUTS, number
        cycles, is_warned = reported(plant, folder)
        assert cycles >= TOTAL or is_warned, number
        assert stored_ledger(folder).zones["press"].totals == {"repeating": TOTAL, "sawing": 1}, number
        kept.append(len(waiting))
    assert (
        sorted(kept)[pages // 10] >= 2 * BOUTS - 6
    )  # a page holds a few, but the schema and a root lead to all


@pytest.mark.parametrize("harm", ["deleted", "emptied", "log deleted"])
def test_a_file_that_is_harmed_while_in_use_is_made_anew(plant, folder, harm):
    plant.folder, path = folder, folder / database.NAME
    plant.boot("2025-03-09 08:00")
    plant.work([30] * CYCLES)
    if harm == "emptied":
        path.write_bytes(b"")
    else:
        (path if harm == "deleted" else folder / f"{database.NAME}-wal").unlink()
    plant.work([30] * CYCLES)
    assert plant.journal.health()[0] == "damaged"
    plant.stop()
    assert stored_ledger(folder).zones["press"].totals == {"repeating": TOTAL + 2 * CYCLES}
    cycles, is_warned = reported(plant, folder)
    assert cycles == TOTAL + 2 * CYCLES or (harm == "emptied" and is_warned and cycles >= CYCLES)


def test_commits_that_a_damaged_log_has_lost_are_made_good_from_the_spare_copy(
    plant, folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(spare, "EVERY_S", 0)
    plant.folder = folder
    plant.boot("2025-03-09 08:00")
    plant.work([30] * CYCLES)
    plant.commit()
    cut = shutil.copytree(folder, tmp_path / "cut", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    plant.kill()
    assert run_on(cut)[1] > 10**12 and reported(plant, cut) == (TOTAL + 1, True)
    assert stored_ledger(cut).zones["press"].totals == {"repeating": TOTAL + CYCLES, "sawing": 1}


def test_a_bad_block_is_left_out_of_a_report_which_says_so(plant, folder):
    with closing(sqlite3.connect(folder / database.NAME)) as link, link:
        link.execute("UPDATE blocks SET rows = x'00' WHERE began = (SELECT min(began) FROM blocks)")
    assert reported(plant, folder) == (TOTAL - 2 * CYCLES, True)


def test_a_bug_sets_nothing_aside_and_stops_no_saving(plant, folder, monkeypatch, caplog):
    plant.folder = folder
    with monkeypatch.context() as patch:
        patch.setattr(fold.Folder, "fold", lambda *_: int("a bug"))
        plant.boot("2025-03-09 08:00")
        plant.work([30] * CYCLES)
        state, cause = plant.journal.health()
        plant.stop()
    assert state == "faulty" and "a bug" in cause and caplog.text.count("please report") == 1
    assert not list(folder.glob("*unread*")) and reported(plant, folder) == (TOTAL + CYCLES, False)
    with closing(database.connect(folder / database.NAME, writable=False)) as link:
        assert is_sound(link)


def test_todays_count_goes_on_after_a_start_on_a_full_disk(plant, folder, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    plant.folder = folder
    monkeypatch.setattr(database.Database, "save", full)
    plant.boot(f"2025-03-0{DAYS} 15:00")
    plant.work([30] * 3)
    plant.commit()
    assert plant.journal.saved_totals("press") == {"repeating": TOTAL}
    assert (
        plant.journal.health()[0] == "unwritable"
        and plant.journal.made("press", "today")[0] == 2 * CYCLES + 3
    )
    plant.kill()
