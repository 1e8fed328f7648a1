"""`repcam count`"""

from pathlib import Path

import click

from repcam.commands import videos as each


@click.command()
@each.argument
@each.as_json
@each.fps
def count(videos: tuple[str, ...], as_json: bool, fps: float | None) -> None:
    """Count the cycles in videos. It needs no bundle."""
    from repcam.clip.bouts import find_bouts
    from repcam.clip.count import count_cycles
    from repcam.clip.video import Video
    from repcam.jit.warm_up import compile_kernels

    def answer(path: Path) -> each.Fields:
        video = Video(path, fps=fps, warn=each.warn)
        trace = video.trace([], False)
        cycles, cadence_hz, estimated = count_cycles(trace, find_bouts(trace))
        cadence_hz = each.cadence(path, cadence_hz, video.timed)
        return {"count": cycles, "cadence_hz": cadence_hz, "estimated": estimated}

    compile_kernels(None, strokes=False)
    each.answer_each(videos, answer, as_json)
