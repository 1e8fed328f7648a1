"""`repcam count`"""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import click

from repcam.commands import options
from repcam.commands import videos as each
from repcam.errors import InputError


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, type=click.Path(readable=False))
@each.as_json
@each.fps
@options.config
@click.option(
    "--annotate",
    type=click.Path(path_type=Path),
    metavar="OUT.mp4",
    help="Also write the video with each cycle of each zone marked.",
)
def count(
    videos: tuple[str, ...], as_json: bool, fps: float | None, config: Path | None, annotate: Path | None
) -> None:
    """Count the cycles in videos. It needs no bundle.

    With --config or --annotate it counts as `run` does, a line for each zone, but switches and publishes
    nothing. VIDEO may then be left out if the config's source is a file.
    """
    videos = videos or (_source_file(config),)
    if annotate:
        each.check_annotation(annotate, videos)
    each.answer_each(videos, _by_zone(config, fps, annotate) if config or annotate else _whole(fps), as_json)


def _source_file(config: Path | None) -> str:
    from repcam.config.load import load_config
    from repcam.service.setup import Arguments, find_source

    if (source := find_source(Arguments(config), load_config(config))).kind != "file":
        raise InputError("give a video to count; `repcam run` watches a camera")
    return source.address


def _whole(fps: float | None) -> Callable[[Path], Iterator[each.Fields]]:
    from repcam.clip.bouts import count_cycles, find_bouts
    from repcam.clip.video import Video
    from repcam.jit.warm_up import warm_up

    def answer(path: Path) -> Iterator[each.Fields]:
        video = Video(path, fps=fps, warn=each.warn)
        trace = video.trace([], False)
        cycles, cadence_hz, estimated = count_cycles(find_bouts(trace))
        cadence_hz = each.cadence(path, cadence_hz, video.timed)
        yield {"count": cycles, "cadence_hz": cadence_hz, "estimated": estimated}

    warm_up(None)
    return answer


def _by_zone(
    config_path: Path | None, fps: float | None, annotate: Path | None
) -> Callable[[Path], Iterator[each.Fields]]:
    from repcam.config.load import load_config
    from repcam.service.replay import count_zones
    from repcam.service.setup import Arguments, load_bundles
    from repcam.sources.file import read_video

    config, models = load_bundles(Arguments(config_path), load_config(config_path))
    fps = fps or config.camera.file_fps

    def answer(path: Path) -> Iterator[each.Fields]:
        frames = read_video(path, colour=models.needs_colour, fps=fps, warn=each.warn)
        if not (first := next(frames)).timed:
            each.warn(f"{path}: states no frame rate, so its times and `cycle_s` are a guess; give --fps")
        counts = count_zones(chain([first], frames), config, models)
        if annotate:
            from repcam.media.annotation import write_annotation
            from repcam.media.cycle_marks import mark_cycles

            frames = read_video(path, colour=True, fps=fps, warn=lambda _: None)
            write_annotation(annotate, mark_cycles(frames, {z: counts[z.name].cycles for z in config.zones}))
        for name, found in counts.items():
            yield {
                "zone": name,
                "count": len(found.cycles),
                "cadence_hz": found.cadence_hz,
                "estimated": False,
                "bouts": len(found.bouts),
                "totals": found.totals,
            }

    models.warm_up(config)
    return answer
