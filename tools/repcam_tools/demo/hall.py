"""The demo's hall: a bench beside two machines, in one endless picture."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, repeat

import numpy as np

from repcam.bundle.clips import Clip
from repcam.motion.trace import collect
from repcam.motion.tracer import Tracer
from repcam.rect import Rect
from repcam.sources.frame import Frame
from repcam_tools import scenes

FPS = 15
BENCH, PRESS, FEEDER = Rect(0, 0, 0.6, 1), Rect(0.6, 0, 1, 0.5), Rect(0.6, 0.5, 1, 1)
TAUGHT, UNTAUGHT = ("sawing", "hammering"), "paint_roller"
_BENCH_CAMERA = scenes.Camera(width=384, height=400, fps=FPS)
_MACHINE_CAMERA = scenes.Camera(width=256, height=200, fps=FPS)
_TAKES, _STOPPAGE_S = 3, 40


def pictures(seed: int) -> Iterator[np.ndarray]:
    """The worker takes turns at three jobs, the press never tires, and the feeder stops every few minutes."""
    bench = (_work([*TAUGHT, UNTAUGHT], 16 + turn % 9, 4, seed) for turn in count())
    press = (
        scenes.machine(0.4, 500, seed + 1, _MACHINE_CAMERA, direction_deg=90, drift=0.2) for _ in count()
    )
    feeder = (scenes.machine(1.1, 150, seed + 2, _MACHINE_CAMERA, rest_s=_STOPPAGE_S / 2) for _ in count())
    running = islice(chain.from_iterable(feeder), int(FPS * _STOPPAGE_S / 2), None)
    return _joined(chain.from_iterable(bench), chain.from_iterable(press), running)


def takes(seed: int) -> Iterator[Clip]:
    """As the page would record them at the bench."""
    wall = next(iter(scenes.still(1, seed, _MACHINE_CAMERA)))
    for activity in TAUGHT:
        for take in range(_TAKES):
            bench = _work([activity], 9 + take, 1, seed)
            joined = _joined(bench, repeat(wall), repeat(wall))
            frames = (Frame(number / FPS, picture) for number, picture in enumerate(joined))
            trace = collect(filter(None, map(Tracer(region=BENCH).feed, frames)))
            yield Clip(f"{activity}/take {take + 1}", activity, trace)


def _work(activities: Sequence[str], cycles: int, rest_s: float, seed: int) -> scenes.Scene:
    steps: list[scenes.Step] = []
    for activity in activities:
        steps += [scenes.Stand(rest_s), scenes.Work(activity, cycles), scenes.Stand(rest_s / 2)]
    return scenes.scripted(steps, seed, _BENCH_CAMERA)


def _joined(bench: Iterable[Frame], press: Iterable[Frame], feeder: Iterable[Frame]) -> Iterator[np.ndarray]:
    for left, upper, lower in zip(bench, press, feeder, strict=False):
        yield np.hstack([left.luma, np.vstack([upper.luma, lower.luma])])
