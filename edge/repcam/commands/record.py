"""`repcam record`"""

import itertools
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from repcam.commands import options
from repcam.errors import InputError

if TYPE_CHECKING:
    from repcam.sources.frame import Frame


@click.command()
@click.argument("name")
@options.installed_config
@options.source
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="clips",
    metavar="CLIPS",
    show_default=True,
)
@click.option(
    "--clips",
    type=click.IntRange(1, 100),
    default=3,
    show_default=True,
    help="How many clips, one after another.",
)
@click.option(
    "--seconds", type=click.FloatRange(1, 600), default=10, show_default=True, help="The length of each."
)
@click.option(
    "--wait", type=click.FloatRange(0, 600), help="Seconds before the first.  [default: 5 for a camera]"
)
@click.option("--zone", metavar="ZONE", help="Keep only this zone of the picture.")
def record(
    name: str,
    config: Path | None,
    source: str | None,
    output: Path,
    clips: int,
    seconds: float,
    wait: float | None,
    zone: str | None,
) -> None:
    """Film training clips of the activity NAME with the mounted camera.

    They go to CLIPS/NAME, which is how `repcam build CLIPS` wants them. No clip is ever overwritten.
    """
    from repcam.config.load import load_config
    from repcam.events import IDLE, UNKNOWN
    from repcam.media.recording import write_clip
    from repcam.rect import WHOLE_FRAME
    from repcam.service.borrow import borrow_frames
    from repcam.service.setup import Arguments, find_source

    # The folder will be copied to a PC, which may run Windows.
    if not re.fullmatch(r'(?![. ])[^/\\:*?"<>|\x00-\x1f\ud800-\udfff]{1,64}(?<![. ])', name):
        raise InputError(f"{name!r} cannot name a folder; use up to 64 letters, digits, spaces, - and _")
    if name.casefold() in (IDLE, UNKNOWN):
        raise InputError(
            f"repcam reports `{name}` with no clips of it; record motion to turn away as _ignore"
        )
    settings = load_config(config)
    regions = {area.name: area.rect for area in settings.zones}
    if zone is not None and zone not in regions:
        raise InputError(f"--zone is {zone!r}; the zones are: {', '.join(regions)}")
    origin = find_source(Arguments(config, None, source), settings)
    if wait is None:
        wait = 0 if origin.kind == "file" else 5

    with closing(borrow_frames(origin, settings.camera, colour=True)) as frames:
        first = next(frames)
        folder = output / name
        folder.mkdir(parents=True, exist_ok=True)
        click.echo(f"{clips} clips of {seconds:g} s begin in {wait:g} s: start {name} now", err=True)
        paths = (folder / f"{name}-{number:03}.mp4" for number in itertools.count(1))
        free_paths = (path for path in paths if not path.exists())
        saved = 0
        for part in _parts(itertools.chain([first], frames), wait, seconds, clips):
            path = next(free_paths)
            try:
                write_clip(path, part, WHOLE_FRAME if zone is None else regions[zone])
            finally:
                if path.exists():
                    saved += 1
                    click.echo(path)
    if not saved:
        raise InputError(f"{origin} ends before the {wait:g} s of --wait are over")
    if saved < clips:
        click.echo(f"{origin} ended in clip {saved} of {clips}", err=True)


def _parts(
    frames: Iterator["Frame"], wait_s: float, each_s: float, count: int
) -> Iterator[Iterator["Frame"]]:
    for index, part in itertools.groupby(frames, lambda frame: (frame.t - wait_s) // each_s):
        if index >= count:
            return
        if index >= 0:
            yield part
