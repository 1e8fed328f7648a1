"""The demo's hall: a bench beside two machines, above an assembly station, in one endless picture."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, repeat

import numpy as np

from repcam.bundle.clips import Clip
from repcam.cycles.steps.script import Mark
from repcam.motion.trace import Trace, collect
from repcam.motion.tracer import Tracer, view_of
from repcam.rect import Rect
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes.assembly import Assembly, Slip

FPS = 15
BENCH, PRESS, FEEDER = Rect(0, 0, 0.6, 0.625), Rect(0.6, 0, 1, 0.3125), Rect(0.6, 0.3125, 1, 0.625)
STATION = Rect(0.25, 0.625, 0.75, 1)
TAUGHT, UNTAUGHT = ("sawing", "hammering"), "paint_roller"
_BENCH_CAMERA = scenes.Camera(width=384, height=400, fps=FPS)
_MACHINE_CAMERA = scenes.Camera(width=256, height=200, fps=FPS)
_STATION_CAMERA = scenes.Camera(width=640, height=240, fps=FPS)
_SLIPS: dict[int, Slip] = {2: ("left_out", 2), 6: ("twice", 1), 9: ("left_out", 1)}
_TAKES, _STOPPAGE_S = 3, 40


def pictures(seed: int) -> Iterator[np.ndarray]:
    """The worker takes turns at three jobs, the press never tires, the feeder stops every few minutes, and
    the assembler slips now and then."""
    bench = (_work([*TAUGHT, UNTAUGHT], 16 + turn % 9, 4, seed) for turn in count())
    press = (
        scenes.machine(0.4, 500, seed + 1, _MACHINE_CAMERA, direction_deg=90, drift=0.2) for _ in count()
    )
    feeder = (scenes.machine(1.1, 150, seed + 2, _MACHINE_CAMERA, rest_s=_STOPPAGE_S / 2) for _ in count())
    running = islice(chain.from_iterable(feeder), int(FPS * _STOPPAGE_S / 2), None)
    station = (Assembly(12, seed, turn + 1, steps=4, slips=_SLIPS).scene(_STATION_CAMERA) for turn in count())
    return _joined(
        chain.from_iterable(bench), chain.from_iterable(press), running, chain.from_iterable(station)
    )


def takes(seed: int) -> Iterator[Clip]:
    """As the page would record them at the bench."""
    wall, floor = _still(seed, _MACHINE_CAMERA), _still(seed, _STATION_CAMERA)
    for activity in TAUGHT:
        for take in range(_TAKES):
            bench = _work([activity], 9 + take, 1, seed)
            yield Clip(
                f"{activity}/take {take + 1}", activity, _traced(_joined(bench, wall, wall, floor), BENCH)
            )


def lesson(seed: int) -> Clip:
    """One unit at the station, with its steps marked."""
    work, wall = Assembly(1, seed, steps=4), _still(seed, _MACHINE_CAMERA)
    trace = _traced(_joined(_still(seed, _BENCH_CAMERA), wall, wall, work.scene(_STATION_CAMERA)), STATION)
    (unit,) = work.units
    cycle, steps = (unit.began_s, unit.ended_s), tuple(Mark(step.name, step.ended_s) for step in unit.steps)
    return Clip("assembly/one unit", "assembly", trace.between(*cycle), "", (cycle,), view_of(STATION), steps)


def _still(seed: int, camera: scenes.Camera) -> Iterator[Frame]:
    return repeat(next(iter(scenes.still(1, seed, camera))))


def _traced(pictures: Iterable[np.ndarray], zone: Rect) -> Trace:
    frames = (Frame(number / FPS, picture) for number, picture in enumerate(pictures))
    return collect(filter(None, map(Tracer(region=zone).feed, frames)))


def _work(activities: Sequence[str], cycles: int, rest_s: float, seed: int) -> scenes.Scene:
    steps: list[scenes.Step] = []
    for activity in activities:
        steps += [scenes.Stand(rest_s), scenes.Work(activity, cycles), scenes.Stand(rest_s / 2)]
    return scenes.scripted(steps, seed, _BENCH_CAMERA)


def _joined(*places: Iterable[Frame]) -> Iterator[np.ndarray]:
    for bench, press, feeder, station in zip(*places, strict=False):
        yield np.vstack([np.hstack([bench.luma, np.vstack([press.luma, feeder.luma])]), station.luma])
