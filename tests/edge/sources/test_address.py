from pathlib import Path

import pytest

from repcam.errors import InputError
from repcam.sources.address import Source, parse_source


def test_kinds(tmp_path):
    (tmp_path / "a@b.mp4").touch()
    assert parse_source("a@b.mp4", tmp_path) == Source("file", str(tmp_path / "a@b.mp4"))
    assert parse_source("/dev/v4l/by-id/usb-cam", tmp_path).kind == "v4l2"
    camera = parse_source("RTSP://me:hunter2@127.0.0.1/live", tmp_path)
    assert camera == Source("rtsp", "rtsp://me:hunter2@127.0.0.1/live")
    assert "hunter2" not in f"{camera} {camera!r}"
    camera = parse_source("HTTPS://me:hunter2@127.0.0.1/live", tmp_path)
    assert camera == Source("http", "https://me:hunter2@127.0.0.1/live")
    assert "hunter2" not in f"{camera} {camera!r}"


def test_a_misspelt_source_is_named():
    with pytest.raises(InputError, match=r"'picamera2'.*allowed: picamera, "):
        parse_source("picamera2", Path())


@pytest.mark.parametrize(
    "text",
    [
        "rtsp:/me:hunter2@127.0.0.1",
        "ftp://me:hunter2@127.0.0.1",
        "http://me:1/hunter2@127.0.0.1",
        "https://me:hunter2@a..b/",
        "me:hunter2@127.0.0.1",
        "127.0.0.1/live?password=hunter2",
        "rtsp://me:1/hunter2@127.0.0.1",
        "rtsp://me:hunter2#@127.0.0.1",
        "rtsp://me:hunter2",
    ],
)
def test_a_malformed_url_is_refused_and_not_shown(text):
    with pytest.raises(InputError) as error:
        parse_source(text, Path())
    assert "hunter2" not in str(error.value)
