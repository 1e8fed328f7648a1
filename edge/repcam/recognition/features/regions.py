"""Pools a window's cells into 3 x 3 regions that are centred on the motion and scaled to it.

That is what makes the features blind to where in the picture the motion is, and to how large.
"""

from typing import NamedTuple

import numpy as np

from repcam.kernels import kernel
from repcam.motion.directions import flow
from repcam.motion.lanes import i64, span
from repcam.motion.trace import (
    BRIGHTER,
    CELL_COLUMNS,
    COLUMN,
    DARKER,
    DIRECTIONS,
    EVERYWHERE,
    ROW,
    Box,
    Trace,
)

RATE_HZ = 15
SHAPE, FLOW, REGIONAL_FLOW, REGIONAL_AREA, SIGNALS = 0, 6, 12, 30, 39
"""Where each group of signals begins."""
SUMMARY = 3
_REACH = 1.2  # standard deviations from the middle region to an outer one
_MOST_CELLS = 8000  # beyond this, cells are sampled, which bounds the time
_SUMS = 6 + 27  # a frame's moments, then right, down and area in each region


class Regions(NamedTuple):
    signals: np.ndarray
    """(signal, time at RATE_HZ), in units of the window's mean area and size."""
    layout: np.ndarray
    """The root of each (region, direction)'s share of the motion; then SUMMARY: aspect and travel."""
    directions: np.ndarray
    """(sample, 1 + 72): the moving area, and how much of it went in each (region, direction)."""


def pool(trace: Trace, box: Box = EVERYWHERE) -> Regions:
    signals = np.zeros((SIGNALS, max(int(trace.duration_s * RATE_HZ + 1e-6), 4)))
    layout = np.zeros(72 + SUMMARY)
    directions = np.zeros((len(trace.moments), 1 + 72))
    _pool(trace.times, trace.offsets, trace.cells, box, signals, layout, directions)
    return Regions(signals, layout, directions)


@kernel
def frame_moments(offsets: np.ndarray, cells: np.ndarray, box: Box, step: int) -> np.ndarray:
    """For each sample, the sums of 1, x, y, xx, yy and xy over the moving pixels of every `step`th cell."""
    sums = np.zeros((len(offsets) - 1, _SUMS), np.float64)
    for k in range(len(sums)):
        m = mx = my = mxx = myy = mxy = 0
        for i in range(offsets[k] + k % step, offsets[k + 1], step):
            cell = span(cells, i, 0, CELL_COLUMNS)
            y, x = i64(cell[ROW]), i64(cell[COLUMN])
            if box[0] <= y <= box[2] and box[1] <= x <= box[3]:
                a = i64(cell[BRIGHTER]) + i64(cell[DARKER])
                m, mx, my = m + a, mx + a * x, my + a * y
                mxx, myy, mxy = mxx + a * x * x, myy + a * y * y, mxy + a * x * y
        sums[k, 0], sums[k, 1], sums[k, 2], sums[k, 3], sums[k, 4], sums[k, 5] = m, mx, my, mxx, myy, mxy
    return sums


@kernel
def _pool(
    times: np.ndarray,
    offsets: np.ndarray,
    cells: np.ndarray,
    box: Box,
    signals: np.ndarray,
    layout: np.ndarray,
    directions: np.ndarray,
) -> None:
    step = len(cells) // _MOST_CELLS + 1
    sums = frame_moments(offsets, cells, box, step)
    area = at = ax = ay = att = atx = aty = axx = ayy = 0.0
    for k in range(len(sums)):
        t, s = times[k + 1] - times[0], sums[k]
        area, at, ax, ay = area + s[0], at + s[0] * t, ax + s[1], ay + s[2]
        att, atx, aty, axx, ayy = att + s[0] * t * t, atx + s[1] * t, aty + s[2] * t, axx + s[3], ayy + s[4]
    if area == 0:
        return
    mean_t, mean_x, mean_y = at / area, ax / area, ay / area
    spread_t = att / area - mean_t**2 + 1e-3
    speed_x, speed_y = (atx / area - mean_t * mean_x) / spread_t, (aty / area - mean_t * mean_y) / spread_t
    # The regions travel sideways with a subject that crosses the picture.
    width = np.sqrt(max(axx / area - mean_x**2 - speed_x**2 * spread_t, 0.0) + 0.1)
    height = np.sqrt(max(ayy / area - mean_y**2, 0.0) + 0.1)
    size = np.sqrt((width**2 + height**2) / 2)

    for k in range(len(sums)):
        x0, s = mean_x + speed_x * (times[k + 1] - times[0] - mean_t), sums[k]
        s[3] = (s[3] - 2 * x0 * s[1] + x0 * x0 * s[0]) / size**2
        s[4] = (s[4] - 2 * mean_y * s[2] + mean_y * mean_y * s[0]) / size**2
        s[5] = (s[5] - x0 * s[2] - mean_y * s[1] + x0 * mean_y * s[0]) / size**2
        s[1], s[2] = (s[1] - x0 * s[0]) / size, (s[2] - mean_y * s[0]) / size
        per_x, per_y = 1 / (_REACH * width), 1 / (_REACH * height)
        for i in range(offsets[k] + k % step, offsets[k + 1], step):
            cell = span(cells, i, 0, CELL_COLUMNS)
            y, x = i64(cell[ROW]), i64(cell[COLUMN])
            if not (box[0] <= y <= box[2] and box[1] <= x <= box[3]):
                continue
            across, along = (
                min(max((x - x0) * per_x + 1, 0.0), 2.0),
                min(max((y - mean_y) * per_y + 1, 0.0), 2.0),
            )
            column, row = i64(across >= 1), i64(along >= 1)
            across, along = across - column, along - row
            right, down = flow(cell)
            moving = i64(cell[BRIGHTER]) + i64(cell[DARKER])
            for corner in range(4):
                share = (along if corner & 2 else 1 - along) * (across if corner & 1 else 1 - across)
                region = (row + (corner >> 1)) * 3 + column + (corner & 1)
                motion, counts = span(sums, k, 6 + 3 * region, 3), span(directions, k, 1 + 8 * region, 8)
                motion[0] += share * right * 0.1
                motion[1] += share * down * 0.1
                motion[2] += share * moving
                for heading in range(8):
                    counts[heading] += share * cell[DIRECTIONS + heading]
        directions[k, 0] = s[0]
        for i in range(72):
            layout[i] += directions[k, 1 + i]

    for i in range(72):
        layout[i] = np.sqrt(layout[i] / area)
    layout[72] = np.log(width / height)
    layout[73], layout[74] = np.arcsinh(2 * speed_x / size), np.arcsinh(2 * speed_y / size)
    _describe(resample(times, sums, signals.shape[1]), signals)


@kernel
def resample(times: np.ndarray, sums: np.ndarray, ticks: int) -> np.ndarray:
    """Shares each sample among the ticks that it overlaps, and scales them to a mean area of 1."""
    out, total = np.zeros((ticks, sums.shape[1])), 1e-9
    for k in range(len(sums)):
        since, until = (times[k] - times[0]) * RATE_HZ, (times[k + 1] - times[0]) * RATE_HZ
        for tick in range(max(int(since), 0), min(int(until) + 1, ticks)):
            share = (min(until, tick + 1) - max(since, tick)) / max(until - since, 1e-9)
            total += share * sums[k, 0]
            for j in range(sums.shape[1]):
                out[tick, j] += share * sums[k, j]
    for tick in range(ticks):
        for j in range(sums.shape[1]):
            out[tick, j] *= ticks / total
    return out


@kernel
def _describe(sums: np.ndarray, signals: np.ndarray) -> None:
    for tick in range(len(sums)):
        s, out = sums[tick], signals[:, tick]
        # With little motion the moments fade to the window's centre, rather than jump about.
        weight = s[0] + 0.1
        x, y = s[1] / weight, s[2] / weight
        wide, tall = max(s[3] / weight - x * x, 0.0), max(s[4] / weight - y * y, 0.0)
        out[0], out[1], out[2], out[3], out[4] = np.sqrt(max(s[0], 0.0)), x, y, np.sqrt(wide), np.sqrt(tall)
        out[5] = (s[5] / weight - x * y) / (wide + tall + 0.1)
        for region in range(9):
            for axis in range(2):
                moved = s[6 + 3 * region + axis]
                out[REGIONAL_FLOW + 9 * axis + region] = moved
                out[FLOW + 3 * axis] += moved
                out[FLOW + 3 * axis + 1] += moved * (region % 3 - 1)
                out[FLOW + 3 * axis + 2] += moved * (region // 3 - 1)
            out[REGIONAL_AREA + region] = s[6 + 3 * region + 2]
