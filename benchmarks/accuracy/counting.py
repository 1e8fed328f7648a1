"""How often the count, the cadence and the timing are right."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from benchmarks.accuracy.cycles import trimmed_ucf
from benchmarks.accuracy.lab import Figure, Lab, Seen
from benchmarks.accuracy.shots import Shot
from repcam.clip.bouts import count_cycles, find_bouts
from repcam.motion.trace import Trace
from repcam_tools import scenes

_CADENCES_HZ = (0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 4.5, 6.0, 8.0)


def _count(trace: Trace) -> int:
    return count_cycles(find_bouts(trace)).cycles


def ucf_counts(lab: Lab) -> Iterator[Figure]:
    shots, rows = zip(*trimmed_ucf(lab), strict=True)
    counts = lab.each([(_count, shot) for shot in shots])
    every = [(row["file"], count, int(row["count"])) for row, count in zip(rows, counts, strict=True)]
    untouched = [case for case in every if re.search(r"_g2\d", case[0])]
    errors = [fmean(abs(count - truth) / truth for _, count, truth in cases) for cases in (every, untouched)]
    exact = [fmean(count == truth for _, count, truth in cases) for cases in (every, untouched)]
    yield Figure(
        "ucf-counts.csv: mean relative error; exactly right",
        "0.15; 0.70",
        "{:.3f} ({:.3f}); {:.3f} ({:.3f})".format(*errors, *exact),
        [
            f"{name}: {count}, not {truth}"
            for name, count, truth in every
            if count != truth and "_g2" not in name
        ],
    )


def _machines(lab: Lab, part: int, cycles: int, drift: float) -> list[Shot]:
    """The tempo drifts either way about its mean, so the outer means are set for it to reach 0.1 and 8 Hz."""
    shots = []
    for i, hertz in enumerate(_CADENCES_HZ):
        hertz = min(max(hertz, 0.1 / (1 - drift / 2)), 8 / (1 + drift / 2))
        for j, fps in enumerate((25, 30) if hertz >= 1 else (15,)):
            seed = lab.scene_seed(part, 2 * i + j)
            scene = partial(
                scenes.machine,
                *(hertz, cycles, seed, scenes.Camera(fps=fps)),
                direction_deg=37 * seed % 360,
                drift=drift * (-1) ** (i + j),
                rest_s=max(4, 3 / hertz),
            )
            shots.append(Shot(f"machine at {hertz:.2f} Hz, {fps} fps", scene))
    return shots


def _workers(lab: Lab) -> list[Shot]:
    """Each walks in, works with a short pause, and walks out."""
    before, after = (scenes.Empty(1), scenes.WalkIn(), scenes.Stand(1.5)), (scenes.WalkOut(), scenes.Empty(4))
    return [
        Shot(name, partial(scenes.scripted, (*before, work, *after), lab.scene_seed(6, i)), (), name)
        for i, name in enumerate(scenes.ACTIVITIES)
        for work in [scenes.Work(name, 100, drift=0.3 * (-1) ** i)]
    ]


def _truth(shot: Shot) -> scenes.Bout:
    scene = shot.source()
    assert isinstance(scene, scenes.Scene)
    return scene.bouts[0]


def _share(measure: str, cases: Sequence[tuple[Shot, list[Seen]]], right: Sequence[bool]) -> Figure:
    misses = [
        f"{shot.name}: {runs} for {_truth(shot)}"
        for (shot, runs), ok in zip(cases, right, strict=True)
        if not ok
    ]
    return Figure(measure, "all", f"{sum(right)} of {len(right)}", misses)


def bouts(lab: Lab) -> Iterator[Figure]:
    drifting, steady, workers = _machines(lab, 4, 100, 0.3), _machines(lab, 5, 30, 0), _workers(lab)
    shots = drifting + workers
    counted = list(zip(shots, lab.watch(shots), strict=True))
    counted += zip(workers, lab.watch(workers, lab.guards["workshop"]), strict=True)
    right = [len(runs) == 1 and abs(runs[0].stop.count - 100) <= 1 for _, runs in counted]
    yield _share("rendered bouts of 100 cycles, tempo drifting 30%: one bout, within 1 cycle", counted, right)

    timed = list(zip(steady, lab.watch(steady), strict=True))
    right = [
        len(runs) == 1 and abs((runs[0].stop.cadence_hz or 0) * _cycle_s(shot) - 1) <= 0.02
        for shot, runs in timed
    ]
    yield _share("rendered steady bouts: cadence within 2%", timed, right)

    every = counted + timed
    right = [
        bool(runs) and 0 < runs[0].start.t - _truth(shot).start_s <= _wait_s(shot, 3) for shot, runs in every
    ]
    yield _share("the same bouts: start within 3 cycles or 3 s", every, right)
    right = [
        bool(runs) and 0 < runs[-1].stop.t - _truth(shot).end_s <= _wait_s(shot, 2) for shot, runs in every
    ]
    yield _share("the same bouts: stop within 2 cycles or 2 s", every, right)

    quick = [
        Shot(
            f"{hertz} Hz at {fps} fps",
            partial(scenes.machine, hertz, 100, lab.scene_seed(7, i), scenes.Camera(fps=fps)),
        )
        for i, (hertz, fps) in enumerate(((4, 10), (6, 15), (7, 15), (9.5, 25), (11, 25), (12, 30)))
    ]
    cases = list(zip(quick, lab.watch(quick), strict=True))
    right = [not runs or abs(sum(run.stop.count for run in runs) - 100) <= 1 for _, runs in cases]
    yield _share("rendered bouts above a third of the frame rate: no count, or the right one", cases, right)


def _cycle_s(shot: Shot) -> float:
    truth = _truth(shot)
    return (truth.end_s - truth.start_s) / truth.cycles


def _wait_s(shot: Shot, cycles: int) -> float:
    """So many cycles, at the tempo with which the bout begins (for 3) or ends (for 2), or as many seconds."""
    assert isinstance(shot.source, partial)
    work = (
        next((step for step in shot.source.args[0] if isinstance(step, scenes.Work)), None)
        if shot.activity
        else None
    )
    drift = work.drift if work else shot.source.keywords["drift"]
    return cycles * max(_cycle_s(shot) / (1 + drift / 2 * (-1 if cycles == 3 else 1)), 1)


def press(lab: Lab) -> Iterator[Figure]:
    def shot(strokes: int, number: int) -> Shot:
        scene = partial(scenes.press, strokes, lab.scene_seed(8, number), machine_seed=lab.seed)
        return Shot(f"press {number}", scene, (), "press")

    model = lab.train(lab.examples([shot(12, number) for number in range(3)]))
    (runs,) = lab.watch([shot(1000, 3)], model)
    value = f"{sum(run.stop.count for run in runs)} in {len(runs)}"
    yield Figure("a rendered press: strokes counted, in bouts", "998 to 1002 in 1", value, [str(runs)])
