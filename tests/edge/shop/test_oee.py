import csv
import io
import socket

import numpy as np
import pytest
from pytest import approx

from repcam.journal.history import clock
from repcam.journal.shifts import stamp
from repcam.reports import formats, page, terminal

EARLY = {"name": "early", "from": "06:00", "to": "14:00"}
TIMES = "running_s", "stopped_s", "planned_stop_s", "blind_s", "off_s"


def test_the_worked_example_of_the_manual(plant):
    """480 minutes with 60 of breaks and 47 down; 19,271 parts at an ideal of 1 s, of which 423 are scrap."""
    job = {"name": "widget", "ideal_cycle_s": 1}
    shift = EARLY | {"breaks": [{"from": "09:00", "to": "10:00"}]}
    plant.boot("2026-03-02 06:00", shifts=[shift], shop={"jobs": [job]})
    plant.enter("jobs", job="widget")
    plant.work([10800 / 9300] * 9300)
    plant.stand(3600 + 47 * 60)
    plant.enter("reasons", reason="Breakdown")
    plant.work([11579.99 / 9971] * 9971)
    plant.enter("scrap", parts=423, reason="Damaged", at="2026-03-02 13:00")
    plant.stand(600)

    line = plant.lines("shift")[0]
    assert (line.job, line.parts, line.scrap, line.good_parts) == ("widget", 19271, 423, 18848)
    assert (line.availability, line.performance, line.quality, line.oee) == (0.888, 0.861, 0.978, 0.748)
    assert line.target_parts == 0.85 * 420 * 60
    assert (live := plant.look()).oee == line.oee and live.shift == "early"


def two_jobs(plant):
    plant.boot("2026-03-02 06:00", shifts=[EARLY])
    plant.stand(70)
    plant.enter("jobs", job="bracket")
    plant.stand(200)
    for _ in range(2):  # trial pieces
        plant.work([5])
        plant.stand(95)
    plant.work([5] * 300)
    plant.stand(300)
    plant.enter("reasons", reason="No material")
    plant.work([5] * 100)
    plant.enter("scrap", parts=4, reason="Set-up piece")
    plant.stand(1)
    plant.enter("jobs", job="hinge")
    plant.stand(600)
    plant.work([10] * 200)
    plant.stand(500)
    plant.enter("reasons", reason="Meeting")
    plant.work([10] * 100)
    plant.enter("corrections", parts=-3, note="counted twice")
    plant.stand(2)


def test_each_job_has_its_own_parts_pace_and_changeover(plant):
    two_jobs(plant)
    none, bracket, hinge = plant.lines("job")
    assert (none.job, none.parts, none.oee, none.stopped_s) == (None, 0, None, 70)
    assert (bracket.job, bracket.cycles, bracket.parts, bracket.good_parts) == ("bracket", 402, 804, 800)
    assert (bracket.changeover_s, bracket.stopped_s, bracket.running_s) == (400, 701, 2000)
    assert bracket.oee == approx(400 * 4 / 2701, abs=0.001)
    assert (hinge.parts, hinge.correction, hinge.good_parts) == (300, -3, 297)
    assert (hinge.changeover_s, hinge.stopped_s, hinge.planned_stop_s, hinge.stops) == (600, 600, 500, 0)
    assert hinge.oee == approx(297 * 9 / 3600, abs=0.001)
    assert plant.journal.made("press", "shift") == (702, 1104)
    assert (live := plant.look()).job == "hinge" and (live.job_parts, live.good_parts) == (297, 1097)


def test_the_pareto_adds_up_to_the_time_stopped(plant):
    two_jobs(plant)
    rows = [
        (row["kind"], row["reason"], row["duration_s"] or row["parts"]) for row in plant.listed("reasons")
    ]
    assert rows == [
        ("changeover", None, 1000),
        ("stoppage", "No material", 300),
        ("waiting", None, 70),
        ("other", None, 1),
        ("planned", "Meeting", 500),
        ("scrap", "Set-up piece", 4),
    ]
    assert plant.lines()[0].stopped_s == 1371
    by_job = [
        (row["job"], row["duration_s"])
        for row in plant.listed("reasons", "job")
        if row["kind"] == "changeover"
    ]
    assert by_job == [("bracket", 400), ("hinge", 600)]


def test_a_report_on_a_part_of_a_stoppage_knows_its_reason_from_days_before(plant):
    plant.boot("2026-03-02 06:00")
    plant.enter("jobs", job="hinge")
    plant.work([10] * 10)
    plant.stand(100)
    plant.enter("reasons", reason="No orders")
    plant.commit_every_s = 7200
    plant.stand(3 * 86400)
    (line,) = plant.lines(since="2026-03-04", until="2026-03-05")
    assert (line.planned_stop_s, line.stopped_s, line.oee) == (86400, 0, None)


def test_blind_time_is_left_out_of_the_oee_and_shown_beside_it(plant):
    plant.boot("2026-03-02 06:00")
    plant.enter("jobs", job="hinge")
    plant.work([10] * 100)
    plant.go_blind(900)
    plant.work([10] * 100)
    (line,) = plant.lines()
    assert line.oee == approx(0.9, abs=0.003) and line.blind_s == approx(900, abs=2)
    assert "<dt>OEE</dt><dd>90%</dd></div>\n    <div><dt>Blind</dt><dd>15 min" in page.render(plant.report())


def test_a_machine_that_stood_all_shift_has_an_oee_of_0(plant):
    plant.boot("2026-03-02 06:00")
    plant.enter("jobs", job="hinge")
    plant.stand(900)
    assert plant.lines()[0].oee == 0 and plant.look().changeover


@pytest.mark.parametrize("seed", range(6))
def test_starts_that_are_entered_late_moved_and_withdrawn_split_the_history_exactly(plant, seed):
    """The history is folded meanwhile, so slots are cut again and again."""
    rng, ends, stoppages, starts = np.random.default_rng(seed), [], [], {}
    plant.boot("2026-03-02 06:00")
    first = clock.now()
    for _ in range(14):
        for _ in range(3):
            times = [6] * int(rng.integers(6, 90))
            ends += [clock.now() + 6000 * (n + 1) for n in range(len(times))]
            plant.work(times)
            plant.stand(int(rng.integers(15, 200)))
            stoppages.append((ends[-1], clock.now()))
        at, job = int(rng.integers(first, clock.now())), str(rng.choice(["bracket", "hinge"]))
        starts[plant.enter("jobs", job=job, at=stamp(at))["id"]] = at, job
        if rng.random() < 0.3:
            plant.shop.withdraw(gone := str(rng.choice(list(starts))))
            del starts[gone]
    ends += [clock.now() + 6000 * (n + 1) for n in range(10)]
    plant.work([6] * 10)
    plant.stand(2)

    runs, lines, total = [(first, None), *sorted(starts.values()), (clock.now(), None)], plant.lines("job"), 0
    assert len(lines) == len(runs) - 1
    for line, (began, job), (ended, _) in zip(lines, runs, runs[1:], strict=False):
        own = [end for end in ends if began <= end < ended]
        # Five cycles in a row, or in a job that has none, its first.
        steady = next((end for end in own if end + 24_000 in own), own[0] if own else ended + 6000) - 6000
        steady = max(steady, began) if job else began
        stood = sum(max(min(last, ended) - max(since, steady), 0) for since, last in stoppages)
        assert (line.job, line.cycles, line.parts) == (job, len(own), len(own) * (1 + (job == "bracket")))
        assert (line.changeover_s, line.stopped_s) == approx(
            ((steady - began) / 1000, (steady - began + stood) / 1000)
        )
        assert line.off_s == 0
        total += line.parts
    assert plant.journal.made("press", "today") == (len(ends), total)
    for key in ("parts", "changeover_s", *TIMES):
        assert sum(getattr(one, key) for one in plant.lines("hour")) == approx(
            sum(getattr(one, key) for one in lines)
        )


def test_text_stays_text_in_every_form(plant):
    name, note = "=1+1 <b>", '@cmd,"x" <script>\x9b'
    plant.boot(
        "2026-03-02 06:00", shop={"jobs": [{"name": name, "ideal_cycle_s": 4}], "scrap_reasons": [name]}
    )
    plant.enter("jobs", job=name)
    plant.work([5] * 20)
    plant.enter("scrap", parts=1, reason=name)
    plant.enter("corrections", parts=1, note=note)
    plant.look()

    def cells(listing=None):
        text = b"".join(formats.csv_lines(plant.report("job"), listing)).decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    assert cells()[0]["job"] == cells("reasons")[0]["reason"] == cells("entries")[0]["name"] == f"'{name}"
    assert cells("entries")[-1]["note"] == f"'{note}"
    assert all(
        rows[0]["host"].lstrip("'") == socket.gethostname() and rows[0]["device"]
        for rows in (cells(), cells("entries"))
    )
    html = page.render(plant.report("job"))
    assert "<b>," not in html and "<script>" not in html and "=1+1 &lt;b&gt;, press" in html
    assert "\x9b" not in "".join(terminal.summary(plant.report("job")))


def test_a_zone_with_no_entries_is_reported_as_it_was(plant):
    plant.boot(
        "2026-03-02 06:00", shop=None, zones=[{"name": "press", "ideal_cycle_s": 4, "parts_per_cycle": 3}]
    )
    plant.work([5] * 100)
    (line,) = plant.lines()
    assert (line.parts, line.job, line.target_parts, line.changeover_s) == (300, None, None, 0)
    assert "OEE" not in page.render(plant.report()) + "".join(terminal.summary(plant.report()))


def test_time_and_parts_with_no_ideal_are_left_out_of_the_oee_and_the_target(plant):
    plant.boot("2026-03-02 06:00")
    plant.work([1] * 3000)
    plant.stand(1000)
    plant.enter("jobs", job="hinge")
    plant.stand(2600)
    plant.work([10] * 100)
    plant.enter("scrap", parts=10, reason="Damaged")
    plant.stand(0.5)
    (line,) = plant.lines()
    assert (line.oee, line.quality, line.good_parts - line.target_parts) == (0.225, 0.9, 90 - 340)


def test_work_that_pauses_every_few_cycles_is_steady_too(plant):
    plant.boot("2026-03-02 06:00")
    plant.enter("jobs", job="hinge")
    plant.stand(300)
    for _ in range(8):
        plant.work([10] * 4)
        plant.stand(40)
    assert not plant.look().changeover and plant.lines()[0].changeover_s == 300


def test_a_correction_outside_the_shift_leaves_its_performance_alone(plant):
    plant.boot("2026-03-02 13:00", shifts=[EARLY])
    plant.enter("jobs", job="hinge")
    plant.work([10] * 720)
    plant.enter("corrections", parts=-360, note="cleaning strokes")
    assert plant.lines()[0].performance == approx(0.9, abs=0.003)
