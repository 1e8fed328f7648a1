import pytest

from repcam.config.schema import PinConfig
from repcam.errors import InputError
from repcam.sinks.gpio import pins as gpio
from repcam.sinks.gpio.lines import PinError, find_line
from repcam.sinks.gpio.pins import Pins
from repcam.sinks.gpio.record import switch_off_recorded
from repcam.sinks.gpio.rules import PinInputs
from tests.rig import wait_for
from tests.rig.chips import Chips

SAWING = PinInputs((("all", "sawing"),), True)
RELAY = PinConfig(17, active_low=True, off_delay_s=600)


@pytest.fixture
def chips(tmp_path, monkeypatch):
    return Chips(tmp_path / "dev", monkeypatch.setattr)


@pytest.fixture
def pins(chips, tmp_path, monkeypatch):
    monkeypatch.setattr(gpio, "HANG_S", 600)
    pins = Pins(tmp_path / "pins.json")
    yield pins
    pins.close(0)


def test_lines_are_found_by_number_name_and_place(chips):
    (chips.folder / "gpiochip10").symlink_to("gpiochip4")
    header, other = str(chips.folder / "gpiochip4"), str(chips.folder / "gpiochip0")
    assert find_line(17) == find_line("GPIO17") == find_line("gpiochip4:17") == (header, 17)
    assert find_line("SD_PWR") == (other, 1)
    with pytest.raises(InputError, match="no line has that name"):
        find_line("GPIO99")


def test_a_number_is_never_guessed_on_another_board(tmp_path, monkeypatch):
    Chips(tmp_path, monkeypatch.setattr, {"gpiochip0": ("rockchip", [""] * 32)})
    with pytest.raises(InputError, match="BCM numbers need a Raspberry Pi"):
        find_line(17)


def test_an_active_low_pin_starts_high_and_closing_ignores_its_delay(chips, pins):
    pins.configure([RELAY])
    pins.show(SAWING)
    pins.close(0)
    assert chips.levels(17) == [1, 0, 1]
    assert not chips.holders


def test_closing_sends_the_owed_pulses_at_full_width(chips, pins):
    pins.configure([PinConfig(5, mode="pulse", pulse_s=0.01)])
    pins.add_cycles("all", "sawing", 6)
    pins.close(30)
    assert chips.levels(5) == [0] + [1, 0] * 6
    times = [at for at, _ in chips.edges(5)[1:]]
    assert min(times[index] - times[index - 1] for index in range(1, 12)) >= 0.01


def test_closing_says_how_many_pulses_it_had_no_time_for(chips, pins, caplog):
    pins.configure([PinConfig(5, mode="pulse", pulse_s=0.02)])
    pins.add_cycles("all", "sawing", 1000)
    pins.close(0.1)
    assert f"{1000 - sum(chips.levels(5))} pulses not sent" in caplog.text
    assert chips.levels(5)[-1] == 0


def test_pins_go_off_when_nothing_shows_them_the_situation(chips, pins, monkeypatch):
    monkeypatch.setattr(gpio, "HANG_S", 0.1)
    pins.configure([RELAY, PinConfig(22, mode="health")])
    pins.show(SAWING)
    wait_for(lambda: chips.levels(17) == [1, 0, 1] and chips.levels(22) == [0, 1, 0])


def test_new_settings_leave_a_kept_pin_alone(chips, pins):
    pins.configure([RELAY, PinConfig(5)])
    pins.show(SAWING)
    pins.configure([PinConfig("GPIO17", active_low=True, on_delay_s=9), PinConfig(6)])
    wait_for(lambda: chips.levels(6) == [0, 1])
    assert (chips.levels(17), chips.levels(5)) == ([1, 0], [0, 1, 0])
    assert sorted(offset for _, offset in chips.holders) == [6, 17]


def test_correcting_active_low_turns_the_pull_too(chips, pins):
    pins.configure([PinConfig(17)])
    assert chips.pulls[17] == "PULL_DOWN"
    pins.configure([RELAY])
    pins.close(0)
    assert (chips.levels(17), chips.pulls[17]) == ([0, 1], "PULL_UP")


def test_settings_with_a_busy_pin_change_nothing(chips, pins):
    pins.configure([RELAY])
    pins.show(SAWING)
    chips.holders["gpiochip4", 8] = "spi0 CS0"
    with pytest.raises(PinError, match="held by spi0 CS0"):
        pins.configure([PinConfig(number) for number in range(4, 12)])
    assert chips.levels(17) == [1, 0]
    assert sorted(offset for _, offset in chips.holders) == [8, 17]


def test_the_record_switches_off_every_line_that_it_can(chips, pins, tmp_path):
    pins.configure([PinConfig(4), RELAY, PinConfig(5)])
    pins.show(SAWING)
    kept, chips.holders = chips.holders, {("gpiochip4", 4): "other"}
    with pytest.raises(PinError, match="held by other"):
        switch_off_recorded(tmp_path / "pins.json")
    assert (chips.levels(17), chips.levels(5)) == ([1, 0, 1], [0, 1, 0])
    chips.holders = kept


def test_a_failing_chip_is_noticed(chips, pins):
    pins.configure([RELAY])
    chips.unplugged = True
    pins.show(SAWING)
    assert isinstance(pins.failure, OSError)
    chips.unplugged = False
