"""A real SMTP server and a real HTTP server on loopback, for what repcam sends to a phone."""

import email
import email.policy
import json
import threading
from contextlib import AbstractContextManager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.rig.servers import free_port


class Mailbox(AbstractContextManager):
    def __init__(self):
        self.mails, self.port, self._server = [], free_port(), None
        self.url = f"mailto://127.0.0.1:{self.port}?from=repcam@shop.example&to=owner@shop.example"

    def start(self):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port)
        self._server.start()
        return self

    def __exit__(self, *_):
        if self._server:
            self._server.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def texts(self):
        return [mail.get_body(["plain"]).get_content().replace("\r\n", "\n") for mail in self.mails]


class Webhook(AbstractContextManager):
    """It answers with `status`, and keeps what it has accepted."""

    def __init__(self):
        self.posts, self.status, self.tries, hook = [], 200, 0, self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.posts += [body] * ((status := hook.status) == 200)
                hook.tries += 1
                self.send_response(status)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"json://{self.host}/s3cr3tpath"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
