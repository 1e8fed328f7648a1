"""`repcam bench`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from repcam_tools.speed.race import Times

_SIZES = ("320x240", "640x480", "1280x720")
_LINES: dict[str, Callable[["Times"], float | None]] = {
    "shrink, us": lambda t: t.shrink,
    "mask and cells, us": lambda t: t.motion,
    "rhythm and count, us": lambda t: t.rhythm,
    "features and classifier, us": lambda t: t.naming,
    "LIVE PATH, us": lambda t: t.live,
    "moved or hidden, us": lambda t: t.view,
    "live path with a line, us": lambda t: t.line,
    "papers' mask and moments, us": lambda t: t.kernel,
    "best OpenCV chain for those, us": lambda t: t.chain,
    "cv2.absdiff, us": lambda t: t.absdiff,
    "OpenCV MOG2, us": lambda t: t.mog2,
    "chain / papers' kernel": lambda t: t.chain / t.kernel,
    "papers' kernel / absdiff": lambda t: t.kernel / t.absdiff,
    "live path / chain": lambda t: t.live / t.chain,
    "MOG2 / live path": lambda t: t.mog2 / t.live,
    "moved or hidden / live path": lambda t: t.view / t.live,
    "worst frame / mean": lambda t: t.worst / t.live,
    "tenfold bundle / usual": lambda t: t.live_large and t.live_large / t.live,
    "frames in a bout, %": lambda t: 100 * t.running,
    "frames a second it could hold": lambda t: 1e6 / t.live,
}


@click.command()
@click.argument("videos", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--bundle", type=click.Path(path_type=Path, readable=False), help="[default: one of 10 x 20 clips]"
)
@click.option("--size", "sizes", multiple=True, type=click.Choice(_SIZES), help="[default: all]")
@click.option(
    "--frames", default=900, show_default=True, type=click.IntRange(30), help="For each scene and size."
)
@click.option("--filters", is_flag=True, help="Time the papers' filters instead.")
def bench(
    videos: tuple[Path, ...], bundle: Path | None, sizes: tuple[str, ...], frames: int, filters: bool
) -> None:
    """Time the live path against OpenCV, on this machine.

    It runs on one thread, over rendered scenes, or else each of VIDEOS in a column of its own.
    Decoding and the camera are not in the times.
    """
    import platform

    import cv2
    import numba

    from repcam.jit.warm_up import warm_up
    from repcam.loading import load_model
    from repcam_tools.speed import footage
    from repcam_tools.speed.filters import RADIUS, filter_shares
    from repcam_tools.speed.race import race

    cv2.setNumThreads(1)
    click.echo(f"{platform.machine()}, numba {numba.__version__}, OpenCV {cv2.__version__}, one thread")
    if filters:
        for name, share in filter_shares().items():
            click.echo(f"{name} filter, radius {RADIUS}: {share:.3%} more time for a clip")
        return
    given = load_model(bundle) if bundle else None
    warm_up(given, places=True, lines=True)
    model, large = (
        (given, None) if given else footage.stand_in_models(footage.USUAL_CLIPS, 10 * footage.USUAL_CLIPS)
    )
    for size in sizes or _SIZES:
        width, height = map(int, size.split("x"))
        paint = footage.in_colour if model.needs_colour else iter
        filmed = [
            (path.stem, footage.filmed(path, width, height, frames, model.needs_colour)) for path in videos
        ]
        shots = filmed or [
            (name, paint(footage.rendered(name, width, height, frames))) for name in footage.SCENES
        ]
        columns = [race(shot, model, large) for _, shot in shots]
        heading = size if videos else f"{size}, rendered"
        click.echo(f"\n{heading:32}" + "".join(f"{name[-9:]:>10}" for name, _ in shots))
        for label, figure in _LINES.items():
            values = [value for times in columns if (value := figure(times)) is not None]
            if values:
                click.echo(
                    f"{label:32}" + "".join(f"{value:10.{2 if '/' in label else 1}f}" for value in values)
                )
