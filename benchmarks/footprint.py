"""Measures the whole daemon: its CPU time against that of Debian's `motion`, and its time to start.

    python -m benchmarks.footprint BUNDLE

Both programs watch one rendered RTSP stream on loopback at the same time, so that they share the machine's
moods. Needs Linux, FFmpeg, MediaMTX (on the PATH or in $MEDIAMTX), Mosquitto and motion.

The memory with picamera2 loaded is printed by `.ci/system`.
"""

import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from repcam_tools import scenes
from tests.rig import wait_for
from tests.rig.footage import FPS
from tests.rig.process import Run
from tests.rig.servers import Broker, Listener, RtspCamera

ROUNDS, ROUND_S, STARTS = 3, 30, 7
ONE_CACHED_CALL = """
import sys
sys.modules["scipy"] = None  # as in the daemon; loading it would flatter the ratio
import numba

@numba.njit(cache=True)
def add(a, b):
    return a + b

add(1, 2)
print()
"""


def cpu_s(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def compare_cpu(folder, config, url, listener):
    settings = {"netcam_url": url, "width": 320, "height": 240, "framerate": FPS, "target_dir": folder}
    settings |= {"picture_output": "off", "movie_output": "off", "webcontrol_port": 0, "stream_port": 0}
    settings |= {"netcam_params": "rtsp_transport=tcp", "threshold": 100, "log_file": folder / "motion.log"}
    (folder / "motion.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "motion.log").touch()
    with Run(folder, config, echo=False) as run:
        run.wait_for_event("start")
        motion = subprocess.Popen(["motion", "-n", "-c", folder / "motion.conf"], stderr=subprocess.DEVNULL)
        try:
            wait_for(lambda: "Motion detected" in (folder / "motion.log").read_text())
            for _ in range(ROUNDS):
                before = cpu_s(run.process), cpu_s(motion)
                time.sleep(ROUND_S)
                after = cpu_s(run.process), cpu_s(motion)
                ours, theirs = ((b - a) * 1000 / (ROUND_S * FPS) for a, b in zip(before, after, strict=True))
                print(f"CPU a frame: repcam {ours:.2f} ms, motion {theirs:.2f} ms, ratio {ours / theirs:.2f}")
            print(f"resident at most {run.status('VmHWM') / 1024:.0f} MB; {listener.state['health']}")
        finally:
            motion.kill()
            motion.wait()


def bare_start_s(folder):
    began = time.monotonic()
    with subprocess.Popen([sys.executable, "-u", folder / "bare.py"], stdout=subprocess.PIPE) as bare:
        bare.stdout.readline()
        return time.monotonic() - began


def ready_s(folder, config):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{folder}")
        systemd.settimeout(300)
        began = time.monotonic()
        with Run(folder, config, env={"NOTIFY_SOCKET": f"@{folder}"}, echo=False):
            while systemd.recv(4096) != b"READY=1":
                pass
            return time.monotonic() - began


def main(bundle):
    pictures = [frame.luma.copy() for frame in scenes.workshop("sawing", 60, seed=1000)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Broker(folder / "broker") as broker, RtspCamera(folder / "camera", pictures) as camera:
            broker.start()
            camera.start()
            config = {"source": camera.url, "bundle": str(Path(bundle).resolve()), "mqtt": broker.settings}
            with Listener(broker) as listener:
                compare_cpu(folder, config, camera.url, listener)
            (folder / "bare.py").write_text(ONE_CACHED_CALL)
            bare_start_s(folder)
            pairs = [(ready_s(folder, config), bare_start_s(folder)) for _ in range(STARTS)]
    ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"ready after {ours:.2f} s; numba and one cached call {bare:.2f} s; ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
