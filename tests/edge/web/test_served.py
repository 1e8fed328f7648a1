"""The page of a real daemon, over HTTP. tests/browser has it in a browser."""

import re
import socket
from pathlib import Path

import cv2
import numpy as np
import pytest

from repcam import web
from tests.rig.page import Bench, Device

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
    routes = re.findall(r'\("(GET|POST)", "/api/(.*?)"\)', (Path(web.__file__).parent / "api.py").read_text())
    assert ("GET", "picture.jpg") in routes
    for method, path in routes:
        assert (stranger.get if method == "GET" else stranger.post)(path).status == 401, path
    page = stranger.request("GET", "/")
    assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in ("/../api.py", "/%2e%2e/api.py", "/screens/../../api.py", "/x/../api/state"):
        assert stranger.request("GET", path).status == 404


def test_a_session_is_of_no_use_to_another_site(client):
    assert client.get("state").status == 200
    assert client.get("state", {"Host": "rebound.example"}).status == 421
    assert client.post("undo", headers={"Origin": "http://other.example"}).status == 403


def test_the_picture_is_the_cameras(client):
    picture = cv2.imdecode(np.frombuffer(client.get("picture.jpg").body, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert picture.shape == (240, 320) and picture.std() > 10


def test_a_report_comes_as_csv_and_a_wrong_period_is_named(client):
    assert client.get("report.csv?since=today").body.decode("utf-8-sig").splitlines()[1].count("bench") == 1
    assert "'soon'" in client.get("report.html?since=soon").json["error"]


def test_a_change_is_in_use_at_once_and_can_be_undone(device, client):
    before = device.config.read_text()
    assert client.save(gpio=[{"pin": 22, "mode": "health"}]).status == 200
    assert device.config.read_text() == before + "\ngpio:\n  - {pin: 22, mode: health}\n"
    device.wait_for(lambda: device.chips.levels(22) == [0, 1])
    assert client.post("undo").status == 200
    assert device.config.read_text() == before
    device.wait_for(lambda: device.chips.levels(22) == [0, 1, 0])


def test_a_bad_change_changes_nothing(device, client):
    before = device.config.read_text()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for form, cause in (
            ({"gpio": [{"pin": 17, "activities": ["sawing"]}]}, "has 'sawing'"),
            ({"gpio": [{"pin": "NO_SUCH_LINE"}]}, "no line has that name"),
            ({"mqtt": {"host": "127.0.0.1", "port": closed.getsockname()[1]}}, "mqtt"),
            ({"zones": [{"name": "a"}, {"name": "a"}]}, "more than once"),
            ({"zones": [{"name": "a", "left": "wide"}]}, "a fraction"),
            ({"zones": [{"name": ["a"], "was": "bench"}]}, "a name"),
            ({"zones": 7}, "a list"),
        ):
            answer = client.save(**form)
            assert answer.status == 400 and cause in answer.json["error"], answer
    assert device.config.read_text() == before


def test_an_edit_by_hand_is_never_overwritten(device, client):
    was = client.get("settings").json["settings"]
    assert client.save(ignore=[{"right": 0.1}]).status == 200
    device.config.write_text(by_hand := device.config.read_text().replace("bench}", "bench, top: 0.1}"))
    assert client.post("undo").status == 409
    assert client.post("settings", {"was": was, "now": {"zones": [{"name": "saw"}]}}).status == 409
    assert device.config.read_text() == by_hand
    assert client.post("settings", {"was": was, "now": {"camera": {"mains_hz": 60}}}).status == 200
    assert device.config.read_text().startswith(by_hand)


def test_a_bundle_goes_up_and_comes_down_and_a_bad_one_leaves_nothing(device, client):
    before = device.config.read_text()
    client.post("bundle?zone=bench", BUNDLE[:5000])
    assert "not a bundle" in client.taught()["text"]
    assert client.post("bundle?zone=bench", b"", {"Content-Length": str(1 << 30)}).status == 413
    assert device.config.read_text() == before and not list(device.config.with_name("taught").iterdir())

    client.post("bundle?zone=bench", BUNDLE)
    assert client.taught()["phase"] == "done"
    assert "sawing" in client.get("state").json["zones"][0]["reports"]
    assert client.get("bundle?zone=bench").body == BUNDLE
    assert "# by the window" in device.config.read_text()
