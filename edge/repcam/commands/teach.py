"""`repcam teach`"""

import re
from pathlib import Path

import click

from repcam.commands import options
from repcam.commands import videos as each
from repcam.errors import InputError

_SECONDS = r"\s*([0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)\s*s?\s*"


@click.command()
@click.argument("video", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--cycle",
    "spans",
    multiple=True,
    required=True,
    metavar="FROM-TO",
    help="One whole cycle, in seconds of the video, such as 3.2-7.5. Two or three are better.",
)
@click.option(
    "--steps",
    metavar="NAME=END,...",
    help="Divide the first --cycle: each step's name, and the second of the video at which it ends.",
)
@click.option("--name", required=True, help="Of the activity.")
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path, readable=False), metavar="FILE"
)
@click.option("--add", is_flag=True, help="Add to the bundle FILE.")
@options.config
@click.option("--zone", metavar="NAME", help="The config's zone that will count it.")
@each.fps
def teach(
    video: Path,
    spans: tuple[str, ...],
    steps: str | None,
    name: str,
    output: Path,
    add: bool,
    config: Path | None,
    zone: str | None,
    fps: float | None,
) -> None:
    """Write a bundle that counts cycles like those you mark in a video from the mounted camera."""
    from repcam.bundle.clips import read_clips
    from repcam.bundle.keeping import keep_old_bundle
    from repcam.bundle.write import check_writable, write_bundle
    from repcam.config.load import load_config
    from repcam.jit.warm_up import compile_kernels
    from repcam.recognition.model import activity_name
    from repcam.recognition.recipe import DEFAULT
    from repcam.training.examples import make_example
    from repcam.training.lessons import with_lesson
    from repcam.training.marks import checked_steps
    from repcam.training.shown import counted_again, read_lesson
    from repcam.training.train import train

    cycles, settings = sorted(map(_span, spans)), load_config(config)
    marks = () if steps is None else checked_steps(_span(spans[0]), _steps(steps))
    if marks and cycles[0] != _span(spans[0]):
        raise InputError(
            "--steps divides the first --cycle, which must also be the earliest; give that first"
        )
    zones = {one.name: one for one in settings.zones}
    if zone is not None and not config:
        raise InputError("--zone needs --config, the file that has the zone")
    if not (place := zones.get(zone) if zone is not None else settings.zones[0] if len(zones) == 1 else None):
        raise InputError(f"{config}: give --zone, and one of its zones: {', '.join(zones)}")
    if place.line:
        raise InputError(f"{config}: zone {place.name} has a `line`, and takes no bundle; remove that")
    check_writable(output)
    recipe, clips = read_clips(output) if add else (DEFAULT, [])
    activity = activity_name(name, (clip.activity for clip in clips))
    compile_kernels(recipe)
    ignore, fps = [area.rect for area in settings.ignore], fps or settings.camera.file_fps
    lesson = read_lesson(video, activity, cycles, recipe, place.rect, ignore, fps, marks)
    clips = with_lesson(clips, lesson)
    model = train([make_example(clip, recipe) for clip in clips], recipe).model
    kept = None if add else keep_old_bundle(output, clips)
    write_bundle(output, model, None, recipe, clips)
    click.echo(f"Wrote {output}, which knows {', '.join(model.classes)}.")
    if kept:
        click.echo(kept, err=True)
    if (counted := counted_again(video, lesson, model, place, ignore, fps)) < len(cycles):
        each.warn(
            f"in {video.name} itself the bundle counts {counted} of the {len(cycles)} marked; "
            "teach it again with more cycles in a row, each marked at the same point"
        )


def _steps(text: str) -> list[tuple[str, float]]:
    """A name is followed by `=`, so a comma before digits alone is a decimal one."""
    steps, rest = list[tuple[str, float]](), text.strip()
    while rest or not steps:
        if not (found := re.match(f"([^=,;]*)={_SECONDS}(?:[,;]|$)(?![^=]+$)", rest)):
            raise InputError(
                f"--steps {rest[:40]!r}: give each name with its end in seconds, such as pick=4.5,fit=7.5"
            )
        steps.append((found[1], float(found[2].replace(",", "."))))
        rest = rest[found.end() :].strip()
    return steps


def _span(text: str) -> tuple[float, float]:
    if not (found := re.fullmatch(f"{_SECONDS}[-\N{EN DASH}]{_SECONDS}", text)):
        raise InputError(f"--cycle {text!r}: give its beginning and end in seconds, such as 3.2-7.5")
    began_s, ended_s = (float(number.replace(",", ".")) for number in found.groups())
    if began_s >= ended_s:
        raise InputError(f"--cycle {text!r}: must end after it begins")
    return began_s, ended_s
