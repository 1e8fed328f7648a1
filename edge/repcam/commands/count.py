"""`repcam count`"""

from pathlib import Path

import click

from repcam.commands import videos as each


@click.command()
@each.argument
@each.as_json
def count(videos: tuple[str, ...], as_json: bool) -> None:
    """Count the cycles in videos. It needs no bundle."""
    from repcam.clip.answer import trace_video
    from repcam.clip.bouts import find_bouts
    from repcam.clip.count import count_cycles
    from repcam.jit.warm_up import compile_kernels

    def answer(path: Path) -> each.Fields:
        trace = trace_video(path, [], False)
        cycles, cadence_hz, estimated = count_cycles(trace, find_bouts(trace))
        return {"count": cycles, "cadence_hz": cadence_hz, "estimated": estimated}

    compile_kernels(None, strokes=False)
    each.answer_each(videos, answer, as_json)
