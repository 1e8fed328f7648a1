import json
import os
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from repcam.backup import restore as restoring
from repcam.backup import worker
from repcam.commands.backup import backup, restore
from repcam.config.load import load_config
from repcam.errors import InputError, RepcamError
from repcam.events import Start
from repcam.journal import database
from repcam.service import folders
from tests.rig.chips import Chips
from tests.rig.job_shop import JobShop
from tests.rig.process import CHECKOUT

TEMPLATE = "templates/0123456789abcdef-0.npz"


class Card:
    def __init__(self, folder, monkeypatch):
        self.config, self.state, self._patch = folder / "etc/config.yaml", folder / "state", monkeypatch
        self.config.parent.mkdir(parents=True)
        self.plant = JobShop(self.state, monkeypatch)

    def run(self, command, *arguments):
        self._patch.setenv("STATE_DIRECTORY", str(self.state))
        arguments = [*map(str, arguments), "--config", str(self.config)]
        return CliRunner().invoke(command, arguments, catch_exceptions=False).output

    def files(self):
        return {path: path.read_bytes() for path in self.config.parents[1].rglob("*") if path.is_file()}

    def work(self, cycles):
        self.plant.journal.record([Start("repeating", "press", 0, 1, None, 0)])
        self.plant.work([5] * cycles)
        self.plant.commit()


@pytest.fixture
def old(tmp_path, monkeypatch, berlin):
    """It is running, with its last commits only in the log."""
    card = Card(tmp_path / "old", monkeypatch)
    shutil.copy(CHECKOUT / "tests/bundles/format-2.bundle", elsewhere := tmp_path / "saws:6.bundle")
    card.config.write_text(f"# The shed.\nbundle: {elsewhere}\nzones: [{{name: press}}]\n")
    card.plant.boot("2026-03-02 06:00")
    card.plant.enter("jobs", job="bracket")
    card.work(900)
    (card.state / TEMPLATE).parent.mkdir()
    (card.state / TEMPLATE).write_bytes(b"cycles")
    card.run(backup, "-o", file := tmp_path / "shed.zip")
    card.file = file
    yield card
    card.plant.kill()


def used_card(folder, monkeypatch):
    card = Card(folder, monkeypatch)
    card.config.write_text("zones: [{name: press}]  # its own\n")
    card.plant.boot("2026-03-03 06:00")
    card.work(7)
    card.plant.stop()
    return card


def test_a_new_card_carries_on_from_a_backup_of_a_running_daemon(old, tmp_path, monkeypatch):
    assert stat.S_IMODE(old.file.stat().st_mode) == 0o600
    for _ in range(5):
        old.work(1)
    new = Card(tmp_path / "new", monkeypatch)
    (tmp_path / "saws:6.bundle").unlink()
    assert "Restored the backup" in new.run(restore, old.file)
    assert (
        new.config.read_text().startswith("# The shed.\n") and Path(load_config(new.config).bundle).is_file()
    )
    assert (new.state / TEMPLATE).read_bytes() == b"cycles"
    assert stat.S_IMODE((new.state / database.NAME).stat().st_mode) == 0o600
    new.plant.boot("2026-03-02 09:00")
    new.work(10)
    assert new.plant.journal.health() == ("ok", None)
    assert new.plant.journal.counts("press")[0] == {"repeating": 910} and new.plant.look().job_parts == 1820
    (told,) = new.plant.journal.entries(old.plant.journal.position - 5, 10)
    assert json.loads(told.line)["seq"] > old.plant.journal.seq
    new.plant.kill()


def test_no_seq_is_used_again_even_with_a_wrong_clock(old, tmp_path, monkeypatch):
    new, seqs = used_card(tmp_path / "new", monkeypatch), []
    monkeypatch.setattr(restoring, "clock_ms", lambda: 0)
    for _ in range(2):
        new.run(restore, old.file)
        new.plant.start()
        new.work(1)
        seqs.append(new.plant.journal.seq)
        new.plant.stop()
    assert 10**12 < seqs[0] < seqs[1]


def test_what_is_replaced_is_kept(old, tmp_path, monkeypatch):
    new = used_card(tmp_path / "new", monkeypatch)
    kept = new.state / "replaced-1"
    assert str(kept) in new.run(restore, old.file)
    assert "its own" in (kept / "config/config.yaml").read_text()
    with closing(sqlite3.connect(kept / "state" / database.NAME)) as link:
        assert link.execute("SELECT cycles FROM totals").fetchall() == [(7,)]


def changed(file, **members):
    with zipfile.ZipFile(file) as old:
        contents = {name: old.read(name) for name in old.namelist()} | members
    manifest = json.loads(contents["manifest.json"])
    manifest["files"] = [name for name in contents if name != "manifest.json"]
    with zipfile.ZipFile(new := file.with_name("changed.zip"), "w") as zipped:
        for name, data in (contents | {"manifest.json": json.dumps(manifest)} | members).items():
            zipped.writestr(name, data)
    return new.read_bytes()


def test_a_damaged_or_foreign_file_changes_nothing(old, tmp_path, monkeypatch):
    new, whole, rng = (
        used_card(tmp_path / "new", monkeypatch),
        old.file.read_bytes(),
        np.random.default_rng(0),
    )
    wrong = [b"", b"zones: []", whole[:-30], (tmp_path / "saws:6.bundle").read_bytes()]
    wrong += [whole[:at] + rng.bytes(200) + whole[at + 200 :] for at in rng.integers(0, len(whole) - 200, 8)]
    for name, data in {
        "state/journal.db": b"SQLite format 3\0" + bytes(2000),
        "config/config.yaml": b"zones: [{nam: press}]",
        "config/unused.bundle": b"no bundle",
        "config/../../outside": b"",
        "config/.bashrc": b"",
        "state/page/password": b"",
        "manifest.json": b'{"this_is": "repcam backup", "format": 2}',
    }.items():
        wrong.append(changed(old.file, **{name: data}))
    with zipfile.ZipFile(old.file) as zipped:
        wrong += [changed(old.file, **{name: b"none"}) for name in zipped.namelist() if "brought" in name]
    before = new.files()
    for data in wrong:
        (file := tmp_path / "wrong.zip").write_bytes(data)
        with pytest.raises(InputError, match=r"wrong\.zip: .*Nothing has changed"):
            new.run(restore, file)
        assert new.files() == before


def test_a_running_daemon_is_not_restored_under(old):
    with pytest.raises(RepcamError, match="repcam is running"):
        old.run(restore, old.file)


def test_a_backup_replaces_only_a_backup(old):
    old.run(backup, "-o", old.file)
    with pytest.raises(InputError, match="is no backup"):
        old.run(backup, "-o", old.config)


def test_a_damaged_journal_is_backed_up_as_far_as_it_can_be_read(old, tmp_path, monkeypatch):
    old.plant.stop()
    with closing(sqlite3.connect(path := old.state / database.NAME)) as link:
        (page,) = link.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events'").fetchone()
    with path.open("r+b") as file:
        file.seek(1024 * (page - 1))
        file.write(bytes(1024))
    assert "is damaged" in old.run(backup, "-o", old.file)
    (new := Card(tmp_path / "new", monkeypatch)).run(restore, old.file)
    new.plant.boot("2026-03-02 09:00")
    assert new.plant.look().job_parts == 1800
    new.plant.kill()


def test_a_restore_that_is_cut_short_at_any_step_is_whole_or_not_begun(old, tmp_path, monkeypatch):
    class PowerCut(BaseException):
        pass

    def failing(real):
        def move(*arguments, **keys):
            if next(steps) == 0:
                raise PowerCut
            return real(*arguments, **keys)

        return move

    monkeypatch.setattr(os, "sync", lambda: None)
    outcomes, is_through = set(), False
    for step in range(100):
        new, steps = used_card(tmp_path / str(step), monkeypatch), iter(range(-step, 1000))
        with monkeypatch.context() as patch, suppress(PowerCut):
            for name in ("rename", "replace"):
                patch.setattr(Path, name, failing(getattr(Path, name)))
            is_through = bool(new.run(restore, old.file))
        if (new.state / folders.RESTORE).exists():
            restoring.finish_restore(new.config, new.state)
        new.plant.start()
        outcome = new.plant.journal.counts("press")[0]["repeating"], "shed" in new.config.read_text()
        outcomes.add((*outcome, (new.state / "replaced-1/state" / database.NAME).exists()))
        new.plant.kill()
        if is_through:
            break
    assert is_through and outcomes == {(7, False, False), (900, True, True)}


def test_no_backup_is_made_that_would_be_empty_or_refused(old, tmp_path, monkeypatch):
    whole, never_run = old.file.read_bytes(), Card(tmp_path / "other", monkeypatch)
    never_run.config.write_text("zones: []")
    with pytest.raises(InputError, match="has no journal"):
        never_run.run(backup, "-o", old.file)
    old.config.write_text("gpio: [{pin: 17, activities: [swaing]}]")
    with pytest.raises(InputError, match="swaing"):
        old.run(backup, "-o", old.file)
    assert old.file.read_bytes() == whole


def test_a_restore_does_not_write_through_a_link(old, tmp_path, monkeypatch):
    new = used_card(tmp_path / "new", monkeypatch)
    new.run(restore, old.file)
    (bundle := Path(load_config(new.config).bundle)).unlink()
    (other := tmp_path / "newer.bundle").write_bytes(b"newer")
    bundle.symlink_to(other)
    new.run(restore, old.file)
    assert other.read_bytes() == b"newer" and zipfile.is_zipfile(bundle)


def test_a_folder_that_cannot_be_written_is_refused_before_anything_moves(old, tmp_path, monkeypatch):
    new = used_card(tmp_path / "new", monkeypatch)
    before = new.files()
    monkeypatch.setattr(restoring, "_may_write", lambda target: "brought" not in target.parts)
    with pytest.raises(InputError, match="cannot be written"):
        new.run(restore, old.file)
    assert new.files() == before


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("gpio: [{pin: 17}]", None),
        ("gpio: [{pin: 17}]\nweb: {host: 127.0.0.1, port: 9000}", None),
        ("gpio: [{pin: 'gpiochip7:3'}]", "has a pin that this device cannot use"),
        ("source: trial.mp4", "is no camera"),
        (f"source: {CHECKOUT}/tests/bundles/scene.mp4", "is no camera"),
    ],
)
def test_a_restore_on_the_page_locks_no_one_out(old, tmp_path, monkeypatch, text, refusal):
    Chips(tmp_path / "dev", monkeypatch.setattr)
    old.config.write_text(text)
    old.run(backup, "-o", old.file)
    new = used_card(tmp_path / "new", monkeypatch)
    new.config.write_text("web: {port: 9443}")
    web, job = load_config(new.config).web, worker.Job(str(new.config), str(new.state), str(old.file), True)
    if refusal:
        with pytest.raises(InputError, match=refusal):
            worker.work(job)
    else:
        worker.work(job)
        restoring.finish_restore(new.config, new.state)
        assert load_config(new.config).web == web and load_config(new.config).gpio
