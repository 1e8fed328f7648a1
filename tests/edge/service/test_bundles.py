import json
import shutil
from pathlib import Path

import pytest

from repcam.config.schema import PinConfig
from repcam.errors import InputError
from repcam.service.setup import Arguments, load_setup

STORED = Path(__file__).parents[2] / "bundles/format-1.bundle"


@pytest.fixture
def load(tmp_path):
    shutil.copy(STORED, tmp_path / "a.bundle")

    def load(**config):
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        return load_setup(Arguments(tmp_path / "config.yaml"))

    return load


def test_a_zone_has_its_own_bundle_which_is_read_once(load):
    own = [{"name": name, "bundle": "a.bundle"} for name in "ab"]
    setup = load(zones=[*own, {"name": "plain", "min_cycles": 5, "max_pause_s": 9}])
    assert setup.models["a"] is setup.models["b"]
    assert setup.activities["a"] == setup.models["a"].classes
    assert setup.activities["plain"] == ("repeating",)


def test_a_zone_that_only_counts_is_given_no_model(load):
    assert list(load(bundle="a.bundle", zones=[{"name": "a"}, {"name": "b", "cycle_s": 4}]).models) == ["a"]


@pytest.mark.parametrize(
    ("zone", "said"),
    [
        ({"bundle": "b.bundle"}, r"b\.bundle: no such bundle"),
        ({"bundle": "a.bundle", "activities": ["x"]}, r"zones\[0\]\.activities has 'x'; its bundle has: \w+"),
    ],
)
def test_what_a_zone_cannot_have_is_refused(load, zone, said):
    with pytest.raises(InputError, match=said):
        load(zones=[{"name": "a"} | zone])


def test_unknown_switches_no_pin(load):
    assert not PinConfig(4).follows("a", "unknown")
    with pytest.raises(InputError, match="has 'unknown'"):
        load(
            bundle="a.bundle",
            zones=[{"name": "a", "unknown": True}],
            gpio=[{"pin": 4, "activities": ["unknown"]}],
        )
