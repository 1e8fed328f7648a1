import json

from playwright.sync_api import expect

from tests.rig.browsing import go
from tests.rig.page import Bench, Device
from tests.rig.servers import Broker, Listener

OTHERS = 19


def test_one_wall_shows_twenty_devices_and_marks_those_that_are_offline(visit, tmp_path):
    """One is this device, one another that is killed, and the rest are copies of its state."""
    (tmp_path / "other").mkdir()
    with Broker(tmp_path / "broker") as broker, Bench() as bench, Bench() as second:
        broker.start()
        own, other = (
            f"mqtt: {json.dumps(broker.settings | {'topic': one})}\n" for one in ("repcam/test", "hall/2/saw")
        )
        with (
            Listener(broker) as listener,
            Device(tmp_path, bench.url, own + "zones: [{name: press}]") as device,
        ):
            page = visit(device, "desktop")
            state = device.wait_for(lambda: listener.state)
            for number in range(OTHERS - 1):
                zones = {f"<i>lathe {number}": state["zones"]["press"] | {"today_parts": 1000 + number}}
                for end, payload in (
                    ("state", json.dumps(state | {"zones": zones})),
                    ("availability", "online"),
                ):
                    listener.client.publish(
                        f"repcam/pi{number}/{end}", payload, 1, retain=True
                    ).wait_for_publish()
            for junk in ("ON", "{}", json.dumps(state | {"device": "0-replay"})):
                listener.client.publish(f"lamp/{len(junk)}/state", junk, 1, retain=True).wait_for_publish()
            go(page, "Reports")
            page.get_by_role("link", name="The hall").click()
            with Device(tmp_path / "other", second.url, other):
                expect(page.locator(".tile")).to_have_count(OTHERS + 1)
                expect(page.locator(".tile.old")).to_have_count(0)
            expect(page.locator(".tile.old h2")).to_have_text(["hall/2/saw"])
            expect(page.locator(".tile.old .pill")).to_have_text("Offline")
            expect(page.locator(".tile", has_text="<i>lathe 17").locator(".count")).to_have_text("1,017")
            for part in ("h2", ".pill"):
                expect(page.locator(f".tile {part}").last).to_be_in_viewport(ratio=1)
            broker.kill()
            expect(page.locator(".tile.old")).to_have_count(OTHERS + 1)
            broker.start()
            expect(page.locator(".tile.old")).to_have_count(1)
