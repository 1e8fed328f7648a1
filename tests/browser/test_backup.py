import re
from urllib.request import urlopen

from playwright.sync_api import expect

from tests.rig.browsing import go, press
from tests.rig.page import Bench, Device
from tests.rig.servers import free_port


def restore(page, file, password):
    press(page, "Restore a backup")
    page.get_by_label("The backup").set_input_files(file)
    page.get_by_label("Your password").fill(password)
    press(page, "Restore")


def test_a_new_card_carries_on_from_the_pages_backup(visit, tmp_path):
    (old := tmp_path / "old").mkdir(), (new := tmp_path / "new").mkdir()
    port = free_port()
    with Bench() as bench:
        with Device(old, bench.url, f"zones: [{{name: bench}}]\nprometheus: {{port: {port}}}") as device:
            page = visit(device, "phone")
            bench.work("sawing", 8)
            stop = device.wait_for_event("stop")
            go(page, "Outputs")
            press(page, "Download a backup")
            page.get_by_label("Your password").fill("a guess")
            press(page, "Download")
            expect(page.get_by_text("That is not this device's password.")).to_be_visible()
            page.get_by_label("Your password").fill(device.password)
            with page.expect_download() as download:
                press(page, "Download")
            download.value.save_as(file := tmp_path / "backup.zip")
            page.close()

        (new / "config.yaml").write_text(device.config.read_text().replace("name: bench", "name: blank"))
        (cut := tmp_path / "cut.zip").write_bytes(file.read_bytes()[:-100])
        with Device(new, bench.url) as device:
            page = visit(device, "phone")
            go(page, "Outputs")
            restore(page, cut, device.password)
            expect(page.get_by_text("Nothing has changed")).to_be_visible()
            press(page, "Close")
            with page.expect_event("load"):
                restore(page, file, device.password)
            go(page, "Reports")
            expect(page.locator(".tile h2")).to_have_text("bench")
            expect(page.locator(".tile .count")).to_have_text(str(stop["count"]))
            bench.work("sawing", 8)
            assert device.wait_for_event("start")["seq"] > stop["seq"]
            with urlopen(f"http://127.0.0.1:{port}/metrics") as metrics:
                assert re.search(rb'repcam_cycles_total{.*restored="\d+"', metrics.read())
