"""What a new bundle does to the zones' lists of activities. A bundle here is a file of names."""

import pytest

from repcam.config.schema import Config
from repcam.service.setup import Arguments
from repcam.web.settings.config_file import ConfigFile
from repcam.web.teaching import shelf


@pytest.fixture
def adopt(tmp_path, monkeypatch):
    monkeypatch.setattr(ConfigFile, "_try", lambda *_: (Config(), Config()))

    def adopt(config, names, **change):
        (path := tmp_path / "config.yaml").write_text(f"bundle: old\n{config}\n")
        (old := tmp_path / "old").write_text("file saw")
        (new := tmp_path / "new").write_text(names)
        file = ConfigFile(Arguments(path), tmp_path / "state", lambda: None)
        shelf.Shelf(file).adopt("Teach", "all", old, new, **change)
        adopt.pins = [pin.get("activities") for pin in file.read().get("gpio", ())]
        return [zone.get("activities") for zone in file.read().get("zones", ())]

    return adopt


@pytest.mark.parametrize(("listed", "left"), [("file, saw", ["file"]), ("saw", None)])
def test_a_forgotten_activity_leaves_the_lists(adopt, listed, left):
    zones = f"zones: [{{name: all, activities: [{listed}]}}, {{name: b, activities: [saw, file]}}]"
    assert adopt(zones, "file", forgotten="saw") == [left, ["file"]]


def test_lists_and_pins_follow_a_renamed_activity_and_keep_it_where_another_bundle_has_it(adopt):
    config = "zones: [{name: all, activities: [saw]}, {name: b, bundle: other, activities: [saw]}]\ngpio:\n"
    for pin, zones in enumerate(["all", "b", "all, b"]):
        config += f"- {{pin: {pin}, activities: [saw], zones: [{zones}]}}\n"
    reports = {"all": ["saw"], "b": ["saw"]}
    assert adopt(config, "cut", renamed=("saw", "cut"), reports=reports) == [["cut"], ["saw"]]
    assert adopt.pins == [["cut"], ["saw"], ["saw", "cut"]]
