"""Seeded pictures and cells for the kernels' tests. It needs only numpy, so it also loads under emulation."""

import numpy as np

from repcam.cycles.decoder import Decoder
from repcam.cycles.history import History
from repcam.cycles.lattice import Lattice
from repcam.motion.trace import BRIGHTER, CELL_COLUMNS, COLUMN, DARKER, DIRECTIONS, MOMENT_COLUMNS, ROW, Trace
from repcam.rect import WHOLE_FRAME
from repcam.sources.frame import Frame


def padded(pixels, rng):
    """The same pixels in rows with junk after them, as a camera lends them."""
    buffer = rng.integers(0, 256, (*pixels.shape[:-1], pixels.shape[-1] + 37), np.uint8)
    buffer[..., : pixels.shape[-1]] = pixels
    return buffer[..., : pixels.shape[-1]]


def texture(rng, height, width, right=0.0, down=0.0):
    """Smooth waves, which can be moved by a fraction of a pixel."""
    y, x = np.mgrid[:height, :width]
    waves = zip(*rng.uniform(-0.6, 0.6, (2, 12)), rng.uniform(0, 6, 12), strict=True)
    level = 128 + sum(11 * np.sin(a * (x - right) + b * (y - down) + phase) for a, b, phase in waves)
    return level.round().clip(0, 255).astype(np.uint8)


def pair(rng, shape):
    """Two pictures that differ in a few patches and specks."""
    before = rng.integers(0, 256, shape, np.uint8)
    changed = rng.random(shape) < rng.choice([0, 0.002, 0.3])
    for _ in range(rng.integers(4)):
        y, x = rng.integers(shape[-2]), rng.integers(shape[-1])
        changed[..., y : y + rng.integers(1, 20), x : x + rng.integers(1, 90)] = True
    return np.where(changed, rng.integers(0, 256, shape, np.uint8), before), before


def shifts(plane, fill=0):
    """The plane as seen from each of the 3 x 3 places around a pixel, row by row."""
    around = np.pad(plane, 1, constant_values=fill)
    return np.array(
        [around[y : y + plane.shape[0], x : x + plane.shape[1]] for y in range(3) for x in range(3)]
    )


def cells(rng, grid, share=0.2):
    rows, columns = np.nonzero(rng.random(grid) < share)
    table = np.zeros((len(rows), CELL_COLUMNS), np.uint8)
    table[:, ROW], table[:, COLUMN] = rows, columns
    table[:, DIRECTIONS:BRIGHTER] = rng.integers(0, 3, (len(rows), 8))
    table[:, BRIGHTER], table[:, DARKER] = rng.integers(1, 9, (2, len(rows)))
    return table


def flows(table):
    """(cell, right or down), in tenths."""
    tenths = np.array([(10, 0), (7, 7), (0, 10), (-7, 7), (-10, 0), (-7, -7), (0, -10), (7, -7)])
    return table[:, DIRECTIONS:BRIGHTER].astype(int) @ tenths


def trace(rng, samples=40, grid=(12, 16), fps=25):
    tables = [cells(rng, grid, rng.uniform(0, 0.3)) for _ in range(samples)]
    offsets = np.cumsum([0, *map(len, tables)])
    moments = np.zeros((samples, 0, MOMENT_COLUMNS), np.float32)
    return Trace(grid, np.arange(samples + 1) / fps, offsets, np.concatenate(tables), moments)


def shuttle(period_ticks, ticks, grid=(12, 16)):
    """A patch that goes right and left on the spot, at 30 samples a second."""
    tables = []
    for tick in range(ticks):
        speed = np.sin(2 * np.pi * (tick + 0.5) / period_ticks)
        table = np.zeros((4, CELL_COLUMNS), np.uint8)
        table[:, ROW], table[:, COLUMN] = (4, 4, 5, 5), (8, 9, 8, 9)
        table[:, DIRECTIONS + (0 if speed > 0 else 4)] = round(15 * abs(speed))
        table[:, BRIGHTER] = table[:, DARKER] = round(7 * abs(speed)) + 1
        tables.append(table)
    moments = np.zeros((ticks, 0, MOMENT_COLUMNS), np.float32)
    return Trace(grid, np.arange(ticks + 1) / 30, 4 * np.arange(ticks + 1), np.concatenate(tables), moments)


def blocks(hertz, cycles, fps, *, reach=24, mirrored=False):
    """Frames of a plain block that swings `reach` pixels each way, or of two that meet and part."""
    wall = texture(np.random.default_rng(0), 120, 160) // 2
    for i in range(int((cycles / hertz + 4) * fps)):
        out = round(reach * (1 - np.cos(2 * np.pi * np.clip((i / fps - 1) * hertz, 0, cycles))))
        luma = wall.copy()
        for left in (82 + out, 66 - out) if mirrored else (50 + out,):
            luma[50:70, left : left + 12] = 200
        yield Frame(i / fps, luma)


def history(trace, levels=3, start=0):
    filled = History(Lattice(trace.grid, WHOLE_FRAME), levels, trace.times[0])
    filled.totals[:] = start
    decoder = Decoder(filled, 1)
    for sample in trace.samples():
        decoder.feed(sample)
    return filled
