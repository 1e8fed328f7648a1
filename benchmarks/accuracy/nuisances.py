"""Whether what troubles other camera software starts anything, or spoils a name or a count."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.accuracy.false_starts import false_starts
from benchmarks.accuracy.lab import KTH_ON_THE_SPOT, Figure, Lab, Seen, total_count, watch
from benchmarks.accuracy.shots import Shot, frozen
from benchmarks.scenes.nuisances import NUISANCES
from repcam.recognition.model import Model
from repcam_tools import scenes

_STILL_S = 20
_BACKDROPS = ("bgs_", "dvrscan_", "intel_", "lrs_", "utrecht_")
_PENDULUMS = ("pendulum_juangomez", "pendulum_sborquez_2")


def _spoilt(lab: Lab, shots: Sequence[Shot]) -> list[Shot]:
    return [
        shot.changed(name, nuisance, seed=lab.scene_seed(10, i))
        for i, shot in enumerate(shots)
        for name, nuisance in NUISANCES.items()
    ]


def over_stillness(lab: Lab) -> Iterator[Figure]:
    rooms = [Shot(f"room {i}", partial(scenes.still, _STILL_S, lab.scene_seed(11, i))) for i in range(3)]
    filmed = (
        [shot for shot in lab.filmed("background") if shot.name.startswith(_BACKDROPS)]
        + lab.filmed("kth", ["boxing"])[1:4]
        + lab.filmed("ucf")[lab.seed :: 150]
    )
    shots = _spoilt(lab, rooms + [shot.changed("frozen", frozen, seconds=_STILL_S) for shot in filmed])
    yield false_starts(lab, f"starts in {len(shots)} still scenes under nuisances", shots)


def over_work(lab: Lab) -> Iterator[Figure]:
    real = lab.filmed("kth", KTH_ON_THE_SPOT) + [s for s in lab.filmed("machines") if s.name in _PENDULUMS]
    # A person's own clips stay out of the bundle, so only the boxers can be named.
    models = [
        lab.train([e for e in lab.kth if e.clip.group != shot.group]) if shot.activity == "boxing" else None
        for shot in real
    ]
    yield from _compare(lab, "real work", real, models)
    rendered = lab.workshop(12, 1, scenes.Camera(), seconds=20)
    yield from _compare(lab, "rendered work", rendered, [lab.guards["workshop"]] * len(rendered))


def _compare(lab: Lab, what: str, shots: list[Shot], models: list[Model | None]) -> Iterator[Figure]:
    spoilt, each = _spoilt(lab, shots), len(NUISANCES)
    plain = lab.each([(partial(watch, model), shot) for model, shot in zip(models, shots, strict=True)])
    runs = lab.each([(partial(watch, models[i // each]), shot) for i, shot in enumerate(spoilt)])
    cases = [
        (shot, bouts, plain[i // each]) for i, (shot, bouts) in enumerate(zip(spoilt, runs, strict=True))
    ]
    named = [_names(bouts) == _names(usual) for _, bouts, usual in cases]
    counted = [
        abs(total_count(bouts) - total_count(usual)) <= max(0.05 * total_count(usual), 1)
        for _, bouts, usual in cases
    ]
    yield Figure(
        f"{what} under nuisances, through `run`: name kept; count within 5% or 1",
        f"{len(cases)}; {len(cases)}",
        f"{sum(named)}; {sum(counted)}",
        [
            f"{s.name}: {bouts}, not {usual}"
            for (s, bouts, usual), *ok in zip(cases, named, counted, strict=True)
            if not all(ok)
        ],
    )


def _names(bouts: list[Seen]) -> set[str]:
    return {bout.start.activity for bout in bouts}
