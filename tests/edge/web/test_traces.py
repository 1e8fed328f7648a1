import threading
from itertools import chain

import numpy as np
import pytest

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.bundle.clips import Clip
from repcam.config.schema import Config, ZoneConfig
from repcam.motion.tracer import trace_frames
from repcam.rect import WHOLE_FRAME
from repcam.service.bundles import Models
from repcam.service.setup import Setup
from repcam.service.zones import Zones
from repcam.sources.frame import Frame
from repcam.training.teach import teach
from repcam.web.refusal import RefusalError
from repcam.web.teaching import take
from repcam.web.traces import episodes as store
from repcam.web.traces.replay import replay
from repcam.web.traces.tape import Tape, join, pack, unpack
from repcam.web.traces.taper import Taper
from repcam_tools import scenes
from tests.rig import made_up
from tests.rig.page import CAMERA, SEED, bench_scene


def recorded(frames, zone, model=None, late_s=1):
    """The episodes, oldest first."""
    setup = Setup(Config(zones=(zone,)), None, Models({zone.name: model} if model else {}))
    zones, recorder = Zones(), Taper(lambda: setup, store.Episodes())
    zones.configure(setup.config, setup.models)
    for number, frame in enumerate(frames):
        for event in zones.feed(Frame(number / CAMERA.fps, frame.luma)):
            recorder.send(event)
        recorder.see(zones)
        if number % (late_s * CAMERA.fps) == 0:
            recorder.catch_up()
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


def test_a_recorder_that_is_late_keeps_the_same_episodes():
    starts_s = [2 + 21 * bout + 1.5 * n for bout in range(4) for n in range(6)]
    frames = list(sliding([Slider(STROKE, starts_s)], CAMERA.fps, after_s=8))
    for late_s in 1, 37, 200:
        episodes = recorded(frames, ZoneConfig(name="press"), late_s=late_s)
        assert [(one.kind, one.cycles, bool(one.trace)) for one in episodes] == [("bout", 6, True)] * 4


def test_a_cut_of_no_time_is_nothing():
    (tape := Tape()).add(made_up.trace(np.random.default_rng(0)))
    assert tape.cut(0.8, 0.2) is tape.cut(0.5, 0.5) is None


def test_a_take_ends_when_the_camera_is_lost(monkeypatch):
    monkeypatch.setattr(take, "SILENT_S", 0.1)
    with pytest.raises(RefusalError, match="broke off"):
        take.record_take(Tape, threading.Event(), lambda cycles: None)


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
