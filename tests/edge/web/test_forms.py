import re

import pytest

from repcam.config.load import load_config
from repcam.errors import InputError
from repcam.service.setup import Arguments
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_file import ConfigFile
from repcam.web.settings.forms import shown, submitted

MQTT = {"host": "broker", "username": "me", "tls": True}
SETTINGS = {
    "source": "rtsp://me:hunter2@camera/",
    "zones": [{"name": "bench", "bundle": "bench.bundle"}, {"name": "press"}],
    "gpio": [{"pin": 17, "zones": ["bench"]}],
    "mqtt": MQTT | {"password": "hunter2", "ca_file": "ca.pem"},
}


def submit(**now):
    return submitted(SETTINGS, {section: shown(SETTINGS).get(section) for section in now}, now)


def test_no_secret_and_no_path_is_shown():
    assert not [word for word in ("hunter2", ".bundle", ".pem") if word in str(shown(SETTINGS))]


@pytest.mark.parametrize(
    "now",
    [
        {"source": "/etc/passwd"},
        {"bundle": "/etc/passwd"},
        {"web": {"tls": False}},
        {"zones": [{"name": "bench", "bundle": "/etc/passwd"}]},
        {"mqtt": MQTT | {"ca_file": "/etc/passwd"}},
    ],
)
def test_no_form_can_name_a_file(now):
    with pytest.raises(RefusalError, match="cannot change"):
        submit(**now)


def test_the_stored_password_is_kept_for_the_same_broker_only():
    assert submit(mqtt=MQTT | {"topic": "shed"})["mqtt"] == SETTINGS["mqtt"] | {"topic": "shed"}
    assert submit(mqtt=MQTT | {"host": "other", "password": "new"})["mqtt"]["password"] == "new"
    for change in ({"host": "other"}, {"port": 1884}, {"tls": False}):
        with pytest.raises(RefusalError, match="password again"):
            submit(mqtt=MQTT | change)


def test_a_renamed_zone_keeps_its_bundle_its_totals_and_its_pins():
    settings = submit(zones=[{"name": "saw", "was": "bench", "left": 0.5}])
    assert settings["zones"] == [
        {"name": "saw", "left": 0.5, "bundle": "bench.bundle", "renamed_from": "bench"}
    ]
    assert settings["gpio"] == [{"pin": 17, "zones": ["saw"]}]


def test_a_name_cannot_pass_to_another_zone_in_one_step():
    """Its pins and totals go by that name, and would silently follow the wrong machine."""
    with pytest.raises(RefusalError, match="another zone"):
        submit(zones=[{"name": "press", "was": "bench"}, {"name": "bench", "was": "press"}])


def test_a_new_zone_cannot_take_a_name_in_the_step_that_frees_it():
    with pytest.raises(RefusalError, match="another zone"):
        submit(zones=[{"name": "saw", "was": "bench"}, {"name": "bench"}])
    with pytest.raises(RefusalError, match="another zone"):
        submit(zones=[{"name": "bench", "left": 0.5}])


@pytest.mark.parametrize("others", [[], [{"name": "lathe", "was": "zone 1"}]])
def test_a_zone_has_no_claim_on_a_later_bearer_of_its_old_name(others):
    before = {
        "zones": [{"name": "press", "renamed_from": "zone 1"}, {"name": "zone 1"}],
        "gpio": [{"pin": 17, "zones": ["zone 1"]}],
    }
    after = submitted(before, shown(before), {"zones": [{"name": "press", "was": "press"}, *others]})
    assert after["zones"][0] == {"name": "press"}
    assert after["gpio"][0]["zones"] == ["lathe" if others else "zone 1"]


def test_undoing_a_new_zone_gives_its_totals_to_no_other(tmp_path):
    (path := tmp_path / "config.yaml").write_text("zones:\n  - {name: press, renamed_from: zone 1}\n")
    file = ConfigFile(Arguments(path), tmp_path / "state", lambda: None)
    now = {"zones": [{"name": "press", "was": "press"}, {"name": "zone 1"}]}
    file.change("Zones", lambda settings: submitted(settings, shown(settings), now))
    assert file.read()["zones"] == [{"name": "press"}, {"name": "zone 1"}]
    file.undo(file.last_change().id)
    assert file.read()["zones"] == [{"name": "press"}]


LINE = {"name": "a", "line": [0.5, 0.1, 0.5, 0.9]}
SHIFT = {"name": "day", "from": "06:00", "to": "14:00"}


@pytest.fixture
def change(tmp_path, monkeypatch):
    monkeypatch.setattr("repcam.web.settings.config_file.check_changes", lambda *_: None)
    (path := tmp_path / "config.yaml").write_text("web: {}\n")
    file = ConfigFile(Arguments(path), tmp_path / "state", lambda: None)

    def change(**now):
        file.change("Change", lambda settings: submitted(settings, shown(settings), now))
        return file

    return change


@pytest.mark.parametrize(
    ("now", "field"),
    [
        ({"zones": [{"left": 0.2}]}, "zones[0].name"),
        ({"zones": [{"name": "a"}, {"name": "a"}]}, "zones[1].name"),
        ({"zones": [{"name": "a", "cycle_s": "slow"}]}, "zones[0].cycle_s"),
        ({"zones": [{"name": "a", "min_cycles": 1.5}]}, "zones[0].min_cycles"),
        ({"zones": [{"name": "a", "slow_percent": 0.15}]}, "zones[0].slow_percent"),
        ({"zones": [{"name": "a", "right": 0.01}]}, "zones[0].name"),
        ({"zones": [{"name": "http://a/b"}]}, "zones[0].name"),
        ({"zones": [LINE | {"cycle_s": 3}]}, "zones[0].name"),
        ({"zones": [LINE | {"line": [0.5, 0.5, 0.5, 0.51]}]}, "zones[0].name"),
        ({"zones": [{"name": str(n)} for n in range(17)]}, "zones"),
        ({"ignore": [{}]}, None),
        ({"gpio": [{"mode": "pulse"}]}, "gpio[0].pin"),
        ({"gpio": [{"pin": 17}, {"pin": "GPIO17"}]}, "gpio[1].pin"),
        ({"gpio": [{"pin": 17, "zones": ["gone"]}]}, "gpio[0].zones"),
        ({"gpio": [{"pin": 17, "activities": ["gone"]}]}, "gpio[0].activities"),
        ({"gpio": [{"pin": 17, "mode": "alarm"}]}, "gpio[0].alarms"),
        ({"gpio": [{"pin": 17, "mode": "alarm", "alarms": ["stopped"]}]}, "gpio[0].alarms"),
        ({"mqtt": {}}, "mqtt.host"),
        ({"mqtt": {"host": "mqtt://broker"}}, "mqtt.host"),
        ({"mqtt": {"host": "broker", "port": 8883}}, "mqtt.tls"),
        ({"mqtt": {"host": "broker", "password": "x"}}, "mqtt.username"),
        ({"mqtt": {"host": "broker", "topic": "a/#"}}, "mqtt.topic"),
        ({"shifts": [{"name": "day", "from": "06:00"}]}, "shifts[0].to"),
        ({"shifts": [SHIFT, SHIFT | {"name": "late", "from": "13:00"}]}, "shifts[1].from"),
        ({"shifts": [SHIFT | {"breaks": [{"from": "09:00"}]}]}, "shifts[0].breaks[0].to"),
        ({"shifts": [SHIFT | {"breaks": [{"from": "15:00", "to": "15:10"}]}]}, "shifts[0].breaks[0].from"),
    ],
)
def test_a_refusal_names_its_field_and_says_nothing_of_the_file(change, now, field):
    with pytest.raises(RefusalError) as refusal:
        change(**now)
    assert refusal.value.field == field
    assert not re.search(r"\[\d|\bkey\b|config|allowed:|gpio|source", str(refusal.value))


def test_an_alarm_pin_needs_a_zone_that_can_stop_unless_it_is_for_slowness_alone(change):
    pin, zone = {"pin": 17, "mode": "alarm"}, {"name": "a"}
    change(gpio=[pin | {"alarms": ["slow"]}])
    change(gpio=[pin], zones=[zone | {"down_after_s": 60}])
    with pytest.raises(RefusalError, match="would stay off when a machine stops"):
        change(zones=[zone | {"was": "a"}])


def test_shapes_and_ways_turn_with_the_picture(change):
    belt = {
        "name": "a",
        "right": 0.5,
        "bottom": 0.4,
        "line": [0.2, 0.1, 0.2, 0.3],
        "activities": ["rightward"],
    }
    before = change(
        zones=[belt], ignore=[{"left": 0.9}], gpio=[{"pin": 17, "activities": ["rightward"]}]
    ).read()
    after = change(camera={"rotate": 90}).read()
    line, ways = [0.9, 0.2, 0.7, 0.2], ["downward"]
    assert after["zones"] == [{"name": "a", "left": 0.6, "bottom": 0.5, "line": line, "activities": ways}]
    assert (after["ignore"], after["gpio"][0]["activities"]) == ([{"top": 0.9}], ways)
    change(camera={"rotate": 270})
    assert change(camera={}).read() == before


def test_shapes_drawn_before_another_phone_turned_the_picture_are_refused():
    was, now = {"ignore": [], "camera": None}, {"ignore": [{"right": 0.2}]}
    assert submitted({}, was, now) == now
    with pytest.raises(RefusalError, match="was turned"):
        submitted({"camera": {"rotate": 90}}, was, now)


def test_undo_takes_back_only_the_change_that_it_names(change):
    first = change(gpio=[{"pin": 17}]).last_change()
    file = change(gpio=[{"pin": 17}, {"pin": 27}])
    with pytest.raises(RefusalError, match="no longer the last change"):
        file.undo(first.id)
    assert len(file.read()["gpio"]) == 2


def test_two_zones_cannot_have_had_one_name(tmp_path):
    with pytest.raises(InputError, match="`renamed_from` 'c' more than once"):
        load_config(tmp_path / "c.yaml", b"zones: [{name: a, renamed_from: c}, {name: b, renamed_from: c}]")
