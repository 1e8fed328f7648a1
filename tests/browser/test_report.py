"""The report's own page, as `--html` writes it."""

import pytest

from repcam.events import Alarm
from repcam.reports.page import render
from tests.browser.conftest import SIZES
from tests.rig.plant import Plant, time_zone

NAME = "<b>Hydraulikpresse_Halle_2_Linie_14</b>"
CONFIG = {
    "zones": [{"name": NAME, "parts_per_cycle": 1000}, {"name": "lathe", "ideal_cycle_s": 20}],
    "shifts": [{"name": "early", "from": "06:00", "to": "09:00"}],
}
CUT_OFF = """cells => cells.filter(cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    return text.getBoundingClientRect().right > cell.closest("section").getBoundingClientRect().right - 16;
}).map(cell => cell.textContent)"""


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """Two mornings, three months apart."""
    with time_zone(monkeypatch, "UTC0"):
        plant = Plant(tmp_path, monkeypatch)
        for day in ("2025-03-03", "2025-06-03"):
            plant.boot(f"{day} 07:00", **CONFIG)
            plant.work([30] * 40, activity="bending_and_punching_the_long_rails")
            plant.journal.record([Alarm("stopped", "raised", NAME, 0)])
            plant.stand(4200)
            plant.journal.record([Alarm("stopped", "cleared", NAME, 0)])
            plant.work([30] * 60, activity="bending")
            plant.stand(1801.5)  # the last 1.5 s before a blind spell count as blind
            plant.go_blind(598.5)
            plant.stand(600)
            plant.stop()
        yield plant


@pytest.fixture(params=SIZES)
def page(browser, request):
    with browser.new_context(viewport=SIZES[request.param]) as context:
        yield context.new_page()


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def test_the_lists_and_the_first_figures_need_no_scrolling_sideways(page, plant):
    page.set_content(render(plant.report("shift", "2025-03-03", "2025-03-04")))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for heading, text in [("Longest stoppages", "1 h 10 min"), ("Alarms", "stopped"), (NAME, "60")]:
        cells = section(page, heading).locator(".list td:visible")
        assert text in cells.all_inner_texts() and cells.evaluate_all(CUT_OFF) == []
    assert "2025-03-03 07:20:00 to 08:30:00" in section(page, "Longest stoppages").inner_text()
    first = section(page, "By shift").locator("tr > :nth-child(-n + 3)")
    assert first.all_inner_texts()[:3] == ["Zone", "Parts", "Stopped"] and first.evaluate_all(CUT_OFF) == []


def test_the_five_times_are_explained_and_add_up(page, plant):
    page.set_content(render(plant.report("day", "2025-03-03", "2025-03-04")))
    times = {
        "Running": "50 min 0 s",
        "Stopped": "1 h 10 min",
        "Break or no shift": "40 min 0 s",
        "Blind": "10 min 0 s",
        "Off": "21 h 10 min",
    }
    cards = section(page, NAME).locator("dt, dd").all_inner_texts()
    table = section(page, "By day")
    heads, cells = (table.locator(one).all_inner_texts() for one in ("thead th", "tr:nth-child(2) td"))
    assert times.items() <= dict(zip(cards[::2], cards[1::2], strict=True)).items()
    assert times.items() <= dict(zip(heads, cells, strict=True)).items()
    assert section(page, "Timeline").locator("li b").all_inner_texts() == list(times)


def test_the_year_of_a_new_device_is_short(page, plant):
    page.set_content(render(plant.report("day", "2024-07-01", "2025-07-01")))
    days = section(page, "By day")
    assert "before 2025-03-03 is left out, since nothing was recorded" in days.inner_text()
    assert days.locator("tbody th").all_inner_texts() == [
        "2025-03-03",
        "2025-03-04 to 2025-06-02: repcam was off",
        "2025-06-03",
        "2025-06-04 to 2025-06-30: repcam was off",
    ]
    assert days.bounding_box()["height"] < page.viewport_size["height"]
