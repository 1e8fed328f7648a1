import pytest
from click.testing import CliRunner

from repcam.commands.cli import repcam as command
from repcam_tools.scenes import Camera, workshop, write_video
from repcam_tools.training import reading

CAMERA = Camera(width=160, height=120, fps=15)


@pytest.fixture(scope="session")
def repcam():
    """Runs a command in this process, workers included: starting one takes longer than these clips do."""

    def run(*arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(reading, "map_on_cores", map)
            result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Three people, a to c, each hammering and sawing."""
    root = tmp_path_factory.mktemp("clips")
    for activity in ("hammering", "sawing"):
        (root / activity).mkdir()
        for seed, person in enumerate("abc"):
            write_video(root / activity / f"{person}.mp4", workshop(activity, 5, seed, CAMERA), CAMERA.fps)
    return root


@pytest.fixture(scope="session")
def built(repcam, clips, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "all.bundle"
    repcam("build", clips, "-o", path)
    return path


@pytest.fixture
def bundle(built, tmp_path):
    """A copy that a test may change."""
    (path := tmp_path / "my.bundle").write_bytes(built.read_bytes())
    return path


@pytest.fixture
def folder(clips, tmp_path_factory):
    """Makes a folder from {name there: name among `clips`}."""

    def make(names):
        root = tmp_path_factory.mktemp("folder")
        for name, source in names.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes((clips / source).read_bytes())
        return root

    return make
