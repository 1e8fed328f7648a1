"""Writes pictures as an H.264 mp4 that keeps their true times."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.video.codeccontext import VideoCodecContext

from repcam.system.files import replacing

_TICK_S = Fraction(1, 90_000)


@contextmanager
def writing_h264(
    path: Path, options: Mapping[str, str], *, fps: float = 30, comment: str = ""
) -> Iterator[Callable[[float, av.VideoFrame], None]]:
    """Gives `write(t, picture)`, to call at least once. `options` are libx264's, and `fps` is only nominal.

    The file appears when the block ends without an error.
    """
    with replacing(path) as draft, av.open(f"file:{draft}", "w", format="mp4") as container:
        if comment:
            container.metadata["comment"] = comment
        stream = container.add_stream("libx264", rate=Fraction(fps).limit_denominator(1001))
        stream.time_base = stream.codec_context.time_base = _TICK_S

        def write(t: float, picture: av.VideoFrame) -> None:
            if not stream.codec_context.is_open:
                prepare_encoder(stream.codec_context, picture, options)
            picture.pts, picture.time_base = round(t / _TICK_S), _TICK_S
            container.mux(stream.encode(picture))

        yield write
        container.mux(stream.encode(None))


def prepare_encoder(encoder: VideoCodecContext, first: av.VideoFrame, options: Mapping[str, str]) -> None:
    """For pictures with the size and colours of `first`, whose sides must be even."""
    encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, "yuv420p"
    encoder.color_range, encoder.colorspace = first.color_range, first.colorspace
    encoder.options = dict(options)
