"""Measures what the page costs: on the live path, with five viewers, and in teaching.

    python -m benchmarks.page [path] [viewers] [teaching]

All scenes are rendered, at 320x240 and 30 frames a second. Needs Linux.
"""

import resource
import socket
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from repcam.config.schema import WHOLE_PICTURE, Config
from repcam.motion.tracer import trace_frames
from repcam.service.bundles import Models
from repcam.service.setup import Setup
from repcam.service.zones import Zones
from repcam.system.memory import kilobytes
from repcam.web.child import Child
from repcam.web.teaching.jobs import Bout, Outcome, Train
from repcam.web.traces.episodes import Episodes
from repcam.web.traces.tape import pack
from repcam.web.traces.taper import Taper
from repcam_tools import scenes
from tests.rig.page import Bench, Client, Device, bench_scene

CAMERA = scenes.Camera(fps=30)
HEAPS = {"MALLOC_ARENA_MAX": "2"}  # as in systemd/repcam.service
ROUNDS, BOUTS, TAKES = 15, 4, 5


def path():
    """With no viewer, all that the page does for a frame is `Taper.see`."""
    frames, setup = (
        list(bench_scene("sawing", 20, CAMERA)),
        Setup(Config(zones=(WHOLE_PICTURE,)), None, Models()),
    )
    setup.models.warm_up(setup.config)
    without, with_page, beside = [], [], []
    for _ in range(ROUNDS):
        for times in (without, with_page):
            zones, recorder, live_s, began_s = (
                Zones(),
                Taper(lambda: setup, Episodes()),
                0.0,
                time.thread_time(),
            )
            zones.configure(setup.config, setup.models)
            for first in range(0, len(frames), 30):
                second_s = time.thread_time()
                for frame in frames[first : first + 30]:
                    events = zones.feed(frame)
                    if times is with_page:
                        for event in events:
                            recorder.send(event)
                        recorder.see(zones)
                live_s += time.thread_time() - second_s
                recorder.catch_up()
            times.append(1e6 * live_s / len(frames))
        beside.append(1e6 * (time.thread_time() - began_s - live_s) / len(frames))
    for label, times in (("with no page", without), ("with it", with_page), ("its own thread", beside)):
        low, median, high = statistics.quantiles(times, n=4)
        print(f"microseconds a frame, {label}: {median:.1f} (quartiles {low:.1f} and {high:.1f})")


def viewers():
    with tempfile.TemporaryDirectory() as folder, Bench(CAMERA) as bench:  # noqa: SIM117
        with Device(Path(folder), bench.url, "gpio: [{pin: 17}]", env=HEAPS, echo=False) as device:
            client = device.logged_in()
            report(device, bench, client, "no viewer")
            done, pictures = threading.Event(), []
            watchers = [threading.Thread(target=view, args=(client, done, pictures)) for _ in range(4)]
            for thread in (*watchers, threading.Thread(target=stall, args=(client, done))):
                thread.start()
            seconds = report(device, bench, client, "five viewers, one stalled")
            done.set()
            for thread in watchers:
                thread.join()
            print(f"  each of the four got {len(pictures) / 4 / seconds:.1f} pictures a second")


def report(device, bench, client, label):
    """A pin's delay is from when the camera was due to send the deciding frame."""
    first, began_at, cpu_s = len(device.events), time.monotonic(), process_cpu_s(device)
    for _ in range(BOUTS):
        seen = len(device.events)
        bench.work("sawing", 8)
        device.wait_for_event("stop", seen)
        time.sleep(3)
    seconds, events, edges = (
        time.monotonic() - began_at,
        device.events[first:],
        device.chips.edges(17)[1 + first :],
    )
    delays = [1000 * (at - bench.began_at - event["t"]) for event, (at, _) in zip(events, edges, strict=True)]
    print(
        f"{label}: {client.get('state').json['health']['dropped_frames']} frames dropped; "
        f"pin after {statistics.median(delays):.1f} ms, at most {max(delays):.1f}, over {len(delays)} edges; "
        f"{(process_cpu_s(device) - cpu_s) / seconds:.1%} of a core; "
        f"peak {device.status('VmHWM') / 1024:.0f} MB"
    )
    return seconds


def process_cpu_s(device):
    threads = Path(f"/proc/{device.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def view(logged_in, done, pictures):
    """As the Live screen asks."""
    client = Client(logged_in.port)
    client.cookie = logged_in.cookie
    while not done.is_set():
        client.get("state")
        for _ in range(2):
            asked_at = time.monotonic()
            pictures.append(len(client.get("picture.jpg").body))
            done.wait(asked_at + 0.105 - time.monotonic())


def stall(client, done):
    """Asks for many pictures, and reads none."""
    request = f"GET /api/picture.jpg HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {client.cookie}\r\n\r\n".encode()
    while not done.is_set():
        with socket.socket() as link:
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            link.connect(("127.0.0.1", client.port))
            link.sendall(request * 300)
            done.wait(15)


def teaching():
    """The child's whole life, imports included, with the kernels in the cache."""
    activities = "sawing", "hammering", "planing"
    lessons = [
        Bout(activity, pack(trace_frames(bench_scene(activity, 10 + take, CAMERA))))
        for activity in activities
        for take in range(TAKES)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):  # the first may have to compile
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            child, own_kb = Child("repcam.web.teaching.worker"), [0]
            job = threading.Thread(
                target=child.run, args=(Train(None, f"{folder}/new.bundle", lessons), Outcome)
            )
            job.start()
            while job.is_alive():
                own_kb.append(own_memory_kb(child))
                time.sleep(0.02)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        size_mb = Path(folder, "new.bundle").stat().st_size / 2**20
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{len(lessons)} takes: {cpu_s:.1f} CPU s; {max(own_kb) / 1024:.0f} MB; bundle {size_mb:.1f} MB")


def own_memory_kb(child):
    """Without the libraries' code, which the daemon has in memory already."""
    try:
        return kilobytes(Path(f"/proc/{child.process.pid}/status"), "RssAnon")
    except (AttributeError, IndexError, OSError):  # not yet begun, or just ended
        return 0


if __name__ == "__main__":
    for measure in (path, viewers, teaching):
        if measure.__name__ in sys.argv or len(sys.argv) == 1:
            measure()
