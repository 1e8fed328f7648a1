"""A group of a recording's bouts, as the terminal shows it."""

from collections.abc import Sequence
from statistics import median

from repcam.training.rhythms import Rhythm

_GAP = " | "


def list_group(group: int, bouts: Sequence[Rhythm], width: int) -> str:
    """Every bout, with as many to a line as fit, so that hundreds take a screen or two."""
    fields = [
        (f"{group}.{number}", _time(bout.start_s), f"{bout.cycles}x{bout.cycle_s:.1f}s")
        for number, bout in enumerate(bouts, 1)
    ]
    widths = [max(map(len, column)) for column in zip(*fields, strict=True)]
    cells = [" ".join(map(str.rjust, one, widths)) for one in fields]
    across = max((width - 2 + len(_GAP)) // (len(cells[0]) + len(_GAP)), 1)
    lines = ["  " + _GAP.join(cells[at : at + across]) for at in range(0, len(cells), across)]
    pace = f"about {median(bout.cycle_s for bout in bouts):.1f} s a cycle"
    return "\n".join([f"Group {group}: {len(bouts)} bout{'s' * (len(bouts) > 1)} of {pace}", *lines])


def _time(seconds: float) -> str:
    """As a video player shows it."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
