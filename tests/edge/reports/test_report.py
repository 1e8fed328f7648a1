"""`repcam report` in each of its forms."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from repcam.commands.report import report
from repcam.errors import RepcamError
from repcam.events import Cycle, Inside, Step
from repcam.journal import database
from repcam.reports import period_table
from repcam.reports import report as reports
from repcam.reports.query import parse_time
from repcam_tools.scenes import write_video
from tests.rig.made_up import blocks
from tests.rig.plant import ms

NAME = '=1+1 <b>"Säge", 锯</b>'
CONFIG = {
    "zones": [{"name": NAME, "parts_per_cycle": 2}, {"name": "007", "ideal_cycle_s": 5}],
    "shifts": [{"name": "1-2", "from": "06:00", "to": "09:00"}],
}


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    (tmp_path / "config.yaml").write_text(json.dumps(CONFIG))

    def invoke(*arguments):
        words = ["--config", str(tmp_path / "config.yaml"), *map(str, arguments)]
        return CliRunner().invoke(report, words, catch_exceptions=False)

    return invoke


@pytest.fixture
def day(plant):
    plant.boot("2025-03-03 08:30:01", **CONFIG)
    plant.work([4.5] * 200, activity="<i>squat")
    plant.stand(300)
    plant.work([4.5] * 1000, activity="@curl")
    plant.stop()


def table(result, **keys):
    assert result.stdout_bytes.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig")), **keys))


def test_json_csv_and_the_terminal_give_the_same_figures(invoke, day):
    lines = [json.loads(line) for line in invoke("--by", "shift", "--json").stdout.splitlines()]
    assert [(line["zone"], line["shift"], line["parts"]) for line in lines] == [
        *[(NAME, "1-2", 666), ("007", "1-2", 0)],
        *[(NAME, None, 1734), ("007", None, 0)],
    ]
    assert lines[0]["stoppages"] == [
        {
            "began": "2025-03-03T08:45:01+01:00",
            "ended": "2025-03-03T08:50:01+01:00",
            "duration_s": 300,
            "ongoing": False,
        }
    ]
    rows = table(invoke("--by", "shift", "--csv"))
    for line, row in zip(lines, rows, strict=True):
        assert all(line[key] == json.loads(row[key] or "null") for key in list(row)[5:-2])
    assert [rows[0]["zone"], rows[1]["zone"], rows[0]["shift"]] == [f"'{NAME}", "'007", "'1-2"]
    assert rows[0]["from"] == "2025-03-03 08:30:01"
    assert table(invoke("--csv", "--decimal-comma"), delimiter=";")[0]["cycle_s"] == "4,5"
    text = invoke("--by", "shift").stdout
    assert re.search(r"06:00 1-2 \(part\) +=1.* 333 +666 +4\.50 +0\.00 +\+0\.00 +0:24:59 +0:05:00 +1 ", text)
    assert re.search(r"@curl +1000 +2025-03-03 08:50:01", text)


@pytest.mark.parametrize(
    ("what", "count"), [("activities", 2), ("stoppages", 2), ("sets", 2), ("alarms", 0), ("cycles", 1200)]
)
def test_each_list_in_each_form(invoke, day, what, count):
    lines = [json.loads(line) for line in invoke("--list", what, "--json").stdout.splitlines()]
    rows = table(invoke("--list", what, "--csv"))
    assert len(lines) == len(rows) == len(invoke("--list", what).stdout.splitlines()) - 1 == count
    assert all(row.keys() == {*line, "host", "device"} for row, line in zip(rows, lines, strict=True))
    assert not any(cell.startswith(("=", "@", "<")) for row in rows for cell in row.values())


def test_a_list_that_is_cut_short_says_so(invoke, day, monkeypatch):
    monkeypatch.setattr(reports, "MOST_LISTED", 2)
    assert "only 1 stoppages of a zone are listed" in invoke("--json").stderr


@pytest.mark.parametrize("since", ["2025-03-03", "2024-03-03"])
def test_the_page_stands_alone_and_names_stay_text(invoke, day, tmp_path, since):
    invoke("--html", tmp_path / "page.html", "--by", "day", "--since", since, "--until", "2025-03-04")
    page, parser, tags, texts = (tmp_path / "page.html").read_text(encoding="utf-8"), HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(page)
    assert {NAME, "<i>squat", "2,400", "5 min 0 s"} <= set(texts) and "<i>squat" not in page
    assert not [tag for tag, keys in tags if tag == "script" or {"src", "href"} & dict(keys).keys()]
    assert ("Each cycle's time" in texts) == (since == "2025-03-03") and "nan" not in re.findall(
        "[a-z]+", page
    )


@pytest.mark.parametrize(
    ("most", "note"),
    [
        (2000, "before 2025-03-03 08:00 is left out, since nothing was recorded"),
        (2, "before 2025-03-03 10:00 is left out, to keep the page short"),
    ],
)
def test_only_the_page_leaves_out_periods(invoke, day, tmp_path, monkeypatch, most, note):
    monkeypatch.setattr(period_table, "MOST_LINES", most)
    span = "--by", "hour", "--since", "2025-03-01", "--until", "2025-03-06"
    assert len(table(invoke(*span, "--csv", "--html", tmp_path / "page.html"))) == 2 * 5 * 24
    page = " ".join((tmp_path / "page.html").read_text(encoding="utf-8").split())
    assert note in page and "2025-03-03 11:00 to 2025-03-06 00:00: repcam was off" in page


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"], ["--by", "shift"], ["--by", "hour"]])
def test_a_time_with_no_history_has_no_cycles(invoke, day, tmp_path, form):
    span = "--since", "2025-01-01 12:00", "--until", "2025-01-01 13:00", "--html", tmp_path / "page.html"
    assert invoke(*span, *form).exit_code == 0
    line = json.loads(invoke(*span, "--json").stdout.splitlines()[0])
    assert (line["cycles"], line["stopped_s"], line["off_s"], line["cycle_s"]) == (0, 0, 3600, None)


def test_a_recording_is_reported_in_its_own_seconds_or_at_the_time_given(invoke, tmp_path, berlin):
    bout = list(blocks(1, 8, 15))
    pictures = [frame.luma for frame in bout + bout[:1] * 150 + bout]
    write_video(
        tmp_path / "a.mp4", [bout[0]._replace(t=n / 15, luma=one) for n, one in enumerate(pictures)], 15
    )
    result = invoke("--source", tmp_path / "a.mp4", "--json")
    line = json.loads(result.stdout.splitlines()[0])
    ((stoppage,), began) = line["stoppages"], line["from"]
    assert (line["parts"], began) == (32, None) and "does not state when it began" in result.stderr
    assert (stoppage["began_t"], stoppage["ended_t"]) == pytest.approx((9, 23), abs=1)
    dated = invoke("--source", tmp_path / "a.mp4", "--began", "2025-03-03 08:59:45", "--by", "shift", "--csv")
    assert [(row["shift"], row["cycles"]) for row in table(dated)[::2]] == [("'1-2", "8"), ("", "8")]
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "has no journal yet"),
        (["--since", "5.1.2026"], "give a time such as 2026-01-05"),
        (["--since", "2026-01-05", "--until", "2026-01-05"], "is not after --since"),
        (["--json", "--csv"], "give one of"),
        (["--html", "config.yaml"], "is not a .html file"),
        (["--source", "picamera"], "must be a video file"),
    ],
)
def test_mistakes_are_named(invoke, arguments, said):
    with pytest.raises(RepcamError, match=said):
        invoke(*arguments)


def test_a_damaged_journal_is_named_and_left_as_it_is(invoke, tmp_path):
    (tmp_path / "state").mkdir()
    (path := tmp_path / "state" / database.NAME).write_bytes(b"x" * 5000)
    with pytest.raises(RepcamError, match=r"journal\.db: cannot be read"):
        invoke()
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("text", ["2025-07-01 6:00", " 2025-07-01t06:00 ", "2025-07-01T04:00:00Z"])
def test_times_as_people_type_them(berlin, text):
    assert parse_time("--since", text) == ms("2025-07-01 06:00")


def test_steps_odd_cycles_and_reps_are_the_same_before_and_after_they_are_folded(invoke, plant):
    plant.boot("2025-03-03 08:30:00", **CONFIG)
    plant.stand(1)
    for count in range(1, 41):
        began_t, names = plant._t, ["fit"] if count % 10 == 0 else ["pick", "fit"]
        plant.stand(10 + count % 2)
        steps = tuple(Step(name, began_t, began_t + len(name) + count / 100, 0.5) for name in names)
        inside = Inside(("steps",) * (len(names) == 1), steps, ("pick", "fit"))
        plant.journal.record([Cycle("unit", NAME, plant._t, began_t, plant._t, count, inside=inside)])
    seen = []
    for _ in "unfolded", "folded":
        plant.commit(is_last=True)
        lists = ("steps", "odd", "percentiles", "histogram")
        seen.append([table(invoke("--list", one, "--csv")) for one in lists])
        assert table(invoke("--csv"))[0]["odd_cycles"] == "4"
        plant.stand(3 * 3600)
    assert seen[0] == seen[1]
    steps, odd, (percentiles,), histogram = seen[0]
    assert [(row["step"], row["done"], row["times_left_out"]) for row in steps] == [
        ("pick", "36", "4"),
        ("fit", "40", "0"),
    ]
    assert [float(steps[1][key]) for key in ("median_s", "spread_s", "waiting_s")] == pytest.approx(
        [3.2, 0.2, 0.5], abs=0.01
    )
    assert [(row["why"], row["left_out"], row["duration_s"]) for row in odd] == [
        ("steps", "pick", "10.0")
    ] * 4
    assert (percentiles["p25_s"], percentiles["p75_s"]) == ("10.0", "11.0")
    assert [(row["from_s"], row["cycles"]) for row in histogram if row["cycles"] != "0"] == [
        ("10.0", "20"),
        ("11.0", "19"),
    ]
