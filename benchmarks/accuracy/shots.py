"""Footage named by how it is made, so that any process can make it again, or find its trace on disk."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks import scenes as own_scenes
from repcam import motion
from repcam.motion.trace import Trace, collect
from repcam.motion.tracer import Tracer
from repcam.rect import WHOLE_FRAME, Rect
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from repcam.system.files import replacing
from repcam_tools import scenes


class Shot(NamedTuple):
    name: str
    source: Callable[[], Iterable[Frame]]
    changes: tuple[Callable[[Iterable[Frame]], Iterable[Frame]], ...] = ()
    activity: str = ""
    group: str = ""
    zone: Rect = WHOLE_FRAME

    def changed(self, label: str, change: Callable[..., Iterable[Frame]], **settings: Any) -> "Shot":
        return self._replace(
            name=f"{self.name}, {label}", changes=(*self.changes, partial(change, **settings))
        )

    def frames(self) -> Iterable[Frame]:
        return functools.reduce(lambda frames, change: change(frames), self.changes, self.source())

    def trace(self, cache: Path) -> Trace:
        recipe = [_spelt(step) for step in (self.source, *self.changes)]
        path = (
            cache
            / _code_digest()
            / f"{hashlib.sha256(repr((recipe, self.zone)).encode()).hexdigest()[:24]}.npz"
        )
        if not path.exists():
            cv2.setNumThreads(1)
            trace = collect(filter(None, map(Tracer(region=self.zone).feed, self.frames())))
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft, draft.open("wb") as file:
                np.savez(file, **trace._asdict())
        with np.load(path) as arrays:
            return Trace(**{**arrays, "grid": tuple(arrays["grid"].tolist())})


def filmed(path: Path, group: str = "") -> Shot:
    return Shot(path.stem, partial(read_video, path), (), path.parent.name, group)


def cut(frames: Iterable[Frame], first: int, last: int) -> Iterator[Frame]:
    """Frames count from 1, and both ends are included."""
    return islice(frames, first - 1, last)


def until(frames: Iterable[Frame], seconds: float) -> Iterator[Frame]:
    return takewhile(lambda frame: frame.t <= seconds, frames)


def without(frames: Iterable[Frame], began_s: float, ended_s: float) -> Iterator[Frame]:
    """The later frames move up."""
    gone_s = last_t = 0.0
    for frame in frames:
        if began_s <= frame.t < ended_s:
            gone_s += frame.t - last_t
        else:
            yield frame._replace(t=frame.t - gone_s)
        last_t = frame.t


def frozen(frames: Iterable[Frame], seconds: float) -> Iterator[Frame]:
    """The first picture at 25 fps, with a sensor's noise."""
    first, rng = next(iter(frames)), np.random.default_rng(0)
    first = next(iter(scenes.rescale([first], min(320 / first.luma.shape[1], 1))))
    grain = rng.normal(0, 2, (17, *first.luma.shape)).round().astype(np.int16)
    for i in range(round(25 * seconds)):
        yield first._replace(
            t=i / 25, luma=(first.luma + grain[rng.integers(17)]).clip(0, 255).astype(np.uint8)
        )


def _spelt(step: Any) -> object:
    return step.func.__name__, step.args, step.keywords


@functools.cache
def _code_digest() -> str:
    sources = sorted(
        path for package in (motion, scenes, own_scenes) for path in Path(package.__path__[0]).glob("*.py")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
