"""Fits the weights of the cycle counter's score, and prints them for `repcam/cycles/parameters.py`.

Every hypothesis that the search makes is recorded, and none is adopted. This is multiple-instance logistic
regression: in a clip of work the best hypothesis of the true period should score above 0, and in each minute
of anything else every one should score below it.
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

from benchmarks.accuracy import kinds
from benchmarks.accuracy.cycles import labels, trimmed_ucf
from benchmarks.accuracy.lab import KTH_ON_THE_SPOT, Lab
from benchmarks.accuracy.shots import Shot, filmed, until
from benchmarks.scenes.nonwork import non_work
from benchmarks.scenes.nuisances import NUISANCES
from repcam.cycles import parameters
from repcam.cycles.finder import Finder
from repcam.cycles.hypothesis import Evidence, Hypothesis
from repcam.jit.warm_up import compile_kernels
from repcam.motion.trace import Trace
from repcam.recognition.recipe import DEFAULT
from repcam_tools import scenes

_SMALL = scenes.Camera(width=160, height=120)
_RIDGE, _SHARPNESS = 0.1, 2.0
_FOLDS = 5


class Seen(NamedTuple):
    t: float
    period_s: float
    share: float
    evidence: Evidence


class Footage(NamedTuple):
    shot: Shot
    weight: float
    periods_s: tuple[float, ...] | None = ()
    """Those that are right: none where there is no work, and None where the period has no label."""
    by_s: float = math.inf
    """When the work should be believed."""


class Bag(NamedTuple):
    name: str
    is_work: bool
    weight: float
    terms: np.ndarray


class _Recorder(Finder):
    def __init__(self, trace: Trace) -> None:
        super().__init__(next(trace.samples()))
        self.seen: list[Seen] = []

    def believes(self, found: Hypothesis, least_score: float) -> bool:
        self.seen.append(Seen(self._t, found.period_s, found.share, found.evidence))
        return False


def record(trace: Trace) -> list[Seen]:
    finder = _Recorder(trace)
    for sample in trace.samples():
        finder.feed(sample)
    finder.flush()
    return finder.seen


def footage(lab: Lab) -> Iterator[Footage]:
    for row in labels(lab.clips / "sets.csv") + labels(lab.clips / "machines.csv"):
        shot, period_s = (
            filmed(lab.clips / row["file"]),
            (float(row["end_s"]) - float(row["start_s"])) / int(row["count"]),
        )
        if row.get("line"):
            yield Footage(shot, 2)
        elif row.get("kind") != "multi-step":
            shot = (
                shot.changed("labelled part", until, seconds=float(row["end_s"])) if "kind" in row else shot
            )
            yield Footage(
                shot, 1.5, (period_s, 2 * period_s) if row.get("alternating") == "yes" else (period_s,)
            )
    for shot, row in trimmed_ucf(lab):
        frames = int(row["last_frame"]) - int(row["first_frame"])
        yield Footage(shot, 0.5, (frames / 25 / int(row["count"]),))
    yield from (Footage(shot, 0.7, None) for shot in lab.filmed("kth", KTH_ON_THE_SPOT))
    yield from (Footage(shot, 4) for shot in lab.filmed("background") + lab.filmed("kth", ["walking"]))
    yield from (Footage(shot, 1.5) for seed in range(2) for shot in kinds.idle(seed))
    yield from (
        Footage(kind.shot, 3, (kind.period_s,), 3.9 if kind.period_s < 0.5 else math.inf)
        for kind in kinds.kinds(0)
        if not kind.cycle_s
    )
    for seed, (hertz, fps) in enumerate(((4, 10), (5.6, 15), (6.6, 15), (9.3, 25), (9.7, 25), (11.4, 30))):
        camera = scenes.Camera(width=160, height=120, fps=fps)
        yield Footage(Shot(f"too quick {seed}", partial(scenes.machine, hertz, 100, seed, camera)), 2)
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
    def bag(is_work: bool, members: Sequence[Seen], weight: float = footage.weight) -> Iterator[Bag]:
        if members:
            yield Bag(footage.shot.name, is_work, weight, np.array([one.evidence for one in members]))

    periods_s = footage.periods_s
    if periods_s is None:
        yield from bag(True, [one for one in seen if one.evidence.loops < 0.15])
    elif periods_s:
        right = [one for one in seen if any(0.7 < one.period_s / period_s < 1.35 for period_s in periods_s)]
        yield from bag(True, [one for one in right if one.t <= footage.by_s])
        # A small mover's rhythm is not a wrong one, and of a trimmed clip's hypotheses only the best counts.
        whole = [one for one in seen if one.share > 0.7 and not one.evidence.trimmed]
        yield from bag(
            False, [one for one in whole if one.period_s < 0.55 * periods_s[0]], footage.weight * 2 / 3
        )
        yield from bag(
            False, [one for one in whole if one.period_s > 1.7 * periods_s[-1]], footage.weight / 4
        )
    else:
        for minute in {one.t // 60 for one in seen}:
            yield from bag(False, [one for one in seen if one.t // 60 == minute])


def fit(bags: Sequence[Bag]) -> np.ndarray:
    """By gradient descent with momentum, on standardised terms. A bag's score is a soft maximum."""
    terms = np.concatenate([bag.terms for bag in bags])
    centre, spread = terms.mean(axis=0), terms.std(axis=0)
    varies = spread > 1e-9
    is_constant = np.array(Evidence._fields) == "constant"
    centre, spread = np.where(varies, centre, 0), np.where(varies, spread, 1)
    terms, sizes = (terms - centre) / spread, np.array([len(bag.terms) for bag in bags])
    firsts, signs = sizes.cumsum() - sizes, np.array([2 * bag.is_work - 1 for bag in bags])
    shares, costs = np.where(signs > 0, np.minimum(sizes, 4), 1), np.array([bag.weight for bag in bags])
    weights, speed = np.zeros((2, terms.shape[1]))
    for _ in range(3000):
        scores = _SHARPNESS * terms @ weights
        tops = np.maximum.reduceat(scores, firsts)
        odds = np.exp(scores - tops.repeat(sizes))
        sums = np.add.reduceat(odds, firsts)
        wrong = (1 - np.tanh(signs * (tops + np.log(sums / shares)) / _SHARPNESS / 2)) / 2
        slope = (
            (signs * costs * wrong / sums).repeat(sizes) * odds
        ) @ terms - 2 * _RIDGE * weights * ~is_constant
        speed = 0.95 * speed + slope / costs.sum()
        weights += speed
    weights /= spread
    return np.where(is_constant, weights - weights @ centre, weights)


def mistakes(bags: Sequence[Bag], weights: np.ndarray, margin: float = 0.0) -> list[str]:
    scores = [(bag, (bag.terms @ weights).max()) for bag in bags]
    return [
        f"{'missed' if bag.is_work else 'false'}: {bag.name}, {score:.1f}"
        for bag, score in scores
        if (score if bag.is_work else -score) < margin
    ]


@click.command()
@click.argument("clips", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(path_type=Path))
def main(clips: Path, cache: Path) -> None:
    """CLIPS holds the footage that docs/accuracy.md lists. Traces are kept in CACHE."""
    compile_kernels(None)
    lab = Lab(clips, DEFAULT, 0, 0, cache)
    every = list(footage(lab))
    found = lab.each([(record, one.shot) for one in every])
    labelled = [bag for one, seen in zip(every, found, strict=True) for bag in bags(one, seen)]
    weights = fit(labelled)
    for name, weight in zip(Evidence._fields, weights, strict=True):
        click.echo(f'    "{name}": {weight or parameters.WEIGHTS[name]:.2f},')
    click.echo(f"Of {len(labelled)} bags, wrong when left out of the fit:")
    folds = np.array([zlib.crc32(bag.name.split(",")[0].encode()) % _FOLDS for bag in labelled])
    for fold in range(_FOLDS):
        others = fit([labelled[i] for i in np.flatnonzero(folds != fold)])
        for mistake in mistakes([labelled[i] for i in np.flatnonzero(folds == fold)], others):
            click.echo(f"    {mistake}")


if __name__ == "__main__":
    main()
