import hashlib
import re
import signal
import socket
import ssl
from contextlib import ExitStack

import pytest

from tests.rig.page import Bench, Client, Device


def test_tls_with_a_silent_client_a_new_password_and_a_busy_port(tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url, web=", tls: true") as device:
        client = device.client()
        with ExitStack() as stack:
            silent = [
                stack.enter_context(socket.create_connection(("127.0.0.1", device.port))) for _ in range(40)
            ]
            unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
            for link in silent[20:]:
                stack.enter_context(unchecked.wrap_socket(link))
            cookie = client.post("login", {"password": device.password}).headers["Set-Cookie"]
            assert "Secure" in cookie and cookie.startswith("__Host-")
            silent[0].setblocking(False)
            with pytest.raises(BlockingIOError):  # still open, so the login did not wait for its end
                silent[0].recv(1)

        plain = Client(device.port).get("state")
        assert (plain.status, plain.headers["Location"]) == (307, f"https://127.0.0.1:{device.port}/")

        printed = device.repcam("password").stdout
        assert client.get("state").status == 401
        assert client.post("login", {"password": re.search(r"Password: +(\S+)", printed)[1]}).status == 200
        served = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", device.port)))
        assert hashlib.sha256(served).digest().hex(":").upper() in printed

        with socket.create_server(("127.0.0.1", 0)) as other:
            port = other.getsockname()[1]
            device.write_config(device.config.read_text().replace(f"{device.port}, tls: true", str(port)))
            device.process.send_signal(signal.SIGHUP)
            device.wait_for(lambda: f"cannot have port {port}" in device.log)
        device.wait_for(lambda: f"http://127.0.0.1:{port}" in device.log)
        assert Client(port).get("state").status == 401
        assert device.stop() == 0


def test_reloads_do_not_add_up_in_memory(tmp_path):
    with Bench() as bench, Device(tmp_path, bench.url) as device:
        device.client()
        own_mb = []
        for done in range(1, 31):
            device.process.send_signal(signal.SIGHUP)
            device.wait_for(lambda done=done: device.log.count("reloaded: watching") == done)
            own_mb.append(device.status("RssAnon") / 1024)
    assert own_mb[-1] - own_mb[4] < 8
