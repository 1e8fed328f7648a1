"""HTTP and HTTPS cameras, and with them the trust in a camera's certificate."""

import itertools
import time
import traceback
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from repcam.config.schema import CameraConfig
from repcam.service.capture import Capture, Feed
from repcam.sources.address import Source
from repcam.sources.camera import CameraError, Drops
from repcam.sources.live import read_camera
from repcam.sources.mjpeg import read_mjpeg
from repcam.sources.multipart import split_parts
from tests.rig import wait_for
from tests.rig.certificate import make_certificate
from tests.rig.footage import machine_cycle
from tests.rig.http_camera import HttpCamera


@pytest.fixture(scope="module")
def jpegs():
    return [cv2.imencode(".jpg", picture)[1].tobytes() for picture in machine_cycle()[:10]]


def trouble(url, **settings):
    try:
        with closing(read_camera(Source("http", url), CameraConfig(**settings))) as frames:
            next(frames)
    except CameraError as error:
        assert "hunter" not in "".join(traceback.format_exception(error, limit=0))
        return str(error)


@pytest.mark.parametrize(("login", "plain"), [("Basic", False), ("Digest", True)])
def test_pictures_arrive_and_a_torn_one_is_passed_over(jpegs, login, plain):
    frames, sent = [], [*jpegs[:3], jpegs[3][:5000], *jpegs[4:]]
    with HttpCamera(sent, login=login, plain=plain) as camera, pytest.raises(CameraError, match="ended its"):
        frames.extend(read_mjpeg(camera.url, None, Drops(), colour=False))
    numbers = [0, 1, 2, 4, 5, 6, 7, 8]
    for frame, number in zip(frames, numbers, strict=True):
        assert np.abs(frame.luma.astype(int) - machine_cycle()[number]).mean() < 2
        assert plain or frame.t == pytest.approx(70 + number / 25)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
def test_parts_do_not_depend_on_how_the_bytes_arrive(size):
    stream = b"".join(b"--x\r\nX-Timestamp: %d.5\r\n\r\n\xff\xd8\xff%d\r\n" % (n, n) for n in range(4))
    parts = split_parts(stream[at : at + size] for at in range(0, len(stream), size))
    assert [(t, jpeg[:4]) for t, jpeg in parts] == [(n + 0.5, b"\xff\xd8\xff%d" % n) for n in range(3)]


def test_a_stream_with_no_pictures_is_not_hoarded():
    assert not list(split_parts(itertools.repeat(bytes(1 << 16))))


@pytest.mark.parametrize("login", ["Basic", "Digest"])
def test_faults_are_named_without_the_password(jpegs, login):
    with HttpCamera(jpegs, login=login) as camera:
        base = camera.url.removesuffix("stream")
        assert trouble(camera.url) is None
        assert "refuses the user name or password" in trouble(camera.url.replace("hunter2", "hunter3"))
        assert "no stream at that path" in trouble(base + "säge 1?password=hunter2")
        assert "no MJPEG stream at that path" in trouble(base)
        assert "redirects" in trouble(base + "moved")
        assert "fails at TLS" in trouble(camera.url.replace("http", "https"))
        assert "must begin with https://" in trouble(camera.url, certificate_sha256="ab" * 32)
    assert "cannot be read (Connection refused)" in trouble(camera.url)


@pytest.mark.parametrize(
    "offers",
    [
        "{}, algorithm=MD5",
        'Digest realm="cam", nonce="n", algorithm=SHA-256\n{}, algorithm="md5"',
        'Basic realm="cam"\n{}',
        'Negotiate\nDigest realm="cam", algorithm="SHA-256", nonce="n", {}, Basic realm="cam"',
    ],
)
def test_digest_is_found_among_the_challenges_and_a_wrong_password_is_tried_once(jpegs, offers):
    with HttpCamera(jpegs, login="Digest", offers=offers) as camera:
        assert "refuses the user name or password" in trouble(camera.url.replace("hunter2", "hunter3"))
        assert camera.requests == 2 and trouble(camera.url) is None


def test_a_wrong_password_is_not_tried_again_and_again_but_a_new_one_is_at_once(jpegs, monkeypatch):
    monkeypatch.setattr("repcam.system.backoff.FIRST_WAIT_S", 0.001)
    errors, frames = [], []
    receiver = SimpleNamespace(
        on_camera_error=lambda _, error: errors.append(str(error)),
        on_frame=lambda _, frame: frames.append(frame.t),
        on_end=lambda _: None,
    )
    with HttpCamera(jpegs) as camera:
        wrong, right = (
            Feed(Source("http", camera.url.replace("hunter2", word)), CameraConfig(), False)
            for word in ("hunter3", "hunter2")
        )
        with closing(Capture(wrong, receiver, Drops())) as capture:
            wait_for(lambda: errors and "every 15 minutes" in errors[-1])
            time.sleep(0.2)
            assert camera.requests == 4 and not capture.is_stuck(time.monotonic() + 600)
            capture.switch(right)
            wait_for(lambda: frames)


def test_nothing_is_sent_until_the_certificate_is_trusted(jpegs, tmp_path):
    fingerprint = make_certificate(tmp_path, "DNS:camera.invalid")
    with HttpCamera(jpegs, certificate_in=tmp_path) as camera:
        assert trouble(camera.url).endswith(f"set camera.certificate_sha256 to {fingerprint}")
        assert "not the one in the config" in trouble(camera.url, certificate_sha256="ab" * 32)
        assert camera.requests == 0
        assert trouble(camera.url, certificate_sha256=fingerprint) is None
        assert trouble(camera.url, certificate_sha256=bytes.fromhex(fingerprint).hex(":").upper()) is None


@pytest.mark.parametrize(("name", "is_trusted"), [("IP:127.0.0.1", True), ("DNS:camera.invalid", False)])
def test_the_systems_authorities_are_trusted_for_the_right_name(
    jpegs, tmp_path, monkeypatch, name, is_trusted
):
    make_certificate(tmp_path, name)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with HttpCamera(jpegs, certificate_in=tmp_path) as camera:
        assert (trouble(camera.url) is None) == is_trusted
