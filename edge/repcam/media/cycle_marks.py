"""Marks each cycle of each zone on a video, so that a count can be checked by eye."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence

import cv2

from repcam.config.schema import ZoneConfig
from repcam.events import Cycle
from repcam.media.annotation import Picture
from repcam.media.snapshot import ZONE, outline, write_text
from repcam.sources.frame import Frame

ENDED, STEP, ODD = (0, 230, 255), (255, 255, 120), (90, 90, 255)  # BGR
_SIDE = 720  # pixels: the picture's longer side
_FLASH_S = 0.3
_LONGEST_GAP_S = 5.0  # a longer one in the recording is not worth sitting through


def mark_cycles(frames: Iterable[Frame], cycles: Mapping[ZoneConfig, Sequence[Cycle]]) -> Iterator[Picture]:
    """`frames` carry colour. A zone flashes as a cycle ends, and shows its count and that cycle's length.

    Below them are the step under way, and what was odd in the last cycle.
    """
    size, last_t, shown_t = None, 0.0, 0.0
    for frame in frames:
        assert frame.colour is not None
        height, width = frame.luma.shape
        size = size or [max(2 * round(side * _SIDE / 2 / max(height, width)), 2) for side in (width, height)]
        picture = cv2.resize(frame.colour, size)
        for zone, ended in cycles.items():
            count = bisect_right(ended, frame.t, key=lambda cycle: cycle.ended_t)
            words, colour = str(count), ZONE
            if count:
                last = ended[count - 1]
                words += f" ({last.ended_t - last.began_t:.2f} s)"
                if frame.t - last.ended_t < min(_FLASH_S, (last.ended_t - last.began_t) / 2):
                    colour = ENDED
            rows, columns = zone.rect.slices(*picture.shape[:2])
            if colour == ENDED:
                picture[rows, columns] = cv2.add(picture[rows, columns], (0, 40, 45, 0))
            outline(picture, zone, zone.name, colour)
            write_text(picture, words, (columns.start + 8, rows.start + 46), colour)
            if count < len(ended) and (step := _step_at(ended[count], frame.t)):
                write_text(picture, step, (columns.start + 8, rows.start + 70), STEP)
            if count and (last := ended[count - 1]).odd:
                lacks = ", ".join(_drawable(name, last) for name in last.inside.left_out)
                words = f"odd: no {lacks}" if lacks else f"odd: {', '.join(last.inside.why)}"
                write_text(picture, words, (columns.start + 8, rows.start + 94), ODD)
        last_t, shown_t = frame.t, shown_t + min(frame.t - last_t, _LONGEST_GAP_S)
        yield shown_t, picture


def _step_at(cycle: Cycle, t: float) -> str | None:
    steps = (step for step in cycle.inside.steps or () if step.began_t <= t < step.ended_t)
    return next((_drawable(step.name, cycle) for step in steps), None)


def _drawable(name: str, cycle: Cycle) -> str:
    """OpenCV's font lacks many letters, so a name comes with its place in the cycle."""
    return f"{cycle.inside.planned.index(name) + 1} {name}"
