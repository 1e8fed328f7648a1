"""tests/bundles holds a bundle of rendered scenes for each format, with the events that it must give."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from repcam.bundle import read as bundle
from repcam.bundle.clips import read_clips
from repcam.errors import InputError
from repcam.loading import load_model
from repcam.sources.file import read_video
from tests.rig.training import events

KEPT = Path(__file__).parents[2] / "bundles"
NEWEST = KEPT / f"format-{bundle.FORMAT}.bundle"


@pytest.mark.parametrize("version", range(1, bundle.FORMAT + 1))
def test_every_format_opens_whole_and_gives_its_events(version):
    path = KEPT / f"format-{version}.bundle"
    wanted, model = json.loads(path.with_suffix(".json").read_text()), load_model(path)
    stops = events(read_video(KEPT / "scene.mp4"), model)[1::2]
    assert [{"activity": stop.activity, "count": stop.count} for stop in stops] == wanted
    assert len(read_clips(path)[1]) == sum(activity.clips for activity in model.activities)


def changed(path, name, change):
    with (
        zipfile.ZipFile(NEWEST) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return path


def with_arrays(**changes):
    def change(data):
        arrays = dict(np.load(io.BytesIO(data)))
        np.savez(
            packed := io.BytesIO(), **arrays | {name: how(arrays[name]) for name, how in changes.items()}
        )
        return packed.getvalue()

    return change


def refusal(path):
    with pytest.raises(InputError) as caught:
        load_model(path)
    assert path.name in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("seed", range(12))
def test_a_cut_or_a_flipped_byte_is_refused_in_one_line(tmp_path, seed):
    data, place = bytearray(NEWEST.read_bytes()), int(NEWEST.stat().st_size * (seed + 0.5) / 12)
    data[place:] = b"" if seed % 3 == 0 else bytes([data[place] ^ 255]) + data[place + 1 :]
    (path := tmp_path / "a.bundle").write_bytes(data)
    assert "damaged" in refusal(path)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (bundle.MANIFEST, lambda _: b"format: 99\nnovelty: 1", "format 99.*upgrade"),
        (bundle.MANIFEST, lambda _: b"format: 0", "format 0.*; build it again"),
        (bundle.MANIFEST, lambda text: text + b"x: !!python/object/apply:os.getpid []", "manifest"),
        (bundle.DATABASE, lambda _: bytes(65 << 20), "too large"),
        (bundle.DATABASE, with_arrays(members=lambda members: members * np.nan), "damaged"),
        (bundle.DATABASE, with_arrays(members=lambda members: members[:, 1:]), "damaged"),
        (bundle.DATABASE, with_arrays(labels=lambda labels: labels + 1), "damaged"),
        (bundle.DATABASE, with_arrays(centre=lambda centre: centre.astype(object)), "damaged"),
    ],
)
def test_a_newer_oversized_or_unsound_bundle_is_refused_in_one_line(tmp_path, name, change, cause):
    path = changed(tmp_path / "a.bundle", name, change)
    with pytest.raises(InputError, match=cause):
        load_model(path)
    refusal(path)
