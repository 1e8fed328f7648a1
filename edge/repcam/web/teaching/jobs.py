"""What the daemon asks of its child, and what comes back."""

from msgspec import Struct


class Lesson(Struct, frozen=True):
    activity: str
    trace: bytes


class Train(Struct, frozen=True, tag=True):
    """The takes of the bundle `old` and the lessons, less the activity `forget`, become the bundle `new`."""

    old: str | None
    new: str
    lessons: list[Lesson]
    forget: str | None = None


class Load(Struct, frozen=True, tag=True):
    """Checks an uploaded bundle, and compiles any kernel that it needs."""

    bundle: str


class Group(Struct, frozen=True, tag=True):
    traces: list[bytes]


Job = Train | Load | Group


class Outcome(Struct, frozen=True):
    grade: str
    headline: str
    notes: list[str]
    """On the newest take first, then advice."""
