"""Whether a name can switch a relay: real sets through `run`, with untaught work in the mix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.accuracy.lab import Figure, Lab, Seen, labels, watch
from benchmarks.accuracy.shots import Shot, filmed
from benchmarks.scenes.mechanisms import SHAPE
from benchmarks.scenes.weather import beside_a_bush
from repcam.bundle.clips import Clip
from repcam.recognition.model import Model
from repcam.sources.frame import Frame
from repcam.training.examples import Example, make_example

TAUGHT = ("curl", "pullup", "pushup", "situp", "squat")
_DRAWS, _FIRST_CYCLES, _UCF_DRAWS, _UCF_GROUPS = 10, 3, 4, 4
_MOVERS = {"fan_beside": 10, "mirror": 12, "tree_and_squats": 10}
_LEVELS = (0, 0.65, 0.85, 0.95, 1.01)


class Tried(NamedTuple):
    name: str
    truth: str | None
    """None if it was not taught."""
    bouts: list[Seen]

    @property
    def is_right(self) -> bool:
        return {bout.start.activity for bout in self.bouts} == ({self.truth} if self.truth else set())

    def __repr__(self) -> str:
        return f"{self.name}: {self.bouts}"


def labelled_shots(lab: Lab, name: str) -> list[Shot]:
    """The activity is the first word of a file's name, and the group is its source."""
    shots = [filmed(lab.clips / row["file"], row["source"]) for row in labels(lab.clips / f"{name}.csv")]
    return [shot._replace(activity=shot.name.partition("_")[0]) for shot in shots]


def _try(lab: Lab, jobs: Sequence[tuple[Model, Shot]]) -> list[Tried]:
    runs = lab.each([(partial(watch, model), shot) for model, shot in jobs])
    return [
        Tried(shot.name, shot.activity if shot.activity in model.classes else None, bouts)
        for (model, shot), bouts in zip(jobs, runs, strict=True)
    ]


def _figures(measure: str, targets: tuple[str, str], tried: Sequence[Tried]) -> Iterator[Figure]:
    for target, words, is_taught in zip(
        targets,
        ("taught, with the right name and no other", "untaught, given a name"),
        (True, False),
        strict=True,
    ):
        if some := [one for one in tried if bool(one.truth) == is_taught]:
            hits = sum(one.is_right == is_taught for one in some)
            misses = [repr(one) for one in some if not one.is_right]
            yield Figure(
                f"{measure}: {words}", target, f"{hits / len(some):.2f} ({hits} of {len(some)})", misses
            )


def models_by_source(lab: Lab, examples: Sequence[Example]) -> Mapping[str, Model]:
    """For any source, a model of the examples from all others."""
    everyone, sources = lab.train(examples), {example.clip.group for example in examples}
    apart = {source: lab.train([e for e in examples if e.clip.group != source]) for source in sources}
    return defaultdict(lambda: everyone, apart)


def _new_people(lab: Lab) -> list[Tried]:
    sets = labelled_shots(lab, "sets")
    models = models_by_source(lab, lab.examples([shot for shot in sets if shot.activity in TAUGHT]))
    return _try(lab, [(models[shot.group], shot) for shot in sets + labelled_shots(lab, "machines")])


def new_people(lab: Lab) -> Iterator[Figure]:
    yield from _figures("five exercises, new people", ("0.85", "0.10"), _new_people(lab))


def one_activity(lab: Lab) -> Iterator[Figure]:
    sets, shares, misses = labelled_shots(lab, "sets"), {}, []
    examples = lab.examples([shot for shot in sets if shot.activity in TAUGHT])
    for name in TAUGHT:
        models = models_by_source(lab, [example for example in examples if example.clip.activity == name])
        tried = _try(lab, [(models[shot.group], shot) for shot in sets])
        shares[name] = [
            fmean(bool(one.bouts) for one in tried if one.truth == truth) for truth in (None, name)
        ]
        misses += [repr(one) for one in tried if one.bouts and not one.truth]
    others, own_sets = (", ".join(f"{name} {pair[i]:.2f}" for name, pair in shares.items()) for i in (0, 1))
    yield Figure("one exercise alone: other sets given its name", "0.10", others, misses)
    yield Figure("one exercise alone: its own sets by new people, named", "", own_sets)


def _one_place(lab: Lab) -> list[Tried]:
    """A lesson is as long as three of a set's labelled cycles. The set is run from where its lesson ends, if
    enough is left to start on with no bundle."""
    lessons, rests, wholes = {}, {}, {}
    for row in labels(lab.clips / "sets.csv"):
        if (shot := filmed(lab.clips / row["file"])).name.endswith("_yard"):
            name, trace, start_s = shot.name, shot.trace(lab.cache), float(row["start_s"])
            end_s = start_s + _FIRST_CYCLES * (float(row["end_s"]) - start_s) / int(row["count"])
            lessons[name] = make_example(Clip(name, name, trace.between(start_s, end_s)), lab.recipe)
            rests[name], wholes[name] = trace.between(end_s, np.inf), trace
    rests = {name: rest for name, rest in rests.items() if rest.duration_s and watch(None, rest)}
    tried = []
    for draw in range(_DRAWS):
        taught = np.random.default_rng([lab.seed, draw]).choice(sorted(lessons), 5, replace=False).tolist()
        model = lab.train([lessons[name] for name in taught])
        tried += [Tried(name, name, watch(model, rests[name])) for name in taught if name in rests]
        tried += [Tried(name, None, watch(model, wholes[name])) for name in wholes if name not in taught]
    return tried


def one_place(lab: Lab) -> Iterator[Figure]:
    yield from _figures("one place, three cycles of each of five", ("0.95", "0.05"), _one_place(lab))


def _squats(lab: Lab, shots: Sequence[Shot]) -> tuple[list[list[Seen]], list[int]]:
    """Each shot's bouts with the gym's bundle, and its count of squats."""
    gym = [filmed(path) for path in sorted(lab.clips.parent.glob("cases/gym/*/*.mp4"))]
    runs = lab.watch(shots, lab.train(lab.examples(gym)))
    return runs, [sum(bout.stop.count for bout in run if bout.stop.activity == "squats") for run in runs]


def other_movers(lab: Lab) -> Iterator[Figure]:
    runs, counts = _squats(lab, [filmed(lab.clips.parent / f"cases/{name}.mp4") for name in _MOVERS])
    yield Figure(
        f"squats with the gym bundle in {', '.join(_MOVERS)}",
        ", ".join(map(str, _MOVERS.values())),
        ", ".join(map(str, counts)),
        [repr(run) for run in runs],
    )


def beside_a_tree(lab: Lab) -> Iterator[Figure]:
    """The gym's squats, with a crown drawn beside them that sways anew for each seed."""
    plain = filmed(lab.clips.parent / "cases/last_reps_rest.mp4")
    shots = [plain.changed(f"tree {n}", _under_a_tree, seed=lab.scene_seed(11, n)) for n in range(20)]
    runs, counts = _squats(lab, shots)
    misses = [f"{shot.name}: {run}" for shot, run, n in zip(shots, runs, counts, strict=True) if n != 10]
    yield Figure(
        "ten squats beside a tree, of 20 seeds: counted exactly", "19", str(counts.count(10)), misses
    )


def _under_a_tree(frames: Iterable[Frame], seed: int) -> Iterator[Frame]:
    small = (
        frame._replace(luma=cv2.resize(frame.luma, SHAPE[::-1], interpolation=cv2.INTER_AREA))
        for frame in frames
    )
    return beside_a_bush(small, seed)


def _few_of_ucf(lab: Lab) -> list[Tried]:
    """Five classes taught from a few groups, and tried on the first clip of every class in each other."""
    shots, jobs = [shot for shot in lab.filmed("ucf") if shot.name.endswith("c01")], []
    for draw in range(_UCF_DRAWS):
        rng = np.random.default_rng([lab.seed, draw])
        names = rng.choice(sorted({shot.activity for shot in shots}), 5, replace=False)
        groups = rng.choice(sorted({shot.group for shot in shots}), _UCF_GROUPS, replace=False)
        taught = [shot for shot in lab.filmed("ucf", names.tolist()) if shot.group in groups]
        model = lab.train(lab.examples(taught))
        jobs += [(model, shot) for shot in shots if shot.group not in groups]
    return _try(lab, jobs)


def confidence(lab: Lab) -> Iterator[Figure]:
    ucf = _few_of_ucf(lab)
    yield from _figures("five of ucf's classes, from four groups", ("", ""), ucf)
    for measure, tried in (("exercises", _new_people(lab) + _one_place(lab)), ("ucf", ucf)):
        stated, right = np.array(
            [(bout.start.confidence, bout.start.activity == one.truth) for one in tried for bout in one.bouts]
        ).T
        levels = np.digitize(stated, _LEVELS)
        shares = "; ".join(
            f"{stated[some].mean():.2f}: {right[some].mean():.2f} of {some.sum()}"
            for some in (levels == level for level in np.unique(levels))
        )
        yield Figure(f"starts on {measure}, mean confidence: share right", "within 0.1", shares)
