"""The RTSP source against MediaMTX."""

import itertools
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from repcam.config.schema import CameraConfig
from repcam.sources.address import Source
from repcam.sources.camera import CameraError, Drops
from repcam.sources.live import read_camera
from tests.rig import wait_for
from tests.rig.chips import Chips
from tests.rig.footage import CADENCE_HZ, FPS, machine_cycle
from tests.rig.process import Run
from tests.rig.servers import PASSWORD, RtspCamera


def trouble(url, **settings):
    try:
        with closing(read_camera(Source("rtsp", url), CameraConfig(**settings))) as frames:
            next(frames)
    except CameraError as error:
        assert error.__context__ is None
        return str(error)


def test_a_camera_that_is_absent_then_killed_then_frozen(camera, tmp_path, monkeypatch):
    chips = Chips(tmp_path / "dev", monkeypatch.setattr)
    pins = [{"pin": 17, "active_low": True, "off_delay_s": 600}, {"pin": 22, "mode": "health"}]
    camera.kill()
    with Run(
        tmp_path, {"source": camera.url, "gpio": pins}, launcher=["tests.rig.chips", chips.folder]
    ) as run:
        run.wait_for(lambda: "camera lost" in run.log)
        assert (chips.levels(17), chips.levels(22)) == ([1], [0])
        camera.start()
        start = run.wait_for_event("start")
        assert start["cadence_hz"] == pytest.approx(CADENCE_HZ, rel=0.1)
        resources = run.descriptors(), run.status("Threads")

        for fail, recover in [(camera.kill, camera.start), (camera.freeze, camera.thaw)]:
            seen, reports = len(run.events), run.log.count("camera lost")
            fail()
            assert run.wait_for_event("stop", seen)["reason"] == "camera_lost"
            assert (chips.levels(17)[-1], chips.levels(22)[-1]) == (1, 0)
            time.sleep(4)  # several retries
            assert run.log.count("camera lost") == reports + 1
            recover()
            run.wait_for_event("start", seen)
            assert (chips.levels(17)[-1], chips.levels(22)[-1]) == (0, 1)
        wait_for(lambda: (run.descriptors(), run.status("Threads")) == resources)

        assert run.stop() == 0
        assert [event["event"] for event in run.events] == ["start", "stop"] * (len(run.events) // 2)
        assert run.events[-1]["reason"] == "shutdown"
        assert sorted(event["t"] for event in run.events) == [event["t"] for event in run.events]
        assert PASSWORD not in run.log


def test_faults_are_named_without_the_password(camera):
    wait_for(lambda: trouble(camera.url) is None)
    assert "refuses the user name or password" in trouble(camera.url.replace(PASSWORD, f"{PASSWORD}%21"))
    assert "no stream at that path" in trouble(camera.url + "era")
    camera.freeze()
    assert "does not answer" in trouble(camera.url)
    camera.kill()
    assert trouble(camera.url).startswith("the RTSP camera cannot be read (Connection refused)")


def test_a_slow_reader_drops_frames_and_does_not_lag(camera):
    wait_for(lambda: trouble(camera.url) is None)
    drops, began, read = Drops(), None, 0
    with closing(read_camera(Source("rtsp", camera.url), CameraConfig(), drops=drops)) as frames:
        for frame in frames:
            began, read = began or time.monotonic(), read + 1
            if frame.t > 10:
                break
            time.sleep(5 / FPS)
    assert time.monotonic() - began < 20  # every frame would take 50 s
    assert read + drops.count == pytest.approx(frame.t * FPS, rel=0.1)
    assert drops.count > read


def test_rtsps_needs_a_trusted_certificate(tmp_path, monkeypatch):
    with RtspCamera(tmp_path / "camera", tls=True) as camera:
        camera.start()
        trust, threads = {"certificate_sha256": camera.fingerprint}, threading.active_count()
        wait_for(lambda: trouble(camera.url, **trust) is None, 20)
        assert trouble(camera.url).endswith(f"set camera.certificate_sha256 to {camera.fingerprint}")
        assert "not the one in the config" in trouble(camera.url, certificate_sha256="ab" * 32)
        assert "refuses the user name" in trouble(camera.url.replace(PASSWORD, "wrong"), **trust)
        monkeypatch.setenv("SSL_CERT_FILE", str(camera.folder / "cert.pem"))
        frames = read_camera(Source("rtsp", camera.url), CameraConfig())
        assert len(list(itertools.islice(frames, 2 * FPS))) == 2 * FPS
        camera.freeze()
        with pytest.raises(CameraError):
            list(frames)
        camera.kill()
        assert "Connection refused" in trouble(camera.url)
        assert threading.active_count() == threads


def test_a_jump_in_the_timestamps_takes_no_time(tmp_path):
    with RtspCamera(tmp_path / "camera", machine_cycle() * 40, jump_s=2) as camera:
        camera.start()
        wait_for(lambda: trouble(camera.url) is None)
        with closing(read_camera(Source("rtsp", camera.url), CameraConfig())) as frames:
            times = [frame.t for frame in itertools.islice(frames, 120)]
    assert np.diff(times).max() < 1
