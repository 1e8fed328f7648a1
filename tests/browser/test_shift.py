"""One shift of half an hour, from the owner's settings to the summary in her mail."""

import csv
import io
import re
from datetime import date, datetime, time, timedelta

from playwright.sync_api import expect
from pytest import approx

from repcam.config.schema import DAYS
from tests.rig.browsing import go, press, save
from tests.rig.receivers import Mailbox
from tests.rig.simulated_shift import ShiftDevice

DAY = date.today() - timedelta(days=1)
BEGAN_MS = round(1000 * datetime.combine(DAY, time(6)).timestamp())
CONFIG = f"""
zones: [{{name: press, down_after_s: 60}}]
shifts: [{{name: early, from: "06:00", to: "06:30", days: [{DAYS[DAY.weekday()]}]}}]
"""
# From which second, how many cycles, and of how many frames, at 25 a second.
WORK = [(60, 200, 50), (640, 100, 50), (1080, 100, 75), (1500, 60, 75), (1710, 30, 75)]
BRACKET = "Bracket <b>"

#   0:00 to  1:00  changeover      60 s
#   1:00 to  7:40  brackets       400 s, 200 cycles
#   7:40 to 10:40  no material    180 s
#  10:40 to 14:00  brackets       200 s, 100 cycles, and then 20 parts of scrap
#  14:00 to 14:10  standing        10 s
#  14:10 to 18:00  changeover     230 s
#  18:00 to 23:00  hinges         300 s, 100 cycles
#  23:00 to 25:00  a meeting      120 s, which is planned
#  25:00 to 28:00  hinges         180 s, 60 cycles
#  28:00 to 28:30  standing        20 s, and 10 s in which repcam restarts
#  28:30 to 30:00  hinges          90 s, 30 cycles
AVAILABILITY = (400 + 200 + 300 + 180 + 90) / (1800 - 120 - 10)
PERFORMANCE = (300 * 1.8 + 190 * 2.5) / (400 + 200 + 300 + 180 + 90)
QUALITY = (300 * 2 + 190 - 20) / (300 * 2 + 190)
OEE = AVAILABILITY * PERFORMANCE * QUALITY


def set_up(owner, address):
    """Returns the operator's password."""
    go(owner, "Outputs")
    press(owner, "Turn on jobs")
    for place, (name, ideal_s, parts, quantity) in enumerate(
        [(BRACKET, "1.8", "2", "600"), ("Hinge", "2,5", "", "")]
    ):
        press(owner, "Add a job")
        for label, text in {
            "Job": name,
            "Its ideal cycle": ideal_s,
            "Its parts a cycle": parts,
            "Quantity": quantity,
        }.items():
            owner.get_by_label(label, exact=True).nth(place).fill(text)
    press(owner, "Add an address")
    owner.get_by_label("Who gets it").fill("Owner")
    owner.get_by_label("Address").fill(address)
    owner.get_by_label("A summary of each shift").check()
    save(owner)
    expect(owner.get_by_label("Address")).to_have_value("")
    press(owner, "Send a test")
    expect(owner.get_by_text("The test is sent.")).to_be_visible()
    press(owner, "Operator's password")
    press(owner, "Make a new operator's password")
    password = owner.locator(".password").inner_text()
    press(owner, "Close")
    return password


def enter(page, *taps):
    for name in taps:
        page.get_by_role("button", name=name).last.click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_shift_gives_the_oee_of_a_sum_by_hand_and_its_summary_arrives_by_mail(visit, tmp_path):
    with Mailbox().start() as box:
        with ShiftDevice(tmp_path, BEGAN_MS, WORK, CONFIG) as device:
            owner = visit(device, "desktop")
            expect(owner.get_by_role("link", name="Operator")).to_be_hidden()
            page = visit(device, "phone", password=set_up(owner, box.url))
            expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Operator"])
            for width in (360, 1000, 1240):
                owner.set_viewport_size({"width": width, "height": 800})
                for part in owner.locator(".top, .top nav a").all():
                    assert part.evaluate("node => node.scrollWidth <= node.clientWidth"), width
            page.get_by_text("None waits for a reason.").wait_for()
            enter(page, "Start a job", BRACKET)
            expect(page.locator(".zone .pill")).to_have_text("Changeover")

            device.run_until(100)
            expect(page.locator(".zone .pill")).to_have_text("Running")
            device.run_until(600)
            expect(page.locator(".zone .pill")).to_contain_text("Stopped for")
            # This clock runs far ahead of the journal's commits, which must catch up first.
            expect(page.locator(".stoppage.waiting")).to_have_text([re.compile(r"2\smin so far")])
            enter(page, "Give a reason", "No material")
            device.run_until(845)
            expect(page.get_by_text("600 of 600 good parts")).to_be_visible()
            press(page, "Scrap")
            page.get_by_label("Parts").fill("20")
            enter(page, "Out of tolerance")
            expect(page.get_by_text("580 of 600 good parts")).to_be_visible()

            device.run_until(1200)  # she starts the next job late, and corrects its start
            enter(page, "Start a job", "Hinge")
            expect(page.locator(".job")).to_have_text("Hinge")
            page.get_by_role("button", name=re.compile("^since")).click()
            page.get_by_label("It began at").fill(f"{DAY}T06:14:10")
            enter(page, "Save")
            device.run_until(1690)
            expect(page.locator(".stoppage.waiting")).to_have_text([re.compile(r"2\sminGive a reason")])
            enter(page, "Give a reason", "Meeting")
            assert device.stop() == 0

        with ShiftDevice(tmp_path, BEGAN_MS, WORK, since_s=1700) as device:
            device.run_until(1870)
            summary = device.wait_for(lambda: box.texts()[1:])[0]
            figures = dict(re.findall(r"(?m)^([\w ]+): (.*)", summary))
            assert "Shift early" in box.mails[1]["Subject"] and len(box.mails) == 2
            assert (figures["OEE"], figures["Good parts"], figures["Scrap"]) == (f"{OEE:.0%}", "770", "20")
            assert figures["Jobs"] == f"{BRACKET}, Hinge"
            expect(page.locator("dl.shift dd").nth(2)).to_have_text(f"{OEE:.0%}")

            go(owner, "Reports")
            owner.get_by_label("Period").select_option(label="Last shift")
            owner.get_by_label("By").select_option(label="Job")
            report = owner.frame_locator("iframe:not(.loading)")
            expect(report.get_by_role("row", name=f"{BRACKET}, press")).to_contain_text("580")
            expect(report.locator("dd").first).to_have_text(f"{OEE:.0%}")
            expect(report.locator(".pareto td:first-child")).to_have_text(
                ["Changeover", "No material", "Other stoppages", "Meeting", "Out of tolerance"]
            )
            text = device.repcam("report", "--since", "last shift", "--csv").stdout
    (row,) = csv.DictReader(io.StringIO(text))
    shares = [float(row[key]) for key in ("availability", "performance", "quality", "oee")]
    assert shares == approx([AVAILABILITY, PERFORMANCE, QUALITY, OEE], abs=0.005)
    assert (row["cycles"], row["parts"]) == ("490", "790") and float(row["changeover_s"]) == approx(
        290, abs=4
    )
