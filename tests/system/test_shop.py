"""Jobs, messages, the hall and a backup, all at once, with a real broker."""

import json

from pytest import approx

from tests.rig.plant import ms
from tests.rig.receivers import Mailbox
from tests.rig.simulated_shift import ShiftDevice

WORK = [(20, 200, 50), (600, 200, 50)]
CONFIG = """
zones: [{name: press, down_after_s: 60}]
shifts: [{name: early, from: "06:00", to: "06:20"}]
"""
SHOP = "shop: {jobs: [{name: hinge, ideal_cycle_s: 1.5}]}\nnotify: [{name: owner, url: '%s'}]\n"


def test_with_all_of_it_in_use_the_daemon_grows_by_under_10_mb(broker, listener, tmp_path):
    config, began_ms = f"{CONFIG}mqtt: {json.dumps(broker.settings)}\n", ms("2026-03-02 06:00")
    (tmp_path / "plain").mkdir()
    with ShiftDevice(tmp_path / "plain", began_ms, WORK, config, echo=False) as device:
        device.logged_in().get("state")
        device.run_until(1300)
        plain_kb = device.status("VmRSS")
        assert device.stop() == 0

    with (
        Mailbox().start() as box,
        ShiftDevice(tmp_path, began_ms, WORK, config + SHOP % box.url, echo=False) as device,
    ):
        owner = device.logged_in()
        assert owner.post("shop/jobs", {"id": "1", "zone": "press", "job": "hinge"}).status == 201
        device.run_until(1300)
        assert (
            owner.post("shop/scrap", {"id": "2", "zone": "press", "parts": 4, "reason": "Damaged"}).status
            == 201
        )
        assert owner.get("shop/sheet?zone=press").json["stoppages"]
        assert owner.post("backup", b"", {"X-Password": device.password}).status == 200
        device.wait_for(lambda: owner.get("hall").json["devices"] and "OEE" in "".join(box.texts()))
        shop = device.wait_for(
            lambda: (one := listener.state["zones"]["press"].get("shop")) and one["job_parts"] == 396 and one
        )
        grown_mb = (device.status("VmRSS") - plain_kb) / 1024
    print(f"it grew by {grown_mb:.1f} MB")
    assert (shop["job"], shop["oee"]) == ("hinge", approx(400 * 1.5 / 1200, abs=0.003)) and grown_mb < 10
