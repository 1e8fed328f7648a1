"""What a zone gains and risks by keeping its templates: changing jobs, small batches, and false starts."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np

from benchmarks.accuracy.cycles import Counted, labels, relative_error, trimmed_ucf
from benchmarks.accuracy.lab import Figure, Lab, total_count, watch
from benchmarks.accuracy.shots import Shot, filmed
from benchmarks.scenes.mechanisms import Slider, sliding
from repcam.cycles.memory import MOST_TEMPLATES, Kept, Memory
from repcam.motion.trace import Trace, collect, regrid
from repcam.rect import WHOLE_FRAME
from repcam_tools import scenes
from repcam_tools.cores import map_on_cores

_GRID = 30, 40
_ON_THE_SPOT = ("BodyWeightSquats", "CuttingInKitchen", "HandStandPushups", "JumpRope", "JumpingJack")
_HOURS, _JOBS_AN_HOUR = 8, 3
_BATCHES, _BATCH, _RESTS_S = 3, 8, (4, 8, 16)


def joined(parts: Sequence[Trace | float]) -> tuple[Trace, list[float]]:
    """One after another, where a number is a rest of so many seconds; and the time at which each begins."""
    samples, begins, t = [], [], 0.0
    still = next(next(part for part in parts if isinstance(part, Trace)).samples())
    for part in parts:
        begins.append(t)
        if isinstance(part, Trace):
            shift, t = t - part.times[0], t + part.duration_s
            samples += [one._replace(since=one.since + shift, t=one.t + shift) for one in part.samples()]
        else:
            times, t = np.linspace(t, t + part, round(10 * part) + 2).tolist(), t + part
            samples += [still._replace(since=a, t=b, cells=still.cells[:0]) for a, b in pairwise(times)]
    return collect(samples), begins


def random_job(seed: int) -> tuple[Shot, int]:
    """One ram, from one place, at a pace and with a stroke of this job's own; and its cycles."""
    rng = np.random.default_rng(seed)
    period_s, cycles, reach = (
        float(np.exp(rng.uniform(-0.7, 1.8))),
        int(rng.integers(8, 26)),
        rng.uniform(12, 70),
    )
    stroke_s = min(period_s, float(np.exp(rng.uniform(-0.7, 1))))
    way = (0, 0), (round(rng.uniform(0.35, 0.65) * stroke_s, 3), round(reach)), (round(stroke_s, 3), 0)
    starts_s = (1 + round(period_s + 0.002, 3) * np.arange(cycles)).tolist()
    slider = Slider(way, starts_s, (20, 10), degrees=float(rng.choice([0, 0, 30, 90])))
    return Shot(f"job {seed}", partial(sliding, [slider], 25)), cycles


def random_jobs(lab: Lab) -> Iterator[Figure]:
    shots, truths = zip(*(random_job(lab.scene_seed(10, number)) for number in range(100)), strict=True)
    fresh = [total_count(bouts) for bouts in lab.watch(shots)]
    rests_s = np.random.default_rng(lab.seed).uniform(10, 60, len(shots)).tolist()
    day, begins = joined(
        [part for shot, s in zip(shots, rests_s, strict=True) for part in (shot.trace(lab.cache), s)]
    )
    ends = [cycle.ended_t for bout in watch(None, day) for cycle in bout.cycles]
    counts = np.histogram(ends, [*begins[::2], np.inf])[0]
    cases = list(zip(shots, truths, fresh, counts, strict=True))
    for measure, misses in (
        (
            "worse than in a fresh zone",
            [case for case in cases if abs(case[3] - case[1]) > abs(case[2] - case[1])],
        ),
        ("counted wrongly", [case for case in cases if case[3] != case[1]]),
    ):
        words = [
            f"{shot.name}: {count}, and {alone} alone, for {truth}" for shot, truth, alone, count in misses
        ]
        yield Figure(f"100 rendered jobs in one zone: {measure}", "0", str(len(misses)), words)


def in_batches(activity: str, rest_s: float, seed: int) -> scenes.Scene:
    """The worker puts the tool down after each batch, and takes it up again."""
    batch = scenes.Work(activity, _BATCH), scenes.Stand(rest_s)
    return scenes.scripted([scenes.Stand(2), *batch * _BATCHES], seed)


def _repeated(rest_s: float, trace: Trace) -> int:
    return total_count(watch(None, joined([trace, rest_s] * _BATCHES)[0]))


def batches(lab: Lab) -> Iterator[Figure]:
    """What is done between two batches must not be counted, once the next one shows that the work goes on."""
    shots = [
        Shot(f"{name}, rests of {rest_s} s", partial(in_batches, name, rest_s, lab.scene_seed(11, number)))
        for number, (name, rest_s) in enumerate(product(scenes.ACTIVITIES, _RESTS_S))
    ]
    cases = [
        Counted(shot.name, total_count(bouts), _BATCHES * _BATCH)
        for shot, bouts in zip(shots, lab.watch(shots), strict=True)
    ]
    misses = [repr(case) for case in cases if case.error]
    yield Figure("rendered batches: cycles off", "0", str(sum(case.error for case in cases)), misses)
    rows = labels(lab.clips / "sets.csv")
    for rest_s in _RESTS_S:
        counts = lab.each([(partial(_repeated, rest_s), filmed(lab.clips / row["file"])) for row in rows])
        cases = [
            Counted(row["file"], count, _BATCHES * int(row["count"]))
            for row, count in zip(rows, counts, strict=True)
        ]
        yield relative_error(f"sets, played thrice with rests of {rest_s} s", "0.03", cases)


def _background(lab: Lab) -> list[Trace]:
    return [
        regrid(shot.trace(lab.cache), WHOLE_FRAME, _GRID, WHOLE_FRAME) for shot in lab.filmed("background")
    ]


def _hour(lab: Lab, hour: int) -> tuple[int, int, list[str]]:
    """The cycles counted, the true ones, and each job's part in those."""
    rng, jobs, background = np.random.default_rng([lab.seed, hour]), [], _background(lab)
    clips = [(shot, row) for shot, row in trimmed_ucf(lab, 4) if shot.activity in _ON_THE_SPOT]
    for place in rng.choice(len(clips), _JOBS_AN_HOUR, replace=False):
        shot, row = clips[place]
        trace, edges_s = (
            shot._replace(changes=()).trace(lab.cache),
            (np.array(row["cycle_bounds"].split(), int) - 0.5) / float(row["fps"]),
        )
        jobs.append((shot.name, [trace.between(*times) for times in pairwise(edges_s)]))
    parts: list[Trace | float] = []
    batches, seconds = [], 0.0
    while seconds < 3600:
        (name, cycles), size = jobs[rng.integers(len(jobs))], int(rng.integers(1, 51))
        order = rng.integers(len(cycles), size=size) if rng.random() < 0.5 else np.arange(size) % len(cycles)
        other = background[rng.integers(len(background))]
        batch, passing = [cycles[i] for i in order], other.between(other.times[0], other.times[0] + 20)
        batches.append((len(parts), name, size))
        parts += [*batch, rng.uniform(3, 30), passing, rng.uniform(3, 30)]
        seconds += sum(
            part.duration_s if isinstance(part, Trace) else part for part in parts[batches[-1][0] :]
        )
    trace, begins = joined(parts)
    ends = [cycle.ended_t for bout in watch(None, trace) for cycle in bout.cycles]
    counts = np.histogram(ends, [*(begins[first] for first, _, _ in batches), np.inf])[0]
    words = []
    for job, _ in jobs:
        got, truth = np.array(
            [(n, size) for n, (_, name, size) in zip(counts, batches, strict=True) if name == job]
        ).T
        words += [f"{job}: {got.sum()}, not {truth.sum()}"] * int(got.sum() != truth.sum())
    return len(ends), sum(size for _, _, size in batches), words


def spliced_hours(lab: Lab) -> Iterator[Figure]:
    """Batches of 1 to 50 labelled cycles, in order or drawn at random, between rests and background."""
    lab.watch(
        lab.filmed("background") + [shot for shot, _ in trimmed_ucf(lab, 4)]
    )  # traces them on all cores
    counts, truths, words = zip(*map_on_cores(partial(_hour, lab), range(_HOURS)), strict=True)
    errors = abs(np.array(counts) / truths - 1)
    misses = [one for hour in words for one in hour]
    yield Figure(
        "hours spliced from real cycles: the median hour's relative error",
        "0.005",
        f"{np.median(errors):.3f}",
        misses,
    )
    yield Figure("hours spliced from real cycles: the mean", "0.005", f"{errors.mean():.3f}")


def _learnt(trace: Trace) -> list[Kept]:
    watch(None, regrid(trace, WHOLE_FRAME, _GRID, WHOLE_FRAME), memory=(memory := Memory()))
    return memory.kept


def _starts(kept: list[Kept], trace: Trace) -> list[str]:
    memory = Memory([Kept(one.template, cycles=one.cycles) for one in kept])
    return list(map(repr, watch(None, regrid(trace, WHOLE_FRAME, _GRID, WHOLE_FRAME), memory=memory)))


def background_with_templates(lab: Lab) -> Iterator[Figure]:
    """The templates of all real work fill several zones, and each zone sees all the background."""
    rows = [row for name in ("work", "machines", "sets") for row in labels(lab.clips / f"{name}.csv")]
    learnt = lab.each([(_learnt, filmed(lab.clips / row["file"])) for row in rows if not row.get("line")])
    kept, shots = [one for some in learnt for one in some], lab.filmed("background")
    zones = -(-len(kept) // MOST_TEMPLATES)
    jobs = [(partial(_starts, kept[zone::zones]), shot) for zone in range(zones) for shot in shots]
    misses = [
        f"{shot.name}: {bout}"
        for (_, shot), bouts in zip(jobs, lab.each(jobs), strict=True)
        for bout in bouts
    ]
    yield Figure("background, with every template from real work: starts", "0", str(len(misses)), misses)
