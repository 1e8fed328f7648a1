"""The entries over HTTP, from an MES and from the operator's login, with a real daemon."""

import json
import re
import socket
import struct
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.manual import example
from tests.rig.page import KINDS, ROUTES, Bench, Client, Device
from tests.rig.plant import ms
from tests.rig.servers import free_port
from tests.rig.simulated_shift import ShiftDevice

BEGAN_MS = ms("2026-03-02 06:00")
WORK = [(20, 40, 50), (130, 20, 50)]
CONFIG = """
zones: [{{name: press, down_after_s: 20}}]
shop: {{jobs: [{{name: 'Größe "2"', ideal_cycle_s: 1.5, parts_per_cycle: 2, quantity: 500}}]}}
notify: [{{name: phone, url: 'json://127.0.0.1:{}/s3cr3t', send: [summaries]}}]
prometheus: {{port: {}}}
modbus: {{port: {}}}
"""


class Mes(Client):
    def __init__(self, device, token):
        super().__init__(device.port)
        self.token = token

    def request(self, method, path, body=None, headers=None):
        headers = (headers or {}) | {"Authorization": f"Bearer {self.token}"}
        return super().request(method, path.replace("/api/", "/api/v1/"), body, headers)

    @property
    def shop(self):
        return self.get("zones").json.get("zones", {}).get("press", {}).get("shop") or {}


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    ports = free_port(), free_port(), free_port()
    with ShiftDevice(tmp_path_factory.mktemp("device"), BEGAN_MS, WORK, CONFIG.format(*ports)) as device:
        device.owner, (_, device.prometheus, device.modbus) = device.logged_in(), ports
        yield device


def test_each_login_and_the_token_can_do_only_their_own(device):
    owner, operator = device.owner, device.client()
    operator.post("login", {"password": owner.post("operator-password").json["password"]})
    routes = ROUTES - {("post", "logout")}
    allowed = {path for method, path in routes if getattr(operator, method)(path).status not in (401, 403)}
    assert allowed == {"session", "state", "shop/sheet", "shop/same-job", *(f"shop/{kind}" for kind in KINDS)}

    mes = Mes(device, device.repcam("token").stdout.strip())
    bearer = {"Authorization": f"Bearer {mes.token}"}
    stranger = device.client()
    allowed = {
        path for method, path in routes if getattr(stranger, method)(path, headers=bearer).status != 401
    }
    assert allowed == {f"v1/{path}" for path in (*KINDS, "zones", "stoppages", "report")}
    owner.post("token/revoke")
    assert mes.get("zones").status == Mes(device, "").get("zones").status == 401


def test_the_page_never_shows_an_address_and_keeps_it_through_a_new_name(device):
    assert "s3cr3t" not in device.owner.get("settings").body.decode() + device.repcam("check").stdout
    assert device.owner.save(notify=[{"name": "Ann", "was": "phone", "send": ["summaries"]}]).status == 200
    failed = device.owner.post("notify/test", {"name": "Ann"})
    assert failed.status == 502 and "s3cr3t" not in failed.json["error"] + device.log
    assert "s3cr3t" in device.config.read_text()


def test_an_mes_runs_a_job_and_every_output_has_it(device):
    mes = Mes(device, device.owner.post("token").json["password"])
    assert mes.post("jobs", {"id": "a", "zone": "press", "job": 'größe "2"'}).status == 201
    device.run_until(160)
    (stoppage,) = device.wait_for(
        lambda: [one for one in mes.get("stoppages?zone=press").json["stoppages"] if one["waiting"]]
    )
    assert (
        mes.post("reasons", {"id": "b", "zone": "press", "reason": "Meeting", "at": stoppage["at"]}).status
        == 201
    )
    scrap = json.loads(re.search("'({.*})'", example("reference/http.md", "v1/scrap"))[1])
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: Mes(device, mes.token).post("scrap", scrap).status, range(4))
        assert sorted(answers) == [200, 200, 200, 201]
    assert mes.post("scrap", scrap | {"parts": 9}).status == 409
    device.run_until(175)
    device.wait_for(lambda: mes.shop.get("job_parts") == 120 - scrap["parts"])

    def rows():
        return mes.get("report?since=2026-03-02&until=2026-03-02T06:02:55&by=job").json["rows"]

    assert (rows()[-1]["job"], rows()[-1]["parts"], rows()[-1]["scrap"]) == ('Größe "2"', 120, scrap["parts"])
    oee = mes.shop["oee"]
    assert oee == pytest.approx((120 - scrap["parts"]) * 0.75 / (174 - 30), abs=0.025)

    def metrics():
        with urllib.request.urlopen(f"http://127.0.0.1:{device.prometheus}/metrics") as answer:
            return answer.read().decode()

    assert 'repcam_job{name="Größe \\"2\\"",zone="press"} 1' in metrics()
    device.wait_for(lambda: f'repcam_oee_ratio{{zone="press"}} {mes.shop["oee"]}' in metrics())
    assert 'repcam_parts_per_cycle{zone="press"} 2' in metrics()
    device.wait_for(
        lambda: struct.unpack(">3H", registers(device, 10100, 3)) == (1, 0, round(1000 * mes.shop["oee"]))
    )
    assert struct.unpack(">2I", registers(device, 10110, 4)) == (120 - scrap["parts"], 500)
    assert registers(device, 10130, 64).rstrip(b"\0").decode() == 'Größe "2"'


def registers(device, first, count):
    with socket.create_connection(("127.0.0.1", device.modbus)) as link:
        link.sendall(struct.pack(">HHHBBHH", 1, 0, 6, 1, 3, first, count))
        return link.makefile("rb").read(9 + 2 * count)[9:]


def test_an_entry_that_was_answered_outlasts_a_kill(tmp_path):
    entry = {"id": "a", "zone": "all", "parts": 5, "note": "by hand"}
    for status in (201, 200):
        with ShiftDevice(tmp_path, BEGAN_MS, WORK, "shop: {}") as device:
            device.client()
            mes = Mes(device, device.repcam("token").stdout.strip())
            assert mes.post("corrections", entry).status == status


def test_none_of_it_is_imported_until_it_is_used(tmp_path):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    with Bench() as bench, Device(tmp_path, bench.url, env=env, echo=False) as device:
        state = device.logged_in().get("state").json
        assert "shop" not in state["zones"][0] and "repcam.web.page" in device.log
        assert not re.findall(
            r"repcam\.(shop|messages|backup|sinks\.mqtt|reports\.report)\b|apprise", device.log
        )
