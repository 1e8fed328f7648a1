"""`repcam run`"""

import os
import queue
import signal
import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from repcam.commands import options
from repcam.errors import RepcamError

if TYPE_CHECKING:
    from repcam.service.setup import Arguments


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
    from repcam.system.faults import keeping_faults
    from repcam.system.log import diagnostics

    wanted: dict[Topic, bool] = {"event": True, "cycle": cycles, "alarm": alarms}
    printed = tuple(topic for topic, is_wanted in wanted.items() if is_wanted)
    daemon, status = None, 0
    arguments = Arguments(config, bundle, source, printed)
    with diagnostics() as log:
        try:
            with keeping_faults(folders.state_folder(config)) if _is_a_device(arguments) else nullcontext():
                if config and os.path.lexists((state := folders.state_folder(config)) / folders.RESTORE):
                    from repcam.backup.restore import finish_restore

                    log.warning("restored a backup; what it replaced is in %s", finish_restore(config, state))
                with closing(daemon := Daemon(arguments, requests, _load_page)):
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


def _is_a_device(arguments: "Arguments") -> bool:
    """Whether it has a state to keep, unlike a run on a file. A service has, even with a wrong config."""
    from repcam.config.load import load_config
    from repcam.service.setup import find_source

    try:
        return bool(arguments.config) and find_source(arguments, load_config(arguments.config)).kind != "file"
    except RepcamError:
        return "NOTIFY_SOCKET" in os.environ


def _load_page() -> Any:
    from repcam.web.page import Page

    return Page
