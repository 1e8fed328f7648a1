"""`repcam demo --web`: the real daemon and its page, on a rendered hall."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import click
import yaml

from repcam.errors import InputError, RepcamError
from repcam.training.teach import teach
from repcam_tools.demo import hall
from repcam_tools.demo.camera import RenderedCamera

_HOST = "127.0.0.1"


def run_page_demo(folder: Path, seed: int, port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise InputError(f"port {port}: {os.strerror(error.errno or 0)}; give another with --port") from None
    click.echo("This demo uses no camera: all its footage is rendered, and is easier than real video.")
    click.echo(f"Teaching {' and '.join(hall.TAUGHT)}. A first run also compiles the kernels.")
    teach(list(hall.takes(seed))).write(folder / "bench.bundle")
    teach([hall.lesson(seed)]).write(folder / "station.bundle")
    with RenderedCamera(hall.pictures(seed), hall.FPS) as camera:
        config = folder / "config.yaml"
        config.write_text(
            yaml.safe_dump(_settings(camera.url, port), sort_keys=False, default_flow_style=None)
        )
        repcam, environment = [sys.executable, "-m", "repcam"], os.environ | {"XDG_STATE_HOME": str(folder)}
        click.echo()
        subprocess.run([*repcam, "password", "--config", config], env=environment, check=True)
        click.echo("\nThe worker's third job was never taught, and the station's third unit lacks a step.")
        click.echo("Find both under Review. Ctrl+C ends the demo.\n")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemon is not left behind
        with subprocess.Popen(
            [*repcam, "run", "--config", config], env=environment, stdout=subprocess.DEVNULL
        ) as daemon:
            try:
                _open_browser(daemon, port)
                if daemon.wait():
                    raise RepcamError(
                        f"the demo's `repcam run` failed with status {daemon.returncode}; see above"
                    )
            except KeyboardInterrupt:
                daemon.terminate()


def _settings(source: str, port: int) -> dict[str, object]:
    zones = [
        {"name": "bench", **hall.BENCH._asdict(), "bundle": "bench.bundle"},
        {"name": "press", **hall.PRESS._asdict(), "parts_per_cycle": 2, "ideal_cycle_s": 2.4},
        {"name": "feeder", **hall.FEEDER._asdict(), "down_after_s": 15},
        {"name": "station", **hall.STATION._asdict(), "bundle": "station.bundle", "odd_alarm": True},
    ]
    return {"source": source, "zones": zones, "web": {"host": _HOST, "port": port}}


def _open_browser(daemon: "subprocess.Popen[bytes]", port: int) -> None:
    while sys.stdout.isatty() and daemon.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((_HOST, port)) == 0:
                click.launch(f"http://{_HOST}:{port}")
                return
        time.sleep(0.2)
