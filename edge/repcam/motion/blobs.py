"""Drops the patches of a mask that are change without motion: clock digits, key frames, blinking lamps."""

import numpy as np

from repcam.kernels import frame_kernel, helper
from repcam.motion.directions import flow
from repcam.motion.lanes import span
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, ROW

BORDER = 2
"""Cells of padding round the grids that `filter_blobs` works in."""
BLOB_COLUMNS = 8
_BRIGHTER, _DARKER, _RIGHT, _DOWN, _ROW, _COLUMN, _FOLLOWS, _KEEP = range(BLOB_COLUMNS)

_RECENT_FRAMES = 4
_NO_DIGIT = 120  # pixels: a patch this large that goes one way is kept even if it is new
_ONE_SIGNED = 0.9  # a lamp only brightens or only darkens...
_AIMLESS = 0.25  # ...and it changes out of the blue, or its rim points all ways at once
_LEAP = 8  # widths by which a fast object may land from where it was


@frame_kernel
def filter_blobs(cells: np.ndarray, frame: int, grids: np.ndarray, work: np.ndarray) -> int:
    """Moves the cells that are kept to the front, and returns how many.

    `grids` is int32 (2, rows + 2 BORDER, columns + 2 BORDER), zero at first and kept between calls;
    `work` is int32 (cells + 1, BLOB_COLUMNS + 2). `frame` counts up from more than _RECENT_FRAMES.
    """
    labels, last_seen = grids[0], grids[1]
    blobs, owner, parent = work[:, :BLOB_COLUMNS], work[:, BLOB_COLUMNS], work[:, BLOB_COLUMNS + 1]
    count = _label(cells, labels, owner, parent)
    blobs[: count + 1] = 0
    for i in range(len(cells)):
        cell, blob = span(cells, i, 0, CELL_COLUMNS), span(blobs, owner[i], 0, BLOB_COLUMNS)
        row, column = np.int64(cell[ROW]), np.int64(cell[COLUMN])
        right, down = flow(cell)
        area = np.int64(cell[BRIGHTER]) + np.int64(cell[DARKER])
        blob[_BRIGHTER] += cell[BRIGHTER]
        blob[_DARKER] += cell[DARKER]
        blob[_RIGHT] += right
        blob[_DOWN] += down
        blob[_ROW] += area * row
        blob[_COLUMN] += area * column
        if not blob[_FOLLOWS]:
            # Motion goes on from frame to frame; a digit changes once.
            for y in range(row, row + 2 * BORDER + 1):
                for x in range(column, column + 2 * BORDER + 1):
                    blob[_FOLLOWS] |= 0 < np.int32(frame - last_seen[y, x]) <= _RECENT_FRAMES
    for label in range(1, count + 1):
        blob = blobs[label]
        follows = blob[_FOLLOWS] or (blob[_BRIGHTER] + blob[_DARKER] >= _NO_DIGIT and _is_aimed(blob))
        blob[_KEEP] = follows and not _is_lamp(blobs[1 : count + 1], label - 1)

    kept = 0
    for i in range(len(cells)):
        row, column = cells[i, ROW] + BORDER, cells[i, COLUMN] + BORDER
        labels[row, column], last_seen[row, column] = 0, frame
        if blobs[owner[i], _KEEP]:
            if kept < i:
                for k in range(CELL_COLUMNS):
                    cells[kept, k] = cells[i, k]
            kept += 1
    return kept


@helper
def _label(cells: np.ndarray, labels: np.ndarray, owner: np.ndarray, parent: np.ndarray) -> int:
    """Union-find over cells in raster order. Gives each cell its blob's label and returns the highest."""
    count = 0
    for i in range(len(cells)):
        row, column = cells[i, ROW] + BORDER, cells[i, COLUMN] + BORDER
        mine = max(labels[row, column - 1], labels[row - 1, column - 1], labels[row - 1, column])
        other = labels[row - 1, column + 1]
        if mine and other:
            mine, other = _root(parent, mine), _root(parent, other)
            parent[max(mine, other)] = min(mine, other)
        elif not mine and not other:
            count += 1
            parent[count] = mine = count
        labels[row, column] = owner[i] = max(mine, other)
    for i in range(len(cells)):
        owner[i] = _root(parent, owner[i])
    return count


@helper
def _root(parent: np.ndarray, label: int) -> int:
    while parent[label] != label:
        parent[label] = parent[parent[label]]
        label = parent[label]
    return label


@helper
def _is_aimed(blob: np.ndarray) -> bool:
    return abs(blob[_RIGHT]) + abs(blob[_DOWN]) > 10 * _AIMLESS * (blob[_BRIGHTER] + blob[_DARKER])


@helper
def _is_lamp(blobs: np.ndarray, index: int) -> bool:
    blob = blobs[index]
    area = blob[_BRIGHTER] + blob[_DARKER]
    if max(blob[_BRIGHTER], blob[_DARKER]) < _ONE_SIGNED * area:
        return False
    if blob[_FOLLOWS] and _is_aimed(blob):
        return False
    # An object that leaps clear of itself leaves a patch of the other sign behind.
    opposite = _DARKER if blob[_BRIGHTER] > blob[_DARKER] else _BRIGHTER
    for other in blobs:
        if area < 3 * other[opposite] < 9 * area:
            size = other[_BRIGHTER] + other[_DARKER]
            rows = other[_ROW] / size - blob[_ROW] / area
            columns = other[_COLUMN] / size - blob[_COLUMN] / area
            if 16 * (rows * rows + columns * columns) < _LEAP * _LEAP * area:
                return False
    return True
