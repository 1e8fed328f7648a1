import json
import socket

import numpy as np
import pytest
from click.testing import CliRunner

from repcam.admin import boot_lines as boot_file
from repcam.commands.boot_lines import boot_lines
from repcam.commands.check import check
from repcam_tools.scenes import write_video
from tests.rig.chips import Chips
from tests.rig.footage import FPS, machine_cycle, timed


@pytest.fixture
def chips(tmp_path, monkeypatch):
    monkeypatch.setattr(boot_file, "BOOT_CONFIG", tmp_path / "config.txt")
    (tmp_path / "config.txt").touch()
    return Chips(tmp_path / "dev", monkeypatch.setattr)


@pytest.fixture
def invoke(tmp_path):
    write_video(tmp_path / "lit.mp4", timed(machine_cycle()[:3]), FPS)

    def invoke(command=check, **config):
        (tmp_path / "config.yaml").write_text(json.dumps({"source": "lit.mp4"} | config))
        return CliRunner().invoke(command, ["--config", str(tmp_path / "config.yaml")])

    return invoke


def test_a_sound_setup_passes_and_no_pin_is_touched(invoke, chips):
    chips.holders["gpiochip4", 27] = "repcam"
    result = invoke(gpio=[{"pin": 17}, {"pin": 27}])
    assert result.exit_code == 0
    assert "320x240 at 25 frames a second" in result.output
    assert chips.levels(17) == []


def test_a_pin_that_would_boot_as_on_fails_until_it_has_its_boot_line(invoke, chips):
    pins = [{"pin": 17, "active_low": True}]
    result = invoke(gpio=pins)
    assert result.exit_code == 2 and "`gpio=17=op,dh,pu`" in result.output
    boot_file.BOOT_CONFIG.write_text(invoke(boot_lines, gpio=pins).output)
    assert invoke(gpio=pins).exit_code == 0


def test_every_failure_is_listed_with_its_cure(invoke, chips):
    chips.holders["gpiochip4", 10] = "spi0"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        broker = {"host": "127.0.0.1", "port": closed.getsockname()[1]}
        result = invoke(source="/dev/v4l/absent", gpio=[{"pin": 10}], mqtt=broker)
    failures = [line for line in result.output.splitlines() if line.startswith("FAIL")]
    assert result.exit_code == 1
    assert [line.split(":")[0] for line in failures] == ["FAIL camera", "FAIL pin 10", "FAIL mqtt"]
    assert all(
        cure in line for cure, line in zip(["plug it in", "another pin", "mqtt.host"], failures, strict=True)
    )


def test_an_activity_that_cannot_occur(invoke, chips):
    result = invoke(gpio=[{"pin": 17, "activities": ["sawing"]}])
    assert result.exit_code == 2 and "'sawing'; without a bundle there is only: repeating" in result.output


def test_a_dark_camera(invoke, tmp_path):
    write_video(tmp_path / "night.mp4", timed([np.zeros((240, 320), np.uint8)] * 3), FPS)
    result = invoke(source="night.mp4")
    assert result.exit_code == 1 and "is dark; uncover the lens" in result.output


@pytest.mark.parametrize("pin", [14, "GPIO14", "gpiochip4:14"])
def test_a_pin_of_the_uart_fails_despite_its_boot_line(invoke, chips, pin):
    boot_file.BOOT_CONFIG.write_text("enable_uart=1\ngpio=14=op,dl,pd")
    result = invoke(gpio=[{"pin": pin}])
    assert result.exit_code == 2 and "`enable_uart=1`" in result.output and "ok   pin" not in result.output


def test_a_header_pin_has_a_boot_line_under_any_name_and_another_chips_has_none(invoke, chips):
    pins = [{"pin": "gpiochip4:17", "active_low": True}, {"pin": "gpiochip0:5"}]
    assert "would be on while the Pi boots" in invoke(gpio=pins).output
    assert invoke(boot_lines, gpio=pins).output == "gpio=17=op,dh,pu\n"


def test_one_line_under_two_names(invoke, chips):
    result = invoke(gpio=[{"pin": 17}, {"pin": "gpiochip4:17"}])
    assert result.exit_code == 2 and "the same line as pin 17" in result.output


def test_config_txt_is_judged_even_with_no_chip(invoke, chips):
    for chip in chips.folder.iterdir():
        chip.unlink()
    boot_file.BOOT_CONFIG.write_text("dtparam=spi=on")
    output = invoke(gpio=[{"pin": 10}, {"pin": 17, "active_low": True}, {"pin": "gpiochip0:5"}]).output
    assert "pin 10: `dtparam=spi=on`" in output and "pin 17: would be on" in output
    assert "pin gpiochip0:5: this machine has no GPIO chip" in output
