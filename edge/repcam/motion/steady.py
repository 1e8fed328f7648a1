"""Makes the reference picture follow the camera and the light, so that only the scene's motion is left."""

import numpy as np

from repcam.kernels import frame_kernel, helper, inlined, kernel
from repcam.motion.lanes import copy, distance, i16, i32, pick, span, u8, u16

TILE = 16
_ROW_STEP = 4  # estimates read every fourth row
_SEARCH_PX = 5
_MARGIN = 8  # room for the largest shift that is followed, and the gradient around it
_BLOCK = 32  # pixels of a row that are warped as one
_STILL_PX = 0.04
_PINNED = 2  # levels
_GAIN_SLOPE = 0.05  # per row: bands of flicker are smooth, the edge of a wide object is not
_BLACK = 12  # a row this dark, such as a black bar, says nothing of the light
_OUTLIER = 6  # levels beyond which a pixel is taken to have moved rather than dimmed


@frame_kernel
def measure_change(
    now: np.ndarray, reference: np.ndarray, threshold: int, eager: bool, scratch: np.ndarray
) -> tuple[float, bool]:
    """The median tile's mean change in levels, and whether change is spread as if the whole view moved.

    If `eager`, one tall thing will do for that.
    """
    rows, columns = now.shape[0] // TILE, now.shape[1] // TILE
    width = columns * TILE
    sums, peaks, tally = span(scratch, 0, 0, width), span(scratch, 1, 0, width), span(scratch, 2, 0, 256)
    tally[:] = 0
    changed, top, bottom, left, right = 0, rows, -1, columns, -1
    for row in range(rows):
        sums[:] = 0
        peaks[:] = 0
        for y in range(row * TILE + 1, (row + 1) * TILE, _ROW_STEP):
            a, b = span(now, y, 0, width), span(reference, y, 0, width)
            for x in range(width):
                change = u16(distance(a[x], b[x]))
                sums[x] = u16(sums[x] + change)
                peaks[x] = max(peaks[x], change)
        for column in range(columns):
            tile_sums, tile_peaks = (
                span(scratch, 0, column * TILE, TILE),
                span(scratch, 1, column * TILE, TILE),
            )
            total, peak = u16(0), u16(0)
            for x in range(TILE):
                total, peak = u16(total + tile_sums[x]), max(peak, tile_peaks[x])
            tally[min(i32(total >> 3), 255)] += 1
            if peak > threshold:
                changed += 1
                top, bottom, left, right = min(top, row), row, min(left, column), max(right, column)
    median, seen = 0, np.int64(tally[0])
    while 2 * seen < rows * columns:
        median += 1
        seen += tally[median]
    wide, tall = (right - left + 1) / max(columns, 1), (bottom - top + 1) / max(rows, 1)
    return median / 8, changed > 2 and (wide >= 0.7 or (tall >= 0.7 and (wide >= 0.6 or eager)))


@kernel
def find_shake(now: np.ndarray, reference: np.ndarray, search: bool, lately: bool) -> np.ndarray:
    """(right, down, zoom, roll) by which the view has moved, or zeros unless the whole view agrees.

    If the camera has shaken `lately`, less of the view need agree.
    """
    height, width = now.shape
    rows, columns = (height - 2 * _MARGIN) // TILE, (width - 2 * _MARGIN) // TILE
    shake = np.zeros(4)
    if rows < 3 or columns < 3:
        return shake
    tiles = np.empty((rows * columns, 8))
    _tile_sums(now, reference, 0, 0, tiles)
    unmoved = tiles[:, 5].copy()
    dx, dy = _best_whole_shift(now, reference) if search else (0, 0)
    for attempt in range(3):
        if attempt or dx or dy:
            _tile_sums(now, reference, dx, dy, tiles)
        shake = _fit(tiles)
        if not max(abs(shake[0]), abs(shake[1])) > 0.6 or attempt == 2:
            break
        dx = round(min(max(dx + shake[0], 2 - _MARGIN), _MARGIN - 2))
        dy = round(min(max(dy + shake[1], 2 - _MARGIN), _MARGIN - 2))

    # A large subject before a plain wall also explains its own tiles, but does not reach all round.
    better, worse, top, bottom, left, right = 0, 0, rows, -1, columns, -1
    for i in range(len(tiles)):
        misfit = _misfit(tiles[i], shake)
        if unmoved[i] > 1.5 * misfit + 16:
            better += 1
            row, column = i // columns, i % columns
            top, bottom, left, right = min(top, row), row, min(left, column), max(right, column)
        elif misfit > 1.5 * unmoved[i] + 16:
            worse += 1
    wide, tall = (right - left + 1) / columns, (bottom - top + 1) / rows
    all_round = min(wide, tall) >= 0.75 and better > 2 * worse
    across = wide >= (0.6 if lately else 0.85) and tall >= 0.3 and better > (3 if lately else 6) * worse
    # Before a bare wall, one tall thing may be all that can show a shake. Then nothing may speak against it.
    alone = tall >= 0.8 and better >= 5 and not worse
    shake[0] += dx
    shake[1] += dy
    reach = abs(shake[0]) + abs(shake[1]) + (abs(shake[2]) + abs(shake[3])) * width / 2
    if not ((all_round or across or alone) and _STILL_PX < reach < 4 * _MARGIN):
        shake[:] = 0
    return shake


@helper
def _best_whole_shift(now: np.ndarray, reference: np.ndarray) -> tuple[int, int]:
    height, width = now.shape
    length = (width - 2 * _MARGIN) // 16 * 16
    best, best_x, best_y = 1 << 30, 0, 0
    for dy in range(-_SEARCH_PX, _SEARCH_PX + 1):
        for dx in range(-_SEARCH_PX, _SEARCH_PX + 1):
            if (dx + dy) % 2:
                continue  # the fit that follows covers the odd pixel
            cost = 16 * (abs(dx) + abs(dy))
            for y in range(_MARGIN, height - _MARGIN, 3 * _ROW_STEP):
                a, b = span(now, y, _MARGIN, length), span(reference, y - dy, _MARGIN - dx, length)
                total = u16(0)
                for x in range(length):
                    total = u16(total + min(distance(a[x], b[x]), u8(15)))
                cost += total
            if cost < best:
                best, best_x, best_y = cost, dx, dy
    return best_x, best_y


@helper
def _tile_sums(now: np.ndarray, reference: np.ndarray, dx: int, dy: int, tiles: np.ndarray) -> None:
    """Per tile: the sums xx, xy, yy, xt, yt and tt of the gradients' products, and its centre."""
    height, width = now.shape
    columns = (width - 2 * _MARGIN) // TILE
    for i in range(len(tiles)):
        top, left = _MARGIN + i // columns * TILE, _MARGIN + i % columns * TILE
        xx = xy = yy = xt = yt = tt = i32(0)
        lost_xx = lost_xy = lost_yy = lost_xt = lost_yt = lost_tt = 0
        for y in range(top + 1, top + TILE, _ROW_STEP):
            a, b = span(now, y, left - 1, TILE + 2), span(reference, y - dy, left - dx - 1, TILE + 2)
            a_up, b_up = span(now, y - 1, left, TILE), span(reference, y - dy - 1, left - dx, TILE)
            a_down, b_down = span(now, y + 1, left, TILE), span(reference, y - dy + 1, left - dx, TILE)
            sx = sy = st = i32(0)
            for x in range(TILE):
                gx = i32(i16(i16(a[x + 2]) - i16(a[x]) + i16(b[x + 2]) - i16(b[x])))
                gy = i32(i16(i16(a_down[x]) - i16(a_up[x]) + i16(b_down[x]) - i16(b_up[x])))
                gt = i32(i16(i16(a[x + 1]) - i16(b[x + 1])))
                sx, sy, st = i32(sx + gx), i32(sy + gy), i32(st + gt)
                xx, xy, yy = i32(xx + gx * gx), i32(xy + gx * gy), i32(yy + gy * gy)
                xt, yt, tt = i32(xt + gx * gt), i32(yt + gy * gt), i32(tt + gt * gt)
            # Taking out each row's mean keeps rolling bands from looking like a tilt.
            lost_xx, lost_xy, lost_yy = lost_xx + sx * sx, lost_xy + sx * sy, lost_yy + sy * sy
            lost_xt, lost_yt, lost_tt = lost_xt + sx * st, lost_yt + sy * st, lost_tt + st * st
        tile = tiles[i]
        tile[0], tile[1] = (xx - lost_xx / TILE) / 16, (xy - lost_xy / TILE) / 16
        tile[2], tile[3] = (yy - lost_yy / TILE) / 16, (xt - lost_xt / TILE) / 4
        tile[4], tile[5] = (yt - lost_yt / TILE) / 4, tt - lost_tt / TILE
        tile[6], tile[7] = left + (TILE - width) / 2, top + (TILE - height) / 2


@helper
def _misfit(tile: np.ndarray, shake: np.ndarray) -> float:
    u = shake[0] + shake[2] * tile[6] - shake[3] * tile[7]
    v = shake[1] + shake[2] * tile[7] + shake[3] * tile[6]
    moved = tile[0] * u * u + 2 * tile[1] * u * v + tile[2] * v * v + 2 * (tile[3] * u + tile[4] * v)
    return max(tile[5] + moved, 0.0)


@kernel
def _fit(tiles: np.ndarray) -> np.ndarray:
    """Least squares over the tiles, reweighted so that those which hold the subject drop out."""
    shake, system = np.zeros(4), np.empty((4, 5))
    for _ in range(4):
        system[:] = 0
        for tile in tiles:
            weight = 1 / (_misfit(tile, shake) + 64 + 0.01 * (tile[0] + tile[2]))
            du, dv = (1.0, 0.0, tile[6], -tile[7]), (0.0, 1.0, tile[7], tile[6])
            for i in range(4):
                along_x = weight * (du[i] * tile[0] + dv[i] * tile[1])
                along_y = weight * (du[i] * tile[1] + dv[i] * tile[2])
                for j in range(4):
                    system[i, j] += along_x * du[j] + along_y * dv[j]
                system[i, 4] -= weight * (du[i] * tile[3] + dv[i] * tile[4])
        for i in range(4):  # Gauss-Jordan, damped for views with no texture; np.linalg would need scipy
            system[i, i] += 0.05 if i < 2 else 2000.0
        for i in range(4):
            for j in range(4):
                ratio = system[j, i] / system[i, i] if j != i else 0.0
                for k in range(5):
                    system[j, k] -= ratio * system[i, k]
        for i in range(4):
            shake[i] = system[i, 4] / system[i, i]
    return shake


@frame_kernel
def warp(reference: np.ndarray, shake: np.ndarray, now: np.ndarray, out: np.ndarray) -> None:
    """Moves `reference` by `shake` into `out`. What has newly come into view is taken from `now`."""
    height, width = now.shape
    copy(span(now, 0, 0, now.size), span(out, 0, 0, now.size))
    for top in range(0, height, 4):
        for left in range(0, width, _BLOCK):
            x, y = left + (_BLOCK - width) / 2, top + 2 - height / 2
            u = round(-16 * (shake[0] + shake[2] * x - shake[3] * y))
            v = round(-16 * (shake[1] + shake[2] * y + shake[3] * x))
            dx, dy, fx, fy = u >> 4, v >> 4, u & 15, v & 15
            weights = u16((16 - fx) * (16 - fy)), u16(fx * (16 - fy)), u16((16 - fx) * fy), u16(fx * fy)
            # Blocks at the sides slide inward to stay whole, which leaves no scalar tail.
            start = min(max(left, 1 - dx), width - _BLOCK, width - _BLOCK - 2 - dx)
            if start < max(0, -dx):
                continue
            for row in range(max(top, 1 - dy), min(top + 4, height, height - 2 - dy)):
                upper = span(reference, row + dy, start + dx, _BLOCK + 1)
                lower = span(reference, row + dy + 1, start + dx, _BLOCK + 1)
                _blend(upper, lower, weights, span(out, row, start, _BLOCK))
    # Black bars and burnt-in text do not shake with the view.
    old, new, moved = span(reference, 0, 0, now.size), span(now, 0, 0, now.size), span(out, 0, 0, now.size)
    for i in range(len(moved)):
        moved[i] = pick(distance(old[i], new[i]) <= u8(_PINNED), old[i], moved[i])


@inlined
def _blend(upper: np.ndarray, lower: np.ndarray, weights: tuple[int, ...], target: np.ndarray) -> None:
    for i in range(len(target)):
        above = u16(u16(upper[i]) * weights[0] + u16(upper[i + 1]) * weights[1])
        below = u16(u16(lower[i]) * weights[2] + u16(lower[i + 1]) * weights[3])
        target[i] = u8(u16(above + below + u16(128)) >> 8)


@frame_kernel
def relight(reference: np.ndarray, now: np.ndarray) -> None:
    """Scales or lifts each row of `reference` to the present light, wherever that fits better."""
    height, width = now.shape
    gain, lit_rows = 1.0, 0
    for y in range(height):
        old, new = span(reference, y, 0, width), span(now, y, 0, width)
        light = i32(0)
        for x in range(width):
            light = i32(light + old[x])
        if light < _BLACK * width:
            continue
        lit_rows += 1
        slope = _GAIN_SLOPE if lit_rows > 2 else 2.0
        low, high = max(gain - slope, 0.3), min(gain + slope, 1.99)
        for _ in range(3 if lit_rows > 2 else 24):
            scale = u16(gain * 128 + 0.5)
            error = i32(0)
            for x in range(width):
                gap = i16(i16(new[x]) - i16(_scaled(old[x], scale)))
                error = i32(error + min(max(gap, i16(-_OUTLIER)), i16(_OUTLIER)))
            gain = min(max(gain + error / light, low), high)
            if abs(error) < 2 * width:
                break
        scale = u16(gain * 128 + 0.5)
        if abs(gain - 1) > 0.012:
            glare = i16((gain - 1) * light / width)  # as much light, added evenly
            for x in range(width):
                lit, hazy = _scaled(old[x], scale), u8(min(max(i16(i16(old[x]) + glare), i16(0)), i16(255)))
                lit = pick(distance(hazy, new[x]) < distance(lit, new[x]), hazy, lit)
                old[x] = pick(distance(lit, new[x]) < distance(old[x], new[x]), lit, old[x])


@helper
def _scaled(level: int, scale: int) -> int:
    return u8(min(u16(u16(u16(level) * u16(scale) + u16(64)) >> 7), u16(255)))
