"""What a player plays is counted, and training takes a clip whole or not at all."""

import json
import tracemalloc
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from repcam.clip.video import Video, trace_video
from repcam.commands.count import count
from repcam.events import Cycle
from repcam.pipeline import Pipeline
from repcam.sources.file import VideoError, read_video
from tests.rig.footage import CADENCE_HZ, FPS, machine_cycle


def work(cycles=6):
    cycle = machine_cycle()
    return cycle[:1] * FPS + cycle * cycles + cycle[:1] * 3 * FPS


def record(path, pictures, *, stamps=None, thumbnails=0, **options):
    with av.open(str(path), "w", options=options) as container:
        tracks = [(pictures[:thumbnails], range(0, 1000, 50))] * bool(thumbnails)
        tracks.append((pictures, stamps or range(len(pictures))))
        size = dict(zip(("height", "width"), pictures[0].shape, strict=True))
        settings = {"preset": "ultrafast", "g": "25"}
        streams = [container.add_stream("libx264", FPS, settings, **size) for _ in tracks]
        for stream, (shown, times) in zip(streams, tracks, strict=True):
            for picture, stamp in zip(shown, times, strict=False):
                frame = av.VideoFrame.from_ndarray(picture, "gray")
                frame.pts, frame.time_base = stamp, Fraction(1, FPS)
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    return path


def counted(path, *options):
    result = CliRunner().invoke(count, [str(path), "--json", *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    lines = result.output.splitlines()
    return json.loads(lines[-1]), "\n".join(lines[:-1])


@pytest.mark.parametrize("scale", [1, 2])
def test_joined_recordings_are_whole(tmp_path, scale):
    first = record(tmp_path / "a.ts", work()).read_bytes()
    later = [cv2.resize(picture, None, fx=scale, fy=scale) for picture in work(8)]
    (path := tmp_path / "joined.ts").write_bytes(first + record(tmp_path / "b.ts", later).read_bytes())
    answer, said = counted(path)
    assert (answer["count"], answer["cadence_hz"], said) == (14, pytest.approx(CADENCE_HZ, rel=0.05), "")


def lose_packets(data):
    at = len(data) // 188 // 2 * 188
    return data[:at] + data[at + 3 * 188 :]


@pytest.mark.parametrize(
    ("name", "options", "spoil", "cause"),
    [
        ("a.ts", {}, lose_packets, "damaged at"),
        (
            "a.mp4",
            {"movflags": "frag_keyframe+empty_moov"},
            lambda data: data[: len(data) * 9 // 10],
            "cut short",
        ),
        ("a.mkv", {}, lambda data: data[: len(data) * 9 // 10], "cut short"),
    ],
)
def test_damage_is_named_and_the_rest_is_counted_but_not_trained_on(tmp_path, name, options, spoil, cause):
    path = record(tmp_path / name, work(), **options)
    path.write_bytes(spoil(path.read_bytes()))
    answer, said = counted(path)
    assert answer["count"] == 6 and f"{name}: {cause}" in said and len(said.splitlines()) == 1
    with pytest.raises(VideoError, match=cause):
        trace_video(path, [], False)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4", "a.avi"])
def test_a_hole_anywhere_costs_only_its_own_frames_and_is_named(tmp_path, name):
    pictures = [picture[::2, ::2].copy() for picture in machine_cycle()] * 8
    data, random = record(path := tmp_path / name, pictures).read_bytes(), np.random.default_rng(0)
    for at in random.integers(len(data) // 5, len(data) * 4 // 5, 10):
        path.write_bytes(data[:at] + bytes(3000) + data[at + 3000 :])
        said = []
        times = [frame.t for frame in read_video(path, warn=said.append)]
        assert len(times) > len(pictures) / 2 and (np.diff(times) > 0).all()
        # AVI has no timestamps, so a hole that takes whole frames shows only in its length.
        assert said or len(pictures) - len(times) <= (FPS / 2 if name == "a.avi" else 0)


@pytest.mark.parametrize(("name", "thumbnails"), [("a.mp4", 1), ("a.mkv", 1), ("a.mp4", 4)])
def test_a_track_of_thumbnails_is_passed_over(tmp_path, name, thumbnails):
    answer, said = counted(record(tmp_path / name, work(), thumbnails=thumbnails))
    assert (answer["count"], said) == (6, "")


def test_bare_pictures_have_a_cadence_only_if_their_rate_is_given(tmp_path):
    path = tmp_path / "a.mjpeg"
    path.write_bytes(b"".join(cv2.imencode(".jpg", picture)[1].tobytes() for picture in work()))
    answer, said = counted(path)
    assert (answer["count"], answer["cadence_hz"]) == (6, None) and "--fps" in said
    answer, said = counted(path, "--fps", "10")
    assert (answer["count"], answer["cadence_hz"], said) == (6, pytest.approx(0.5, rel=0.05), "")
    pipeline = Pipeline(None)
    events = [event for frame in read_video(path) for event in pipeline.feed(frame)]
    assert [event.cadence_hz for event in events if not isinstance(event, Cycle)] == [None, None]
    with pytest.raises(VideoError, match="states no frame rate"):
        trace_video(path, [], False)


def test_a_gap_of_a_year_costs_no_memory(tmp_path):
    pictures, year = machine_cycle() * 10, 365 * 86400 * FPS
    path = record(tmp_path / "a.mkv", pictures, stamps=[n + year * (n >= 100) for n in range(200)])
    assert Video(path).trace([], False).duration_s < 200
    assert counted(path)[0]["count"] == pytest.approx(10, abs=1)
    tracemalloc.start()
    counted(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
