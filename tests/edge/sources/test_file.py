import av
import numpy as np
import pytest

from repcam.clip.video import trace_video
from repcam.sources.file import VideoError, read_video
from repcam.sources.frame import Frame
from repcam_tools.scenes import machine, write_video
from tests.rig.training import SMALL


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    write_video(path := tmp_path_factory.mktemp("video") / "whole.mp4", machine(1, 3, 0, SMALL), 25)
    return path


def remuxed(source, path, **options):
    with av.open(str(source)) as old, av.open(str(path), "w", options=options) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux():
            if packet.dts is not None:
                packet.stream = stream
                new.mux(packet)
    return path


def test_timestamps_are_used(tmp_path):
    times = np.cumsum([0, 0.04, 0.1, 0.02, 0.3, 0.04])
    write_video(path := tmp_path / "a.mp4", (Frame(t + 7, np.zeros((32, 32), np.uint8)) for t in times), 25)
    np.testing.assert_allclose([frame.t for frame in read_video(path)], times, atol=1e-4)


@pytest.mark.parametrize("name", ["Säge 1.MOV", "http:x.mp4", "-y %03d.mp4"])
def test_any_name_is_only_a_name(whole, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / name).write_bytes(whole.read_bytes())
    assert len(list(read_video(path.relative_to(tmp_path)))) == len(list(read_video(whole)))


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
def test_a_file_that_is_cut_short_says_so(whole, tmp_path, name, options):
    path = remuxed(whole, tmp_path / name, **options)
    assert list(read_video(path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(VideoError, match=f"{name}.*cut short"):
        list(read_video(path))


@pytest.mark.parametrize("content", [b"", b"notes\n" * 500, bytes(range(256)) * 50])
def test_what_is_no_video_is_named(tmp_path, content):
    (path := tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(VideoError, match=r"clip\.mp4: (unreadable|has no video)"):
        list(read_video(path))


@pytest.mark.parametrize(
    ("name", "shape", "frames"),
    [
        ("bbb_642x642_768kbps_30fps_vp9.webm", (642, 642), 90),
        ("dolbyVision-hdr.MOV", (1280, 720), 4),
        ("h265_with_metadata_track.mp4", (1920, 1080), 3),
        ("people-detection.gif", (270, 480), 23),
        ("raw_10fps.h264", (240, 320), 40),
        ("raw_bgr24.avi", (48, 48), 51),
        ("sample_av1.mp4", (720, 1080), 30),
        ("sample_portrait.mp4", (1080, 720), 30),
        ("traffic_camera_vfr.mp4", (720, 1280), 576),
    ],
)
def test_real_formats_are_read_whole_and_upright(real_clips, name, shape, frames):
    times, shapes = zip(
        *((f.t, f.luma.shape) for f in read_video(real_clips / "formats" / name)), strict=True
    )
    assert (set(shapes), len(times)) == ({shape}, frames) and (np.diff(times) > 0).all()


def test_raw_h264_keeps_its_own_rate(real_clips):
    assert list(read_video(real_clips / "formats/raw_10fps.h264"))[-1].t == pytest.approx(3.9)


@pytest.mark.parametrize(
    ("name", "cause"), [("sample_audio_only.mp4", "no video"), ("dolbyVision-hdr.MOV", "too short")]
)
def test_real_files_that_cannot_serve_are_named_with_the_cause(real_clips, name, cause):
    with pytest.raises(VideoError, match=f"{name}.*{cause}"):
        trace_video(real_clips / "formats" / name, [], False)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_metadata_in_any_encoding_is_no_obstacle(tmp_path, name):
    with av.open(str(path := tmp_path / name), "w") as container:
        stream = container.add_stream("mpeg4", rate=25, width=32, height=32)
        container.metadata["title"] = stream.metadata["title"] = "S?ge"
        container.mux(stream.encode(av.VideoFrame(32, 32, "yuv420p")) + stream.encode(None))
    assert b"S?ge" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"S?ge", "Säge".encode("latin-1")))
    assert len(list(read_video(path))) == 1
