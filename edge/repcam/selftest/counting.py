"""Counts made-up footage whose answer is known, and times that."""

import time
from collections.abc import Iterator

import numpy as np

from repcam.config.schema import Config
from repcam.kernels import CACHE
from repcam.selftest.zones import ZONES
from repcam.service.bundles import Models
from repcam.service.checkup import Finding
from repcam.service.replay import count_zones
from repcam.sources.frame import Frame

CYCLES = 15, 20, 30, 45  # of each zone
_FPS, _WORK_S, _REST_S = 30, 30, 2
_MOST_SHARE = 0.5  # of the time between frames: the camera needs some too


def check_counting() -> Iterator[Finding]:
    config, before = Config(zones=ZONES), set(CACHE.rglob("*.nbc"))
    Models().warm_up(config)
    compiled = len(set(CACHE.rglob("*.nbc")) - before)
    yield Finding("kernels", f"{compiled} had to be compiled" if compiled else "none had to be compiled")

    spent_s: list[float] = []

    def timed() -> Iterator[Frame]:
        for frame in _frames():
            began = time.perf_counter()
            yield frame
            spent_s.append(time.perf_counter() - began)

    counted = [len(zone.cycles) for zone in count_zones(timed(), config, {}).values()]
    is_off = any(abs(found - true) > 1 for found, true in zip(counted, CYCLES, strict=True))
    yield Finding("counts", f"{counted} in made-up footage of {list(CYCLES)} cycles", is_off)
    mean_ms, worst_ms, frame_ms = 1000 * float(np.mean(spent_s)), 1000 * max(spent_s), 1000 / _FPS
    text = (
        f"{mean_ms:.2f} ms a frame for four zones, and {worst_ms:.0f} at worst; a frame lasts {frame_ms:.0f}"
    )
    yield Finding("speed", text, mean_ms > _MOST_SHARE * frame_ms)


def _frames() -> Iterator[Frame]:
    """In each quarter a block goes out and back, at a pace of its own."""
    wall = np.kron(np.random.default_rng(0).integers(40, 120, (30, 40), np.uint8), np.ones((8, 8), np.uint8))
    for number in range((_WORK_S + 2 * _REST_S) * _FPS):
        luma, done = wall.copy(), np.clip((number / _FPS - _REST_S) / _WORK_S, 0, 1)
        for zone, cycles in zip(ZONES, CYCLES, strict=True):
            left = round(320 * zone.left + 60 - 30 * np.cos(2 * np.pi * cycles * done))
            luma[round(240 * zone.top) + 40 :, left:][:40, :40] = 230
        yield Frame(number / _FPS, luma, True)
