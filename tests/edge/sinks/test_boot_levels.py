import pytest

from repcam.config.schema import PinConfig
from repcam.sinks.gpio.boot_levels import boot_lines, boots_off


@pytest.mark.parametrize(
    ("pin", "active_low", "text", "off"),
    [
        (17, False, "", True),
        (17, True, "", False),
        (4, False, "", False),
        (4, True, "", True),
        (17, True, "gpio=17=op,dh", True),
        (17, True, "gpio=5,16-18=pu\r\n", True),
        (17, True, "#gpio=17=op,dh", False),
        (17, True, "gpio=1=op,dh\ngpio=7=op,dh", False),
        (17, True, "gpio=17=op,dh\ngpio=0-27=op,dl", False),
        (17, False, "gpio=17=ip,np", False),
        (17, False, "gpio=17=a0", False),
        (17, True, "[pi4]\ngpio=17=op,dh", False),
        (17, False, "[pi4]\ngpio=17=op,dh", False),
        (17, True, "[pi4]\ngpio=17=op,dl\n[all]\ngpio=17=op,dh", True),
        (17, True, "include extra.txt", True),
        (2, False, "gpio=2=ip,pd", False),
    ],
)
def test_boot_levels(tmp_path, pin, active_low, text, off):
    (tmp_path / "extra.txt").write_text("gpio=17=op,dh")
    (tmp_path / "config.txt").write_text(text)
    assert boots_off(PinConfig(pin, active_low=active_low), tmp_path / "config.txt") is off


@pytest.mark.parametrize("active_low", [False, True])
def test_our_line_holds_any_pin_off(tmp_path, active_low):
    for pin in (PinConfig(number, active_low=active_low) for number in range(28)):
        (tmp_path / "config.txt").write_text(f"gpio=0-27=a0,np\n{boot_lines([pin])[0]}\n")
        assert boots_off(pin, tmp_path / "config.txt")
