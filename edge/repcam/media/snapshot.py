"""Draws the zones, the ignored areas and the motion over a picture, for aiming the camera."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from repcam.config.schema import Area, ZoneConfig

ZONE, MOTION, IGNORED = (0, 255, 0), (0, 0, 255), (255, 128, 0)  # BGR
_MIN_WIDTH = 960  # so that the labels can be read


def draw(picture: np.ndarray, motion: Mapping[ZoneConfig, np.ndarray], ignore: Sequence[Area]) -> np.ndarray:
    """`picture` is BGR. Each zone's mask covers that zone, at any resolution."""
    scale = max(_MIN_WIDTH / picture.shape[1], 1)
    canvas = cv2.resize(picture, None, fx=scale, fy=scale)
    height, width = canvas.shape[:2]
    for zone, mask in motion.items():
        inside = canvas[zone.rect.slices(height, width)]
        moved = cv2.resize(mask.astype(np.uint8), inside.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
        inside[moved] = inside[moved] // 2 + np.array(MOTION, np.uint8) // 2
    for area in ignore:
        inside = canvas[area.rect.slices(height, width)]
        inside[:] = inside // 2
        outline(canvas, area, "ignored", IGNORED)
    for zone in motion:
        outline(canvas, zone, zone.name, ZONE)
    for tenth in range(1, 10):
        x, y = width * tenth // 10, height * tenth // 10
        cv2.line(canvas, (x, height - 10), (x, height), (255, 255, 255), 2)
        cv2.line(canvas, (width - 10, y), (width, y), (255, 255, 255), 2)
        write_text(canvas, f"0.{tenth}", (x - 14, height - 16), (255, 255, 255))
        write_text(canvas, f"0.{tenth}", (width - 44, y + 6), (255, 255, 255))
    return canvas


def outline(canvas: np.ndarray, area: Area, label: str, colour: tuple[int, int, int]) -> None:
    rows, columns = area.rect.slices(*canvas.shape[:2])
    cv2.rectangle(canvas, (columns.start, rows.start), (columns.stop - 1, rows.stop - 1), colour, 2)
    if isinstance(area, ZoneConfig) and area.line:
        start, end = (np.reshape(area.line, (2, 2)) * canvas.shape[1::-1]).astype(int).tolist()
        cv2.line(canvas, start, end, colour, 2, cv2.LINE_AA)
    write_text(canvas, label, (columns.start + 8, rows.start + 22), colour)


def write_text(canvas: np.ndarray, text: str, origin: tuple[int, int], colour: tuple[int, int, int]) -> None:
    for shift, shade in ((1, (0, 0, 0)), (0, colour)):
        at = origin[0] + shift, origin[1] + shift
        cv2.putText(canvas, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.6, shade, 1, cv2.LINE_AA)
