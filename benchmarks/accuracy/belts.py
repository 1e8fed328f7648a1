"""Counts over a line. No trace keeps the strip along a line, so these read the frames."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchmarks.accuracy.cycles import Counted
from benchmarks.accuracy.lab import Figure, Lab, labels
from repcam.config.schema import Config, ZoneConfig
from repcam.motion.strip import Line
from repcam.service.replay import count_zones
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from repcam_tools.scenes import shapes
from repcam_tools.scenes.belt import Belt
from repcam_tools.scenes.randomness import stream
from repcam_tools.training.reading import on_all_cores

_TALL, _SHORT = (0.5, 0, 0.5, 1), (0.5, 0.32, 0.5, 0.8)
_CASES = {
    "belt_even": (_TALL, 20),
    "belt_uneven": (_TALL, 20),
    "belt_dense": (_TALL, 40),
    "plant/belt_indexing": (_SHORT, 12),
    "plant/belt_backed_up": (_SHORT, 14),
    "plant/belt_abreast": (_SHORT, 30),
}
_BESIDE = -0.03, -0.015, 0.015, 0.03
_KINDS = {
    "unlike items apart": Belt(items=10, unlike=True, uneven=True),
    "like items in three lanes": Belt(items=8, lanes=3, uneven=True),
    "unlike items in two lanes": Belt(items=8, lanes=2, unlike=True, uneven=True),
    "a dense row of bottles": Belt(items=40, gap=0, shape=shapes.bottle, size=0.5),
    "unlike items that touch": Belt(items=20, gap=0, unlike=True),
}
_SCENES, _LAPS = 10, 5  # of each rendered kind, and of each real clip


def _count(frames: Iterable[Frame], line: Line, since_s: float = 0, until_s: float = math.inf) -> int:
    """The items that left the line in this time, and went the way of most."""
    cycles = count_zones(frames, Config(zones=(ZoneConfig(name="belt", line=line),)), {})["belt"].cycles
    return max(
        Counter(one.activity for one in cycles if since_s <= one.ended_t <= until_s).values(), default=0
    )


def _line(row: dict[str, str]) -> Line:
    x1, y1, x2, y2 = map(float, row["line"].split())
    return x1, y1, x2, y2


def _labelled(lab: Lab, row: dict[str, str]) -> Iterator[Frame]:
    frames = read_video(lab.clips / row["file"])
    return (frame for frame in frames if float(row["start_s"]) <= frame.t <= float(row["end_s"]))


def _in_laps(lab: Lab, row: dict[str, str]) -> Counted:
    """A background can go wrong slowly, which a clip of seconds does not show."""
    lap_s = float(row["end_s"]) - float(row["start_s"]) + 0.04
    frames = (one._replace(t=one.t + lap * lap_s) for lap in range(_LAPS) for one in _labelled(lab, row))
    return Counted(row["file"], _count(frames, _line(row)), _LAPS * int(row["count"]))


def belts(lab: Lab) -> Iterator[Figure]:
    def counted(row: dict[str, str], shift: float) -> Counted:
        x1, y1, x2, y2 = _line(row)
        right, down = (shift, 0.0) if x1 == x2 else (0.0, shift)
        line, times_s = (x1 + right, y1 + down, x2 + right, y2 + down), (row["start_s"], row["end_s"])
        count = _count(read_video(lab.clips / row["file"]), line, *map(float, times_s))
        return Counted(row["file"], count, int(row["count"]))

    def begun(row: dict[str, str]) -> Counted:
        return Counted(row["file"], _count(_labelled(lab, row), _line(row)), int(row["count"]))

    rows = [row for name in ("machines", "work") for row in labels(lab.clips / f"{name}.csv") if row["line"]]
    for name, shifts in ("their lines", (0,)), ("four lines up to 3% beside each", _BESIDE):
        real = [counted(row, shift) for row in rows for shift in shifts]
        misses = [repr(case) for case in real if case.error > max(1, 0.03 * case.truth)]
        yield Figure(f"belts, with {name}: off by more than one and 3%", "0", str(len(misses)), misses)
    laps = [_in_laps(lab, row) for row in rows if row["camera"] == "fixed"]
    for name, real in (
        ("begun at their labels", [*map(begun, rows)]),
        ("from fixed cameras, played five times over", laps),
    ):
        misses = [repr(case) for case in real if case.error > max(1, 0.03 * case.truth)]
        yield Figure(f"belts, {name}: off by more than one and 3%", "0", str(len(misses)), misses)
    cases = [
        Counted(name, _count(read_video(lab.clips.parent / f"cases/{name}.mp4"), line), truth)
        for name, (line, truth) in _CASES.items()
    ]
    misses = [repr(case) for case in cases if case.error]
    yield Figure("cases' belts, with a line: counted wrongly", "0", str(len(misses)), misses)


def _rendered(belt: Belt) -> Counted:
    rng = stream(belt.seed, "layout")
    belt = replace(belt, speed=rng.uniform(0.2, 0.7), direction_deg=rng.uniform(0, 360))
    return Counted(f"seed {belt.seed}", _count(belt.scene(), belt.line()), belt.items * belt.lanes)


def rendered_belts(lab: Lab) -> Iterator[Figure]:
    for name, kind in _KINDS.items():
        jobs = [replace(kind, seed=lab.scene_seed(0, number)) for number in range(_SCENES)]
        cases = list(on_all_cores(_rendered, jobs, "Measuring"))
        error = sum(case.error for case in cases) / sum(case.truth for case in cases)
        misses = [repr(case) for case in cases if case.error]
        yield Figure(f"rendered belts, {name}: relative error", "0.03", f"{error:.3f}", misses)
