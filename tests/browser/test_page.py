"""The page in a browser, against the real daemon and a rendered camera that runs in real time."""

import itertools
import re
import socket
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from repcam.config.load import load_config
from repcam_tools.demo.camera import RenderedCamera
from repcam_tools.scenes.camera import warp
from tests.rig.browsing import answering, drag, go, press, save, swipe
from tests.rig.footage import CADENCE_HZ, FPS, machine_cycle
from tests.rig.page import Bench, Device

MARKUP = "<img src=x onerror=alert(1)>"
SCREENS = "Live", "Zones", "Teach", "Review", "Reports", "Outputs"


def test_from_a_mounted_camera_to_a_relay_that_follows_the_saw_with_only_a_phone(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url) as device:
        page = visit(device, "phone")
        go(page, "Zones")
        swipe(page, (0.05, 0.1), (0.8, 0.95))
        page.get_by_label("Name").fill(MARKUP)
        save(page)
        (zone,) = load_config(device.config).zones
        assert zone.name == MARKUP and zone.rect == pytest.approx((0.05, 0.1, 0.8, 0.95), abs=0.01)

        go(page, "Teach")
        page.get_by_label("Activity").fill("sawing")
        press(page, "Record")
        press(page, "Stop now")
        expect(page.get_by_text("nothing moved in this zone")).to_be_visible()
        press(page, "Record")
        page.get_by_text("of 10 cycles").wait_for()
        bench.work("sawing", 12)
        expect(page.get_by_text(re.compile(r"Good take: \d+ cycles of sawing"))).to_be_visible()
        page.get_by_role("button", name="Add a take of sawing").wait_for()

        go(page, "Outputs")
        press(page, "Add a pin")
        page.get_by_label("sawing").check()
        page.get_by_label("Run on for").fill("soon")
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("This must be seconds from 0")
        expect(page.get_by_label("Run on for")).to_have_attribute("aria-invalid", "true")
        page.get_by_label("Run on for").fill("0,5")
        save(page)

        go(page, "Live")
        before = len(device.events)
        bench.work("sawing", 9)
        panel = page.get_by_role("region", name=MARKUP)
        expect(panel).to_contain_text("sawing")
        stop = device.wait_for_event("stop", before)
        device.wait_for(lambda: device.chips.levels(17) == [0, 1, 0])
        assert stop["activity"] == "sawing" and stop["count"] == pytest.approx(9, abs=1)
        expect(panel.locator(".large")).to_have_text(str(stop["count"]))
        assert device.config.read_text().startswith("# The shed's camera.") and device.process.poll() is None


def test_a_zone_forgets_its_learnt_cycles(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url, "zones: [{name: bench}]") as device:
        page = visit(device, "desktop")
        bench.work("sawing", 8)
        device.wait_for_event("stop")
        device.wait_for(lambda: list(tmp_path.rglob("templates/*.npz")))
        go(page, "Zones")
        page.get_by_text("How it counts").click()
        answering(page, True)
        press(page, "Forget learnt cycles")
        expect(page.get_by_text("has forgotten its cycles")).to_be_visible()
        device.wait_for(lambda: not list(tmp_path.rglob("templates/*.npz")))


def test_over_tls_the_wall_and_the_reports_have_this_shift(visit, tmp_path):
    began, ended = (f"{datetime.now() + timedelta(hours=hours):%H:%M}" for hours in (-2, 2))
    shifts = f"shifts: [{{name: day, from: '{began}', to: '{ended}'}}]"
    with Bench() as bench, Device(tmp_path, bench.url, shifts, web=", tls: true") as device:
        page = visit(device, "desktop")
        bench.work("sawing", 8)
        count = device.wait_for_event("stop")["count"]
        go(page, "Reports")
        page.get_by_label("Period").select_option(label="This shift")
        page.locator("[name='report.by']").select_option(label="Shift")
        expect(page.frame_locator("iframe:not(.loading)").get_by_text("day (part)")).to_be_visible()
        page.get_by_role("link", name="Wall screen").click()
        expect(page.get_by_text(f"This shift {count} · Last shift 0")).to_be_visible()


def test_shapes_by_mouse_and_keyboard_and_an_edit_by_hand(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url, "zones: [{name: bench, right: 0.4}]") as device:
        page = visit(device, "desktop")
        go(page, "Zones")
        drag(page, (0.2, 0.5), (0.3, 0.5))
        page.keyboard.press("Shift+ArrowUp")
        press(page, "Ignored areas")
        drag(page, (0.2, 0.1), (0.3, 0.3))
        press(page, "Counting lines")
        page.get_by_role("button", name="Add").press("Enter")
        press(page, "Give the line a zone of its own")
        drag(page, (0.5, 0.7), (0.5, 0.9))
        page.keyboard.press("ArrowRight")
        save(page)
        config = load_config(device.config)
        assert config.zones[0].rect == pytest.approx((0.1, 0, 0.5, 0.99), abs=0.005)
        assert config.ignore[0].rect == pytest.approx((0.2, 0.1, 0.3, 0.3), abs=0.005)
        assert config.zones[-1].line == pytest.approx((0.51, 0.3, 0.51, 0.9), abs=0.005)

        press(page, "Zones")
        page.get_by_label("Name").first.fill("mine")
        device.write_config(by_hand := device.config.read_text().replace("bench", "theirs"))
        press(page, "Save")
        press(page, "Load the settings again")
        expect(page.get_by_label("Name").first).to_have_value("theirs")
        assert device.config.read_text() == by_hand


def test_every_screen_fits_and_a_restart_needs_no_new_login(visit, tmp_path):
    name = "W" * 64
    more = f"zones: [{{name: {name}}}, {{name: b}}]\ngpio: [{{pin: 17}}]\n"
    more += "mqtt: {host: 127.0.0.1, port: PORT}\n"
    more += "shifts: [{name: early, from: '06:00', to: '14:00', breaks: [{from: '09:00', to: '09:15'}]}]"
    with Bench() as bench, socket.socket() as no_broker:
        no_broker.bind(("127.0.0.1", 0))
        with Device(tmp_path, bench.url, more.replace("PORT", str(no_broker.getsockname()[1]))) as device:
            for size in ("desktop", "phone"):
                page = visit(device, size)
                for screen in SCREENS:
                    go(page, screen)
                    expect(page.locator(f".screen.{screen.lower()} :is(.card, .empty)").first).to_be_visible()
                    assert (
                        page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
                    ), screen
            device.stop()
        expect(page.get_by_text("No connection")).to_be_visible()
        with Device(tmp_path, bench.url):
            expect(page.get_by_text("No connection")).to_be_hidden()
            press(page, "Log out")
            page.reload()
            expect(page.get_by_label("Password")).to_be_visible()


def test_she_taps_along_and_sees_each_miss_and_then_accepts_a_moved_camera(visit, tmp_path):
    stroke, knock = machine_cycle(), [0]
    pictures = (warp(one, knock[0], 0) for one in itertools.cycle(stroke))
    zones = "zones: [{name: press, left: 0.1, right: 0.9}]"
    with RenderedCamera(pictures, FPS) as camera, Device(tmp_path, camera.url, zones) as device:
        page = visit(device, "phone")
        expect(page.get_by_text("Running", exact=True)).to_be_visible()
        press(page, "Check the count")
        expect(page.get_by_role("button", name="Finish")).to_be_disabled()
        # She misses the sixth of twelve. The browser keeps the time, as a busy test runner would not.
        page.evaluate(
            """(ms) => Promise.all([...Array(12).keys()].filter((n) => n != 5).map((n) =>
                new Promise((done) => setTimeout(done, n * ms))
                    .then(() => document.querySelector(".pad").click())))""",
            1000 / CADENCE_HZ,
        )
        press(page, "Finish")
        words = "repcam counted 12 where you saw 11: 0 missed, 1 extra."
        expect(page.get_by_role("dialog").get_by_role("status")).to_have_text(words)
        expect(page.locator(".ticks .extra")).to_have_count(1)
        press(page, "Done")
        expect(page.locator(".hint", has_text=words)).to_be_visible()
        assert "12 counted for 11 seen" in device.repcam("report").stdout

        knock[0] = 110
        expect(page.get_by_text("Not counting")).to_be_visible()
        press(page, "Accept this view")
        expect(page.get_by_text("Running", exact=True)).to_be_visible()
