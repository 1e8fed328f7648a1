"""Says in words why a zone's count may not be what its user thinks it is."""

from collections.abc import Iterator

from repcam.alarms.monitor import ZoneMonitor
from repcam.bouts.asides import Asides

HIDDEN_S = 120.0
"""For how long a zone must be hidden for that to be a fault."""
LASTS_S = 300.0
"""For how long a doubt is shown after its cause was last seen."""


def doubts(t: float, monitor: ZoneMonitor, asides: Asides, hidden_t: float | None) -> Iterator[str]:
    zone = f"zone {monitor.zone.name!r}"
    if hidden_t is not None and t - hidden_t > HIDDEN_S:
        yield (
            f"{zone} stays hidden, so its time is blind; clear the view, or accept it as it is "
            "on the page or with `repcam accept-view`"
        )
    if t - asides.rival_t < LASTS_S:
        yield f"{zone} holds a second machine or worker, which is not counted; give each a zone of its own"
    if t - monitor.hurried_t < LASTS_S:
        yield (
            f"{zone} counts at about twice the pace that its ideal cycle time allows, or more; check that "
            "it counts whole cycles of the right machine, and its `ideal_cycle_s`"
        )
