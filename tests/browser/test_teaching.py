"""Teach and Review in a browser, against the real daemon and a rendered bench that runs in real time."""

import re

from playwright.sync_api import expect

from tests.rig.browsing import answering, go, press
from tests.rig.page import Bench, Device


def work(device, bench, *activities, cycles=10):
    for activity in activities:
        before = len(device.events)
        bench.work(activity, cycles)
        device.wait_for_event("stop", before)


def test_naming_what_was_seen_before_a_restart_correcting_it_and_undoing_that(visit, tmp_path):
    with Bench() as bench:
        with Device(tmp_path, bench.url) as device:
            page = visit(device, "desktop", "dark")
            go(page, "Review")
            expect(page.get_by_text("Nothing to review yet")).to_be_visible()
            work(device, bench, "sawing", "hammering", "sawing")
            expect(page.locator(".episode .pill", has_text="Started")).to_have_count(3)
            device.wait_for(lambda: len(list(tmp_path.rglob("examples/[!.]*"))) == 3)
            device.stop()
        with Device(tmp_path, bench.url) as device:
            device.client()
            go(page, "Teach")
            expect(page.locator(".stage:not(.blank)")).to_be_visible()
            press(page, "Find groups")
            expect(page.get_by_label("Group 2: 1 bout")).to_be_visible()
            press(page, "See all, or split")
            expect(page.get_by_role("dialog").get_by_role("img", name="A replay")).to_have_count(2)
            press(page, "Split it in two")
            for number in 1, 2:
                page.get_by_label(f"Group {number}: 1 bout").fill("sawing")
            press(page, "Teach the named groups")
            expect(page.get_by_text("2 takes")).to_be_visible()

            go(page, "Review")
            bench.work("paint_roller", 7)
            page.get_by_role("button", name="Near miss").click()
            expect(page.get_by_role("dialog")).to_contain_text("unlike all that was taught")
            replay, drawn = page.get_by_role("img", name="A replay"), set()
            device.wait_for(lambda: drawn.add(replay.evaluate("one => one.toDataURL()")) or len(drawn) > 5)
            press(page, "That was sawing")
            expect(page.get_by_text("This motion would start “sawing”.")).to_be_visible()
            press(page, "Do it")
            expect(page.get_by_text("Taught as sawing")).to_be_visible()

            go(page, "Teach")
            expect(page.get_by_text("3 takes")).to_be_visible()
            press(page, "Undo")
            expect(page.get_by_text("2 takes")).to_be_visible()
            expect(page.locator(".progress")).to_be_hidden()
            press(page, "Find groups")
            expect(page.get_by_label(re.compile("Group .: 1 bout"))).to_have_count(2)
            go(page, "Review")
            expect(page.get_by_role("button", name="Near miss Did not start")).to_be_visible()


def test_a_change_that_does_harm_is_shown_first_and_takes_can_be_removed_and_renamed(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url, "zones: [{name: bench}]") as device:
        page = visit(device, "phone")

        def record(name):
            page.get_by_label("Activity").fill(name)
            press(page, "Record")
            page.get_by_text("of 10 cycles").wait_for()
            bench.work("sawing", 12)

        go(page, "Teach")
        record("sawing")
        expect(page.get_by_text("Good take")).to_be_visible()
        taught = device.config.read_text()
        record("filing")
        expect(page.get_by_text("repcam takes it for “sawing”")).to_be_visible()
        press(page, "Cancel")
        expect(page.locator(".progress")).to_be_hidden()
        assert device.config.read_text() == taught

        go(page, "Review")
        expect(page.get_by_text("Taught as sawing")).to_have_count(1)
        page.get_by_role("button", name=re.compile(r"^sawing Started bench · \d\d cycles")).click()
        press(page, "That was not sawing")
        expect(page.get_by_text("Real “sawing” would be missed")).to_be_visible()
        assert device.config.read_text() == taught
        press(page, "Do it anyway")
        expect(page.get_by_text("Now turned away")).to_be_visible()

        go(page, "Teach")
        press(page, "Edit Turned away")
        press(page, "Replay")
        expect(page.get_by_role("img", name="A replay")).to_be_visible()
        answering(page, True)
        page.get_by_role("button", name="Remove the take").click()
        expect(page.get_by_role("button", name="Edit Turned away")).to_be_hidden()
        go(page, "Review")
        expect(page.locator(".episode")).not_to_have_count(0)
        expect(page.get_by_text("Now turned away")).to_be_hidden()

        assert device.logged_in().save(gpio=[{"pin": 17, "activities": ["sawing"]}]).status == 200
        go(page, "Teach")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        press(page, "Find groups")
        page.get_by_label("Group 1").fill("filing")
        press(page, "Edit sawing")
        page.get_by_role("dialog").get_by_label("Name").fill("cutting")
        press(page, "Rename")
        expect(page.get_by_text("Rename sawing to cutting: done")).to_be_visible()
        assert "activities: [cutting]" in device.config.read_text()
        expect(page.get_by_label("Group 1")).to_have_value("filing")
        page.get_by_label("Group 1").fill("")

        go(page, "Zones")
        page.get_by_label("Picture", exact=False).last.select_option(label="Upside down")
        asked = answering(page, False)
        press(page, "Save")
        press(page, "Discard")
        assert "will not be counted" in asked[0] and "rotate" not in device.config.read_text()
        go(page, "Teach")

        page.locator("[type=file]").set_input_files(download.value.path())
        expect(page.get_by_text("It replaces all that this zone knows: cutting (1 take).")).to_be_visible()
        press(page, "Cancel")
        expect(page.locator(".progress")).to_be_hidden()

        press(page, "Add a take of cutting")
        page.get_by_text("of 10 cycles").wait_for()
        bench.closing.set()
        expect(page.get_by_text("picture broke off during the take")).to_be_visible()
