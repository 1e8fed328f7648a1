"""Starts where nothing repeats."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.accuracy.lab import Figure, Lab, watch
from benchmarks.accuracy.shots import Shot
from benchmarks.scenes.nonwork import non_work
from repcam.motion.trace import Trace
from repcam.recognition.model import Model
from repcam_tools import scenes

_SCENE_S = 600


def _starts(guards: dict[str, Model | None], trace: Trace) -> list[str]:
    return [f"{name}: {bout}" for name, model in guards.items() for bout in watch(model, trace)]


def false_starts(lab: Lab, measure: str, shots: Sequence[Shot]) -> Figure:
    """Summed over the lab's setups."""
    found = lab.each([(partial(_starts, lab.guards), shot) for shot in shots])
    misses = [f"{shot.name}, {start}" for shot, starts in zip(shots, found, strict=True) for start in starts]
    return Figure(measure, "0", str(len(misses)), misses)


def real_non_work(lab: Lab) -> Iterator[Figure]:
    yield false_starts(lab, "starts on background", lab.filmed("background"))
    yield false_starts(lab, "starts on kth's walking", lab.filmed("kth", ["walking"]))


def rendered_non_work(lab: Lab) -> Iterator[Figure]:
    shots = [
        Shot(f"non-work {i}", partial(non_work, _SCENE_S, lab.scene_seed(9, i), camera))
        for i in range(round(lab.hours * 3600 / _SCENE_S))
        for camera in [scenes.Camera(azimuth_deg=(0, 30, -30)[i % 3])]
    ]
    yield false_starts(lab, f"starts in {lab.hours:g} hours of rendered non-work", shots)
