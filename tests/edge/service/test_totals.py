import shutil

import pytest

from repcam.service import totals as module
from repcam.service.totals import Totals
from tests.rig import wait_for


def reopened(path):
    totals = Totals(path)
    totals.close()
    return totals


def test_format_1_opens(tmp_path):
    path = tmp_path / "totals.json"
    path.write_text('{"format":1,"seq":41,"totals":{"all":{"sawing":90}},"last_counts":{"all":48}}')
    totals = reopened(path)
    assert (totals.of("all"), totals.last_count("all"), totals.next_seq()) == ({"sawing": 90}, 48, 42)


def test_a_power_cut_keeps_the_last_save_and_repeats_no_number(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SAVE_EVERY_S", 0.01)
    path = tmp_path / "state/totals.json"
    totals = Totals(path)
    totals.add("all", "press", 777)
    wait_for(lambda: path.exists() and "777" in path.read_text())
    shutil.copy(path, tmp_path / "at-the-cut.json")
    last = max(totals.next_seq() for _ in range(50))
    totals.add("all", "press", 1)
    totals.close()

    after_cut, after_stop = reopened(tmp_path / "at-the-cut.json"), reopened(path)
    assert after_cut.of("all") == {"press": 777} and after_cut.next_seq() > last
    assert after_stop.of("all") == {"press": 778} and after_stop.next_seq() == last + 1


@pytest.mark.parametrize("data", [b"", b"\0" * 40, b'{"format":1,"totals":{"\xff":{}}}', b'{"format":2}'])
def test_an_unreadable_file_is_kept(tmp_path, caplog, data):
    (tmp_path / "totals.json").write_bytes(data)
    assert reopened(tmp_path / "totals.json").of("all") == {}
    assert (tmp_path / "totals.json.unread-1").read_bytes() == data
    assert "totals.json.unread-1" in caplog.text


def test_a_disk_that_cannot_be_written_is_reported_and_counting_goes_on(tmp_path, caplog):
    (tmp_path / "file").touch()
    totals = reopened(tmp_path / "file/totals.json")
    totals.add("all", "press", 2)
    assert totals.of("all") == {"press": 2}
    assert "totals not saved" in caplog.text
