"""Frames from a network camera."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from repcam.sources import tls
from repcam.sources.camera import OPEN_S, STALL_S, CameraError, CameraLoginError, Drops, Frames
from repcam.sources.container import open_container
from repcam.sources.pace import Lag, Timeline
from repcam.sources.picture import to_frame
from repcam.sources.tunnel import tunnel

_TLS_PORT = 322
_MAX_DECODING_LAG_S = 1.5
_WAITED_S, _GATHER_S = 0.01, 0.25
_OPTIONS = {
    "rtsp_transport": "tcp",  # over UDP we would listen on ports, and lost packets smear into motion
    "protocol_whitelist": "tcp",  # a redirect must not lead to FFmpeg's own TLS
    "allowed_media_types": "video",
    "fpsprobesize": "0",
    "analyzeduration": "500000",
}


def read_rtsp(url: str, fingerprint: str | None, drops: Drops, *, colour: bool) -> Frames:
    cause: str | None
    try:
        with (
            _without_tls(url, fingerprint) as plain_url,
            open_container(plain_url, options=_OPTIONS, timeout=(OPEN_S, STALL_S)) as session,
        ):
            yield from _decode(session, drops, colour)
        cause = "ended its stream; check the camera"
    except av.FFmpegError as error:
        cause = _explain(error)
    except OSError as error:
        cause = tls.explain(error)
    # Raised out here because PyAV's error, which would be chained to it, holds the URL.
    raise CameraError(f"the RTSP camera {cause}") if cause else CameraLoginError("the RTSP camera")


@contextmanager
def _without_tls(url: str, fingerprint: str | None) -> Iterator[str]:
    """The rtsp:// URL at which FFmpeg finds the camera."""
    parts = urlsplit(url)
    if parts.scheme == "rtsp":
        yield url
        return
    login = "".join(parts.netloc.rpartition("@")[:2])
    with (
        tls.connect(parts.hostname or "", parts.port or _TLS_PORT, fingerprint) as camera,
        tunnel(camera) as port,
    ):
        yield parts._replace(scheme="rtsp", netloc=f"{login}127.0.0.1:{port}").geturl()


def _decode(session: InputContainer, drops: Drops, colour: bool) -> Frames:
    if not session.streams.video or session.streams.video[0].codec_context is None:
        raise CameraError("the RTSP camera sends no video that can be decoded; set it to H.264")
    stream = session.streams.video[0]
    stream.codec_context.thread_count = 1  # each further thread holds a frame back
    tick_s = float(stream.time_base or 0)
    lag, timeline, skipping, t = Lag(_MAX_DECODING_LAG_S), Timeline(), False, 0.0
    for packet in _gathered(session.demux(stream)):
        stamp = packet.dts if packet.dts is not None else packet.pts
        now = time.monotonic()
        late = stamp is not None and lag.is_late(timeline.time_of(stamp * tick_s, now), now)
        # Once a packet is left out, those up to the next key frame cannot be decoded.
        skipping = late or (skipping and not packet.is_keyframe)
        if skipping:
            drops.count += 1
            continue
        try:
            pictures = stream.decode(packet)
        except av.InvalidDataError:
            continue
        for picture in pictures:
            t = picture.time if picture.time is not None else t
            if not picture.is_corrupt:
                yield to_frame(picture, t, colour=colour, aspect=stream.sample_aspect_ratio)


def _gathered(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """Lets a few more arrive whenever one had to be waited for.

    After each sleep the processor's caches are cold, so frames cost far less back to back than one by one.
    """
    asked_at = time.monotonic()
    for packet in packets:
        if time.monotonic() - asked_at > _WAITED_S:
            threading.Event().wait(_GATHER_S)  # time.sleep fails under libfaketime, which a test uses
        yield packet
        asked_at = time.monotonic()


def _explain(error: av.FFmpegError) -> str | None:
    """None if the login is refused."""
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return None
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        return "has no stream at that path; look the path up in the camera's manual"
    if isinstance(
        error, av.ExitError | TimeoutError | av.InvalidDataError
    ):  # a silent server gives any of them
        return "does not answer; check its power, its port and the network"
    return f"cannot be read ({error.strerror}); check its address, its power and the network"
