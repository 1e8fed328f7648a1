from itertools import chain

import numpy as np
import pytest

from repcam.bundle.clips import Clip
from repcam.config.schema import Config, ZoneConfig
from repcam.motion.tracer import trace_frames
from repcam.rect import WHOLE_FRAME
from repcam.service.bundles import Models
from repcam.service.setup import Setup
from repcam.service.zones import Zones
from repcam.sources.frame import Frame
from repcam.training.teach import teach
from repcam.web.traces import episodes as store
from repcam.web.traces.proposals import propose_zones
from repcam.web.traces.replay import replay
from repcam.web.traces.tape import join, pack, unpack
from repcam.web.traces.taper import Taper
from repcam_tools import scenes
from tests.rig import made_up
from tests.rig.page import CAMERA, SEED, bench_scene


def recorded(frames, zone, model=None):
    """The episodes, oldest first."""
    setup = Setup(Config(zones=(zone,)), None, Models({zone.name: model} if model else {}))
    zones, recorder = Zones(), Taper(lambda: setup)
    zones.configure(setup.config, setup.models)
    for number, frame in enumerate(frames):
        for event in zones.feed(Frame(number / CAMERA.fps, frame.luma)):
            recorder.send(event)
        recorder.see(zones)
        if number % CAMERA.fps == 0:
            recorder.catch_up()
    return sorted(recorder.episodes.newest(), key=lambda episode: episode.began_t)


def test_a_bout_a_near_miss_and_a_passer_by_are_each_one_episode_with_its_reason():
    model = teach(
        [Clip(str(n), "sawing", trace_frames(bench_scene("sawing", 8 + n))) for n in range(3)]
    ).model
    steps = [scenes.Work("sawing", 10), scenes.Stand(9), scenes.Work("paint_roller", 7), scenes.Stand(7)]
    scene = scenes.scripted([scenes.Stand(1), *steps, scenes.WalkOut(5), scenes.Empty(7)], SEED, CAMERA)
    bout, miss, stir = recorded(scene, ZoneConfig(name="bench"), model)
    assert (bout.kind, bout.activity, bout.running) == ("bout", "sawing", False)
    assert bout.cycles == pytest.approx(10, abs=1) and "like the takes of sawing" in bout.why
    assert miss.kind == "miss" and miss.cycles == pytest.approx(7, abs=1) and "nearest is sawing" in miss.why
    assert stir.kind == "stir"
    for episode, truth in zip((bout, miss), scene.bouts, strict=True):
        times = unpack(episode.trace).times
        assert times[0] <= truth.start_s + 0.5 and times[-1] >= truth.end_s - 1


def test_a_zone_is_proposed_for_each_of_two_machines():
    camera = scenes.Camera(width=200, height=150, fps=15)
    left, right = scenes.machine(0.7, 14, 1, camera), scenes.machine(1.3, 26, 2, camera, direction_deg=90)
    frames = (Frame(a.t, np.hstack([a.luma, b.luma])) for a, b in zip(left, right, strict=False))
    first, second = propose_zones(recorded(frames, ZoneConfig(name="all")))
    assert 0.05 < first.left < 0.25 < first.right < 0.5 < second.left < 0.75 < second.right < 0.95


def test_a_trace_survives_cutting_packing_and_replay():
    trace = made_up.trace(np.random.default_rng(0))
    again = unpack(pack(join([trace.between(-1, 0.5), trace.between(0.5, 9)])))
    for one, other in zip(trace, again, strict=True):
        np.testing.assert_array_equal(one, other)
    shown = replay(trace)
    assert shown["offsets"] == trace.offsets.tolist()
    np.testing.assert_array_equal(
        np.frombuffer(shown["cells"], np.uint8).reshape(-1, 3)[:, :2], trace.cells[:, :2]
    )


def test_a_busy_zone_fills_the_stated_size_and_pushes_out_only_its_own():
    episodes = store.Episodes()
    for zone in chain(["bench"], ["press"] * 400):
        episodes.add(store.Episode("bout", zone, WHOLE_FRAME, 0, 1, "", trace=bytes(100_000)))
    assert 0.9 * store.MOST_BYTES < sum(len(one.trace) for one in episodes.newest()) <= store.MOST_BYTES
    assert episodes.newest()[-1].zone == "bench"
