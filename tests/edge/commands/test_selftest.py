import subprocess
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from repcam.commands.selftest import selftest
from repcam.config.schema import PinConfig
from repcam.errors import InputError, RepcamError
from repcam.selftest import daemon, jumper
from repcam.selftest.counting import CYCLES
from repcam.service import folders
from repcam.system import systemd
from tests.rig.chips import Chips, Value, _Chip
from tests.rig.page import Bench
from tests.rig.servers import free_port


def test_a_working_device_passes_and_its_result_can_be_posted(monkeypatch):
    monkeypatch.setattr(daemon, "WATCH_S", 1)
    monkeypatch.setattr(daemon, "MOST_MB", 400)  # tests/system has the real limit, with a Pi's libraries
    with Bench() as bench:
        result = CliRunner().invoke(selftest, ["--source", bench.url.replace("//", "//user:s3cret@")])
    found = dict(line[5:].split(": ", 1) for line in result.output.splitlines() if line.startswith("ok"))
    assert {"camera", "memory", "counts", "speed"} <= found.keys(), result.output
    assert found["counts"].startswith(str(list(CYCLES))) and "frames a second" in result.output
    assert "s3cret" not in result.output and "127.0.0.1" not in result.output


def watched(monkeypatch, rates):
    """What it finds of a daemon that gives these frame rates, a second apart, and dies at None."""
    with subprocess.Popen(["sleep", "60"]) as process:

        def metrics(_):
            if (rate := rates.pop(0)) is None:
                process.kill()
                process.wait()
                return {}
            return {"repcam_frame_rate_hertz": rate, "repcam_dropped_frames_total": 0}

        monkeypatch.setattr(daemon, "WATCH_S", len(rates) - 1)
        monkeypatch.setattr(daemon, "_metrics", metrics)
        monkeypatch.setattr(daemon, "time", SimpleNamespace(sleep=lambda _: None, monotonic=lambda: 0))
        found = list(daemon._measure(process, 0))
        process.kill()
    return found[0].exit_status, found[0].text


@pytest.mark.parametrize(
    ("rates", "status", "words"),
    [([15, 15, 15], 0, "15 frames"), ([15, 0, 15], 1, "stopped coming"), ([15, 15, None], 1, "killed")],
)
def test_a_fault_at_any_time_in_the_watch_fails_it(monkeypatch, rates, status, words):
    found, text = watched(monkeypatch, rates)
    assert found == status and words in text


def test_with_no_camera_it_fails_and_still_tests_the_rest():
    result = CliRunner().invoke(selftest, ["--source", f"http://127.0.0.1:{free_port()}/"])
    assert result.exit_code == 1 and "FAIL camera" in result.output and "ok   counts" in result.output


def test_a_service_whose_counts_are_only_in_memory_is_not_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SERVICE_RUNTIME", tmp_path)
    monkeypatch.setattr(systemd, "systemctl", lambda *_: pytest.fail("it was stopped"))
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    folders.unsaved_marks(None)[-1].touch()
    assert "would lose counts" in str(CliRunner().invoke(selftest, ["--yes"]).exception)


@pytest.mark.parametrize("pins", [(17, 24), (24, 17), (23, 23)])
def test_no_pin_of_the_config_is_switched(tmp_path, monkeypatch, pins):
    Chips(tmp_path, monkeypatch.setattr)
    with pytest.raises(InputError):
        jumper.find_free(pins, [PinConfig("GPIO17")])


@pytest.mark.parametrize("is_wired", [True, False])
def test_the_jumper_is_read_back(tmp_path, monkeypatch, is_wired):
    chips, request = Chips(tmp_path, monkeypatch.setattr), _Chip.request_lines
    reader = SimpleNamespace(get_value=lambda _: Value(is_wired * chips.levels(23)[-1]), release=lambda: None)
    monkeypatch.setattr(
        _Chip,
        "request_lines",
        lambda chip, lines, consumer: reader if 24 in lines else request(chip, lines, consumer),
    )
    lines = jumper.find_free((23, 24), [])
    if is_wired:
        assert "arrived" in jumper.check_jumper(*lines)
    else:
        with pytest.raises(RepcamError, match="10 of 20"):
            jumper.check_jumper(*lines)
    assert chips.levels(23)[-1] == 0 and not chips.holders
