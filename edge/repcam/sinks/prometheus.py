"""The state as Prometheus metrics. docs/reference/prometheus.md lists them."""

import socket
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from repcam.config.schema import Config, ZoneConfig
from repcam.sinks.polled import PolledSink, Server
from repcam.sinks.state import CAMERA_STATES, State, ZoneState

Totals = Callable[[str], dict[str, int] | None]
_ZONE_GAUGES = {
    "running": "1 while a bout is under way.",
    "moving": "1 while anything moves in the zone.",
    "hidden": "1 while something stands before the machine.",
    "today_parts": "Parts since local midnight.",
    "cycle_seconds": "The median of the last five cycle times.",
    "stopped_seconds": "For how long the zone has stood.",
    "parts_per_cycle": "From the job, or else the config.",
    "ideal_cycle_seconds": "From the job, or else the config.",
}
# By their keys in the state.
_SHOP_GAUGES = {
    "changeover": ("changeover", "1 from a job's start until its first steady cycles."),
    "job_parts": ("job_parts", "Good parts since the job began."),
    "quantity": ("job_quantity_parts", "The job's quantity."),
    "oee": ("oee_ratio", "Of this shift."),
    "availability": ("availability_ratio", "Of this shift."),
    "performance": ("performance_ratio", "Of this shift."),
    "quality": ("quality_ratio", "Of this shift."),
    "good_parts": ("shift_good_parts", "Parts, with corrections and less scrap."),
    "scrap": ("shift_scrap_parts", "As entered."),
    "target_parts": ("shift_target_parts", "The good parts that were due by now."),
    "blind_s": ("shift_blind_seconds", "The time that the OEE leaves out, as the zone was not seen."),
    "waiting": ("waiting_stoppages", "Those of this shift that wait for a reason."),
}


class PrometheusSink(PolledSink):
    key = "prometheus"

    def __init__(self, totals: Totals, restored: str = "") -> None:
        """`totals` must never fall, even after a power cut: Prometheus would take that for a reset to 0.

        A restore does set them back, so they go on under a new label.
        """
        super().__init__()
        self.totals, self.labels = totals, {"restored": restored} if restored else {}

    def handler(self, request: socket.socket, client: Any, server: Server) -> BaseHTTPRequestHandler:
        return _Scrape(self, request, client, server)


class _Scrape(BaseHTTPRequestHandler):
    timeout = 10
    server_version, sys_version = "repcam", ""

    def __init__(self, sink: PrometheusSink, *arguments: Any) -> None:
        self._sink = sink
        super().__init__(*arguments)

    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/metrics":
            self.send_error(HTTPStatus.NOT_FOUND, explain="The metrics are at /metrics")
        elif (state := self._sink.state) is None:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain="repcam is starting, or hangs")
        else:
            body = generate_latest(_Metrics(state, self._sink.config, self._sink.totals, self._sink.labels))
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each scrape would wear out the card."""


class _Metrics(Collector):
    def __init__(self, state: State, config: Config, totals: Totals, labels: dict[str, str]) -> None:
        self._state, self._totals, self._labels = state, totals, labels
        self._zones = [(zone, state.zones[zone.name]) for zone in config.zones if zone.name in state.zones]

    def collect(self) -> list[Metric]:
        return [*self._of_device(), *self._of_zones(), *self._of_shop()]

    def _of_device(self) -> Iterator[Metric]:
        state, health = self._state, self._state.health
        names = {"device": state.device, "host": state.host, "release": state.release, "bundle": state.bundle}
        info = GaugeMetricFamily("repcam_info", "Names the device, release and bundle.", labels=list(names))
        info.add_metric([name or "" for name in names.values()], 1)
        camera = GaugeMetricFamily("repcam_camera", "1 for the camera's present state.", labels=["state"])
        for name in CAMERA_STATES:
            camera.add_metric([name], health.camera == name)
        yield from (info, camera)
        yield GaugeMetricFamily("repcam_healthy", "1 while the camera sees and there is no fault.", health.ok)
        yield GaugeMetricFamily("repcam_frame_rate_hertz", "Frames received a second.", health.fps)
        yield CounterMetricFamily(
            "repcam_dropped_frames", "Frames that came too fast.", health.dropped_frames
        )

    def _of_zones(self) -> Iterator[Metric]:
        cycles = CounterMetricFamily(
            "repcam_cycles", "Every cycle so far.", labels=["zone", "activity", *self._labels]
        )
        alarms = GaugeMetricFamily("repcam_alarm", "1 while the alarm is raised.", labels=["zone", "alarm"])
        gauges = [
            GaugeMetricFamily(f"repcam_{key}", text, labels=["zone"]) for key, text in _ZONE_GAUGES.items()
        ]
        for zone, state in self._zones:
            saved = self._totals(zone.name)
            for activity, total in ({} if saved is None else dict.fromkeys(state.totals, 0) | saved).items():
                cycles.add_metric([zone.name, activity, *self._labels.values()], total)
            for alarm in zone.alarms:
                alarms.add_metric([zone.name, alarm], alarm in state.alarms)
            for gauge, value in zip(
                gauges,
                _gauges(zone, state, self._state.health.camera == "ok" and not state.hidden),
                strict=True,
            ):
                if value is not None:
                    gauge.add_metric([zone.name], value)
        yield from (cycles, alarms, *gauges)

    def _of_shop(self) -> Iterator[Metric]:
        if not (zones := {zone.name: state.shop for zone, state in self._zones if state.shop}):
            return
        job = GaugeMetricFamily("repcam_job", "1 for the job that runs.", labels=["zone", "name"])
        for zone, shop in zones.items():
            if shop.job:
                job.add_metric([zone, shop.job], 1)
        yield job
        for key, (name, text) in _SHOP_GAUGES.items():
            gauge = GaugeMetricFamily(f"repcam_{name}", text, labels=["zone"])
            for zone, shop in zones.items():
                if (value := getattr(shop, key)) is not None:
                    gauge.add_metric([zone], value)
            yield gauge


def _gauges(zone: ZoneConfig, state: ZoneState, sees: bool) -> tuple[float | None, ...]:
    """In the order of `_ZONE_GAUGES`. What a blind camera cannot know is left out, and so is not a stop."""
    running, moving, stopped_s = (state.running, state.moving, state.stopped_s) if sees else (None,) * 3
    cycle_s = state.cycle_s if running else None
    return (
        running,
        moving,
        state.hidden,
        state.today_parts,
        cycle_s,
        stopped_s,
        (state.shop or zone).parts_per_cycle,
        (state.shop or zone).ideal_cycle_s,
    )
