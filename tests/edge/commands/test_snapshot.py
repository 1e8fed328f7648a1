import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from repcam.commands.snapshot import snapshot
from repcam.media.snapshot import IGNORED, ZONE
from repcam_tools.scenes import write_video
from tests.rig.footage import FPS, machine_cycle, timed


def test_motion_shows_where_it_is_watched_and_nowhere_else(tmp_path):
    cycle = machine_cycle()
    write_video(tmp_path / "hall.mp4", timed(np.hstack([one, cycle[0], one, one]) for one in cycle), FPS)
    (tmp_path / "config.yaml").write_text(
        "source: hall.mp4\n"
        "zones: [{name: a, right: 0.25}, {name: b, left: 0.25, right: 0.75}]\n"
        "ignore: [{left: 0.5, right: 0.75}]\n"
    )
    arguments = ["--config", str(tmp_path / "config.yaml"), "-o", str(tmp_path / "aim.png")]
    assert CliRunner().invoke(snapshot, arguments, catch_exceptions=False).exit_code == 0

    picture = cv2.imread(str(tmp_path / "aim.png")).astype(int)
    red = picture[..., 2] - picture[..., 1] > 100
    watched, still, ignored, outside = (int(quarter.sum()) for quarter in np.hsplit(red, 4))
    assert watched > 500 and (still, ignored, outside) == (0, 0, 0)
    assert (tuple(picture[120, 0]), tuple(picture[120, 640])) == (ZONE, IGNORED)


@pytest.mark.parametrize("output", ["still.png", "link.png"])
def test_the_input_is_never_overwritten(tmp_path, output):
    cv2.imwrite(str(still := tmp_path / "still.png"), machine_cycle()[0])
    (tmp_path / "link.png").symlink_to(still)
    before = still.read_bytes()
    result = CliRunner().invoke(snapshot, ["--source", str(still), "-o", str(tmp_path / output)])
    assert "give -o another name" in str(result.exception) and still.read_bytes() == before
