"""`repcam run`"""

import os
import queue
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from repcam.commands import options
from repcam.errors import RepcamError


@click.command()
@options.config
@options.bundle
@options.source
@click.option("--cycles", is_flag=True, help="Also print each cycle, with its times.")
@click.option("--alarms", is_flag=True, help="Also print each alarm as it is raised and cleared.")
def run(config: Path | None, bundle: Path | None, source: str | None, cycles: bool, alarms: bool) -> None:
    """Watch a camera and report what happens.

    Events are JSON lines on standard output, and go to the pins and the broker that the config names.
    A file is read as fast as possible, to its end. With a camera, SIGHUP reloads config and bundle.
    """
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()  # the one queue that is safe in a signal handler
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: requests.put("reload"))

    # Numba loads SciPy wherever it is installed, at a cost in time and memory. No kernel needs it.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]
    from repcam.journal.entry import Topic
    from repcam.service import folders
    from repcam.service.daemon import Daemon
    from repcam.service.setup import Arguments
    from repcam.system.log import diagnostics

    wanted: dict[Topic, bool] = {"event": True, "cycle": cycles, "alarm": alarms}
    printed = tuple(topic for topic, is_wanted in wanted.items() if is_wanted)
    daemon, status = None, 0
    with diagnostics() as log:
        try:
            if config and os.path.lexists((state := folders.state_folder(config)) / folders.RESTORE):
                from repcam.backup.restore import finish_restore

                log.warning("restored a backup; what it replaced is in %s", finish_restore(config, state))
            with closing(daemon := Daemon(Arguments(config, bundle, source, printed), requests, _load_page)):
                # Until here a signal may end the process at once: no pin is on and no bout runs.
                daemon.prepare()
                for stop in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(stop, lambda *_: requests.put("stop"))
                daemon.run()
        except (RepcamError, OSError) as error:
            log.error("%s", error)
            status = getattr(error, "exit_status", RepcamError.exit_status)
    if daemon and daemon.must_restart and "NOTIFY_SOCKET" not in os.environ:  # or systemd does it
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    if daemon and not daemon.camera_released:
        os._exit(status)  # picamera2's exit hook would wait for the stuck camera
    raise SystemExit(status)


def _load_page() -> Any:
    from repcam.web.page import Page

    return Page
