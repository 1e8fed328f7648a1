"""How often the name is right."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks.accuracy.lab import Figure, Lab, main_activity, watch
from benchmarks.accuracy.shots import Shot
from repcam.events import IDLE, UNKNOWN
from repcam.rect import Rect
from repcam.sources.frame import Frame
from repcam.training.train import Trained, train
from repcam.training.validate import EVALUATE_FOLDS, Outcome, cross_validate, judge, trained_folds
from repcam_tools import scenes

_DRAWS = 10
_UNTOUCHED = {"lyova", "moshe", "shahar", *(f"_g{number}" for number in range(20, 26))}
"""The people and groups that had no part in choosing the defaults."""


def _closed(outcomes: Sequence[Outcome]) -> str:
    untouched = [outcome for outcome in outcomes if outcome.example.clip.group in _UNTOUCHED]
    whole, part = (fmean(o.nearest == o.truth for o in some) for some in (outcomes, untouched))
    return f"{whole:.3f} ({part:.3f})"


def weizmann(lab: Lab) -> Iterator[Figure]:
    yield Figure("weizmann, closed set", "0.97", _closed(cross_validate(lab.weizmann, lab.recipe)))
    people, outcomes = sorted({example.clip.group for example in lab.weizmann}), []
    for draw in range(_DRAWS):
        chosen = np.random.default_rng([lab.seed, draw]).choice(people, 3, replace=False)
        trained = train([e for e in lab.weizmann if e.clip.group in chosen], lab.recipe)
        outcomes += [judge(trained, e) for e in lab.weizmann if e.clip.group not in chosen]
    yield Figure("weizmann, three clips a class", "0.95", _closed(outcomes))


def open_set(lab: Lab) -> Iterator[Figure]:
    classes = sorted({example.clip.activity for example in lab.weizmann})
    strangers, known = [], []
    for draw in range(_DRAWS):
        left_out = np.random.default_rng([lab.seed, draw]).choice(classes, 3, replace=False)
        for person in sorted({example.clip.group for example in lab.weizmann}):
            model = lab.train(
                [e for e in lab.weizmann if e.clip.group != person and e.clip.activity not in left_out]
            )
            for outcome in (judge(Trained(model, 0), e) for e in lab.weizmann if e.clip.group == person):
                if outcome.truth in left_out:
                    strangers.append(outcome.answer in (UNKNOWN, IDLE))
                else:
                    known.append(outcome.answer == outcome.truth)
    measure = "weizmann, three classes left out: turned away; the rest named rightly"
    yield Figure(measure, "0.90; 0.90", f"{fmean(strangers):.3f}; {fmean(known):.3f}")


def ucf(lab: Lab) -> Iterator[Figure]:
    outcomes = cross_validate(lab.ucf, lab.recipe)
    yield Figure("ucf, closed set", "0.92", _closed(outcomes))
    named = fmean(outcome.answer == outcome.truth for outcome in outcomes)
    yield Figure("ucf, named rightly within the radius", "", f"{named:.3f}")
    windows = fmean(fmean(name == outcome.truth for name in outcome.windows) for outcome in outcomes)
    yield Figure("ucf, closed set, a live window at a time", "", f"{windows:.3f}")
    stated, right = np.array([(o.confidence, o.nearest == o.truth) for o in outcomes]).T
    bins = [(low, (stated >= low) & (stated < high)) for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 2))]
    shares = "; ".join(
        f"{stated[some].mean():.2f}: {right[some].mean():.2f}" for _, some in bins if some.any()
    )
    yield Figure("ucf, mean confidence: share right, for low, middling and high confidence", "", shares)


def ucf_live(lab: Lab) -> Iterator[Figure]:
    shots = {shot.name: shot for shot in lab.filmed("ucf")}
    jobs = [
        (partial(watch, trained.model), shots[example.clip.name])
        for trained, tests in trained_folds(lab.ucf, lab.recipe, EVALUATE_FOLDS)
        for example in tests
    ]
    named = [
        (main_activity(bouts), shot.activity) for bouts, (_, shot) in zip(lab.each(jobs), jobs, strict=True)
    ]
    started = [name == truth for name, truth in named if name]
    measure = "ucf through `run`: clips with a start; those named rightly"
    yield Figure(measure, "", f"{len(started) / len(named):.3f}; {fmean(started):.3f}")


def _zoomed(frames: Iterable[Frame], factor: float) -> Iterator[Frame]:
    frames = list(frames)
    return scenes.zoom(frames, factor, scenes.find_motion(frames).centre)


def _hidden(frames: Iterable[Frame]) -> Iterator[Frame]:
    frames = list(frames)
    return scenes.occlude(frames, scenes.find_motion(frames))


def _by_person(lab: Lab, shots: Sequence[Shot]) -> float:
    """Closed-set accuracy on changed weizmann clips, each by a model of the other people's plain ones."""
    models = {
        person: Trained(lab.train([e for e in lab.weizmann if e.clip.group != person]), 0)
        for person in {shot.group for shot in shots}
    }
    return fmean(judge(models[e.clip.group], e).nearest == e.clip.activity for e in lab.examples(shots))


def invariance(lab: Lab) -> Iterator[Figure]:
    plain = lab.filmed("weizmann")
    usual = _by_person(lab, plain)
    for label, allowed, change in (
        ("mirrored", 0.05, partial(Shot.changed, change=scenes.mirror)),
        ("zoom 0.5", 0.05, partial(Shot.changed, change=_zoomed, factor=0.5)),
        ("zoom 2", 0.05, partial(Shot.changed, change=_zoomed, factor=2)),
        ("shifted 15 and 10 px", 0.05, partial(Shot.changed, change=scenes.shift, right_px=15, down_px=10)),
        (
            "drifting 4 and 2 px/s",
            0.05,
            partial(Shot.changed, change=scenes.drift, right_px_per_s=4, down_px_per_s=2),
        ),
        ("starting 0.4 s later", 0.05, partial(Shot.changed, change=scenes.start_later, seconds=0.4)),
        ("15 fps", 0.05, partial(Shot.changed, change=scenes.resample, fps=15)),
        ("50 fps", 0.05, partial(Shot.changed, change=scenes.resample, fps=50)),
        ("behind a bar", 0.10, partial(Shot.changed, change=_hidden)),
    ):
        fall = usual - _by_person(lab, [change(shot, label) for shot in plain])
        yield Figure(f"weizmann {label}: fall in accuracy", f"{allowed:.2f}", f"{fall:.3f}")


def _beside(frames: Iterable[Frame], other: Shot) -> Iterator[Frame]:
    """The left half of a picture whose right half shows other work, over and over."""
    others = [frame.luma.copy() for frame in other.frames()]
    for i, frame in enumerate(frames):
        yield frame._replace(luma=np.hstack([frame.luma, others[i % len(others)]]))


def zones(lab: Lab) -> Iterator[Figure]:
    plain = lab.filmed("weizmann")
    paired = [
        shot.changed("in a zone", _beside, other=plain[(i + 40) % len(plain)])._replace(
            zone=Rect(0, 0, 0.5, 1)
        )
        for i, shot in enumerate(plain)
    ]
    fall = _by_person(lab, plain) - _by_person(lab, paired)
    yield Figure("weizmann in a zone, beside other work: fall in accuracy", "0.05", f"{fall:.3f}")


def boxers(lab: Lab) -> Iterator[Figure]:
    shots = lab.filmed("kth", ["boxing"])
    models = [lab.train([e for e in lab.kth if e.clip.group != shot.group]) for shot in shots]
    runs = lab.each([(partial(watch, model), shot) for model, shot in zip(models, shots, strict=True)])
    shares = []
    for shot, bouts in zip(shots, runs, strict=True):
        boxing_s = sum(stop.t - start.t for start, stop, _ in bouts if start.activity == "boxing")
        shares.append(boxing_s / (shot.trace(lab.cache).times[-1] - bouts[0].start.t) if bouts else 0.0)
    wrong = sum(start.activity != "boxing" for bouts in runs for start, *_ in bouts)
    yield Figure(
        "kth's five boxers through `run`: share of the time after the start; wrong starts",
        "0.80 each; 0",
        f"{', '.join(f'{share:.2f}' for share in shares)}; {wrong}",
        [f"{shot.name}: {bouts}" for shot, bouts in zip(shots, runs, strict=True)],
    )


def new_camera(lab: Lab) -> Iterator[Figure]:
    model = lab.train(
        lab.examples(lab.workshop(1, 5, scenes.Camera(width=270, height=480, fps=30, handheld=True)))
    )
    shots = lab.workshop(2, 3, scenes.Camera(azimuth_deg=30)) + lab.workshop(
        3, 3, scenes.Camera(azimuth_deg=-30)
    )
    runs = list(zip(shots, lab.watch(shots, model), strict=True))
    misses = [
        f"{s.name}: {bouts}" for s, bouts in runs if {bout.start.activity for bout in bouts} != {s.activity}
    ]
    measure = "rendered: trained hand-held in portrait, `run` on a fixed camera 30 degrees away"
    yield Figure(measure, "0.85", f"{1 - len(misses) / len(runs):.3f}", misses)
