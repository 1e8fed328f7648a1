"""Stops the clock at each step of taking a new bundle into use, and looks at what a power cut would leave."""

import os
import shutil
from pathlib import Path

import pytest

from repcam.bundle.clips import Clip
from repcam.errors import RepcamError
from repcam.motion.tracer import trace_frames
from repcam.service.setup import Arguments, load_setup
from repcam.system.files import replacing
from repcam.training.teach import teach
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_file import ConfigFile
from repcam.web.teaching.shelf import SPARE, Shelf
from tests.rig.page import bench_scene

CONFIG = "bundle: mine.bundle  # from the PC\nweb: {}\n"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "mine.bundle"
    teach([Clip("take", "sawing", trace_frames(bench_scene("sawing", 6)))]).write(path)
    return path


@pytest.fixture
def folder(tmp_path, bundle):
    (folder := tmp_path / "etc").mkdir()
    (folder / "config.yaml").write_text(CONFIG)
    shutil.copy(bundle, folder / "mine.bundle")
    return folder


def shelve(folder, reload=lambda: None):
    shelf = Shelf(ConfigFile(Arguments(folder / "config.yaml"), folder.parent / "state", reload))
    with shelf.new_bundle() as new:
        with replacing(new) as draft:
            shutil.copy(folder / "mine.bundle", draft)
        shelf.adopt("Teach", "all", shelf.bundle_of("all"), new)
    return new


def test_each_moment_leaves_the_old_config_and_bundle_or_the_new(folder, tmp_path, monkeypatch):
    synced, cuts, fsync, replace = {path.stat().st_ino for path in folder.iterdir()}, [], os.fsync, os.replace

    def cut():
        """Whatever was not synced is empty afterwards."""
        cuts.append(after := shutil.copytree(folder, tmp_path / f"cut {len(cuts)}"))
        for path in folder.rglob("*"):
            if path.is_file() and path.stat().st_ino not in synced:
                (after / path.relative_to(folder)).write_bytes(b"")

    monkeypatch.setattr(os, "fsync", lambda file: (cut(), fsync(file), synced.add(os.fstat(file).st_ino)))
    monkeypatch.setattr(os, "replace", lambda *paths: (cut(), replace(*paths), cut()))
    new = shelve(folder)
    bundles = [Path(load_setup(Arguments(after / "config.yaml")).config.bundle).name for after in cuts]
    assert list(dict.fromkeys(bundles)) == ["mine.bundle", new.name]


def test_a_change_that_the_daemon_refuses_is_taken_back(folder):
    def refuse():
        raise RepcamError("pin 17 is held")

    with pytest.raises(RefusalError, match="Pin 17 is held"):
        shelve(folder, refuse)
    assert (folder / "config.yaml").read_text() == CONFIG and not list((folder / "taught").iterdir())


def test_old_bundles_of_the_page_go_and_the_users_own_stays(folder, bundle):
    made = [shelve(folder) for _ in range(SPARE + 4)]
    assert set((folder / "taught").iterdir()) == set(made[2:])
    assert (folder / "mine.bundle").read_bytes() == bundle.read_bytes()
