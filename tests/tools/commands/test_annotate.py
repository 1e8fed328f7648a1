import json

import numpy as np
import pytest

from repcam.errors import InputError
from repcam.media import annotation
from repcam.sources.file import read_video
from repcam_tools.scenes import Camera, Pause, Work, scripted, write_video


def share(pixels, colour):
    return (np.abs(pixels.astype(int) - colour).max(axis=-1) < 50).mean()


def test_motion_and_words_are_drawn_while_the_work_goes_on(repcam, built, tmp_path, monkeypatch):
    video, out, words = tmp_path / "new.mp4", tmp_path / "out.mp4", []
    scene = scripted([Pause(1.5), Work("sawing", 6, 1.3)], 0, Camera(width=120, height=160, fps=12))
    write_video(video, scene, 12)
    put_text = annotation.cv2.putText
    monkeypatch.setattr(annotation.cv2, "putText", lambda *given: (words.append(given[1]), put_text(*given)))

    answer = json.loads(repcam("classify", built, video, "--json", "--annotate", out))

    frames = list(read_video(out, colour=True))
    assert [frame.t for frame in frames] == pytest.approx([frame.t for frame in read_video(video)])
    resting, working = frames[6].colour[:640].astype(int), frames[-12].colour[:640].astype(int)
    green = [(picture[..., 1] - picture[..., 2] > 80).sum() for picture in (resting, working)]
    assert green[1] > 500 > 5 * green[0]
    assert share(working, annotation.PATH) > 0 == share(resting, annotation.PATH)
    assert words[0] == "now: idle" and words[-2].startswith("now: sawing, 1.") and "Hz, count" in words[-2]
    assert words[-1] == f"whole clip: sawing ({answer['confidence']:.2f}), count {answer['count']}"


def test_only_an_earlier_annotation_is_replaced(repcam, built, folder):
    clips = folder({"a.mp4": "sawing/a.mp4", "b.mp4": "sawing/b.mp4"})
    a, b, out = clips / "a.mp4", clips / "b.mp4", clips / "out.mp4"
    annotation.write_annotation(out, [(0.0, np.zeros((16, 16, 3), np.uint8))])
    annotation.check_writable(out)
    before = {path: path.read_bytes() for path in clips.iterdir()}
    for cause, arguments in {
        "not made by --annotate": (a, b),
        "is the video to read": (out, out),
        "give one": (out, a, b),
        r"ends in \.mp4": (built, a),
    }.items():
        with pytest.raises(InputError, match=cause):
            repcam("classify", built, "--annotate", *arguments)
    assert {path: path.read_bytes() for path in clips.iterdir()} == before


def test_the_confidence_of_unknown_stands_beside_unknown(repcam, built, tmp_path, monkeypatch):
    video, words = tmp_path / "other.mp4", []
    write_video(video, scripted([Work("paint_roller", 4)], 0, Camera(width=160, height=120, fps=12)), 12)
    monkeypatch.setattr(annotation.cv2, "putText", lambda *given: words.append(given[1]))
    answer = json.loads(repcam("classify", built, video, "--json", "--annotate", tmp_path / "out.mp4"))
    assert words[-1].startswith(f"whole clip: unknown ({answer['confidence']:.2f}), nearest ")
