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
    file.undo()
    assert file.read()["zones"] == [{"name": "press"}]


def test_two_zones_cannot_have_had_one_name(tmp_path):
    with pytest.raises(InputError, match="`renamed_from` 'c' more than once"):
        load_config(tmp_path / "c.yaml", b"zones: [{name: a, renamed_from: c}, {name: b, renamed_from: c}]")
