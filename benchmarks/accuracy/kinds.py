"""Rendered members of each kind of cycle, and of each kind of motion that is no work."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.lab import Figure, Lab, total_count, watch
from benchmarks.accuracy.shots import Shot
from benchmarks.scenes import mechanisms, weather
from benchmarks.scenes.mechanisms import Slider, Way, sliding
from repcam.sources.frame import Frame


class Kind(NamedTuple):
    shot: Shot
    cycles: int
    period_s: float
    cycle_s: float | None = None


def kinds(seed: int) -> list[Kind]:
    rng = np.random.default_rng(seed)

    def slider(way: Way, cycles: int, period_s: float, uneven: float = 0.0) -> Slider:
        gaps_s = period_s * (1 + uneven * rng.uniform(-1, 1, cycles - 1))
        return Slider(way, (2 + np.cumsum([0, *gaps_s])).round(3).tolist())

    def slides(name: str, fps: int, *sliders: Slider, cycle_s: float | None = None) -> Kind:
        starts_s = sliders[0].starts_s
        shot = Shot(name, partial(sliding, sliders, fps, seed))
        return Kind(shot, len(starts_s), float(np.median(np.diff(starts_s))), cycle_s)

    def turns(name: str, scene: Callable[..., Iterable[Frame]], turn_s: float, *spokes: int) -> Kind:
        return Kind(Shot(name, partial(scene, turn_s, 8, *spokes, seed=seed)), 8, turn_s)

    near = slider([(0, 0), (1.2, 40), (2.4, 0)], 10, 2.5)._replace(at=(10, 30), size=(30, 60))
    far = slider([(0, 0), (0.5, 12), (1, 0)], 22, 1.1)._replace(at=(125, 40), size=(8, 20))
    return [
        slides("ram", 30, slider(mechanisms.RAM, 90, 1 / 3.7)._replace(at=(60, 30), degrees=90)),
        slides("slow feed", 15, slider(mechanisms.FEED, 5, 25, 0.05)),
        slides("hold", 15, slider(mechanisms.HOLD, 8, 7, 0.25)),
        slides("tremble", 25, slider(mechanisms.TREMBLE, 8, 5.5, 0.1)),
        slides("any dwell", 10, slider(mechanisms.STROKE, 12, 12, 0.8)),
        slides("a stroke in two minutes", 10, slider(mechanisms.STROKE, 4, 114, 0.05)),
        slides("two minutes of motion", 10, slider([(0, 0), (50, 80), (60, 80), (100, 0)], 4, 115, 0.02)),
        slides("a small far mover", 25, near, far),
        *(
            slides(f"steps, cycle_s {s}", 10, slider(mechanisms.PACKING, 8, 15, 0.13), cycle_s=s)
            for s in (10, 15, 22)
        ),
        *(
            turns(f"{n} spokes", mechanisms.wheel, s, n)
            for s, n in ((4.0, 0), (5.0, 3), (1.2, 4), (2.5, 5), (3.0, 6))
        ),
        turns("meter", mechanisms.meter, 5.0),
        *(
            Kind(
                Shot(
                    f"leaping, {hertz} Hz at {fps} fps",
                    partial(mechanisms.leaping, hertz, 50, fps, mirrored=mirrored),
                ),
                50,
                1 / hertz,
            )
            for share, fps in ((0.16, 15), (0.28, 15), (0.2, 25), (0.235, 30), (0.31, 25))
            for mirrored in (False, True)
            for hertz in [round(share * fps * rng.uniform(0.97, 1.03), 2)]
        ),
    ]


def idle(seed: int, each: int = 6) -> list[Shot]:
    """A minute each."""
    return [
        Shot(f"{scene.__name__} {number}", partial(scene, 60, each * seed + number))
        for scene in (weather.tree, weather.bush, weather.web, weather.torn)
        for number in range(each)
    ]


def every_kind(lab: Lab) -> Iterator[Figure]:
    cases = kinds(lab.seed)
    runs = lab.each([(partial(watch, None, cycle_s=case.cycle_s), case.shot) for case in cases])
    counts = [total_count(bouts) for bouts in runs]
    misses = [
        f"{case.shot.name}: {count}, not {case.cycles}"
        for case, count in zip(cases, counts, strict=True)
        if abs(count - case.cycles) > (case.cycles > 20)
    ]
    yield Figure("rendered ram: cycles off", "1", str(abs(counts[0] - cases[0].cycles)))
    yield Figure("rendered kinds of cycle: counted wrongly", "0", str(len(misses)), misses)


def wind(lab: Lab) -> Iterator[Figure]:
    shots = idle(lab.seed)
    misses = [
        f"{shot.name}: {bout}" for shot, bouts in zip(shots, lab.watch(shots), strict=True) for bout in bouts
    ]
    yield Figure("rendered wind, webs and torn frames: starts", "0", str(len(misses)), misses)
