"""What the daemon asks of its child, and what comes back."""

import time

from msgspec import Struct, field

from repcam.cycles.steps.script import Mark
from repcam.rect import Rect


class Bout(Struct, frozen=True):
    activity: str
    trace: bytes
    id: str = ""
    """It ends the name of the take that is made of it."""
    at: float = field(default_factory=time.time)
    """When it was seen, by the wall clock."""


class Shown(Struct, frozen=True):
    """Cycles that are marked in a recording, by its own clock, which begins at 0."""

    recording: Bout
    zone: str
    rect: Rect
    cycle_s: float | None
    cycles: tuple[tuple[float, float], ...]
    steps: tuple[Mark, ...]


class Found(Struct, frozen=True):
    """A cycle that the new bundle counts in that recording."""

    began_s: float
    ended_s: float
    steps: list[Mark]
    remark: str
    """Why it is odd, if it is."""


class Train(Struct, frozen=True, tag=True):
    """The takes of the bundle `old`, changed so, become the bundle `new`."""

    old: str | None
    new: str
    add: list[Bout] = []
    shown: Shown | None = None
    forget: str | None = None
    """An activity."""
    remove: str | None = None
    """A take."""
    rename: tuple[str, str] | None = None
    is_correction: bool = False
    recent: list[Bout] = []
    """That have started, and are no takes. They show what the change does."""


class Load(Struct, frozen=True, tag=True):
    """Checks an uploaded bundle, and compiles any kernel that it needs."""

    bundle: str


Job = Train | Load


class Outcome(Struct, frozen=True):
    grade: str = ""
    headline: str = ""
    notes: list[str] = []
    """On the newest take first, then advice."""
    effects: list[str] = []
    harms: list[str] = []
    """What the new bundle would do: as was meant, and otherwise."""
    takes: dict[str, int] = {}
    """By activity."""
    unheeded: list[str] = []
    """The takes of motion to turn away that start all the same."""
    found: list[Found] = []
