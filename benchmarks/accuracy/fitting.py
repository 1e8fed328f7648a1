"""Fits the weights of the search's two scores, and prints them for `repcam/cycles/parameters.py`.

Every hypothesis that the search makes is recorded, and none is kept. This is multiple-instance logistic
regression: in a clip of work the best hypothesis of the true period should score above 0, early and late, and
in each minute of anything else every one should score below it.
"""

import math
import os
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy.optimize import minimize

from benchmarks.accuracy import kinds
from benchmarks.accuracy.cycles import trimmed_ucf
from benchmarks.accuracy.lab import KTH_ON_THE_SPOT, Lab, labels
from benchmarks.accuracy.shots import Shot, filmed, until
from benchmarks.scenes.nonwork import non_work
from benchmarks.scenes.nuisances import NUISANCES
from repcam.cycles import parameters
from repcam.cycles.counter import Counter
from repcam.cycles.evidence import Evidence, Hypothesis
from repcam.cycles.lattice import Lattice
from repcam.cycles.memory import Memory
from repcam.jit.warm_up import compile_kernels
from repcam.motion.trace import Trace
from repcam.recognition.recipe import DEFAULT
from repcam.rect import WHOLE_FRAME
from repcam_tools import scenes

_SMALL = scenes.Camera(width=160, height=120)
_RIDGE, _SHARPNESS = 0.3, 2.0
_LATE = (4.5, 7.5), (7.5, math.inf)  # cycles


class Seen(NamedTuple):
    t: float
    period_s: float
    cycles: float
    share: float
    evidence: Evidence


class Footage(NamedTuple):
    shot: Shot
    weight: float
    periods_s: tuple[float, ...] | None = ()
    """Those that are right: none where there is no work, and None where the period has no label."""
    by_s: float = math.inf
    """When the work should be believed."""
    sways: bool = False
    too_short: tuple[float, float] = 0, 0.55
    """The shares of its period that are wrong. A cycle's real steps are not, nor the beats of a pair."""


class Bag(NamedTuple):
    footage: Footage
    is_work: bool
    weight: float
    members: list[Evidence]

    @property
    def half(self) -> int:
        """Of the sources."""
        shot = self.footage.shot
        return zlib.crc32((shot.group or shot.name.split(",")[0]).encode()) % 2


class _Recorder(Counter):
    def __init__(self, trace: Trace) -> None:
        super().__init__(Lattice(trace.grid, WHOLE_FRAME), trace.times[0], Memory())
        self.seen: list[Seen] = []

    def believes(self, found: Hypothesis) -> bool:
        if found.score > -math.inf and super().believes(found._replace(score=1)):
            self.seen.append(
                Seen(self._t, found.fold.template.period_s, found.cycles, found.share, found.evidence)
            )
        return False


def record(trace: Trace) -> list[Seen]:
    recorder = _Recorder(trace)
    for sample in trace.samples():
        recorder.feed(sample)
    recorder.flush()
    return recorder.seen


def footage(lab: Lab) -> Iterator[Footage]:
    for row in (row for table in ("sets", "machines", "work") for row in labels(lab.clips / f"{table}.csv")):
        shot = filmed(lab.clips / row["file"], row["source"])
        period_s = (float(row["end_s"]) - float(row["start_s"])) / int(row["count"])
        if "window only" in row["note"]:
            shot = shot.changed("labelled part", until, seconds=float(row["end_s"]))
        periods_s = (period_s, 2 * period_s) if row.get("alternating") == "yes" else (period_s,)
        yield Footage(shot, 2) if row.get("line") else Footage(shot, 1.5, periods_s)
    for shot, row in trimmed_ucf(lab):
        frames = int(row["last_frame"]) - int(row["first_frame"])
        yield Footage(shot, 0.5, (frames / float(row["fps"]) / int(row["count"]),), too_short=(0, 0))
    yield from (Footage(shot, 0.7, None) for shot in lab.filmed("kth", KTH_ON_THE_SPOT))
    yield from (Footage(shot, 4) for shot in lab.filmed("background") + lab.filmed("kth", ["walking"]))
    yield from (Footage(shot, 5, sways=True) for seed in range(3) for shot in kinds.idle(seed))
    for kind in (kind for seed in range(2) for kind in kinds.kinds(seed)):
        by_s = 3.9 if kind.period_s < 0.5 else 2 + 4 * kind.period_s
        yield Footage(
            kind.shot,
            3,
            (kind.period_s,),
            by_s,
            too_short=(0.3, 0.6) if kind.cycle_s or kind.shot.name == "tremble" else (0, 0.55),
        )
    for seed in range(8):
        yield Footage(Shot(f"non-work {seed}", partial(non_work, 600, seed, _SMALL)), 3)
    for seed, name in enumerate(scenes.ACTIVITIES):
        steps = scenes.Empty(1), scenes.WalkIn(), scenes.Stand(1.5), scenes.Work(name, 10)
        shot, (bout,) = Shot(name, partial(scenes.scripted, steps, seed)), scenes.scripted(steps, seed).bouts
        period_s = (bout.end_s - bout.start_s) / bout.cycles
        yield Footage(shot, 1.5, (period_s,), bout.start_s + 2.9 * max(period_s, 1))
        for nuisance in "someone_nearby", "swaying_mount", "night_noise":
            yield Footage(shot.changed(nuisance, NUISANCES[nuisance], seed=seed), 0.5, (period_s,))


def bags(footage: Footage, seen: Sequence[Seen]) -> Iterator[Bag]:
    def bag(is_work: bool, members: Sequence[Seen], share: float = 1) -> Iterator[Bag]:
        if members:
            yield Bag(footage, is_work, share * footage.weight, [one.evidence for one in members])

    periods_s = footage.periods_s
    if periods_s is None:
        yield from bag(True, seen)
    elif periods_s:
        right = [one for one in seen if any(0.7 < one.period_s / period_s < 1.35 for period_s in periods_s)]
        yield from bag(True, [one for one in right if one.t <= footage.by_s])
        for least, most in _LATE:
            yield from bag(True, [one for one in right if least < one.cycles < most], 0.4)
        least_s, most_s = np.multiply(footage.too_short, periods_s[0])
        # A small mover's rhythm is not a wrong one.
        yield from bag(
            False, [one for one in seen if one.share > 0.7 and least_s < one.period_s < most_s], 0.5
        )
    else:
        for minute in {one.t // 60 for one in seen}:
            yield from bag(False, [one for one in seen if one.t // 60 == minute])


def fit(bags: Sequence[Bag], names: Sequence[str]) -> dict[str, float]:
    """On standardised terms, the last of which is the constant. A bag's score is a soft maximum."""
    terms = np.array([[getattr(one, name) for name in names] for bag in bags for one in bag.members])
    centre, spread = np.append(terms.mean(axis=0)[:-1], 0), np.append(terms.std(axis=0)[:-1], 1)
    terms, sizes = (terms - centre) / spread, np.array([len(bag.members) for bag in bags])
    firsts, signs = sizes.cumsum() - sizes, np.array([2 * bag.is_work - 1 for bag in bags])
    shares, costs = np.where(signs > 0, np.minimum(sizes, 4), 1), np.array([bag.weight for bag in bags])

    def loss(weights: np.ndarray) -> float:
        scores = np.logaddexp.reduceat(_SHARPNESS * terms @ weights, firsts) - np.log(shares)
        return costs @ np.logaddexp(0, -signs * scores / _SHARPNESS) + _RIDGE * weights[:-1] @ weights[:-1]

    weights = minimize(loss, np.zeros(len(names)), method="L-BFGS-B").x / spread
    weights[-1] -= weights @ centre
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_both(bags: Sequence[Bag]) -> tuple[dict[str, float], dict[str, float]]:
    """The score against swaying sees only what the first would let through."""
    aimless = fit([bag for bag in bags if not bag.footage.sways], list(parameters.AIMLESS))
    passed = (
        bag._replace(members=[one for one in bag.members if one.against(aimless) > -0.5]) for bag in bags
    )
    return aimless, fit(
        [bag for bag in passed if bag.members and (bag.is_work or bag.footage.sways)], list(parameters.SWAY)
    )


@click.command()
@click.argument("clips", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(path_type=Path))
def main(clips: Path, cache: Path) -> None:
    """CLIPS holds the footage that docs/measurements.md lists. Traces are kept in CACHE."""
    compile_kernels(None)
    lab = Lab(clips, DEFAULT, 0, 0, cache)
    every = list(footage(lab))
    found = lab.each([(record, one.shot) for one in every])
    labelled = [bag for one, seen in zip(every, found, strict=True) for bag in bags(one, seen)]
    click.echo("AIMLESS = {}\nSWAY = {}".format(*fit_both(labelled)))
    for half in range(2):
        both = fit_both([bag for bag in labelled if bag.half != half])
        click.echo(f"Without half {half} of the sources: {both}\nWrong in that half:")
        for bag in (bag for bag in labelled if bag.half == half):
            score = max(min(map(one.against, both)) for one in bag.members)
            if (score > 0) != bag.is_work:
                click.echo(
                    f"    {'missed' if bag.is_work else 'false'}: {bag.footage.shot.name}, {score:.1f}"
                )


if __name__ == "__main__":
    main()
