"""`python -m tests.rig.virtual_camera ARGUMENTS...` is the `repcam` command on libcamera's virtual camera.

picamera2 is the real one, down to its allocator. Only what a PC lacks is filled in: the DMA heap, the raw
sensor and the display libraries. While the file named by $STALL exists, no buffer goes back to the camera.
"""

import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import libcamera


class Absent(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Absent(name)


class MemoryHeap:
    def alloc(self, name, size):
        descriptor = os.memfd_create(name)
        os.ftruncate(descriptor, size)
        return SimpleNamespace(get=lambda: descriptor, isValid=lambda: True)

    def close(self):
        pass


class ThreePlaneBuffer:
    """A Pi takes YUV420 as one plane; the virtual pipeline insists on Y, U and V."""

    Plane = libcamera.FrameBuffer.Plane

    def __new__(cls, planes):
        y, u, v = planes[0], cls.Plane(), cls.Plane()
        sixth = y.length // 6
        y.length = 4 * sixth
        u.fd, u.offset, u.length = y.fd, 4 * sixth, sixth
        v.fd, v.offset, v.length = y.fd, 5 * sixth, sixth
        return libcamera.FrameBuffer([y, u, v])


def fill_in():
    sys.modules.update(
        {name: Absent(name) for name in ("kms", "pykms", "pidng", "pidng.core", "pidng.camdefs")}
    )
    from picamera2 import CompletedRequest, Picamera2
    from picamera2.allocators import dmaallocator

    dmaallocator.DmaHeap = MemoryHeap
    dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)
    dmaallocator.libcamera = SimpleNamespace(FrameBuffer=ThreePlaneBuffer)
    Picamera2._get_raw_modes = lambda _: [{"format": "YUV420", "size": (320, 240)}]
    del Picamera2.sensor_modes  # too dear for a Zero 2 W

    release, stall = CompletedRequest.release, Path(os.environ.get("STALL", "/nonexistent"))
    withheld = []

    def release_unless_stalled(request):
        if stall.exists():
            request.stop_count = -1  # picamera2 then does not queue it again
            withheld.append(request.request)  # freed now, it could still be in the pipeline's hands
        else:
            withheld.clear()
        release(request)

    CompletedRequest.release = release_unless_stalled


if __name__ == "__main__":
    from repcam.commands.cli import main

    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    fill_in()
    main()
