import numpy as np
import pytest
from click.testing import CliRunner

from repcam.commands.record import record
from repcam.commands.snapshot import snapshot
from repcam.errors import InputError
from repcam.service import borrow, folders
from repcam.sources.camera import CameraBusyError, CameraError
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from tests.rig.footage import machine_cycle

TIMES = [tenth / 10 + 0.03 * (tenth % 2) for tenth in range(25)]


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    def camera(*_, **__):
        for index, t in enumerate(TIMES):
            picture = machine_cycle()[index % 20]
            yield Frame(t, picture, True, np.dstack([picture] * 3))
        raise CameraError("unplugged")

    monkeypatch.setattr(borrow, "read_camera", camera)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("zones: [{name: press, left: 0.5, bottom: 0.33}]")
    common = ["--config=config.yaml", "--wait=0", "--seconds=1"]
    return lambda *arguments: CliRunner().invoke(record, [*common, *arguments])


def test_clips_keep_the_pictures_and_their_times_and_overwrite_nothing(invoke, tmp_path):
    assert invoke("sägen", "--clips=2").exit_code == invoke("sägen", "--clips=1", "--wait=1").exit_code == 0
    clips = sorted((tmp_path / "clips/sägen").iterdir())
    assert [clip.name for clip in clips] == ["sägen-001.mp4", "sägen-002.mp4", "sägen-003.mp4"]
    for clip, first in zip(clips, (0, 10, 10), strict=True):
        frames = list(read_video(clip, colour=True))
        assert [frame.t for frame in frames] == pytest.approx(TIMES[:10], abs=1e-3)
        assert np.abs(frames[0].colour[..., 1].astype(int) - machine_cycle()[first]).mean() < 3


def test_one_zone(invoke, tmp_path):
    assert invoke("a", "--clips=1", "--zone=press").exit_code == 0
    assert next(read_video(tmp_path / "clips/a/a-001.mp4")).luma.shape == (78, 160)


def test_a_camera_lost_midway_leaves_what_was_filmed(invoke, tmp_path):
    assert isinstance(invoke("a", "--seconds=10").exception, CameraError)
    (clip,) = (tmp_path / "clips/a").iterdir()
    assert len(list(read_video(clip))) == len(TIMES)


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "", "what?", "Idle", "\udcff"])
def test_a_name_that_build_could_not_take_is_refused(invoke, tmp_path, name):
    assert isinstance(invoke(name).exception, InputError)
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]


@pytest.mark.parametrize(("command", "arguments"), [(record, ["a"]), (snapshot, [])])
def test_both_commands_say_that_the_service_holds_the_camera(
    invoke, tmp_path, monkeypatch, command, arguments
):
    def busy(*_, **__):
        raise CameraBusyError("in use by another program")

    def complaint():
        return str(CliRunner().invoke(command, [*arguments, "--config=config.yaml"]).exception)

    monkeypatch.setattr(borrow, "read_camera", busy)
    monkeypatch.setattr(folders, "SERVICE_RUNTIME", tmp_path / "run")
    assert "another program" in complaint()
    folders.SERVICE_RUNTIME.mkdir()
    assert "sudo systemctl stop repcam" in complaint()
