"""The four zones that the tests watch: as many as a Zero 2 W is meant for."""

from repcam.config.schema import ZoneConfig

ZONES = tuple(
    ZoneConfig(left, top, left + 0.5, top + 0.5, name=f"quarter {number}")
    for number, (left, top) in enumerate([(0.0, 0.0), (0.5, 0.0), (0.0, 0.5), (0.5, 0.5)], 1)
)
