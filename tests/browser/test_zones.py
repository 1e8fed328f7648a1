"""The Zones screen in a browser."""

import itertools

import pytest
from playwright.sync_api import expect

from benchmarks.scenes.mechanisms import PACKING, STROKE, Slider, sliding
from repcam.config.load import load_config
from repcam_tools.demo.camera import RenderedCamera
from tests.rig.browsing import drag, go, press, save
from tests.rig.page import Bench, Device


def test_each_machine_is_proposed_and_she_chooses_the_box_or_the_arm(visit, tmp_path):
    ram = Slider(STROKE, [1.5 * n for n in range(10)], (12, 20), degrees=90)
    packer = Slider([*PACKING, (15, 0)], [0], (100, 5), (24, 20), 90)
    pictures = itertools.cycle(frame.luma for frame in sliding([ram, packer], 20, after_s=0))
    with RenderedCamera(pictures, 20) as camera, Device(tmp_path, camera.url) as device:
        page = visit(device, "phone")
        go(page, "Zones")
        press(page, "Propose zones")
        press(page, "Add this zone")
        press(page, "Close")
        save(page)
        press(page, "Propose zones")
        expect(page.get_by_text("Which is one cycle?")).to_be_visible(timeout=180_000)
        expect(page.get_by_role("img", name="A replay")).to_have_count(2)
        press(page, "Count this: 15 s")
        press(page, "Close")
        save(page)
        first, second = load_config(device.config).zones
        assert first.right < 0.35 < 0.5 < second.left and (first.cycle_s, second.cycle_s) == (None, 15)


def test_a_line_takes_no_zone_unasked_stays_in_its_box_and_turns_with_the_picture(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url, "zones: [{name: press, right: 0.5}]") as device:
        page = visit(device, "desktop")
        go(page, "Zones")
        press(page, "Counting lines")
        drag(page, (0.3, 0.3), (0.3, 0.6))
        press(page, "Give the line a zone of its own")
        drag(page, (0.3, 0.45), (0.6, 0.45))
        press(page, "Zones")
        drag(page, (0.6, 0.25), (0.8, 0.35))
        save(page)
        machine, belt = load_config(device.config).zones
        assert machine.line is None and belt.line == pytest.approx((0.8, 0.4, 0.8, 0.7), abs=0.01)
        assert belt.rect == pytest.approx((0.7, 0.3, 0.9, 0.8), abs=0.01)

        page.get_by_label("Picture", exact=False).last.select_option(label="Upside down")
        save(page)
        machine, belt = load_config(device.config).zones
        assert machine.rect == (0.5, 0, 1, 1) and belt.line == pytest.approx((0.2, 0.6, 0.2, 0.3), abs=0.01)

        page.get_by_label("Name").last.fill("")
        press(page, "Counting lines")
        press(page, "Save")
        expect(page.locator("[aria-invalid=true]")).to_have_attribute("name", "zones[1].name")
        expect(page.locator(".problem")).to_have_text("Fill this in.")
