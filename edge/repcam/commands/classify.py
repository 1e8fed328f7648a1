"""`repcam classify`"""

from collections.abc import Iterator
from pathlib import Path

import click

from repcam.commands import videos as each
from repcam.errors import InputError


@click.command()
@click.argument("bundle", type=click.Path(path_type=Path, readable=False))
@each.argument
@each.as_json
@each.fps
@click.option("--closed-set", is_flag=True, help="Always name the nearest activity, never idle or unknown.")
@click.option(
    "--annotate",
    type=click.Path(path_type=Path),
    metavar="OUT.mp4",
    help="Also write the video with the motion, activity, cadence and count drawn in.",
)
def classify(
    bundle: Path,
    videos: tuple[str, ...],
    as_json: bool,
    fps: float | None,
    closed_set: bool,
    annotate: Path | None,
) -> None:
    """Name and count the activity in videos."""
    from zipfile import is_zipfile

    from repcam.clip.answer import classify_trace
    from repcam.clip.video import Video
    from repcam.jit.warm_up import warm_up
    from repcam.loading import load_model

    if is_zipfile(videos[-1]) and not is_zipfile(bundle):
        raise InputError(f"{bundle}: is not a bundle; give the bundle first, and then the videos")
    if annotate:
        from repcam.media import annotation

        each.check_annotation(annotate, videos)

    def answer(path: Path) -> Iterator[each.Fields]:
        video = Video(path, fps=fps, warn=each.warn)
        trace = video.trace(model.masks, model.needs_colour)
        activity, confidence, count = found = classify_trace(model, trace, closed_set=closed_set)
        if annotate:
            frames = Video(path, fps=fps, warn=lambda _: None).frames(colour=True)  # damage is named once
            annotation.write_annotation(annotate, annotation.annotate(frames, model, trace, found))
        yield {
            "activity": activity,
            "confidence": confidence,
            "cadence_hz": each.cadence(path, count.cadence_hz, video.timed),
            "count": count.cycles,
            "estimated": count.estimated,
        }

    model = load_model(bundle)
    warm_up(model)
    each.answer_each(videos, answer, as_json)
