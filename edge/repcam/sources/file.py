"""Frames from a video file. Like a player, it carries on past damage."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from repcam.sources.frame import Frame
from repcam.sources.picture import to_frame
from repcam.sources.tracks import VideoError, main_track, open_file, states_its_rate

__all__ = ["ASSUMED_FPS", "VideoError", "Warn", "read_video"]

ASSUMED_FPS = 25
_MISSING_END_S = 0.5  # sound files' headers overstate their length by a frame or two
_JOIN_S = 1.0  # timestamps that fall back further than this begin another recording
_MAX_FAILURES = 100  # to read a packet, in a row

Warn = Callable[[str], object]


def read_video(
    path: Path, *, colour: bool = False, fps: float | None = None, warn: Warn | None = None
) -> Iterator[Frame]:
    """Every frame that can be decoded, with times that rise from 0. `fps` is for a file that states no rate.

    After the last frame, damage is named to `warn`, or without that raises `VideoError`.
    """
    with open_file(path) as container:
        track = main_track(path, container)
        aspect, stamped = track.sample_aspect_ratio, states_its_rate(container, track)
        rate = (track.guessed_rate or track.average_rate) if stamped else fps
        clock, damage = _Clock(1 / float(rate or ASSUMED_FPS)), _Damage()
        for picture in _decode(container, track, damage):
            t = clock.time_of(picture.time if stamped else None)
            damage.reach(t, is_join=clock.is_at_join)
            yield to_frame(picture, t, colour=colour, aspect=aspect)._replace(timed=bool(stamped or fps))
    if clock.t is None:
        raise VideoError(path, "holds no picture that can be decoded; export it again as H.264")
    if cause := damage.describe():
        if warn is None:
            raise VideoError(path, f"{cause}; copy it again from the camera, or export what plays")
        warn(f"{path}: {cause}; the rest was used")


class _Clock:
    """Rising times, from timestamps that may be missing, out of order, or begin again."""

    def __init__(self, step_s: float) -> None:
        self.t: float | None = None
        self.is_at_join = False
        self._step_s, self._origin, self._stamp = step_s, 0.0, 0.0

    def time_of(self, stamp: float | None) -> float:
        step_s = 0.0 if stamp is None else stamp - self._stamp
        self._stamp += step_s
        self.is_at_join = self.t is not None and step_s < -_JOIN_S
        if self.t is None:
            self.t, self._origin = 0.0, self._stamp
        elif stamp is not None and stamp - self._origin > self.t:
            self.t = stamp - self._origin
        elif step_s > 0 and self._stamp - self._origin < self.t - _JOIN_S:
            self.t += step_s  # a later recording keeps its own pace
        else:
            self.t += self._step_s
        return self.t


class _Damage:
    """Where a file is damaged. Faults less than a second apart are one place."""

    def __init__(self) -> None:
        self.is_cut_short = False
        self._t, self._join_t = 0.0, -_JOIN_S
        self._places: list[float] = []

    def reach(self, t: float, *, is_join: bool) -> None:
        self._t = t
        if is_join:  # the packet counters of two recordings do not match, but nothing is lost
            self._join_t = t
            if self._places and t - self._places[-1] < _JOIN_S:
                self._places.pop()

    def note(self) -> None:
        if self._t - max([self._join_t, *self._places[-1:]]) >= _JOIN_S:
            self._places.append(self._t)

    def describe(self) -> str:
        places = self._places
        if self.is_cut_short:
            places = [t for t in places if self._t - t >= _JOIN_S]
        causes = [f"cut short at {self._t:.1f} s"] * self.is_cut_short
        if places:
            more = f" and {len(places) - 1} more place{'s' * (len(places) > 2)}" * (len(places) > 1)
            causes.insert(0, f"damaged at {places[0]:.1f} s{more}")
        return ", and ".join(causes)


def _decode(container: InputContainer, track: VideoStream, damage: _Damage) -> Iterator[av.VideoFrame]:
    reached_s, is_sound = 0.0, True
    for packet in _packets(container, damage):
        # All streams count toward the end, since sound may outlast the picture.
        stamp = packet.pts if packet.pts is not None else packet.dts
        if stamp is not None and packet.time_base:
            reached_s = max(reached_s, (stamp + (packet.duration or 0)) * float(packet.time_base))
        if packet.stream is track:
            is_sound = not packet.is_corrupt
            if not is_sound:
                damage.note()
            yield from _pictures(track, packet, damage)
    last = av.Packet()  # an empty packet brings out the pictures that the decoder holds back
    last.stream = track
    if track.time_base:
        last.time_base = track.time_base
    yield from _pictures(track, last, damage)
    damage.is_cut_short = not is_sound or 0 < reached_s < _declared_s(container, track) - _MISSING_END_S


def _packets(container: InputContainer, damage: _Damage) -> Iterator[av.Packet]:
    failures = 0
    while failures < _MAX_FAILURES:
        try:
            for packet in container.demux():
                if packet.size:
                    failures = 0
                    yield packet
            return
        except av.FFmpegError:
            failures += 1
            damage.note()
        except IndexError:  # PyAV's way to end, if a stream has appeared that the header did not list
            return


def _pictures(track: VideoStream, packet: av.Packet, damage: _Damage) -> list[av.VideoFrame]:
    try:
        pictures = track.decode(packet)
    except av.FFmpegError:
        damage.note()
        return []
    if any(picture.is_corrupt for picture in pictures):
        damage.note()
    return pictures


def _declared_s(container: InputContainer, track: VideoStream) -> float:
    if container.format.name == "avi" and track.time_base:
        # FFmpeg shortens a cut AVI's duration to fit the file, but keeps the header's frame count.
        return float(track.frames * track.time_base)
    return (container.duration or 0) / av.time_base
