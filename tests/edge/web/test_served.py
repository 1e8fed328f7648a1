"""The page of a real daemon, over HTTP. tests/browser has it in a browser."""

import io
import socket
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.rig.page import ROUTES, Bench, Device

MORE = "zones:\n  - {name: bench}   # by the window\n"
BUNDLE = (Path(__file__).parents[2] / "bundles" / "format-1.bundle").read_bytes()


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    with Bench() as bench, Device(tmp_path_factory.mktemp("device"), bench.url, MORE) as device:
        yield device


@pytest.fixture(scope="module")
def client(device):
    return device.logged_in()


def test_without_the_password_there_is_only_the_page_itself(device):
    stranger = device.client()
    assert {("get", "picture.jpg"), ("post", "teach/correct")} < ROUTES
    for method, path in ROUTES:
        assert getattr(stranger, method)(path).status == 401, path
    page = stranger.request("GET", "/")
    assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in ("/../api.py", "/%2e%2e/api.py", "/screens/../../api.py", "/x/../api/state"):
        assert stranger.request("GET", path).status == 404


def test_the_walls_login_can_read_the_figures_and_nothing_else(device, client):
    wall = device.client()
    wall.post("login", {"password": client.post("wall-password").json["password"]})
    allowed = {
        path
        for method, path in ROUTES - {("post", "logout")}
        if getattr(wall, method)(path).status not in (401, 403)
    }
    assert allowed == {"session", "state", "hall", "report.html", "report.csv"}
    assert device.repcam("password", "--wall").returncode == 0
    assert (wall.get("state").status, client.get("state").status) == (401, 200)


def test_a_session_is_of_no_use_to_another_site(client):
    assert client.get("state").status == 200
    assert client.get("state", {"Host": "rebound.example"}).status == 421
    assert client.post("undo", headers={"Origin": "http://other.example"}).status == 403


def test_the_picture_is_the_cameras(client):
    picture = cv2.imdecode(np.frombuffer(client.get("picture.jpg").body, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert picture.shape == (240, 320) and picture.std() > 10


def test_a_report_comes_as_csv_and_a_wrong_period_is_named(client):
    assert client.get("report.csv?since=today").body.decode("utf-8-sig").splitlines()[1].count("bench") == 1
    assert "duration_s" in client.get("report.csv?list=stoppages").body.decode()
    assert client.get("report.html?by=shift").json["error"].startswith("There are no shifts yet")
    assert "'soon'" in client.get("report.html?since=soon").json["error"]


def test_a_change_is_in_use_at_once_and_can_be_undone(device, client):
    before = device.config.read_text()
    assert client.save(gpio=[{"pin": 22, "mode": "health"}]).status == 200
    assert device.config.read_text() == before + "\ngpio:\n  - {pin: 22, mode: health}\n"
    device.wait_for(lambda: device.chips.levels(22) == [0, 1])
    assert client.post("undo", client.get("settings").json["last_change"]).status == 200
    assert device.config.read_text() == before
    device.wait_for(lambda: device.chips.levels(22) == [0, 1, 0])


def test_a_bad_change_changes_nothing(device, client):
    before = device.config.read_text()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for form, cause in (
            ({"gpio": [{"pin": 17, "activities": ["sawing"]}]}, "follows 'sawing'"),
            ({"gpio": [{"pin": "NO_SUCH_LINE"}]}, "No line has that name"),
            ({"mqtt": {"host": "127.0.0.1", "port": closed.getsockname()[1]}}, "127.0.0.1"),
            ({"zones": [{"name": "a"}, {"name": "a"}]}, "Another zone has this name"),
            ({"zones": [{"name": "a", "left": "wide"}]}, "a fraction"),
            ({"zones": [{"name": ["a"], "was": "bench"}]}, "a name"),
            ({"zones": 7}, "a list"),
        ):
            answer = client.save(**form)
            assert answer.status == 400 and cause in answer.json["error"], answer
    assert device.config.read_text() == before


def test_an_edit_by_hand_is_never_overwritten(device, client):
    was = client.get("settings").json["settings"]
    last = client.save(ignore=[{"right": 0.1}]).json["last_change"]
    device.config.write_text(by_hand := device.config.read_text().replace("bench}", "bench, top: 0.1}"))
    assert client.post("undo", last).status == 409
    assert client.post("settings", {"was": was, "now": {"zones": [{"name": "saw"}]}}).status == 409
    assert device.config.read_text() == by_hand
    assert client.post("settings", {"was": was, "now": {"camera": {"mains_hz": 60}}}).status == 200
    assert device.config.read_text().startswith(by_hand)


def test_a_bundle_goes_up_and_comes_down_and_a_bad_one_leaves_nothing(device, client):
    before = device.config.read_text()
    client.post("bundle?zone=bench", BUNDLE[:5000])
    assert "not a bundle" in device.wait_for(client.taught)["text"]
    assert client.post("bundle?zone=bench", b"", {"Content-Length": str(1 << 30)}).status == 413
    assert device.config.read_text() == before and not list(device.config.with_name("taught").iterdir())

    client.post("bundle?zone=bench", BUNDLE)
    assert device.wait_for(client.taught)["phase"] == "done"
    assert "sawing" in client.get("state").json["zones"][0]["reports"]
    assert client.get("bundle?zone=bench").body == BUNDLE
    assert "# by the window" in device.config.read_text()

    before = device.config.read_text()
    with zipfile.ZipFile(large := io.BytesIO(BUNDLE), "a") as archive:
        archive.writestr("padding", bytes(40 << 20))
    client.post("bundle?zone=bench", large.getvalue())
    asked = device.wait_for(lambda: client.taught("asking"))
    assert "replaces all" in asked["outcome"]["harms"][0] and device.config.read_text() == before
    assert client.post("teach/agree", {"number": asked["number"] - 1}).status == 409
    client.post("teach/agree", asked)
    assert device.wait_for(client.taught)["phase"] == "done"
    assert client.get("bundle?zone=bench").body == large.getvalue()


def test_nothing_is_taken_from_a_shared_bundle_unasked(tmp_path):
    (tmp_path / "shared.bundle").write_bytes(BUNDLE)
    more = "bundle: shared.bundle\nzones: [{name: a, right: 0.5}, {name: b, left: 0.5}]"
    with Bench() as bench, Device(tmp_path, bench.url, more) as device:
        client, before = device.logged_in(), device.config.read_text()
        device.wait_for(
            lambda: client.post("teach/forget", {"zone": "a", "activity": "sawing"}).status == 200
        )
        assert "changes “b” too" in device.wait_for(lambda: client.taught("asking"))["outcome"]["harms"][-1]
        assert device.config.read_text() == before
