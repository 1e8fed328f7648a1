"""`repcam selftest`"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from repcam.commands import options
from repcam.errors import InputError

if TYPE_CHECKING:
    from repcam.service.checkup import Finding


@click.command()
@options.installed_config
@options.source
@click.option(
    "--jumper",
    nargs=2,
    type=click.IntRange(0, 27),
    metavar="OUT IN",
    help="Two free pins, by BCM number, that a wire joins. Without this no pin is switched.",
)
@click.option("--yes", is_flag=True, help="Stop the service for the test without asking.")
def selftest(config: Path | None, source: str | None, jumper: tuple[int, int] | None, yes: bool) -> None:
    """Test this device's camera, speed, memory and pins, and print a result to post.

    It takes about a minute, for which the service is stopped. The result holds no password and no address.
    """
    from repcam.system import board

    failed = 0
    for name, text in board.facts(Path("/var")).items():
        click.echo(f"     {name}: {text}")
    for finding in _findings(config, source, jumper, yes):
        failed += bool(finding.exit_status)
        click.echo(f"{'FAIL' if finding.exit_status else 'ok  '} {finding.part}: {finding.text}")
    click.echo(f"{failed} failed." if failed else "All passed.")
    raise SystemExit(1 if failed else 0)


def _findings(
    path: Path | None, given: str | None, jumper: tuple[int, int] | None, yes: bool
) -> Iterator["Finding"]:
    from repcam.config.load import load_config
    from repcam.selftest import jumper as wire
    from repcam.selftest.counting import check_counting
    from repcam.selftest.daemon import check_daemon
    from repcam.service.checkup import Finding, attempt, check_camera, check_pins
    from repcam.service.setup import Arguments, find_source
    from repcam.system.board import is_short_of_power

    config, arguments = load_config(path), Arguments(path, source=given)
    if (source := find_source(arguments, config)).kind == "file":
        raise InputError("the source is a file, and this tests a camera; give one with --source")
    lines = wire.find_free(jumper, config.gpio) if jumper else None
    with _service_stopped(yes):
        yield (camera := attempt("camera", lambda: check_camera(arguments, config)))
        if not camera.exit_status:
            yield from check_daemon(source, config.camera)
        yield from check_counting()
        if (is_short := is_short_of_power()) is not None:
            yield Finding(
                "power",
                "too weak under load; use a better supply" if is_short else "good under load",
                is_short,
            )
        yield from check_pins(config.gpio)
        if lines:
            yield attempt("jumper", lambda: wire.check_jumper(*lines))
        else:
            click.echo("     jumper: not tried; join two free pins with a wire, and add `--jumper 23 24`")


@contextmanager
def _service_stopped(is_agreed: bool) -> Iterator[None]:
    from repcam.service.folders import SERVICE_RUNTIME, check_service_has_saved
    from repcam.system.systemd import systemctl

    if not SERVICE_RUNTIME.exists():
        yield
        return
    check_service_has_saved()
    if not is_agreed:
        click.confirm(
            "For about a minute nothing is counted, and the pins are off. Go on?", abort=True, err=True
        )
    # A lost SSH connection must not leave the service stopped.
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit(1))
    try:
        systemctl("stop", "repcam")
        yield
    finally:
        systemctl("start", "repcam")
