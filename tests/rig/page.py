"""The daemon with its page, before a rendered bench at which the test says what is done."""

import http.client
import json
import re
import ssl
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np

import repcam.web
from repcam_tools import scenes
from repcam_tools.demo.camera import RenderedCamera
from repcam_tools.scenes.randomness import add_grain
from tests.rig.chips import Chips
from tests.rig.process import Run
from tests.rig.servers import free_port

CAMERA = scenes.Camera(fps=15)
SEED = 3
_SOURCE = "".join(path.read_text() for path in Path(repcam.web.__file__).parent.rglob("*.py"))
KINDS = "jobs", "reasons", "scrap", "corrections", "withdrawals"
ROUTES = set(re.findall(r'app\.(get|post)\(\s*"/api/(?!login)(.*?)"', _SOURCE))
ROUTES |= {("post", f"{prefix}/{kind}") for prefix in ("shop", "v1") for kind in KINDS}
CONFIG = """\
# The shed's camera.
source: {source}

{more}
# The page, for this machine alone.
web: {{host: 127.0.0.1, port: {port}{web}}}
"""


def bench_scene(activity, cycles, camera=CAMERA, before_s=1):
    return scenes.scripted(
        [scenes.Stand(before_s), scenes.Work(activity, cycles), scenes.Stand(1)], SEED, camera
    )


class Bench(RenderedCamera):
    def __init__(self, camera=CAMERA, scene=None):
        """Its first picture is that of `scene`."""
        self._camera, self._waiting, self.is_idle = camera, deque(), True
        self._first = next(iter(scene or bench_scene("sawing", 1, camera)))
        super().__init__(self._pictures(), camera.fps)

    def work(self, activity, cycles):
        """After a wait, since the cut from the last job is a jump that no real worker makes."""
        self.play(bench_scene(activity, cycles, self._camera, 2.5))

    def play(self, scene):
        self._waiting.append(scene)
        self.is_idle = False

    def _pictures(self):
        """Between jobs the last picture stands, with fresh noise."""
        last, rng = self._first, np.random.default_rng(0)
        while True:
            yield add_grain(last.luma, self._camera.noise, rng)
            while self._waiting:
                for last in self._waiting.popleft():
                    yield last.luma
                self.is_idle = not self._waiting


class Device(Run):
    """With fake GPIO chips. A second one in the same folder is the first, started again."""

    def __init__(self, folder, source, more="", web="", rig="tests.rig.chips", **options):
        self.chips = Chips(folder / "dev", patch=lambda *_: None)
        if (folder / "config.yaml").exists():
            text = (folder / "config.yaml").read_text()
            self.port = int(re.search(r"web: .*port: (\d+)", text)[1])
        else:
            self.port = free_port()
            text = CONFIG.format(source=source, more=more, port=self.port, web=web)
        self.tls = "tls: true" in web
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}/"
        super().__init__(folder, text, launcher=(rig, str(folder / "dev")), **options)

    def write_config(self, config):
        self.config.write_text(config)

    @property
    def password(self):
        return re.search(r"shown only now: (\S+)", self.log)[1]

    def client(self):
        self.wait_for(lambda: "the page is at" in self.log and "ready: watching" in self.log)
        return Client(self.port, self.tls)

    def logged_in(self):
        client = self.client()
        assert client.post("login", {"password": self.password}).status == 200
        return client


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, port, tls=False):
        self.port, self.tls, self.cookie = port, tls, ""

    def request(self, method, path, body=None, headers=None):
        if self.tls:
            context = ssl.create_default_context()
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            link = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=context)
        else:
            link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        link.request(method, path, body, {"Cookie": self.cookie} | (headers or {}))
        response = link.getresponse()
        answer = Answer(response.status, response.headers, response.read())
        link.close()
        self.cookie = answer.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return answer

    def get(self, path, headers=None):
        return self.request("GET", f"/api/{path}", headers=headers)

    def post(self, path, body=None, headers=None):
        kind = "octet-stream" if isinstance(body, bytes) else "json"
        body = body if isinstance(body, bytes) else json.dumps(body or {})
        return self.request(
            "POST", f"/api/{path}", body, {"Content-Type": f"application/{kind}"} | (headers or {})
        )

    def save(self, **now):
        was = self.get("settings").json["settings"]
        return self.post("settings", {"was": {section: was.get(section) for section in now}, "now": now})

    def taught(self, *phases):
        """The outcome, once there is one."""
        teaching = self.get("state").json["teaching"]
        return teaching if teaching["phase"] in (phases or ("done", "failed")) else None
