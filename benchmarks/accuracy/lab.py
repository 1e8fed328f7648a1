"""What the measures share: the footage, the models, and `run` over a shot."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.accuracy.shots import Shot, filmed
from repcam.bundle.clips import Clip
from repcam.config.schema import ZoneConfig
from repcam.cycles.memory import Memory
from repcam.events import Cycle, Event, Start, Stop
from repcam.motion.trace import Trace
from repcam.pipeline import track_bouts
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, make_example
from repcam.training.train import train
from repcam_tools import scenes
from repcam_tools.training.reading import on_all_cores

KTH_ON_THE_SPOT = ("boxing", "handclapping", "handwaving")
WEIZMANN_ON_THE_SPOT = ("bend", "jack", "pjump", "wave1", "wave2")
_GROUPS = {"weizmann": r"^[a-z]+", "ucf": r"_g\d+", "kth": r"person\d+"}

_Result = TypeVar("_Result")


class Figure(NamedTuple):
    measure: str
    target: str
    value: str
    misses: Sequence[str] = ()


class Seen(NamedTuple):
    """A bout as `run` reported it."""

    start: Start
    stop: Stop
    cycles: list[Cycle]

    def __repr__(self) -> str:
        return f"{self.start.activity} x{self.stop.count} {self.start.t:.1f}-{self.stop.t:.1f}"


def total_count(bouts: Sequence[Seen]) -> int:
    return sum(bout.stop.count for bout in bouts)


def watch(
    model: Model | None, trace: Trace, cycle_s: float | None = None, memory: Memory | None = None
) -> list[Seen]:
    tracker = track_bouts(
        next(trace.samples()), ZoneConfig(name="all", cycle_s=cycle_s), model, memory=memory
    )
    events: list[Event] = [event for sample in trace.samples() for event in tracker.feed(sample)]
    events += tracker.finish("ended")
    edges = [place for place, event in enumerate(events) if not isinstance(event, Cycle)]
    return [
        Seen(start, stop, [event for event in events[first:last] if isinstance(event, Cycle)])
        for first, last in zip(edges[::2], edges[1::2], strict=True)
        if isinstance(start := events[first], Start) and isinstance(stop := events[last], Stop)
    ]


def labels(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def main_activity(bouts: Sequence[Seen]) -> str | None:
    """The one that ran longest."""
    seconds: dict[str, float] = {}
    for start, stop, _ in bouts:
        seconds[start.activity] = seconds.get(start.activity, 0) + stop.t - start.t
    return max(seconds, key=seconds.__getitem__, default=None)


@dataclass
class Lab:
    clips: Path
    recipe: Recipe
    seed: int
    hours: float
    cache: Path

    def each(self, jobs: Sequence[tuple[Callable[[Trace], _Result], Shot]]) -> list[_Result]:
        return list(on_all_cores(partial(_apply, self.cache), jobs, "Measuring"))

    def watch(self, shots: Sequence[Shot], model: Model | None = None) -> list[list[Seen]]:
        return self.each([(partial(watch, model), shot) for shot in shots])

    def examples(self, shots: Sequence[Shot]) -> list[Example]:
        return self.each([(partial(_example, shot, self.recipe), shot) for shot in shots])

    def train(self, examples: Sequence[Example]) -> Model:
        """As `build` does by default: it is not told the groups."""
        return train([e._replace(clip=e.clip._replace(group="")) for e in examples], self.recipe).model

    def filmed(self, name: str, activities: Sequence[str] = ()) -> list[Shot]:
        paths = sorted(path for path in (self.clips / name).rglob("*.*"))
        shots = [filmed(path, "".join(re.findall(_GROUPS.get(name, "$"), path.name))) for path in paths]
        return [shot for shot in shots if not activities or shot.activity in activities]

    def workshop(self, part: int, clips: int, camera: scenes.Camera, seconds: float = 12) -> list[Shot]:
        """Each `part` has its own people and rooms."""
        return [
            Shot(f"{name} {i}", partial(scenes.workshop, name, seconds, seed, camera), (), name)
            for place, name in enumerate(scenes.ACTIVITIES)
            for i in range(clips)
            for seed in [self.scene_seed(part, 10 * i + place)]
        ]

    def scene_seed(self, part: int, number: int) -> int:
        return 100_000 * self.seed + 1000 * part + number

    @cached_property
    def weizmann(self) -> list[Example]:
        return self.examples(self.filmed("weizmann"))

    @cached_property
    def ucf(self) -> list[Example]:
        return self.examples(self.filmed("ucf"))

    @cached_property
    def kth(self) -> list[Example]:
        return self.examples(self.filmed("kth", KTH_ON_THE_SPOT))

    @cached_property
    def bench_work(self) -> list[Example]:
        return self.examples(self.workshop(0, 5, scenes.Camera()))

    @cached_property
    def guards(self) -> dict[str, Model | None]:
        """The setups under which nothing may start."""
        spot = [e for e in self.weizmann if e.clip.activity in WEIZMANN_ON_THE_SPOT]
        return {
            "no bundle": None,
            "boxing alone": self.train([e for e in self.kth if e.clip.activity == "boxing"]),
            "sawing alone": self.train([e for e in self.bench_work if e.clip.activity == "sawing"]),
            "real on-the-spot": self.train(self.kth + spot),
            "workshop": self.train(self.bench_work),
        }


def _apply(cache: Path, job: tuple[Callable[[Trace], _Result], Shot]) -> _Result:
    return job[0](job[1].trace(cache))


def _example(shot: Shot, recipe: Recipe, trace: Trace) -> Example:
    return make_example(Clip(shot.name, shot.activity, trace, shot.group), recipe)
