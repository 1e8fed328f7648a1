import re
from pathlib import Path

import msgspec
import pytest

from repcam.config.load import load_config, match_activities
from repcam.config.schema import CameraConfig, Config, MqttConfig, PinConfig, ShiftConfig, ZoneConfig
from repcam.errors import InputError
from repcam.rect import Rect
from repcam.sinks.gpio.boot_levels import boot_lines

CHECKOUT = Path(__file__).parents[3]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
        return load_config(tmp_path / "config.yaml")

    return load


def test_a_small_config(load, tmp_path):
    config = load(
        "bundle: workshop.bundle\n"
        "gpio:\n  - {pin: 17, activities: [sawing, sanding], active_low: false, off_delay_s: 10}\n"
        "mqtt: {host: 127.0.0.1, topic: repcam/bench, username: repcam, password: 0123}\n"
    )
    assert config.bundle == str(tmp_path / "workshop.bundle")
    assert config.gpio == (PinConfig(17, activities=("sawing", "sanding"), off_delay_s=10),)
    assert (config.mqtt.address, config.mqtt.password) == (("127.0.0.1", 1883), "0123")
    assert "0123" not in repr(config.mqtt)
    assert [(zone.name, zone.rect) for zone in config.zones] == [("all", Rect())]


def test_the_example_is_harmless_as_shipped_and_valid_with_every_line_in_use(load):
    example = (CHECKOUT / "firmware_config/config.yaml").read_text()
    assert load(example) == load_config(None)
    config = load(re.sub(r"(?m)^#(?=[a-z]|  )", "", example))
    assert [pin.mode for pin in config.gpio] == ["level", "pulse", "health", "alarm"]
    shipped = (CHECKOUT / "firmware_config/config.txt").read_text().splitlines()
    assert boot_lines(config.gpio) == [line for line in shipped if line.startswith("gpio=")]


@pytest.mark.parametrize("section", [Config, CameraConfig, ZoneConfig, ShiftConfig, PinConfig, MqttConfig])
def test_the_manual_has_every_key(section):
    manual = (CHECKOUT / "docs/reference/config.md").read_text(encoding="utf-8")
    keys = [field.encode_name for field in msgspec.structs.fields(section)]
    assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gpio: [{pin: 17, off_dealy_s: 1}]", "no key `off_dealy_s` (did you mean `off_delay_s`?)"),
        ("gpio: [{pin: 40}]", "gpio[0].pin is 40; allowed: a BCM number from 0 to 27, or a line's name"),
        ("gpio: [{pin: 17.5}]", "gpio[0].pin is 17.5"),
        ("gpio: [{pin: 17}, {pin: GPIO17}]", "pin 17 more than once"),
        ("gpio: [{pin: 17, off_delay_s: 10s}]", "off_delay_s is '10s'; allowed: seconds"),
        ("gpio: [{pin: 17, off_delay_s: .nan}]", "off_delay_s is .nan"),
        ("gpio: [{pin: 17, pulse_s: 0.1}]", "`pulse_s` needs mode pulse, but mode is level"),
        ("gpio: [{pin: 17, activities: []}]", "activities is a list of 0; allowed: a list of at least 1"),
        ("gpio:\n- pin: 17\n  activities:\n", "activities is empty"),
        ("gpio: [{pin: 17, zones: [bench]}]", "gpio[0].zones has 'bench'; the zones are: all"),
        ("zones: [{name: a, right: 50}]", "zones[0].right is 50; allowed: a fraction of the frame"),
        ("zones: [{name: a, left: 0.6, right: 0.4}]", "left (0.6) must be less than right (0.4)"),
        ("zones: [{name: a, right: 0.01}]", "each side needs 0.05"),
        ("zones: [{name: a}, {name: a}]", "name 'a' more than once"),
        ("ignore: [{left: 0}]", "ignore covers the whole of zone 'all'"),
        ("camera: {mains_hz: 55}", "camera.mains_hz is 55; allowed: 0, 50, 60"),
        ("mqtt: {host: 'localhost:1883'}", "with no scheme or port"),
        ("mqtt: {host: h, topic: 'a/#'}", "mqtt.topic is 'a/#'"),
        ("mqtt: {host: h, password: x}", "`password` needs a `username`"),
        ("mqtt: {host: h, port: 8883}", "port 8883 needs `tls: true`"),
        ("shifts: [{name: a, from: 6, to: '14:00'}]", "shifts[0].from is 6; allowed: a time on the 24-hour"),
        ("shifts: [{name: a, from: 6:00, to: 14:00, days: [mo]}]", "allowed: a day of the week"),
        ("shifts: [{name: a, from: 06:00:30, to: 14:00}]", "in whole minutes"),
        ("shifts: [{name: a, from: 6:00}]", "needs the key `to`"),
        (
            "shifts: [{name: a, from: 6:00, to: 9:00, breaks: [{from: 8:50, to: 9:10}]}]",
            "breaks must lie between",
        ),
        (
            "shifts: [{name: a, from: 22:00, to: 6:30, days: [sun]}, {name: b, from: 6:00, to: 9:00}]",
            "shifts 'a' and 'b' overlap on mon",
        ),
        ("gpio: [{pin: 17, mode: alarm, alarms: [stopped]}]", "needs the zone's `down_after_s`"),
        ("gpio: [{pin: 17, mode: motion, activities: [a]}]", "`activities` needs mode level or pulse"),
        ("zones: [{name: a, slow_percent: 0.2}]", "in hundredths"),
        ("modbus: {port: 0}", "modbus.port is 0"),
        ("", "is empty"),
        ("#bundle: a.bundle\n", "only comments"),
        ("bundle:\nsource: picamera", "line 1: bundle is empty"),
        ("camera:\n  focus_m:", "camera.focus_m is empty"),
        ("mqtt:\n  host: h\n  username: u\n  password: #abc", "line 4: mqtt.password is empty"),
        ("gpio: [{pin: 0}, {pin: GPIO0}]", "pin 0 more than once"),
        pytest.param("#" * 70_000, "too large", id="huge"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(InputError, match=r"config\.yaml") as error:
        load(text)
    assert message in str(error.value)


def test_activities_must_be_the_bundles(load):
    config = load("bundle: b\ngpio: [{pin: 4, activities: [s\u00e4gen]}]")
    assert match_activities(config, {"all": ["sa\u0308gen"]}, None).gpio[0].activities == ("sa\u0308gen",)
    with pytest.raises(InputError, match="has 's\u00e4gen'; the bundle has: sawing, sanding"):
        match_activities(config, {"all": ["sawing", "sanding"]}, None)


@pytest.mark.parametrize(
    "heading", ["camera", "zones", "ignore", "gpio", "shifts", "mqtt", "prometheus", "modbus"]
)
def test_a_heading_whose_lines_are_commented_out_is_as_good_as_none(load, heading):
    assert load(f"{heading}:\n#  - pin: 17\n") == load_config(None)


@pytest.mark.parametrize(
    "url",
    ["rtsp://me:hunter2@cam/1", "me:hunter2@cam", "http://cam/hunter2", "cam/video?user=me&pwd=hunter2"],
)
@pytest.mark.parametrize(
    "text",
    [
        "URL",
        "URL: 1",
        "URL: 1\nURL: 2",
        "bundle: URL",
        "camera: URL",
        "camera: {fps: URL}",
        "source: [URL]",
        "zones: [{name: URL}]",
        "gpio: [{pin: URL}]",
        "gpio: [{pin: 17, zones: [URL]}]",
        "gpio: [{pin: 17, activities: [URL]}]",
        "mqtt: {host: URL}",
        "mqtt: {host: h, topic: URL}",
        "mqtt: {host: h, tls: true, ca_file: URL}",
    ],
)
def test_a_url_in_the_wrong_place_is_refused_unseen(load, text, url):
    with pytest.raises(InputError) as error:
        load(text.replace("URL", f"'{url}'"))
    assert "hunter2" not in str(error.value)


def test_a_shift_as_people_type_it(tmp_path):
    def shifts(text):
        return load_config(tmp_path / "config.yaml", f"shifts: [{{name: a, {text}}}]".encode()).shifts

    typed = "from: 06:00:00, to: 14:00:00, days: [Mon, Tuesday, THURS], breaks: [{from: 9:00:00, to: 9:15}]"
    assert shifts(typed) == shifts(
        "from: 6:00, to: 14:00, days: [mon, tue, thu], breaks: [{from: 09:00, to: 09:15}]"
    )
