"""A few bouts of each kind of work that a zone has lately seen, on the disk, for the user to name.

When a kind has enough, one of its two most alike goes. That is soon the newcomer, so the card is written
ever more seldom, and a kind that is really two keeps some of both.
"""

import logging
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from repcam.system.files import write_private
from repcam.training.grouping import SAME_WORK, bout_vector, group_bouts, halves, vector_size
from repcam.training.rhythms import longest_rhythm
from repcam.web.refusal import RefusalError
from repcam.web.traces.episodes import Episode, View
from repcam.web.traces.tape import unpack

KEPT_S, OF_A_KIND = 24 * 3600, 12
MOST, MOST_BYTES = 300, 64 << 20
_SHOWN_S = 3600.0  # for which those that were grouped stay, so that they can be named

log = logging.getLogger(__name__)


class Example(msgspec.Struct, frozen=True):
    id: str
    view: View
    at: float
    """By the wall clock."""
    cycles: int
    cycle_s: float
    vector: bytes
    size: int
    trace: bytes = b""
    """Only in its file."""

    @property
    def point(self) -> np.ndarray:
        return np.frombuffer(self.vector, np.float32)


class Examples:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._all: dict[str, Example] | None = None
        self._shown_at: dict[str, float] = {}
        self._has_failed = False

    def add(self, episode: Episode) -> None:
        if not (rhythm := longest_rhythm(trace := unpack(episode.trace))):
            return
        vector = bout_vector(trace.between(rhythm.start_s, rhythm.end_s), rhythm.box).tobytes()
        facts = time.time(), rhythm.cycles, round(rhythm.cycle_s, 2), vector, len(episode.trace)
        with self._lock:
            kept = self._kept()
            kept[episode.id] = new = Example(episode.id, episode.view, *facts)
            if len(alike := [one for one in kept.values() if _distance(one, new) < SAME_WORK]) > OF_A_KIND:
                self._drop(self._most_like_another(alike, new))
            while len(kept) > MOST or sum(one.size for one in kept.values()) > MOST_BYTES:
                self._drop(self._most_like_another(list(kept.values()), new))
            if new.id in kept:
                self._write(replace(new, trace=episode.trace))

    def expire(self) -> None:
        with self._lock:
            for one in list(self._kept().values()):
                if time.time() - one.at > KEPT_S and not self._is_shown(one):
                    self._drop(one)

    def groups(self, view: View, taught: Collection[str]) -> list[list[Example]]:
        """The largest first, and in each the most typical bout first."""
        with self._lock:
            own = [one for one in self._kept().values() if one.view == view and one.id not in taught]
            self._shown_at |= dict.fromkeys((one.id for one in own), time.monotonic())
        return [[own[index] for index in group] for group in group_bouts([one.point for one in own])]

    def split(self, ids: Sequence[str]) -> list[list[str]]:
        return [[ids[index] for index in half] for half in halves([self.read(one).point for one in ids])]

    def read(self, wanted: str) -> Example:
        """With its trace."""
        with self._lock, suppress(OSError, msgspec.DecodeError):
            if wanted in self._kept():
                return msgspec.msgpack.decode((self._folder / wanted).read_bytes(), type=Example)
        raise RefusalError("That motion is no longer kept.", 404)

    def _kept(self) -> dict[str, Example]:
        if self._all is None:
            self._all = {}
            for path in self._folder.glob("*"):
                with suppress(OSError, msgspec.DecodeError):
                    example = msgspec.msgpack.decode(path.read_bytes(), type=Example)
                    if (example.id, len(example.vector)) == (path.name, 4 * vector_size()):
                        self._all[path.name] = replace(example, trace=b"")
                if path.name not in self._all:
                    with suppress(OSError):
                        path.unlink()
        return self._all

    def _most_like_another(self, examples: list[Example], new: Example) -> Example:
        nearest: dict[str, float] = {}
        for view in {one.view for one in examples}:
            points = np.array([one.point for one in examples if one.view == view], np.float64)
            products = points @ points.T
            squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
            np.fill_diagonal(squares, np.inf)
            ids = (one.id for one in examples if one.view == view)
            nearest |= dict(zip(ids, squares.min(axis=1).round(6).tolist(), strict=True))
        return min(examples, key=lambda one: (self._is_shown(one), nearest[one.id], one is not new, one.at))

    def _is_shown(self, one: Example) -> bool:
        return time.monotonic() - self._shown_at.get(one.id, -np.inf) < _SHOWN_S

    def _write(self, example: Example) -> None:
        try:
            write_private(self._folder / example.id, msgspec.msgpack.encode(example))
            self._has_failed = False
        except OSError as error:
            if not self._has_failed:
                log.warning("%s: %s; Find groups will miss some work", self._folder, error.strerror)
            self._has_failed = True
            self._drop(example)

    def _drop(self, one: Example) -> None:
        del self._kept()[one.id]
        self._shown_at.pop(one.id, None)
        with suppress(OSError):
            (self._folder / one.id).unlink()


def _distance(one: Example, other: Example) -> float:
    return float(np.linalg.norm(one.point - other.point)) if one.view == other.view else np.inf
