"""What a zone's pipeline tells the journal and the sinks."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

IDLE = "idle"
UNKNOWN = "unknown"
REPEATING = "repeating"
"""The one activity known without a bundle."""

Reason = Literal["ended", "changed", "camera_lost", "shutdown"]


Oddity = Literal["size", "time", "match", "steps"]


class Step(NamedTuple):
    name: str
    began_t: float
    ended_t: float
    waiting_s: float
    """The part of its time in which nothing moved."""


class Rep(NamedTuple):
    """The times of a stroke that goes out and comes back."""

    out_s: float
    held_s: float
    back_s: float


class Inside(NamedTuple):
    """What went on within a cycle."""

    why: tuple[Oddity, ...] = ()
    """In what it is odd, if it is."""
    steps: tuple[Step, ...] | None = None
    """As they were done. None if the work has no steps, and empty if they could not be told."""
    planned: tuple[str, ...] = ()
    """The steps' names, in the order that was shown."""
    rep: Rep | None = None

    @property
    def left_out(self) -> tuple[str, ...]:
        done = {step.name for step in self.steps or ()}
        return tuple(name for name in self.planned if done and name not in done)

    def unseen(self) -> "Inside":
        """For a cycle that was seen only in part, and so cannot be judged."""
        return Inside(steps=() if self.planned else None, planned=self.planned)


@dataclass(frozen=True, slots=True)
class Start:
    """A bout has begun. `t` is when that was decided and `began_t` when the work began, by the frames."""

    activity: str
    zone: str
    t: float
    confidence: float
    cadence_hz: float | None
    began_t: float


@dataclass(frozen=True, slots=True)
class Stop:
    """A bout is over. `duration_s` and `count` include the cycles before its `Start`."""

    reason: Reason
    activity: str
    zone: str
    t: float
    duration_s: float
    count: int
    cadence_hz: float | None
    began_t: float
    ended_t: float


@dataclass(frozen=True, slots=True)
class Cycle:
    """One repetition, given out once. A bout's cycles come between its `Start` and its `Stop`, and are as
    many as the stop's count."""

    activity: str
    zone: str
    t: float
    began_t: float
    ended_t: float
    count: int
    """Its place in the bout, from 1."""
    match: float = 1.0
    size: float = 1.0
    """How like its template it was, and how much moved. Each is about 1 for a usual cycle."""
    inferred: bool = False
    """It was not seen, as the machine was hidden."""
    net: int = 1
    """What it does to the parts: -1 if it ran backwards; 0 if it makes up for one that did, unreported."""
    template: int = field(default=0, compare=False)
    """The number of its template, or 0. That means nothing outside the device."""
    inside: Inside = field(default_factory=Inside)

    @property
    def odd(self) -> bool:
        return bool(self.inside.why)


class Uncounted(NamedTuple):
    """A cycle of work that the zone is not to report, such as one that its bundle does not know."""

    zone: str
    t: float
    began_t: float
    ended_t: float
    template: int = 0


Event = Start | Cycle | Stop

AlarmName = Literal["stopped", "slow", "odd"]
ClearedBy = Literal["recovered", "off_shift", "idle", "changed"]


@dataclass(frozen=True, slots=True)
class Alarm:
    """A zone's alarm is raised or cleared. The service tells this, not a pipeline."""

    alarm: AlarmName
    state: Literal["raised", "cleared"]
    zone: str
    t: float
    reason: ClearedBy | None = None
    measured_s: float | None = None
    """When raised: for how long the zone has stood, or its cycle time."""
    limit_s: float | None = None


class Status(NamedTuple):
    """A zone at this moment. Within a bout `count` never falls, and never passes the `Stop`'s."""

    activity: str = IDLE
    running: bool = False
    count: int = 0  # type: ignore[assignment]
    cadence_hz: float | None = None
    confidence: float = 0.0
