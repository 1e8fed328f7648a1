"""A report's lines, as `--json` gives them. docs/reference/reports.md defines each key."""

from msgspec import Struct, field

from repcam.reports.checks import Check


class Timed(Struct, gc=False, kw_only=True, omit_defaults=True):
    """`began_t` and `ended_t` are seconds into a recording."""

    began: str | None
    ended: str | None
    duration_s: float | None
    began_t: float | None = None
    ended_t: float | None = None


class Stoppage(Timed, gc=False, kw_only=True):
    ongoing: bool


class WorkSet(Timed, gc=False, kw_only=True):
    activity: str
    reps: int


class RaisedAlarm(Timed, gc=False, kw_only=True):
    alarm: str


class Work(Struct, gc=False):
    cycles: int
    parts: float
    running_s: float
    cycle_s: float | None
    spread_s: float | None
    drift_s: float | None


class Line(Struct, gc=False):
    zone: str
    period: str
    shift: str | None
    began: str | None = field(name="from")
    ended: str | None = field(name="to")
    cycles: int
    parts: float
    cycle_s: float | None
    spread_s: float | None
    drift_s: float | None
    running_s: float
    stopped_s: float
    planned_stop_s: float
    blind_s: float
    off_s: float
    availability: float | None
    performance: float | None
    stops: int
    partial: bool
    inferred_cycles: int
    odd_cycles: int
    correction: float
    scrap: float
    good_parts: float
    quality: float | None
    oee: float | None
    changeover_s: float
    target_parts: float | None
    job: str | None
    activities: dict[str, Work]
    stoppages: list[Stoppage] | tuple[()]
    sets: list[WorkSet] | tuple[()]
    alarms: list[RaisedAlarm] | tuple[()]
    check: Check | None
