"""A real MQTT broker and a real RTSP camera, on loopback."""

import getpass
import json
import os
import signal
import socket
import subprocess
from contextlib import AbstractContextManager

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from repcam_tools.scenes import write_video
from tests.rig import wait_for
from tests.rig.certificate import make_certificate
from tests.rig.footage import FPS, machine_cycle, timed

PASSWORD = "hunter2"


def free_port():
    """A link that has just closed holds it for a minute, so that Linux gives it to no other test."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        with socket.create_connection(address := placeholder.getsockname()):
            placeholder.accept()[0].close()
        return address[1]


class Server(AbstractContextManager):
    def __init__(self, folder):
        self.folder, self.process = folder, None
        folder.mkdir()
        self.port = free_port()

    def __exit__(self, *_):
        self.kill()

    def launch(self, *command):
        self.process = subprocess.Popen(command, cwd=self.folder)
        wait_for(self._accepts)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _accepts(self):
        assert self.process.poll() is None, "the server has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Broker(Server):
    """Mosquitto, with a password. It keeps sessions and retained messages through a kill."""

    def __init__(self, folder, *, tls=False, acl=None, limit=""):
        super().__init__(folder)
        self.settings = {"host": "127.0.0.1", "port": self.port, "topic": "repcam/test"}
        self.settings |= {"username": "repcam", "password": PASSWORD}
        subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "users", "repcam", PASSWORD], check=True)
        lines = [
            f"user {getpass.getuser()}",
            "password_file users",
            "log_type error",
            "max_queued_messages 0",
        ]
        lines += [
            "persistence true",
            "autosave_on_changes true",
            "autosave_interval 1",
            "set_tcp_nodelay true",
        ]
        if acl:
            self.allow(acl)
            lines += ["acl_file acl"]
        lines += [f"listener {self.port} 127.0.0.1", limit]
        if tls:
            # As Mosquitto's guide does it: a CA with no key usage, which Python 3.13 refuses by default.
            (folder / "names").write_text("subjectAltName=IP:127.0.0.1\n")
            for command in (
                "req -new -x509 -extensions v3_ca -nodes -keyout ca.key -out ca.pem -subj /CN=ca",
                "req -new -nodes -keyout key.pem -out request.pem -subj /CN=broker",
                "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -extfile names -out cert.pem",
            ):
                subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
            lines += ["certfile cert.pem", "keyfile key.pem"]
            self.settings |= {"tls": True, "ca_file": str(folder / "ca.pem")}
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def allow(self, topics):
        """Lets repcam write only to these."""
        rules = ["user repcam", "topic read #", *(f"topic write {topic}" for topic in topics)]
        (self.folder / "acl").write_text("\n".join(rules) + "\n")
        if self.process:
            self.process.send_signal(signal.SIGHUP)

    def start(self):
        self.launch("mosquitto", "-c", "mosquitto.conf")


class Listener(AbstractContextManager):
    """Hears every topic, and after a break what it has missed."""

    def __init__(self, broker, name="listener"):
        self.messages, subscribed = [], []
        self.client = client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        client.username_pw_set("repcam", PASSWORD)
        if "ca_file" in broker.settings:
            client.tls_set(broker.settings["ca_file"])
        client.reconnect_delay_set(1, 1)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        wait_for(lambda: subscribed)

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def payloads(self, name, topic="repcam/test"):
        return [one.payload.decode() for one in list(self.messages) if one.topic == f"{topic}/{name}"]

    @property
    def events(self):
        """Without repeated deliveries."""
        return [json.loads(line) for line in dict.fromkeys(self.payloads("event"))]

    @property
    def state(self):
        return json.loads(["{}", *self.payloads("state")][-1])

    @property
    def availability(self):
        return [None, *self.payloads("availability")][-1]


class RtspCamera(Server):
    """MediaMTX, to which FFmpeg sends a machine at work, in real time and without end."""

    def __init__(self, folder, pictures=None, *, tls=False, jump_s=0):
        """With `jump_s`, timestamps leap that far after every 100 frames, and the pictures play once."""
        super().__init__(folder)
        self.url, self._sender = f"rtsp://viewer:{PASSWORD}@127.0.0.1:{self.port}/cam", None
        write_video(folder / "rendered.mp4", timed(pictures or machine_cycle() * 2), FPS)
        like_a_camera = f"-v error -i rendered.mp4 -c:v libx264 -profile:v main -bf 0 -g {FPS} loop.mp4"
        subprocess.run(["ffmpeg", "-nostdin", *like_a_camera.split()], cwd=folder, check=True)
        user = {
            "user": "viewer",
            "pass": PASSWORD,
            "permissions": [{"action": "publish"}, {"action": "read"}],
        }
        settings = {"logLevel": "error", "rtspAddress": f"127.0.0.1:{self.port}", "rtspTransports": ["tcp"]}
        settings |= dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False)
        settings |= {"authInternalUsers": [user], "paths": {"cam": {}}, "readTimeout": "10m"}
        if tls:
            self.url, self.fingerprint = self.url.replace("rtsp", "rtsps", 1), make_certificate(folder)
            settings |= {"rtspEncryption": "strict", "rtspsAddress": settings["rtspAddress"]}
            settings |= {"rtspServerKey": "key.pem", "rtspServerCert": "cert.pem"}
        self._leaps = f"-bsf:v setts=ts=TS+floor(N/100)*{jump_s * 90_000}" if jump_s else ""
        (folder / "mediamtx.yml").write_text(json.dumps(settings))

    def start(self):
        self.launch(os.environ.get("MEDIAMTX", "mediamtx"), "mediamtx.yml")
        sending = (
            f"-v fatal -re -stream_loop -1 -i loop.mp4 -c copy {self._leaps} -f rtsp -rtsp_transport tcp"
        )
        self._sender = subprocess.Popen(["ffmpeg", "-nostdin", *sending.split(), self.url], cwd=self.folder)

    def kill(self):
        super().kill()
        if self._sender:
            self._sender.kill()
            self._sender.wait()
