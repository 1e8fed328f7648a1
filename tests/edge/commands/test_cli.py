import pytest
from click.testing import CliRunner

from repcam.commands.cli import repcam
from repcam.errors import InputError

URL = "rtsp://me:hunter2@127.0.0.1:1/cam"


@pytest.mark.parametrize(
    "line",
    [
        "URL",
        "run URL",
        "count URL",
        "inspect URL",
        "check --config URL",
        "check --bundle=URL",
        "check --bundle --source URL",
        "check --bundle --source=URL",
        "count -- --source URL",
        "snapshot --seconds URL",
    ],
)
def test_a_url_in_the_wrong_place_is_refused_unseen(line):
    result = CliRunner().invoke(repcam, line.replace("URL", URL).split())
    assert isinstance(result.exception, InputError) and "is a URL" in str(result.exception)
    assert "hunter2" not in f"{result.exception} {result.output}"


@pytest.mark.parametrize("line", ["--source URL", "--source=URL", "--bundle b --source URL"])
def test_the_source_may_be_a_url(line):
    assert CliRunner().invoke(repcam, ["check", *line.replace("URL", URL).split(), "--help"]).exit_code == 0
