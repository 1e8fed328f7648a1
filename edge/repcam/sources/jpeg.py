"""Decodes the pictures of an MJPEG camera. Unlike OpenCV's libjpeg, FFmpeg keeps its warnings to itself."""

import av

from repcam.sources.frame import Frame
from repcam.sources.picture import MAX_PIXELS, to_frame


class JpegDecoder:
    def __init__(self, *, colour: bool) -> None:
        self._colour = colour
        self._codec = av.CodecContext.create("mjpeg", "r")
        self._codec.thread_count = 1
        # Left to itself it fills in a torn picture, which would look like motion.
        self._codec.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}

    def decode(self, data: bytes, t: float) -> Frame | None:
        """None if the picture is damaged."""
        if not data:  # an empty packet would end the decoder
            return None
        packet = av.Packet(len(data))  # padded, as the decoder needs
        packet.update(data)
        try:
            pictures = self._codec.decode(packet)
        except av.FFmpegError:
            return None
        return to_frame(pictures[0], t, colour=self._colour) if pictures else None
