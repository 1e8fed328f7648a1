"""What each part of the naming earns: the same footage with one part taken out."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from statistics import fmean
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.accuracy.lab import Figure, Lab, watch
from benchmarks.accuracy.trust import TAUGHT, Tried, labelled_shots, models_by_source
from repcam.recognition import naming
from repcam.recognition.recipe import Recipe
from repcam.training import metric, train
from repcam.training.examples import Example, choices, describe_clip
from repcam.training.folds import split
from repcam.training.validate import judge

_FOLDS = 5


def _changes(usual: Recipe) -> Iterator[tuple[str, Recipe, AbstractContextManager]]:
    yield "nothing", usual, nullcontext()
    for signal in usual.signals:
        kept = {
            key: tuple(s for s in getattr(usual, key) if s != signal)
            for key in ("signals", "leads", "correlations")
        }
        yield f"no `{signal}`", replace(usual, **kept), nullcontext()
    for key, value, spelt in (
        ("phases", 0, "0"),
        ("layout", False, "false"),
        ("leads", (), "[]"),
        ("correlations", (), "[]"),
        ("mirror", False, "false"),
        ("variations", 0, "0"),
    ):
        yield f"`{key}: {spelt}`", replace(usual, **{key: value}), nullcontext()
    others = train.other_motion
    yield "no other motion", usual, patch.object(train, "other_motion", lambda describe: others(describe)[:0])
    yield "no whitening", usual, patch.object(metric, "_SHRINKAGE", 0.9999)
    yield "equal votes", usual, patch.object(metric, "_weights", lambda votes, own: own / own.sum(axis=0))
    yield "each window alone", usual, patch.object(naming, "_MEMORY", 1)


def _described(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    return [
        e._replace(rows=[describe_clip(one, e.clip, e.work) for one in choices(recipe)]) for e in examples
    ]


def _closed_set(examples: Sequence[Example], recipe: Recipe) -> float:
    """The radius changes no closed-set answer, so it is fixed; one group leaves no inner folds."""
    right = []
    for kept, tests in split(examples, _FOLDS):
        lessons = [examples[i]._replace(clip=examples[i].clip._replace(group="all")) for i in kept]
        trained = train.train(lessons, replace(recipe, radius=1.0))
        right += [judge(trained, examples[i]).nearest == examples[i].clip.activity for i in tests]
    return fmean(right)


def ablations(lab: Lab) -> Iterator[Figure]:
    """All in this process, since some parts have no recipe key and are patched out."""
    shots = labelled_shots(lab, "sets") + labelled_shots(lab, "machines")
    traces, sets = (
        [shot.trace(lab.cache) for shot in shots],
        lab.examples([s for s in shots if s.activity in TAUGHT]),
    )
    for label, recipe, patched in _changes(lab.recipe):
        with patched:
            closed = _closed_set(_described(lab.ucf, recipe), recipe)
            models = models_by_source(
                Lab(lab.clips, recipe, lab.seed, lab.hours, lab.cache), _described(sets, recipe)
            )
            tried = [
                Tried(
                    shot.name,
                    shot.activity if shot.activity in TAUGHT else None,
                    watch(models[shot.group], trace),
                )
                for shot, trace in zip(shots, traces, strict=True)
            ]
        right = sum(one.is_right for one in tried if one.truth)
        wrong = sum(not one.is_right for one in tried if not one.truth)
        yield Figure(
            f"{label}: ucf, closed set; taught sets right; untaught named",
            "",
            f"{closed:.3f}; {right}; {wrong}",
        )
