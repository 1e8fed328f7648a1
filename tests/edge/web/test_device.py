"""The Device screen's requests, to a real daemon with the helper's own code."""

import io
import resource
import signal
from types import SimpleNamespace

import bottle
import pytest
import yaml

from repcam.service.setup import Arguments
from repcam.web.api import device as api
from repcam.web.refusal import RefusalError
from repcam.web.settings.camera import CameraForm, submitted
from tests.rig.helper import ORIGINAL
from tests.rig.page import Bench, Device
from tests.rig.servers import free_port

SECRETS = "camera-s3cret", "broker-s3cret", "hook-s3cret"


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    more = (
        "gpio: [{pin: 4}]\n"
        f"mqtt: {{host: 127.0.0.1, port: {free_port()}, username: u, password: {SECRETS[1]}}}\n"
        f"notify: [{{name: Foreman, url: 'json://127.0.0.1:{free_port()}/{SECRETS[2]}', send: [summaries]}}]"
    )
    folder = tmp_path_factory.mktemp("device")
    with Bench() as bench, Device(folder, bench.url, more, rig="tests.rig.helper") as device:
        device.boot, device.calls, device.camera = folder / "boot/config.txt", folder / "calls", bench.url
        yield device


@pytest.fixture(scope="module")
def client(device):
    return device.logged_in()


def boot_lines(device):
    return [line.decode() for line in device.boot.read_bytes().splitlines() if line.startswith(b"gpio=")]


def test_a_pin_gets_its_boot_level_at_the_start_from_the_page_and_by_an_undo(device, client):
    device.wait_for(lambda: boot_lines(device) == ["gpio=4=op,dl,pd"])
    assert client.save(gpio=[{"pin": 17, "active_low": True}]).status == 200
    assert boot_lines(device) == ["gpio=17=op,dh,pu", "gpio=4=ip,pd"] and device.boot.read_bytes().startswith(
        ORIGINAL
    )
    assert client.post("undo", {"id": client.get("settings").json["last_change"]["id"]}).status == 200
    assert boot_lines(device) == ["gpio=4=op,dl,pd", "gpio=17=ip,pu"]


def test_a_pin_whose_boot_level_cannot_be_written_is_refused_or_else_a_fault(device, client):
    def reload(text):
        device.config.write_text(text)
        device.process.send_signal(signal.SIGHUP)

    before, address = device.config.read_text(), device.boot.parents[1] / "admin"
    away = address.rename(address.with_name("away"))
    answer = client.save(gpio=[{"pin": 22, "active_low": True}])
    assert "boot levels" in answer.json["error"] and device.config.read_text() == before
    reload(before.replace("{pin: 4}", "{pin: 22, active_low: true}"))
    device.wait_for(lambda: "while the Pi boots" in str(client.get("state").json["health"]["faults"]))
    away.rename(address)
    reload(before)
    device.wait_for(lambda: "while the Pi boots" not in str(client.get("state").json["health"]["faults"]))


def test_diagnostics_do_not_quote_a_mistyped_config(device, client):
    before = device.config.read_text()
    device.config.write_text(before.replace("broker-s3cret", "broker,s3cret: x"))
    device.process.send_signal(signal.SIGHUP)
    device.wait_for(lambda: "not reloaded" in client.get("device/diagnostics.txt").body.decode())
    device.config.write_text(before)
    assert b"s3cret" not in client.get("device/diagnostics.txt").body


def test_another_camera_is_in_use_at_once_and_no_secret_leaves(device, client):
    url = f"http://user:{SECRETS[0]}@127.0.0.1:{free_port()}/"
    assert client.post("device/camera", {"source": url}).status == 200
    device.wait_for(lambda: "camera lost" in str(client.get("device").json["faults"]))
    assert client.post("device/camera", {"focus_m": 1.5}).status == 200
    config = yaml.safe_load(device.config.read_text())
    assert (config["source"], config["camera"]) == (url, {"focus_m": 1.5})
    told = str(client.get("device/camera").json) + client.get("device/diagnostics.txt").body.decode()
    assert "camera lost" in told and '"focus_m": 1.5' in told and "s3cret" not in told
    assert client.post("device/camera", {"source": device.camera}).status == 200
    device.wait_for(lambda: client.get("state").json["health"]["camera"] == "ok")


@pytest.mark.parametrize("source", ["/etc/hostname", "/dev/video0/../zero", "file:///etc/hostname", ""])
def test_the_page_cannot_make_a_file_the_camera(source):
    with pytest.raises(RefusalError, match="begins with"):
        submitted({}, CameraForm(source))


def test_a_reboot_goes_to_the_helper(device, client):
    assert client.post("device/restart", {"what": "device"}).status == 200
    soon = "systemd-run --on-active=3 --timer-property=AccuracySec=1"
    assert device.calls.read_text() == f"{soon} systemctl reboot\n"


@pytest.mark.parametrize("what", ["device", "off"])
def test_before_a_boot_the_levels_are_those_of_the_config_as_it_now_stands(device, client, what):
    before = device.config.read_text()
    device.config.write_text(before.replace("{pin: 4}", "{pin: 4, active_low: true}, {pin: 5}"))
    status, lines = client.post("device/restart", {"what": what}).status, boot_lines(device)
    device.config.write_text(before)
    assert status == 200 and lines[:2] == ["gpio=4=op,dh,pu", "gpio=5=op,dl,pd"]
    device.boot.write_bytes(ORIGINAL)
    assert client.post("device/restart", {"what": what}).status == 200
    assert boot_lines(device) == ["gpio=4=op,dl,pd"]


@pytest.mark.parametrize("what", ["device", "off"])
def test_no_boot_while_the_levels_cannot_be_written(device, client, what):
    before, calls, address = (
        device.boot.read_bytes(),
        device.calls.read_text(),
        device.boot.parents[1] / "admin",
    )
    device.boot.write_bytes(ORIGINAL)
    away = address.rename(address.with_name("away"))
    answer = client.post("device/restart", {"what": what})
    away.rename(address)
    device.boot.write_bytes(before)
    assert "may be on while the Pi boots" in answer.json["error"] and device.calls.read_text() == calls


def test_a_config_that_cannot_be_read_stops_no_shutdown_and_changes_no_level(device, client):
    config, boot = device.config.read_text(), device.boot.read_bytes()
    device.config.write_text(config.replace("pin: 4", "pin: 4, active_low: true, mistyped: 1"))
    device.boot.write_bytes(rewired := boot.replace(b"4=op,dl,pd", b"4=op,dh,pu"))
    status, after = client.post("device/restart", {"what": "off"}).status, device.boot.read_bytes()
    device.config.write_text(config)
    device.boot.write_bytes(boot)
    assert status == 200 and after == rewired != boot


def test_a_password_that_cannot_be_written_is_told_in_plain_words_and_locks_no_one_out(device, client):
    wall = client.post("wall-password", {}).json["password"]
    _, most = before = resource.prlimit(device.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(device.process.pid, resource.RLIMIT_FSIZE, (0, most))
    answer = client.post("device/password", {"password": "three long words"}, {"X-Password": device.password})
    resource.prlimit(device.process.pid, resource.RLIMIT_FSIZE, before)
    assert (answer.status, answer.json["error"]) == (500, "That failed on the device: File too large.")
    for password in (wall, device.password):
        assert client.post("login", {"password": password}).status == 200


@pytest.mark.parametrize(
    "mistake",
    [
        ("gpio:", "zones: [\ngpio:"),
        ("gpio:", "bundle: missing.bundle\ngpio:"),
        ("pin: 4", "pin: GPIO99"),
        ("source: ", "source: boot/config.txt  # "),
        ("web: {", "web: {certificate_file: missing.pem, key_file: missing.pem, "),
    ],
)
def test_with_a_mistake_in_the_config_the_screen_opens_and_nothing_restarts(device, client, mistake):
    before, calls = device.config.read_text(), device.calls.read_text()
    device.config.write_text(before.replace(*mistake))
    answers = [client.post("device/restart", {"what": what}) for what in ("repcam", "device")]
    answers.append(client.post("device/time-zone", {"name": "Europe/Berlin"}))
    faults = client.get("device").json["faults"]
    device.config.write_text(before)
    assert all("would not start again" in answer.json["error"] for answer in answers)
    assert faults and device.calls.read_text() == calls


def test_a_new_password_needs_the_old_and_ends_every_session(device, client):
    def change(old, new):
        return client.post("device/password", {"password": new}, {"X-Password": old}).status

    assert (change("wrong", "three long words"), change(device.password, "a-b-c-d-e-f")) == (403, 400)
    assert change(device.password, "Three long wörds") == 200
    assert client.get("state").status == client.post("login", {"password": device.password}).status == 401
    assert client.post("login", {"password": "three-long-wo\u0308rds"}).status == 200


def test_a_time_zone_restarts_repcam(device, client):
    before = device.wait_for(lambda: client.get("device").json["faults"])
    assert client.post("device/time-zone", {"name": "Mars/Olympus"}).status == 409
    assert client.post("device/time-zone", {"name": "Europe/Berlin"}).status == 200
    assert device.calls.read_text().splitlines()[-1] == "timedatectl set-timezone Europe/Berlin"
    device.wait_for(lambda: device.log.count("the page is at") == 2)
    faults = client.get("device").json["faults"]
    assert faults[-len(before) :] == before and "not shut down" not in str(faults)


def test_faults_outlast_a_kill_which_is_one_of_them(device, client):
    before = device.wait_for(lambda: client.get("device").json["faults"])
    device.process.kill()
    device.process.wait()
    with Device(device.config.parent, None) as again:
        again.client()
        faults = client.get("device").json["faults"]
    assert faults[-len(before) :] == before and "not shut down" in str(faults)


def test_no_restart_while_the_counts_are_only_in_memory():
    state = SimpleNamespace(health=SimpleNamespace(journal="unwritable"))
    host = SimpleNamespace(arguments=Arguments(), restart=pytest.fail)
    api.Device(host, None, None, SimpleNamespace(state=state)).route(app := bottle.Bottle())
    app.config["catchall"] = False
    for path, body in (("restart", b'{"what": "repcam"}'), ("time-zone", b'{"name": "UTC"}')):
        request = {"REQUEST_METHOD": "POST", "PATH_INFO": f"/api/device/{path}", "CONTENT_LENGTH": len(body)}
        with pytest.raises(RefusalError, match="would lose the counts"):
            app(request | {"wsgi.input": io.BytesIO(body)}, None)
