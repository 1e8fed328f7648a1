"""The recent bouts, near misses and odd cycles, each with a part of its trace, within a fixed size."""

import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from repcam.motion.trace import Trace
from repcam.rect import Rect
from repcam.web.traces.replay import thumbnail
from repcam.web.traces.tape import pack

MOST_BYTES, MOST = 6 << 20, 300
_MOST_STIRS = 12

Kind = Literal["bout", "miss", "stir", "odd"]
"""It started; it had a rhythm and did not start; it had no rhythm; it is one odd cycle of a bout."""


class View(NamedTuple):
    """What a trace covers. Motion can be taught only while its zone has the same."""

    rect: Rect
    rotate: int = 0


@dataclass(eq=False)
class Episode:
    kind: Kind
    zone: str
    view: View
    began_t: float
    ended_t: float
    why: str
    activity: str | None = None
    cycles: int = 0
    running: bool = False
    trace: bytes = b""
    usual: bytes = b""
    """For an odd cycle, the trace of a usual one."""
    thumbnail: dict[str, object] | None = None
    began_at: float = field(default_factory=time.monotonic)
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    def keep(self, trace: Trace) -> None:
        self.thumbnail, self.trace = thumbnail(trace), pack(trace)


class Episodes:
    def __init__(self, on_rhythm: Callable[[Episode], None] = lambda _: None) -> None:
        """`on_rhythm` is given each bout and near miss, once it has its trace."""
        self._lock, self.on_rhythm = threading.Lock(), on_rhythm
        self._all: list[Episode] = []

    def newest(self) -> list[Episode]:
        with self._lock:
            return sorted(self._all, key=lambda episode: -episode.began_at)

    def find(self, wanted: str) -> Episode | None:
        return next((one for one in self.newest() if one.id == wanted and one.trace), None)

    def add(self, episode: Episode) -> None:
        with self._lock:
            self._all.append(episode)
        self.trim()

    def withdraw_misses(self, zone: str, since_t: float) -> None:
        """For motion that has turned out to be the beginning of a bout."""
        with self._lock:
            self._all = [
                one
                for one in self._all
                if one.kind in ("bout", "odd") or one.zone != zone or one.ended_t <= since_t
            ]

    def trim(self) -> None:
        """The commonest sort gives up its oldest, so that a busy press does not push out one false start."""
        with self._lock:
            stirs = [one for one in self._all if one.kind == "stir"]
            for stir in stirs[:-_MOST_STIRS]:
                self._all.remove(stir)
            while (
                len(self._all) > MOST
                or sum(len(one.trace) + len(one.usual) for one in self._all) > MOST_BYTES
            ):
                commonest = Counter(map(_sort, self._all)).most_common(1)[0][0]
                self._all.remove(next(one for one in self._all if _sort(one) == commonest))


def _sort(episode: Episode) -> tuple[str, str, str | None]:
    return episode.kind, episode.zone, episode.activity
