import pytest

from repcam.sinks.gpio.interfaces import owner


def taken(tmp_path, text, pi_5=False):
    (path := tmp_path / "config.txt").write_text(text)
    return [bcm for bcm in range(28) if owner(bcm, path, pi_5=pi_5)]


@pytest.mark.parametrize(
    ("text", "pins"),
    [
        ("#dtparam=spi=on\ndtparam=audio=on\ndtoverlay=vc4-kms-v3d\n[cm5]\ndtoverlay=dwc2,dr_mode=host", []),
        ("enable_uart=1\ngpio=14=op,dl", [14, 15]),
        ("enable_uart=1\nenable_uart=0", []),
        ("dtparam=i2c_arm=on,i2c_arm_baudrate=400000,spi\r\n", [2, 3, 7, 8, 9, 10, 11]),
        ("dtparam=i2c=on\ndtparam=i2c_arm=off", []),
        ("dtparam=i2s=on\n[pi4]\ndtparam=i2s=off", [18, 19, 20, 21]),
        ("[none]\ndtparam=spi=on", []),
        ("dtoverlay=disable-bt", [14, 15]),
        ("dtoverlay=enc28j60", [7, 8, 9, 10, 11, 25]),
        ("dtoverlay=w5500,int_pin=4", [4, 7, 8, 9, 10, 11]),
        ("dtoverlay=uart3", [4, 5]),
        ("dtoverlay=uart0-pi5,ctsrts", [14, 15, 16, 17]),
        ("dtoverlay=i2c6", [22, 23]),
        ("dtoverlay=i2c3,pins_2_3", [2, 3]),
        ("dtoverlay=spi1-2cs", [17, 18, 19, 20, 21]),
        ("dtoverlay=spi1-1cs,cs0_pin=5", [5, 19, 20, 21]),
        ("dtoverlay=w1-gpio", [4]),
        ("dtoverlay=w1-gpio\ndtparam=gpiopin=17", [17]),
        ("dtoverlay=i2c-gpio,i2c_gpio_sda=5,i2c_gpio_delay_us=2", [5, 24]),
        ("dtoverlay=pwm-2chan,pin=12,func=4,pin2=13,func2=4", [12, 13]),
        ("dtoverlay=unheard-of,reset_pin=6,gpio_pull=2,speed=9", [6]),
    ],
)
def test_the_pins_that_config_txt_gives_away(tmp_path, text, pins):
    assert taken(tmp_path, text) == pins


def test_a_pi_5_has_its_uarts_elsewhere(tmp_path):
    assert 4 in taken(tmp_path, "dtoverlay=uart2", pi_5=True)
