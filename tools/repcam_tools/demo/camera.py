"""Rendered frames as an MJPEG camera on loopback, at their own pace."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import numpy as np


class RenderedCamera(HTTPServer):
    """For one viewer at a time. A later one sees the pictures go on from where they were."""

    def __init__(self, pictures: Iterator[np.ndarray], fps: float) -> None:
        super().__init__(("127.0.0.1", 0), _Stream)
        self.pictures, self.fps, self.closing = pictures, fps, threading.Event()
        self.began_at = 0.0
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Stream(BaseHTTPRequestHandler):
    server: RenderedCamera
    timeout = 5

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        began_at = self.server.began_at = time.monotonic()
        with suppress(OSError):
            for number, picture in enumerate(self.server.pictures):
                t, jpeg = number / self.server.fps, cv2.imencode(".jpg", picture)[1].tobytes()
                if self.server.closing.wait(began_at + t - time.monotonic()):
                    return
                self.wfile.write(
                    b"\r\n--frame\r\nContent-Type: image/jpeg\r\nX-Timestamp: %f\r\n\r\n" % t + jpeg
                )

    def log_message(self, format: str, *arguments: object) -> None:
        pass
