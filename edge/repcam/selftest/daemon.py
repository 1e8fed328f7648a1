"""Measures a daemon of its own on the real camera, with four zones and its servers on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import msgspec
from prometheus_client.parser import text_string_to_metric_families

from repcam.config.schema import CameraConfig
from repcam.selftest.zones import ZONES
from repcam.service.checkup import Finding
from repcam.sources.address import Source
from repcam.system import memory
from repcam.system.child import RESERVE_MB

MOST_MB = 200
WATCH_S = 20
_RATE, _DROPPED = "repcam_frame_rate_hertz", "repcam_dropped_frames_total"
_START_S, _STOP_S = 120.0, 30.0


def check_daemon(source: Source, camera: CameraConfig) -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as silent_broker:
        ports = {key: _free_port() for key in ("web", "prometheus", "modbus")}
        servers = {key: {"host": "127.0.0.1", "port": port} for key, port in ports.items()}
        settings = {
            "source": source.address,
            "camera": {key: value for key, value in msgspec.to_builtins(camera).items() if value is not None},
            "zones": [{"name": zone.name, **zone.rect._asdict()} for zone in ZONES],
            "mqtt": {"host": "127.0.0.1", "port": silent_broker.getsockname()[1]},
            "shop": {},
        }
        (config := Path(folder, "config.yaml")).write_bytes(msgspec.json.encode(settings | servers))
        command = [sys.executable, "-P", "-m", "repcam", "run", "--config", str(config)]
        env, nowhere = os.environ | {"STATE_DIRECTORY": folder, "MALLOC_ARENA_MAX": "2"}, subprocess.DEVNULL
        with subprocess.Popen(command, env=env, stdout=nowhere, stderr=nowhere) as daemon:
            try:
                yield from _measure(daemon, ports["prometheus"])
            finally:
                daemon.terminate()
                with suppress(subprocess.TimeoutExpired):
                    daemon.wait(_STOP_S)
                daemon.kill()


def _measure(daemon: "subprocess.Popen[bytes]", port: int) -> Iterator[Finding]:
    began = time.monotonic()
    while not (first := _metrics(port)).get(_RATE):
        if daemon.poll() is not None or time.monotonic() > began + _START_S:
            yield Finding("daemon", "it did not start, or got no frames", 1)
            return
        time.sleep(1)
    cpu_s, rates = _cpu_s(daemon.pid), []
    for _ in range(WATCH_S):
        time.sleep(1)
        rates.append((last := _metrics(port)).get(_RATE, 0))
        if daemon.poll() is not None:
            yield Finding("daemon", "it crashed, or was killed for lack of memory", 1)
            return
    if all(rates):
        share, dropped = (_cpu_s(daemon.pid) - cpu_s) / WATCH_S, last[_DROPPED] - first[_DROPPED]
        text = f"{rates[-1]:g} frames a second, {dropped:.0f} dropped in {WATCH_S} s, {share:.0%} of one core"
        yield Finding("daemon", text, dropped > 0.01 * rates[-1] * WATCH_S)
    else:
        yield Finding("daemon", "the frames stopped coming; check the camera's cable and power", 1)
    used_mb = memory.kilobytes(Path(f"/proc/{daemon.pid}/status"), "VmHWM") / 1024
    # What this test itself takes is free once it has ended.
    free_mb = memory.available_mb() + memory.kilobytes(Path("/proc/self/status"), "RssAnon") / 1024
    needed_mb = memory.TEACHING_MB + RESERVE_MB
    text = f"the daemon takes {used_mb:.0f} MB, and leaves {free_mb:.0f}; teaching needs {needed_mb}"
    yield Finding("memory", text, used_mb > MOST_MB or free_mb < needed_mb)


def _metrics(port: int) -> dict[str, float]:
    with suppress(OSError):
        (link := HTTPConnection("127.0.0.1", port, timeout=5)).request("GET", "/metrics")
        if (answer := link.getresponse()).status == 200:
            families = text_string_to_metric_families(answer.read().decode())
            return {sample.name: sample.value for family in families for sample in family.samples}
    return {}


def _cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
