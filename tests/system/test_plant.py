"""The daemon's servers against a real Prometheus, promtool and mbpoll, and its CSV against Gnumeric."""

import gzip
import json
import re
import signal
import socket
import sqlite3
import subprocess
import urllib.parse
import urllib.request
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest
import yaml

from repcam.reports.formats import csv_lines
from repcam.sinks.polled import MAX_CLIENTS
from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import CADENCE_HZ, FPS
from tests.rig.manual import example
from tests.rig.plant import Plant
from tests.rig.process import CHECKOUT, Run
from tests.rig.servers import Server, free_port
from tests.rig.staged_camera import stage

ZONE = 'a "press"\\'
RELAY = 17


@pytest.fixture
def config():
    zone = {"name": ZONE, "parts_per_cycle": 2, "ideal_cycle_s": 0.8, "down_after_s": 3}
    servers = {key: {"port": free_port()} for key in ("prometheus", "modbus")}
    return {"zones": [zone], "gpio": [{"pin": RELAY}]} | servers


@pytest.fixture
def run(tmp_path, config):
    stage(tmp_path, "work")
    with Run(tmp_path, config, launcher=["tests.rig.staged_camera", tmp_path]) as run:
        run.wait_for_event("start")
        yield run


def get(port, path):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"http://127.0.0.1:{port}{path}"
    ) as reply:
        return reply.read().decode()


def mbpoll(port, *arguments):
    done = subprocess.run(["mbpoll", "-p", str(port), "-0", "-1", *arguments], capture_output=True, text=True)
    return {
        int(at): int(value) for at, value in re.findall(r"\[(\d+)\]:\s+(\d+)", done.stdout)
    } or done.stderr


def test_prometheus_scrapes_it_and_answers_each_query_of_the_dashboard(tmp_path, config, run):
    port, settings = config["prometheus"]["port"], yaml.safe_load(example("connect.md", "scrape_configs"))
    # Two names for it stand for two devices, and a closed port for one that is off.
    targets = [f"127.0.0.1:{port}", f"localhost:{port}", f"127.0.0.1:{free_port()}"]
    settings["scrape_configs"][0] |= {"scrape_interval": "1s", "static_configs": [{"targets": targets}]}
    dashboard = json.loads((CHECKOUT / "fleet/grafana.json").read_text())

    def query(text):
        text = urllib.parse.quote(re.sub(r"\$(instance|zone)", ".*", text))
        return [
            (one["metric"], float(one["value"][1]))
            for one in json.loads(get(server.port, f"/api/v1/query?query={text}"))["data"]["result"]
        ]

    with Server(tmp_path / "prometheus") as server:
        (server.folder / "prometheus.yml").write_text(json.dumps(settings))
        listen = f"--web.listen-address=127.0.0.1:{server.port}"
        server.launch(
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--log.level=warn",
            listen,
        )
        wait_for(
            lambda: subprocess.run(
                ["promtool", "query", "instant", f"http://127.0.0.1:{server.port}", "up"], capture_output=True
            ).stdout.strip()
        )
        wait_for(lambda: len(query("increase(repcam_cycles_total[1m]) > 2")) == 2 and len(query("up")) == 3)
        metrics = get(port, "/metrics")
        subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
        manual = (CHECKOUT / "docs/reference/prometheus.md").read_text()
        assert all(f"`{name}`" in manual for name in re.findall(r"# TYPE (\w+)", metrics))
        answers = {
            panel["title"]: [query(one["expr"]) for one in panel["targets"]] for panel in dashboard["panels"]
        }
        assert [title for title, found in answers.items() if not all(found)] == []
        assert (answers["Zones running"], answers["Devices down or unhealthy"]) == ([[({}, 2)]], [[({}, 1)]])
        labels, cycle_s = answers["Cycle time"][0][0]
        assert (labels["zone"], cycle_s) == (ZONE, pytest.approx(1 / CADENCE_HZ, abs=0.05))

        stage(tmp_path, "still")
        wait_for(lambda: len(query('repcam_alarm{alarm="stopped"} == 1')) == 2)
        total = run.wait_for_event("stop")["count"]
        assert [value for _, value in query("repcam_cycles_total")] == [total] * 2
        stage(tmp_path, "dark")
        timeline = next(panel for panel in dashboard["panels"] if "blind" in panel["title"])
        wait_for(lambda: [value for _, value in query(timeline["targets"][0]["expr"])] == [-1, -1])


def test_mbpoll_reads_the_map_and_cannot_write(tmp_path, config, run):
    port = config["modbus"]["port"]
    flags = mbpoll(port, "-t3", "-r0", "-c106", "127.0.0.1")
    assert [flags[at] for at in (0, 2, 3, 4, *range(100, 106))] == [1, 1, 1, 1, 1, 1, 1, 1, 0, 0]
    stage(tmp_path, "still")
    total = run.wait_for_event("stop")["count"]
    wait_for(
        lambda: mbpoll(port, "-t4", "-a17", "-r101", "-c4", "127.0.0.1") == {101: 0, 102: 0, 103: 0, 104: 1}
    )
    manuals = example("connect.md", "mbpoll").splitlines()[1].partition("#")[0].split()[5:-1]
    assert mbpoll(port, *manuals, "127.0.0.1") == {110: total, 112: total, 114: 2 * total}
    figures = mbpoll(port, "-t4:int", "-B", "-r116", "-c8", "127.0.0.1")
    assert (figures[116], figures[118], figures[130]) == (0, total, total)
    assert figures[120] == pytest.approx(1000 / CADENCE_HZ, abs=50) and figures[122] >= 3
    assert "Illegal function" in mbpoll(port, "-t4", "-r110", "127.0.0.1", "5")
    assert "Illegal data address" in mbpoll(port, "-t3", "-r199", "-c2", "127.0.0.1")
    assert json.loads(run.repcam("report", "--json").stdout)["parts"] == 2 * total


def test_stalled_clients_and_a_stalled_report_delay_no_frame_and_no_pin(tmp_path, config, run, monkeypatch):
    chips, threads = Chips(tmp_path / "dev", monkeypatch.setattr), run.status("Threads")
    read = bytes.fromhex("0001 0000 0006 01 04 0000 007d")
    sent = {
        "prometheus": [b"", b"GET /met", b"\xff" * 99],
        "modbus": [b"", read[:9], read * 50_000, b"\xff" * 99],
    }
    with ExitStack() as stack:
        for key, beginnings in sent.items():
            for beginning in beginnings * MAX_CLIENTS:
                client = stack.enter_context(socket.create_connection(("127.0.0.1", config[key]["port"])))
                client.setblocking(False)
                client.send(beginning)
        # A report that was stopped in the middle of its reading.
        reader = sqlite3.connect(next(tmp_path.rglob("journal.db")), isolation_level=None)
        stack.callback(reader.close)
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM totals").fetchone()
        first = len((tmp_path / "delays").read_text().split())
        assert "repcam_info" in get(config["prometheus"]["port"], "/metrics")
        wait_for(lambda: run.status("Threads") <= threads + 2 * MAX_CLIENTS)
        stage(tmp_path, "still")
        run.wait_for_event("stop")
        assert chips.levels(RELAY) == [0, 1, 0]
        assert mbpoll(config["modbus"]["port"], "-t3", "-r0", "127.0.0.1") == {0: 1}
        delays = sorted(map(float, (tmp_path / "delays").read_text().split()[first:]))
        median_ms, most_ms = 1000 * delays[len(delays) // 2], 1000 * delays[-1]
        print(f"{len(delays)} frames took {median_ms:.1f} ms each, and at most {most_ms:.0f}")
        assert len(delays) > FPS and run.stop() == 0 and "Traceback" not in run.log


def test_a_port_in_use_is_a_fault_that_mends_itself_and_a_reload_closes_it(tmp_path, config):
    port = config["modbus"]["port"]
    stage(tmp_path, "work")
    with ExitStack() as stack:
        holder = stack.enter_context(socket.create_server(("127.0.0.1", port)))
        run = stack.enter_context(Run(tmp_path, config, launcher=["tests.rig.staged_camera", tmp_path]))
        run.wait_for_event("start")
        assert "repcam_healthy 0.0" in get(config["prometheus"]["port"], "/metrics")
        assert run.log.count("choose another `port`") == 1
        holder.close()
        wait_for(lambda: mbpoll(port, "-t3", "-r2", "127.0.0.1") == {2: 1})
        run.write_config(config | {"modbus": None})
        run.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "refused" in mbpoll(port, "-t3", "-r2", "127.0.0.1"))


def test_a_spreadsheet_takes_names_as_text_and_figures_as_numbers(tmp_path, monkeypatch):
    names = ["=1+1", "+A1", "-2", "@x", "007", "1e5", "1/2", "March 3", "TRUE", 'a,"b";c', "Säge 锯"]
    plant = Plant(tmp_path / "state", monkeypatch)
    plant.boot("2025-03-03 08:00", zones=[{"name": name} for name in names])
    plant.work([4.5] * 10)
    plant.stop()
    (tmp_path / "a.csv").write_bytes(b"".join(csv_lines(plant.report("hour"))))
    subprocess.run(["ssconvert", "a.csv", "a.gnumeric"], cwd=tmp_path, check=True, env={"LC_ALL": "C.UTF-8"})
    sheet = ElementTree.fromstring(gzip.decompress((tmp_path / "a.gnumeric").read_bytes()))
    cells = {
        (int(one.get("Row")), int(one.get("Col"))): (one.get("ValueType"), one.text)
        for one in sheet.iterfind(".//{*}Cell")
    }
    text, number = "60", "40"
    assert [cells[row, 0] for row in range(12)] == [(text, name) for name in ["zone", *names]]
    assert [cells[1, column] for column in (5, 7)] == [(number, "10"), (number, "4.5")] and cells[1, 3][
        0
    ] == number
