"""What goes wrong with real cameras, laid over any footage at strengths that one would meet.

Those that happen once do so 1 to 2 s in, so that short clips meet them too, or at `at_s` if given.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from benchmarks.scenes.compression import starve
from benchmarks.scenes.nonwork import fidgeting
from repcam.sources.frame import Frame
from repcam_tools.scenes.alterations import copied, peek, repaint
from repcam_tools.scenes.camera import Camera, Lens, warp
from repcam_tools.scenes.figure import Figure, Pose, walking
from repcam_tools.scenes.randomness import Wander, add_grain, stream
from repcam_tools.scenes.sprites import draw_limbs

Frames = Iterable[Frame]
_CROSSING_S = 2.0


def mains_flicker(frames: Frames, seed: int) -> Iterator[Frame]:
    """Lamps pulse at twice the mains frequency, and the frame rate samples that into a slow beat."""
    rng = stream(seed, "flicker")
    # Neither the mains nor a camera's clock is exact, so 25 fps beats against 100 Hz too.
    pulse_hz = rng.choice((100, 120)) + rng.choice((-1, 1)) * rng.uniform(0.3, 2)
    depth, phase = rng.uniform(0.04, 0.1), rng.uniform(0, math.tau)
    return _lit(frames, lambda t: 1 + depth * math.sin(math.tau * pulse_hz * t + phase))


def rolling_bands(frames: Frames, seed: int) -> Iterator[Frame]:
    """The same pulse through a rolling shutter."""
    rng = stream(seed, "bands")
    bands, depth = rng.uniform(2, 4), rng.uniform(0.05, 0.12)
    beat_hz = rng.choice((-1, 1)) * rng.uniform(0.3, 3)

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        gains = 1 + depth * np.sin(math.tau * (np.linspace(0, bands, len(pixels)) - beat_hz * t))
        rows = pixels.reshape(len(pixels), -1) * gains.astype(np.float32)[:, None]
        return cv2.convertScaleAbs(rows).reshape(pixels.shape)

    return repaint(frames, change)


def light_switched_on(frames: Frames, seed: int, *, at_s: float | None = None) -> Iterator[Frame]:
    """A dim picture leaps to too bright, most of all near the lamp, and the exposure then settles."""
    rng, on_s = stream(seed, "light"), _moment_s(seed, at_s)
    dim, lamp_at = rng.uniform(0.5, 0.7), rng.uniform(0, 1)

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        if t < on_s:
            return cv2.convertScaleAbs(pixels, alpha=dim)
        gains = 1.1 - 0.25 * abs(np.linspace(0, 1, pixels.shape[1], dtype=np.float32) - lamp_at)
        gains *= 1 + 0.25 * math.exp((on_s - t) / 0.6)
        return cv2.convertScaleAbs(pixels * (gains if pixels.ndim == 2 else gains[:, None]))

    return repaint(frames, change)


def exposure_hunting(frames: Frames, seed: int) -> Iterator[Frame]:
    """The exposure overshoots again and again, in small steps."""
    rng = stream(seed, "exposure")
    hunt_hz, depth, unevenness = rng.uniform(0.3, 1.2), rng.uniform(0.08, 0.18), Wander(rng, 3)

    def gain(t: float) -> float:
        return 1 + round(depth * math.sin(math.tau * hunt_hz * t + unevenness(t)) / 0.02) * 0.02

    return _lit(frames, gain)


def infrared(frames: Frames, seed: int, *, at_s: float | None = None) -> Iterator[Frame]:
    """The filter clicks over: a dark moment, then a grey, flat, noisy picture lit from the camera."""
    rng, switch_s = stream(seed, "infrared"), _moment_s(seed, at_s)
    first, frames = peek(frames)
    if first is None:
        return
    height, width = first.luma.shape
    beam = 1.1 - 0.25 * (np.linspace(-1, 1, height)[:, None] ** 2 + np.linspace(-1, 1, width) ** 2)
    beam = np.rint(128 * beam).astype(np.uint8)
    tones = np.rint(20 + 185 * np.linspace(0, 1, 256) ** 0.75).astype(np.uint8)
    for frame in frames:
        since_s = frame.t - first.t - switch_s
        if since_s < 0:
            yield copied(frame, frame.t)
            continue
        gain = 0.25 if since_s < 0.15 else 1 + 0.4 * math.exp(-since_s / 0.5)
        luma = add_grain(cv2.multiply(cv2.LUT(frame.luma, tones), beam, scale=gain / 128), 4, rng)
        yield frame._replace(luma=luma, colour=None if frame.colour is None else cv2.merge([luma] * 3))


def night_noise(frames: Frames, seed: int) -> Iterator[Frame]:
    rng = stream(seed, "night")
    sigma, gain = rng.uniform(6, 9), rng.uniform(0.6, 0.8)
    return repaint(frames, lambda pixels, t: add_grain(pixels, sigma, rng, gain))


def swaying_mount(frames: Frames, seed: int) -> Iterator[Frame]:
    """A pole in gusts: 2 to 4 pixels in 240 each way, with some roll."""
    rng = stream(seed, "sway")
    return _shaken(frames, rng, rng.uniform(0.3, 1.0), rng.uniform(0.008, 0.016), roll_deg=0.3)


def vibrating_mount(frames: Frames, seed: int) -> Iterator[Frame]:
    """A motor nearby: about a pixel in 240 each way."""
    rng = stream(seed, "vibration")
    return _shaken(frames, rng, rng.uniform(4, 11), rng.uniform(0.003, 0.006), roll_deg=0.03)


def burnt_in_clock(frames: Frames, seed: int) -> Iterator[Frame]:
    rng = stream(seed, "clock")
    start_s, baseline = rng.uniform(0, 86_400), rng.choice((0.08, 0.96))

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        pixels, (height, width), second = pixels.copy(), pixels.shape[:2], int(start_s + t)
        text = f"2024-03-18 {second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}"
        scale = min(height, width) / 560
        x, y, weight = round(0.03 * width), round(baseline * height), max(round(2 * scale), 1)
        for offset, tint in ((weight, (16, 16, 16)), (0, (235, 235, 235))):
            origin = x + offset, y + offset
            cv2.putText(pixels, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, tint, weight, cv2.LINE_AA)
        return pixels

    return repaint(frames, change)


def blinking_lamp(frames: Frames, seed: int) -> Iterator[Frame]:
    """A warning lamp to one side, with a glow about it."""
    rng = stream(seed, "lamp")
    blink_hz, duty, radius = rng.uniform(0.5, 2.5), rng.uniform(0.3, 0.6), rng.uniform(0.015, 0.03)
    x, y = 0.5 + rng.choice((-1, 1)) * rng.uniform(0.25, 0.42), rng.uniform(0.1, 0.6)
    glows: dict[int, np.ndarray] = {}

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        if pixels.ndim not in glows:
            height, width = pixels.shape[:2]
            distance = np.hypot(np.arange(width) - x * width, np.arange(height)[:, None] - y * height)
            distance /= radius * min(height, width)
            glow = 170 * np.exp(-(distance**4)) + 40 * np.exp(-((distance / 2.5) ** 2))
            tinted = glow if pixels.ndim == 2 else glow[..., None] * (0.3, 1.0, 1.2)
            glows[pixels.ndim] = tinted.astype(np.uint8)
        return cv2.add(pixels, glows[pixels.ndim]) if t * blink_hz % 1 < duty else pixels.copy()

    return repaint(frames, change)


def key_frame_pulse(frames: Frames, seed: int) -> Iterator[Frame]:
    """Really encoded, at 40 to 80 kbit/s for 320x240."""
    rng = stream(seed, "key frames")
    return starve(
        frames, key_interval=int(rng.choice((12, 15, 25, 30))), bits_per_pixel=rng.uniform(0.02, 0.04)
    )


def repeated_frames(frames: Frames, seed: int) -> Iterator[Frame]:
    """Every few frames the last picture comes again under a new time, as when a rate is padded."""
    every = stream(seed, "repeats").integers(3, 7)
    last = None
    for index, frame in enumerate(frames, 1):
        last = last if last and index % every == 0 else copied(frame, frame.t)
        yield copied(last, frame.t)


def dropped_frames(frames: Frames, seed: int) -> Iterator[Frame]:
    """One in ten is lost at random, and the rest keep their times."""
    rng = stream(seed, "drops")
    return (copied(frame, frame.t) for index, frame in enumerate(frames) if rng.uniform() >= 0.1 or not index)


def halved_frame_rate(frames: Frames, seed: int, *, at_s: float | None = None) -> Iterator[Frame]:
    """From some moment on, each exposure lasts two frames, and blurs the motion of both."""
    first, frames = peek(frames)
    from_s, held = _moment_s(seed, at_s) + (first.t if first else 0), None
    for frame in frames:
        if frame.t < from_s:
            yield copied(frame, frame.t)
        elif held is None:
            held = copied(frame, frame.t)
        else:
            cv2.addWeighted(held.luma, 0.5, frame.luma, 0.5, 0, held.luma)
            if held.colour is not None and frame.colour is not None:
                cv2.addWeighted(held.colour, 0.5, frame.colour, 0.5, 0, held.colour)
            yield held
            held = None


def someone_crossing(frames: Frames, seed: int, *, at_s: float | None = None) -> Iterator[Frame]:
    """Close to the camera, taller than the picture, and in view for 2 s."""
    start_s, way = _moment_s(seed, at_s), stream(seed, "crossing").choice((-1, 1))

    def posing(t: float, half_width_m: float) -> Pose | None:
        if not 0 <= t - start_s <= _CROSSING_S:
            return None
        # The walk begins and ends out of view, so that it crosses at a steady pace.
        x = way * (half_width_m + 0.45) * (_CROSSING_S + 0.6) / _CROSSING_S
        return walking(Pose(-x, 0), Pose(x, 0), t - start_s + 0.6, _CROSSING_S + 1.2)

    return _with_person(frames, seed, 1.5, posing)


def someone_nearby(frames: Frames, seed: int) -> Iterator[Frame]:
    """At the side of the picture throughout: shifting, reaching and bending."""
    rng = stream(seed, "nearby")
    side, fidget = rng.choice((-1, 1)), fidgeting(rng)

    def posing(t: float, half_width_m: float) -> Pose:
        pose = fidget(t)
        return pose._replace(x=pose.x + side * 0.78 * half_width_m)

    return _with_person(frames, seed, 2.6, posing)


def _moment_s(seed: int, at_s: float | None) -> float:
    return stream(seed, "moment").uniform(1, 2) if at_s is None else at_s


def _lit(frames: Frames, gain: Callable[[float], float]) -> Iterator[Frame]:
    return repaint(frames, lambda pixels, t: cv2.convertScaleAbs(pixels, alpha=gain(t)))


def _shaken(
    frames: Frames, rng: np.random.Generator, shake_hz: float, size: float, *, roll_deg: float
) -> Iterator[Frame]:
    direction, strength, slip = rng.uniform(0, math.pi), Wander(rng, 3), Wander(rng, 4)

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        out = (0.75 + 0.25 * strength(t)) * math.sin(math.tau * shake_hz * t + slip(t))
        out_px = out * size * min(pixels.shape[:2])
        return warp(pixels, out_px * math.cos(direction), out_px * math.sin(direction), out * roll_deg)

    return repaint(frames, change)


def _with_person(
    frames: Frames, seed: int, span_m: float, posing: Callable[[float, float], Pose | None]
) -> Iterator[Frame]:
    """`span_m` is the picture's height where the person is. `posing` takes the time and half its width."""
    first, frames = peek(frames)
    if first is None:
        return
    height, width = first.luma.shape
    camera = Camera(width=width, height=height, elevation_deg=5)
    lens = Lens(camera, (0, 1.05, 0), 3 * span_m, span_m * min(width, height) / height)
    figures = {n: Figure(stream(seed, "person"), lens.pixels_per_m, colour=n == 3) for n in (2, 3)}
    rng = stream(seed, "person's grain")

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        canvas = pixels.copy()
        if pose := posing(t, width / lens.pixels_per_m / 2):
            body = figures[pixels.ndim].body(pose, t)
            draw_limbs(canvas, lens, body.legs + body.upper)
            cv2.copyTo(add_grain(canvas, 2, rng), cv2.absdiff(canvas, pixels), canvas)
        return canvas

    yield from repaint(frames, change)


NUISANCES: dict[str, Callable[[Frames, int], Iterator[Frame]]] = {
    nuisance.__name__: nuisance
    for nuisance in (
        mains_flicker,
        rolling_bands,
        light_switched_on,
        exposure_hunting,
        infrared,
        night_noise,
        swaying_mount,
        vibrating_mount,
        burnt_in_clock,
        blinking_lamp,
        key_frame_pulse,
        repeated_frames,
        dropped_frames,
        halved_frame_rate,
        someone_crossing,
        someone_nearby,
    )
}
