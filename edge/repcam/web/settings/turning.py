"""Turns the zones and their lines with the picture, so that each stays on its machine."""

from repcam.web.settings.config_text import Settings

_CLOCKWISE = {"rightward": "downward", "downward": "leftward", "leftward": "upward", "upward": "rightward"}


def turned(settings: Settings, degrees: int) -> Settings:
    for _ in range(degrees % 360 // 90):
        has_line = any("line" in zone for zone in settings.get("zones", ()))
        settings = settings | {
            section: [turn(item) for item in settings[section]]
            for section, turn in (("zones", _zone), ("ignore", _area), *[("gpio", _ways)] * has_line)
            if section in settings
        }
    return settings


def _area(area: Settings) -> Settings:
    left, top, right, bottom = (
        area.get("left", 0),
        area.get("top", 0),
        area.get("right", 1),
        area.get("bottom", 1),
    )
    return area | {"left": _flip(bottom), "top": left, "right": _flip(top), "bottom": right}


def _zone(zone: Settings) -> Settings:
    if "line" not in zone:
        return _area(zone)
    x1, y1, x2, y2 = zone["line"]
    return _ways(_area(zone)) | {"line": [_flip(y1), x1, _flip(y2), x2]}


def _ways(item: Settings) -> Settings:
    ways = [_CLOCKWISE.get(name, name) for name in item.get("activities", ())]
    return item | {"activities": ways} if ways else item


def _flip(share: float) -> float:
    return round(1 - share, 6)
