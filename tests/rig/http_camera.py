"""An MJPEG camera on loopback."""

import base64
import hashlib
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list

USER, PASSWORD = "viewer", "hunter2/@"


class HttpCamera(ThreadingHTTPServer):
    """Sends `jpegs` once at /stream, like an ESP32-CAM or, if `plain`, with no lengths, stamps or chunks."""

    def __init__(self, jpegs, *, login="Basic", plain=False, certificate_in=None, offers="{}"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.jpegs, self.login, self.plain, self.requests = jpegs, login, plain, 0
        self.challenges = offers.format(f'{login} realm="cam", nonce="n", qop="auth"').splitlines()
        scheme = "https" if certificate_in else "http"
        self.url = f"{scheme}://{USER}:hunter2%2F%40@127.0.0.1:{self.server_port}/stream"
        if certificate_in:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate_in / "cert.pem", certificate_in / "key.pem")
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass


def _md5(*words):
    return hashlib.md5(":".join(words).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests += 1
        if not self._is_logged_in():
            self._answer(401, {"WWW-Authenticate": "\r\nWWW-Authenticate: ".join(self.server.challenges)})
        elif self.path == "/":
            self._answer(200, {"Content-Type": "text/html"})
        elif self.path == "/moved":
            self._answer(302, {"Location": "/stream"})
        elif self.path == "/stream":
            with suppress(OSError):
                self._stream()
        else:
            self._answer(404, {})

    def _is_logged_in(self):
        kind, _, given = self.headers.get("Authorization", "").partition(" ")
        if kind != self.server.login:
            return False
        if kind == "Basic":
            return base64.b64decode(given).decode() == f"{USER}:{PASSWORD}"
        told = parse_keqv_list(parse_http_list(given))
        secret, asked = _md5(USER, "cam", PASSWORD), _md5("GET", self.path)
        return told["response"] == _md5(secret, "n", told["nc"], told["cnonce"], "auth", asked)

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self):
        plain = self.server.plain
        chunked = {} if plain else {"Transfer-Encoding": "chunked"}
        self._answer(200, {"Content-Type": "multipart/x-mixed-replace;boundary=123"} | chunked)
        for number, jpeg in enumerate(self.server.jpegs):
            more = "" if plain else f"Content-Length: {len(jpeg)}\r\nX-Timestamp: {70 + number / 25:.6f}\r\n"
            for data in (b"\r\n--123\r\n", f"Content-Type: image/jpeg\r\n{more}\r\n".encode(), jpeg):
                self.wfile.write(data if plain else b"%x\r\n%b\r\n" % (len(data), data))
