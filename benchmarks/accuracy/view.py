"""Whether a moved camera and a hidden machine are told, and nothing else is taken for one."""

import logging
import math
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.lab import Figure, Lab, labels
from benchmarks.scenes.mishaps import behind_a_pallet, knocked
from benchmarks.scenes.nuisances import NUISANCES
from repcam.config.schema import Config, ZoneConfig
from repcam.events import Cycle
from repcam.rect import WHOLE_FRAME, Rect
from repcam.service.health import CameraHealth
from repcam.service.watch import Watch
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from repcam.view.pose import Pose
from repcam_tools.scenes.alterations import copied
from repcam_tools.scenes.randomness import stream
from repcam_tools.training.reading import on_all_cores

_KNOCKED_S, _WATCHED_S, _NEAR = 6.0, 11.0, 0.03
_MIDDLE = Rect(0.3, 0.3, 0.7, 0.7)
_LEAST_CYCLES, _PALLET_S = 7, 5.0
_TIMED = "light_switched_on", "infrared", "someone_crossing"


class Watched(NamedTuple):
    cycles: list[Cycle]
    is_moved: bool
    hidden_s: float
    """After the last cycle."""
    pose: Pose


def watched(frames: Iterable[Frame], area: Rect = WHOLE_FRAME) -> Watched:
    logging.disable()
    watch, cycles, is_moved, hidden = Watch(CameraHealth(0)), [], False, []
    watch.configure(Config(zones=(ZoneConfig(*area, name="a"),)), {})
    for frame in frames:
        cycles += [event for event in watch.see(frame) if isinstance(event, Cycle)]
        is_moved |= watch.health.state == "moved"
        hidden += [frame.t] * watch.views()["a"].hidden
    return Watched(cycles, is_moved, hidden[-1] - hidden[0] if hidden else 0, watch.sights.bearings.pose)


def _first(path: Path, seconds: float) -> Iterator[Frame]:
    return takewhile(lambda frame: frame.t < seconds, read_video(path))


def _is_doubted(job: tuple[Path, str | None, int]) -> bool:
    path, name, seed = job
    moment = {"at_s": _KNOCKED_S} if name in _TIMED else {}
    seen = watched(NUISANCES[name](_first(path, _WATCHED_S), seed, **moment) if name else read_video(path))
    return seen.is_moved or seen.hidden_s > 0


def _is_told(job: tuple[Path, float, float, int]) -> bool:
    """Followed, or else taken for moved."""
    path, shift, roll_deg, seed = job
    way = stream(seed, path.name).uniform(0, math.tau)
    right, down, roll = shift * math.cos(way), shift * math.sin(way), math.radians(roll_deg)
    seen = watched(knocked(_first(path, _WATCHED_S), _KNOCKED_S, right, down, roll_deg), _MIDDLE)
    return seen.is_moved or seen.pose.distance(Pose(right, down, math.cos(roll) - 1, -roll)) < _NEAR


def _hidden(job: tuple[Path, int]) -> tuple[bool, bool | None]:
    """As it is; and with a pallet before the motion from its last cycle but one on, if it has enough."""
    path, seed = job
    frames = [copied(frame, frame.t) for frame in read_video(path)]
    if len((plain := watched(frames)).cycles) < _LEAST_CYCLES or plain.is_moved:
        return plain.hidden_s > 0, None
    before = [frame for frame in frames if frame.t < plain.cycles[-2].t]
    times = [before[-1].t + number / 25 for number in range(1, round(25 * _PALLET_S))]
    stopped = [*before, *(before[-1]._replace(t=t) for t in times)]
    seen = watched(behind_a_pallet(stopped, Rect(0.15, 0.1, 0.85, 0.9), times[0], math.inf, seed))
    return plain.hidden_s > 0, seen.hidden_s > 0


def view(lab: Lab) -> Iterator[Figure]:
    paths = sorted((lab.clips / "background").iterdir())
    doubted = [
        path.name
        for path, is_so in zip(
            paths, on_all_cores(_is_doubted, [(p, None, 0) for p in paths], "Measuring"), strict=True
        )
        if is_so
    ]
    yield Figure("background: clips taken for moved or hidden", "0", str(len(doubted)), doubted)
    long = [
        lab.clips / row["file"]
        for row in labels(lab.clips / "background.csv")
        if float(row["seconds"]) > _WATCHED_S
    ]
    names = list(NUISANCES)
    spoilt = [
        (path, names[(4 * place + n) % len(names)], lab.seed + place)
        for place, path in enumerate(long)
        for n in range(4)
    ]
    misses = [
        f"{job[0].name}, {job[1]}"
        for job, is_so in zip(spoilt, on_all_cores(_is_doubted, spoilt, "Measuring"), strict=True)
        if is_so
    ]
    yield Figure(
        f"background under nuisances, {len(spoilt)} runs: taken for moved or hidden",
        "0",
        str(len(misses)),
        misses,
    )
    for name, shift, roll_deg in ("7%", 0.07, 0), ("12% and 3°", 0.12, 3), ("34%", 0.34, 0), ("15°", 0, 15):
        jobs = [(path, shift, roll_deg, lab.seed) for path in long]
        misses = [
            job[0].name
            for job, is_so in zip(jobs, on_all_cores(_is_told, jobs, "Measuring"), strict=True)
            if not is_so
        ]
        yield Figure(
            f"background, {len(jobs)} clips knocked by {name}: not told within 5 s",
            "0",
            str(len(misses)),
            misses,
        )
    paths = [
        lab.clips / row["file"]
        for name in ("sets", "work", "machines")
        for row in labels(lab.clips / f"{name}.csv")
    ]
    found = dict(
        zip(paths, on_all_cores(_hidden, [(path, lab.seed) for path in paths], "Measuring"), strict=True)
    )
    misses = [path.name for path, (is_hidden, _) in found.items() if is_hidden]
    yield Figure("sets, work and machines: clips taken for hidden", "0", str(len(misses)), misses)
    tried = {path: is_hidden for path, (_, is_hidden) in found.items() if is_hidden is not None}
    misses = [path.name for path, is_hidden in tried.items() if not is_hidden]
    yield Figure(
        f"{len(tried)} of those behind a rendered pallet: not taken for hidden", "0", str(len(misses)), misses
    )
