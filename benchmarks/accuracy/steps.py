"""Steps, left-out steps and odd cycles, as the daemon gives them."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from benchmarks.accuracy.cycles import in_the_window
from benchmarks.accuracy.lab import Figure, Lab, Seen, labels, watch
from benchmarks.accuracy.shots import Shot, filmed, without
from repcam.bundle.clips import Clip
from repcam.cycles.steps.script import Mark
from repcam.events import Cycle
from repcam.motion.trace import Trace
from repcam.pipeline import Pipeline
from repcam.recognition.model import Model
from repcam.recognition.recipe import DEFAULT
from repcam.training.examples import make_example
from repcam.training.train import train
from repcam_tools import scenes
from repcam_tools.scenes.assembly import Assembly, DoneStep, Slip, Unit
from repcam_tools.scenes.randomness import stream

_BENCHES, _UNITS = 10, 24
_SLIPS = "left_out", "left_out", "left_out", "twice", "twice", "swapped", "wait"
_CAMERA = scenes.Camera(fps=15)


def shown_with_steps(trace: Trace, unit: Unit, *, has_steps: bool = True) -> Model:
    """As `teach` makes it."""
    cycle, steps = (unit.began_s, unit.ended_s), tuple(Mark(one.name, one.ended_s) for one in unit.steps)
    clip = Clip("unit", "unit", trace.between(*cycle), cycles=(cycle,), steps=steps * has_steps)
    return train([make_example(clip, DEFAULT)], DEFAULT).model


def _cycles(bouts: Sequence[Seen]) -> list[Cycle]:
    return [cycle for bout in bouts for cycle in bout.cycles]


def _scored(cycles: Sequence[Cycle], units: Sequence[Unit], names: Sequence[str]) -> Counter[str]:
    """Each unit goes with the cycle that ends nearest to it. Steps are scored if they have `names`."""
    sums = Counter({"units": len(units), "off": abs(len(cycles) - len(units))})
    for unit, began_s in zip(units, [units[0].began_s, *(one.ended_s for one in units)], strict=False):
        sums["slips"] += (has_slip := bool(unit.slip and unit.slip[0] != "wait"))
        lacking = set(names) - {step.name for step in unit.steps}
        sums.update(steps=len(unit.steps) * bool(names), lacking=len(lacking))
        if cycle := min(cycles, key=lambda one: abs(one.ended_t - unit.ended_s), default=None):
            sums["timed"] += abs(cycle.ended_t - cycle.began_t - (unit.ended_s - began_s)) <= 1
            sums.update(caught=has_slip and cycle.odd, blamed=cycle.odd and not unit.slip)
            said, found = set(cycle.inside.left_out), cycle.inside.steps or ()
            sums.update(named=len(said & lacking), false=len(said - lacking))
            for step in unit.steps:
                sums["ends"] += any(
                    one.name == step.name and abs(one.ended_t - step.ended_s) <= 0.5 for one in found
                )
    return sums


def _of_steps(name: str, sums: Counter[str], most_false: str) -> Iterator[Figure]:
    yield Figure(f"{name}: units off", "0", str(sums["off"]))
    yield Figure(
        f"{name}: share of {sums['steps']:,} steps' ends over 0.5 s off",
        "0.1",
        f"{1 - sums['ends'] / sums['steps']:.3f}",
    )
    yield Figure(
        f"{name}: of {sums['lacking']} left-out steps, not named", "0", str(sums["lacking"] - sums["named"])
    )
    yield Figure(f"{name}: steps falsely named as left out", most_false, str(sums["false"]))


def _of_odd(name: str, sums: Counter[str], benches: int = 1) -> Iterator[Figure]:
    yield Figure(f"{name}: units off", "0", str(sums["off"]))
    yield Figure(
        f"{name}: of {sums['units']} durations, over 1 s off",
        str(2 * benches),
        str(sums["units"] - sums["timed"]),
    )
    yield Figure(
        f"{name}: of {sums['slips']} units with a slip, not odd", "0", str(sums["slips"] - sums["caught"])
    )
    yield Figure(f"{name}: other units odd, but for a long wait", "0", str(sums["blamed"]))


def cases_with_steps(lab: Lab) -> Iterator[Figure]:
    """Rendered scenes that lie beside the clips, in `cases/plant`."""
    folder = lab.clips.parent / "cases/plant"
    station, lesson, rough, shallow = (
        filmed(folder / f"{name}.mp4").trace(lab.cache)
        for name in ("station", "station_lesson", "bench_rough", "shallow")
    )
    units, (shown, *_) = (
        [
            Unit([DoneStep(*step.values()) for step in one["steps"]], None)
            for one in json.loads((folder / name).read_text())
        ]
        for name in ("station.json", "station_lesson.json")
    )
    cycles = _cycles(watch(shown_with_steps(lesson, shown), station))
    yield from _of_steps("station.mp4", _scored(cycles, units, [step.name for step in shown.steps]), "1")

    slips: dict[str, Slip | None] = {"ok": None, "wait": ("wait", 0)}
    units = [
        Unit(
            [DoneStep("", one["began_t"], one["began_t"] + one["duration_s"])],
            slips.get(one["kind"], ("twice", 0)),
        )
        for one in json.loads((folder / "bench_rough.json").read_text())
    ]
    yield from _of_odd("bench_rough.mp4, cycle_s 25", _scored(_cycles(watch(None, rough, 25)), units, ()))
    cycles = _cycles(watch(None, shallow))
    wrong = {one.count for one in cycles if one.odd} ^ {4, 8, 11}
    yield Figure("shallow.mp4: reps off, or judged wrongly", "0", str(abs(len(cycles) - 12) + len(wrong)))


def _bench(layout: int, is_lesson: bool) -> Assembly:
    rng, steps, variation = stream(layout, "slips"), 4 + layout % 5, (0.25, 0.4)[layout % 2]
    if is_lesson:
        return Assembly(1, layout, layout + 500, steps=steps, variation=variation)
    places = rng.choice(range(3, _UNITS), len(_SLIPS), replace=False).tolist()
    slips = {
        at: (kind, int(rng.integers(steps - (kind == "swapped"))))
        for at, kind in zip(places, _SLIPS, strict=True)
    }
    return Assembly(_UNITS, layout, layout, steps=steps, slips=slips, variation=variation)  # type: ignore[arg-type]


def _film(layout: int, is_lesson: bool) -> scenes.Scene:
    return _bench(layout, is_lesson).scene(_CAMERA)


def _at_bench(layout: int, lesson: Trace, trace: Trace) -> tuple[Counter[str], ...]:
    (shown,), units = _bench(layout, True).units, _bench(layout, False).units
    return (
        _scored(
            _cycles(watch(shown_with_steps(lesson, shown), trace)), units, [one.name for one in shown.steps]
        ),
        _scored(_cycles(watch(None, trace, shown.ended_s - shown.began_s)), units, ()),
    )


def benches(lab: Lab) -> Iterator[Figure]:
    jobs = []
    for layout in (lab.scene_seed(20, number) for number in range(_BENCHES)):
        lesson, work = (Shot(str(layout), partial(_film, layout, is_lesson)) for is_lesson in (True, False))
        jobs.append((partial(_at_bench, layout, lesson.trace(lab.cache)), work))
    shown, unaided = (sum(one, Counter[str]()) for one in zip(*lab.each(jobs), strict=True))
    yield from _of_steps("rendered benches, one cycle shown", shown, str(_BENCHES))
    yield from list(_of_odd("rendered benches, one cycle shown", shown, _BENCHES))[1:]
    yield from _of_odd("rendered benches, cycle_s alone", unaided, _BENCHES)


def cut_cycles(lab: Lab) -> Iterator[Figure]:
    """Each clip that is counted rightly loses the middle third of its middle cycle, as that was counted."""
    rows = [
        row for name in ("work", "sets") for row in labels(lab.clips / f"{name}.csv") if not row.get("line")
    ]
    shots, cuts = [filmed(lab.clips / row["file"]) for row in rows], []
    for row, shot, bouts in zip(rows, shots, lab.watch(shots), strict=True):
        if not in_the_window(row, bouts).error:
            cycle = (cycles := _cycles(bouts))[len(cycles) // 2]
            began_s, ended_s = (
                round(cycle.began_t + (cycle.ended_t - cycle.began_t) * n / 3, 3) for n in (1, 2)
            )
            cuts.append((began_s, shot.changed("cut", without, began_s=began_s, ended_s=ended_s)))
    misses, others = [], []
    for (at_s, shot), bouts in zip(cuts, lab.watch([shot for _, shot in cuts]), strict=True):
        own = next((one for one in _cycles(bouts) if one.began_t <= at_s < one.ended_t), None)
        misses += [] if own and own.odd else [f"{shot.name}: {'usual' if own else 'not counted'}"]
        others += [one.odd for one in _cycles(bouts) if one is not own]
    yield Figure(
        "work and sets, a cycle cut short: share not odd",
        "0.2",
        f"{len(misses) / len(cuts):.3f}",
        [f"of {len(cuts)}", *misses],
    )
    yield Figure(
        "work and sets, a cycle cut short: share of the others odd",
        "0.05",
        f"{sum(others) / len(others):.3f}",
    )


def cost_of_steps(lab: Lab) -> Iterator[Figure]:
    """Frame in to event out, with the look for a slip that `odd_alarm` adds. The least of five tries."""
    layout = lab.scene_seed(21, 0)
    work = Assembly(5, layout, steps=8)
    frames, lesson = list(work.scene()), Shot("lesson", partial(_whole, 1, layout)).trace(lab.cache)
    with_steps, plain = (shown_with_steps(lesson, work.units[0], has_steps=has) for has in (True, False))
    seconds: dict[str, list[float]] = {"steps": [], "the same cycle with none": [], "no bundle": []}
    for _ in range(5):
        for times, model in zip(seconds.values(), (with_steps, plain, None), strict=True):
            pipeline, began_at = Pipeline(model), time.process_time()
            for last, frame in pairwise(frames):
                pipeline.feed(frame)
                if int(10 * frame.t) > int(10 * last.t) and model is with_steps:
                    pipeline.has_slipped(frame.t)
            times.append(time.process_time() - began_at)
    for name in list(seconds)[1:]:
        yield Figure(
            f"the live path with eight steps, against {name}",
            "1.3",
            f"{min(seconds['steps']) / min(seconds[name]):.2f}",
        )


def _whole(units: int, layout: int) -> scenes.Scene:
    return Assembly(units, layout, steps=8).scene()
