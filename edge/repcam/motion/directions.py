"""The motion mask, with the direction in which each of its pixels moved, counted in small cells."""

import numpy as np

from repcam.kernels import frame_kernel
from repcam.motion.lanes import distance, i64, mean, pick, span, u8, u32
from repcam.motion.trace import BRIGHTER, CELL, COLUMN, DARKER, DIRECTIONS, HEADINGS, ROW

NEIGHBOURS = 3  # of eight, that must have changed too
_FLAT = 3  # a gradient below this many levels has no direction worth the name

# A pixel's code. Right and down are the directions of motion along the axes that it has.
_CHANGED, _BRIGHTER, _SIDEWAYS, _UPRIGHT, _RIGHT, _DOWN = 1, 2, 4, 8, 16, 32


@frame_kernel
def mark(
    now: np.ndarray, reference: np.ndarray, threshold: int, wary: bool, watched: np.ndarray, codes: np.ndarray
) -> None:
    """Gives each changed pixel its code. A pixel that got brighter moved against its gradient."""
    height, width = now.shape
    n = (height - 2) * width
    a, a_left, a_right = span(now, 1, 0, n), span(now, 1, -1, n), span(now, 1, 1, n)
    b, b_left, b_right = span(reference, 1, 0, n), span(reference, 1, -1, n), span(reference, 1, 1, n)
    a_up, a_down = span(now, 0, 0, n), span(now, 2, 0, n)
    b_up, b_down = span(reference, 0, 0, n), span(reference, 2, 0, n)
    allowed, out = span(watched, 1, 0, n), span(codes, 1, 0, n)
    if_wary = u8(255 * wary)
    for i in range(n):
        left, right = mean(a_left[i], b_left[i]), mean(a_right[i], b_right[i])
        up, down = mean(a_up[i], b_up[i]), mean(a_down[i], b_down[i])
        across, along = distance(left, right), distance(up, down)
        edge, change, brighter = max(across, along), distance(a[i], b[i]), a[i] > b[i]
        half, quarter = u8(edge >> 1), u8(edge >> 2)
        least = max(half, u8(_FLAT))
        code = u8(
            (u8(_CHANGED | _BRIGHTER) if brighter else u8(_CHANGED))
            | (u8(_SIDEWAYS) if across >= least else u8(0))
            | (u8(_UPRIGHT) if along >= least else u8(0))
            | (u8(_RIGHT) if (left > right) == brighter else u8(0))
            | (u8(_DOWN) if (up > down) == brighter else u8(0))
        )
        # A sharp edge changes much for a tremor of a fraction of a pixel, so it needs more.
        more = max(quarter, u8(half & if_wary))
        out[i] = pick(change > u8(u8(threshold) + more), code & allowed[i], 0)


@frame_kernel
def confirm(codes: np.ndarray, now: np.ndarray, reference: np.ndarray, mask: np.ndarray) -> None:
    """Keeps the codes that have enough neighbours, and brings the reference up to date.

    Outside the mask the reference only creeps, a level a frame. That averages noise away and follows
    daylight, while slow motion adds up until it is seen.
    """
    height, width = now.shape
    n = (height - 2) * width - 2
    up, here, down = span(codes, 0, 0, n + 2), span(codes, 1, 0, n + 2), span(codes, 2, 0, n + 2)
    out = span(mask, 1, 1, n)
    for i in range(n):
        count = u8(0)
        for j in range(3):
            count = u8(count + u8(up[i + j] & 1) + u8(here[i + j] & 1) + u8(down[i + j] & 1))
        out[i] = pick(count > u8(NEIGHBOURS), here[i + 1], 0)
    n = height * width
    new, old, moved = span(now, 0, 0, n), span(reference, 0, 0, n), span(mask, 0, 0, n)
    for i in range(n):
        crept = u8(old[i] + u8(new[i] > old[i]) - u8(new[i] < old[i]))
        old[i] = new[i] if moved[i] else crept


@frame_kernel
def settle(now: np.ndarray, reference: np.ndarray, threshold: int) -> bool:
    """Whether no pixel has changed by more than `threshold`. If so, all that is left to do is to creep."""
    new, old, most = span(now, 0, 0, now.size), span(reference, 0, 0, now.size), u8(0)
    for i in range(len(new)):
        most = u8(max(most, u8(distance(new[i], old[i]))))
    if most > threshold:
        return False
    for i in range(len(new)):
        old[i] = u8(old[i] + u8(new[i] > old[i]) - u8(new[i] < old[i]))
    return True


def _direction_bytes() -> np.ndarray:
    """For each code, a word with a 1 in the byte of its direction, so that one addition counts all eight."""
    table = np.zeros((64, 8), np.uint8)
    for code in range(_CHANGED, 64, 2):
        right = (1 if code & _RIGHT else -1) * bool(code & _SIDEWAYS)
        down = (1 if code & _DOWN else -1) * bool(code & _UPRIGHT)
        if right or down:
            table[code, HEADINGS.index((right, down))] = 1
    return table.view("<u8").ravel()


_DIRECTION_BYTES = _direction_bytes()
_EACH_BYTE = 0x01010101


@frame_kernel
def gather(mask: np.ndarray, cells: np.ndarray) -> int:
    """Fills `cells` from the top, one row for each cell with a moving pixel, and returns how many."""
    height, width = mask.shape
    n = 0
    for row in range(height // CELL):
        band = span(mask, CELL * row, 0, CELL * width).view(np.uint32)
        seen = u32(0)
        for word in range(len(band)):
            seen = u32(seen | band[word])
        if not seen:
            continue
        columns = width // CELL
        a, b, c, d = band[:columns], band[columns:], band[2 * columns :], band[3 * columns :]
        for column in range(columns):
            if not a[column] | b[column] | c[column] | d[column]:
                continue
            directions, changed, brighter = np.uint64(0), 0, 0
            for four in (i64(a[column]), i64(b[column]), i64(c[column]), i64(d[column])):
                changed, brighter = changed + (four & _EACH_BYTE), brighter + (four >> 1 & _EACH_BYTE)
                for shift in range(0, 32, 8):
                    directions += _DIRECTION_BYTES[four >> shift & 63]
            changed, brighter = changed * _EACH_BYTE >> 24 & 255, brighter * _EACH_BYTE >> 24 & 255
            cell = span(cells, n, 0, cells.shape[1])
            cell[ROW], cell[COLUMN], cell[BRIGHTER], cell[DARKER] = row, column, brighter, changed - brighter
            for heading in range(8):
                cell[DIRECTIONS + heading] = u8(directions >> np.uint64(8 * heading))
            n += 1
    return n


@frame_kernel
def flow(cell: np.ndarray) -> tuple[int, int]:
    """A cell's net motion to the right and down, in tenths of a pixel count."""
    east, west = i64(cell[DIRECTIONS]), i64(cell[DIRECTIONS + 4])
    south, north = i64(cell[DIRECTIONS + 2]), i64(cell[DIRECTIONS + 6])
    falling = i64(cell[DIRECTIONS + 1]) - i64(cell[DIRECTIONS + 5])
    rising = i64(cell[DIRECTIONS + 7]) - i64(cell[DIRECTIONS + 3])
    return 10 * (east - west) + 7 * (falling + rising), 10 * (south - north) + 7 * (falling - rising)
