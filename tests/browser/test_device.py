from playwright.sync_api import expect

from tests.rig.browsing import press
from tests.rig.page import Bench, Device
from tests.rig.servers import free_port


def test_a_phone_does_what_needed_ssh(visit, tmp_path):
    with (
        Bench() as bench,
        Device(tmp_path, f"http://127.0.0.1:{free_port()}/", rig="tests.rig.helper") as device,
    ):
        page = visit(device, "phone")
        device.wait_for(lambda: next(tmp_path.rglob("faults.log"), None))
        press(page, "Device")
        expect(page.locator(".items")).to_contain_text("camera lost")
        page.get_by_label("Address").fill("192.168.1.9/stream")
        press(page, "Use this camera")
        expect(page.get_by_text("address begins with rtsp://")).to_be_visible()
        page.get_by_label("Address").fill(bench.url)
        press(page, "Use this camera")
        expect(page.locator(".stage:not(.blank)")).to_be_visible()
        page.get_by_label("Address").fill(f"http://127.0.0.1:{free_port()}/mistyped")
        press(page, "Use this camera")
        device.wait_for(lambda: "mistyped" in device.config.read_text())
        expect(page.get_by_label("Address")).to_be_empty()
        press(page, "Undo")
        device.wait_for(lambda: bench.url in device.config.read_text())
        with page.expect_download() as download:
            page.get_by_role("link", name="Download diagnostics").click()
        assert "camera lost" in download.value.path().read_text()

        page.get_by_role("combobox", name="Time zone").select_option("Asia/Tokyo")
        with page.expect_event("load"):
            press(page, "Set the time zone")
        assert (tmp_path / "calls").read_text() == "timedatectl set-timezone Asia/Tokyo\n"

        press(page, "Change the password")
        for label in ("New password", "New password again"):
            page.get_by_label(label, exact=True).fill("the press shop")
        page.get_by_label("Your password").fill(device.password)
        with page.expect_event("load"):
            press(page, "Change it")
        page.get_by_label("Password", exact=True).fill("the press shop")
        press(page, "Log in")
        expect(page.get_by_role("button", name="Use this camera")).to_be_visible()
