"""Lets FFmpeg, which cannot be handed a socket, speak plain RTSP through a TLS connection of ours."""

import selectors
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from repcam.sources.camera import OPEN_S

_CHUNK = 1 << 16  # more than a TLS record, so that no read leaves bytes which select would not see


@contextmanager
def tunnel(camera: ssl.SSLSocket) -> Iterator[int]:
    """A port on loopback that takes one connection, stops listening, and joins it to `camera`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(OPEN_S)
        port = listener.getsockname()[1]
        thread = threading.Thread(target=_relay, args=(listener, camera), name="tunnel", daemon=True)
        thread.start()
        try:
            yield port
        finally:
            thread.join(OPEN_S)  # it ends when FFmpeg hangs up


def _relay(listener: socket.socket, camera: ssl.SSLSocket) -> None:
    # Any fault closes FFmpeg's end, and FFmpeg reports that.
    with suppress(OSError), listener.accept()[0] as reader, selectors.DefaultSelector() as selector:
        listener.close()
        reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        selector.register(reader, selectors.EVENT_READ, (reader, camera))
        selector.register(camera, selectors.EVENT_READ, (camera, reader))
        while True:
            for key, _ in selector.select():
                source, destination = key.data
                source.setblocking(False)
                try:
                    data = source.recv(_CHUNK)
                except ssl.SSLWantReadError:  # half a record, or one of TLS's own
                    continue
                if not data:
                    return
                destination.settimeout(OPEN_S)
                destination.sendall(data)
