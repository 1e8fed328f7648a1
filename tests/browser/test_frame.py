"""What all screens share, in a browser: undo, faults, outages, and the wall's login."""

from playwright.sync_api import expect

from repcam.config.load import load_config
from tests.rig.browsing import answering, go, press, save
from tests.rig.page import Bench, Device

ZONES = "zones: [{name: a, right: 0.3}, {name: b, left: 0.3, right: 0.6}, {name: c, left: 0.6}]\n"


def test_undo_takes_back_only_what_it_names_and_nothing_unsaved_is_dropped_unasked(visit, tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url) as device:
        first, second = visit(device, "phone"), visit(device, "phone")
        go(first, "Outputs")
        expect(first.get_by_label("Slow by")).to_have_attribute("placeholder", "15")
        first.get_by_label("Parts a cycle").fill("2")
        save(first)
        go(second, "Outputs")
        press(second, "Add a pin")
        second.get_by_label("It is").select_option(label="On during an alarm")
        press(second, "Save")
        expect(second.locator(".problem")).to_contain_text("none of its zones has a “Stopped after”")
        second.get_by_label("Stopped after").fill("60")
        save(second)

        press(first, "Undo")
        expect(first.get_by_text("That is no longer the last change")).to_be_visible()
        expect(first.get_by_text("Last change: Change zones and pins")).to_be_visible()
        second.get_by_label("Parts a cycle").fill("3")
        for button in "Undo", "Log out":
            asked = answering(second, False)
            press(second, button)
            expect(second.get_by_label("Parts a cycle")).to_have_value("3")
            assert "without saving" in asked[0]
        assert len(load_config(device.config).gpio) == 1


def test_a_fault_stays_in_sight_and_a_screen_opened_in_an_outage_comes_back(visit, tmp_path):
    with Bench() as bench:
        with Device(tmp_path, bench.url, ZONES) as device:
            pages = {screen: visit(device, "phone") for screen in ("Outputs", "Reports", "Teach")}
            device.stop()
        for screen, page in pages.items():
            go(page, screen)
            expect(page.get_by_role("alert")).to_contain_text("does not answer")
        with Device(tmp_path, bench.url):
            expect(pages["Outputs"].get_by_role("button", name="Add a pin")).to_be_visible()
            expect(
                pages["Reports"].frame_locator("iframe:not(.loading)").get_by_text("Timeline")
            ).to_be_visible()
            expect(pages["Teach"].get_by_role("alert")).to_be_hidden()
            bench.closing.set()
            fault = (page := pages["Outputs"]).get_by_text("Nothing is counted")
            expect(fault).to_be_visible()
            page.evaluate("scrollTo(0, document.body.scrollHeight)")
            assert page.evaluate("scrollY") > 300
            expect(fault).to_be_in_viewport(ratio=1)


def test_reports_keep_her_choice_and_the_wall_can_only_read(visit, tmp_path):
    shifts = "shifts: [{name: day, from: '06:00', to: '06:00'}]"
    with Bench() as bench, Device(tmp_path, bench.url, ZONES + shifts) as device:
        page = visit(device, "phone")
        expect(page.get_by_text("Parts today")).to_have_count(3)
        go(page, "Reports")
        page.locator("[name='report.by']").select_option(label="Shift")
        page.get_by_label("Period").select_option(label="The last year")
        report = page.frame_locator("iframe:not(.loading)")
        expect(report.get_by_role("heading", name="By shift")).to_be_visible()
        assert page.evaluate("document.body.scrollHeight") < 5000
        press(page, "CSV")
        for name, column in ("Sums", "cycles"), ("Stoppages", "ongoing"), ("Alarms", "alarm"):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).click()
            assert column in download.value.path().read_text().partition("\n")[0]
        press(page, "Close")

        press(page, "Wall password")
        press(page, "Make a new wall password")
        password = page.locator(".password").inner_text()
        press(page, "Close")
        press(page, "Log out")
        page.goto(device.url)
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        expect(page.locator(".wall .tile")).to_have_count(3)
        for pill in page.locator(".wall .pill").all():
            assert pill.evaluate("one => one.scrollHeight <= one.clientHeight && one.clientHeight > 15")
        page.get_by_role("link", name="Leave the wall screen").click()
        expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Reports"])
        assert page.evaluate("fetch('api/settings').then((answer) => answer.status)") == 403
