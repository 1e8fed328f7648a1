import logging

import pytest

from repcam.errors import InputError
from repcam.system.faults import KEPT, add_fault, keeping_faults, note_kill, read_faults


def texts(folder):
    return [line.partition(" ")[2] for line in read_faults(folder)]


def test_warnings_are_kept_a_line_each_and_a_clean_end_is_none(tmp_path):
    for _ in range(2):
        with keeping_faults(tmp_path):
            logging.getLogger("repcam").info("ready")
            logging.getLogger("repcam").error("camera %s", "lost\nfor good")
    assert texts(tmp_path) == ["camera lost for good"]


def test_a_service_that_fails_again_and_again_pushes_nothing_out(tmp_path):
    add_fault(tmp_path, "camera lost")
    for _ in range(5):
        with pytest.raises(InputError), keeping_faults(tmp_path):
            raise InputError("config.yaml: no such key")
    assert texts(tmp_path) == ["camera lost", "repcam stopped: config.yaml: no such key"]


def test_a_crash_is_told_by_its_place_and_not_by_its_text(tmp_path):
    with pytest.raises(KeyError), keeping_faults(tmp_path):
        raise KeyError("s3cret")
    assert texts(tmp_path)[0].startswith("repcam stopped: KeyError in test_faults.py, line ")


@pytest.mark.parametrize(("cause", "told"), [("it hung", ["repcam was killed: it hung"]), (None, [])])
def test_a_kill_that_systemd_saw_is_no_power_cut(tmp_path, cause, told):
    (tmp_path / "running").touch()
    note_kill(tmp_path, cause)
    with keeping_faults(tmp_path):
        pass
    assert texts(tmp_path) == told


def test_the_file_stays_short_and_outlives_damage(tmp_path):
    (tmp_path / "faults.log").write_bytes(b"\0\xff\n" * 2 * KEPT)
    add_fault(tmp_path, "x" * 10_000)
    assert len(lines := read_faults(tmp_path)) == KEPT and 100 < len(lines[-1]) < 500
