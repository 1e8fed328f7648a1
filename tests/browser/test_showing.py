"""Showing a cycle with steps, and the odd cycles that follow, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from repcam_tools.scenes.assembly import Assembly
from tests.rig.browsing import go, press
from tests.rig.page import CAMERA, Bench, Device


@pytest.mark.parametrize(("size", "zone"), [("phone", ""), ("desktop", "zones: [{name: all, cycle_s: 9}]")])
def test_marking_one_cycle_times_its_steps_and_finds_the_unit_that_lacks_one(visit, tmp_path, size, zone):
    shown, later = Assembly(3, 7, steps=3), Assembly(2, 7, 1, steps=3, slips={1: ("left_out", 1)})
    first = shown.units[0]
    with Bench(scene=shown.scene(CAMERA)) as bench, Device(tmp_path, bench.url, zone) as device:
        page, client = visit(device, size), device.logged_in()
        go(page, "Teach")
        expect(page.locator(".stage:not(.blank)")).to_be_visible()
        press(page, "Record some work")
        expect(page.get_by_text("and then press Stop")).to_be_visible()
        bench.play(shown.scene(CAMERA))
        device.wait_for(lambda: bench.is_idle)
        press(page, "Stop")
        expect(page.get_by_role("img", name="The motion along the recording")).to_be_visible()
        press(page, "Suggest steps")
        expect(page.get_by_text("First mark where the cycle begins and ends.")).to_be_visible()

        recording = client.get("show/recording").json
        amounts, seconds = recording["amounts"], recording["seconds"]
        offset_s = (
            next(at for at, one in enumerate(amounts) if one > 0.2) * seconds / len(amounts) - first.began_s
        )
        timeline = page.locator(".timeline")
        for label, t in ("begins", first.began_s - 0.3), ("ends", first.ended_s + 0.1):
            timeline.click(
                position={"x": timeline.bounding_box()["width"] * (t + offset_s) / seconds, "y": 40}
            )
            press(page, f"The cycle {label} here")
        press(page, "Suggest steps")
        for number, step in enumerate(first.steps[:2], 1):
            end = page.get_by_role("spinbutton", name=f"Step {number} ends")
            assert float(end.input_value()) == pytest.approx(step.ended_s + offset_s, abs=0.6)
        page.get_by_role("textbox", name="Step 1").fill("<b>base")
        page.get_by_role("textbox", name="Step 2").fill("<B>base")
        page.get_by_label("Name of the work").fill("unit")
        press(page, "Try it")
        expect(page.get_by_text("Two steps are named")).to_be_visible()
        page.get_by_role("textbox", name="Step 2").fill("<i>board")
        press(page, "Try it")
        expect(page.get_by_text("It counts 3 cycles in this recording")).to_be_visible()
        expect(page.locator(".timeline .counted span")).to_have_count(3)
        expect(page.locator(".timeline .counted i")).to_have_count(6)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        agree = page.get_by_role("button", name="Do it")
        assert agree.evaluate("one => getComputedStyle(one).color != getComputedStyle(one).backgroundColor")
        agree.click()
        expect(page.get_by_text("1 take")).to_be_visible()

        bench.play(later.scene(CAMERA))
        go(page, "Review")
        press(page, "Odd")
        page.get_by_role("button", name=re.compile("Odd cycle.*It left out “<i>board”")).click()
        expect(page.get_by_role("dialog").get_by_role("img", name="A replay")).to_have_count(2)
