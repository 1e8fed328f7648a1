"""Footage as a network camera with too few bits would send it."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext

from repcam.media.h264 import prepare_encoder
from repcam.sources.frame import Frame
from repcam_tools.scenes.alterations import peek
from repcam_tools.scenes.video import yuv_picture


def starve(frames: Iterable[Frame], *, key_interval: int, bits_per_pixel: float) -> Iterator[Frame]:
    """The frames after a trip through H.264, with a key frame every `key_interval` frames."""
    first, frames = peek(frames)
    if first is None:
        return
    height, width = first.luma.shape
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    assert isinstance(encoder, VideoCodecContext) and isinstance(decoder, VideoCodecContext)
    keys = f"keyint={key_interval}:min-keyint={key_interval}:scenecut=0"
    options = {"preset": "veryfast", "tune": "zerolatency", "x264-params": keys, "threads": "1"}
    prepare_encoder(encoder, yuv_picture(first), options)
    # The rate is nominal: it only turns bits a frame into bits a second.
    encoder.time_base, encoder.framerate = Fraction(1, 25), Fraction(25)
    encoder.bit_rate = max(round(bits_per_pixel * width * height * 25), 4000)
    decoder.thread_count = 1
    for index, frame in enumerate(frames):
        picture = yuv_picture(frame)
        picture.pts = index
        for packet in encoder.encode(picture):  # with zero latency, each frame comes straight back
            for decoded in decoder.decode(packet):
                plane = decoded.planes[0]
                luma = (
                    np.frombuffer(memoryview(plane), np.uint8)
                    .reshape(-1, plane.line_size)[:height, :width]
                    .copy()
                )
                colour = None
                if frame.colour is not None:
                    colour = decoded.to_ndarray(format="bgr24")[:height, :width].copy()
                yield frame._replace(luma=luma, colour=colour)
