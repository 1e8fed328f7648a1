import shutil

import pytest

from repcam.bundle.clips import read_clips
from repcam.errors import InputError


def names(bundle):
    return [clip.name for clip in read_clips(bundle)[1]]


def test_adding_equals_one_build_of_all_the_clips(repcam, folder, built, tmp_path):
    first = folder({name: name for name in ("sawing/a.mp4", "sawing/c.mp4")})
    rest = folder({name: name for name in names(built) if not (first / name).exists()})
    repcam("build", first, "-o", bundle := tmp_path / "grown.bundle")
    shutil.rmtree(first)
    repcam("build", rest, "-o", bundle, "--add")
    assert bundle.read_bytes() == built.read_bytes()


def test_a_clip_that_is_added_again_changes_nothing(repcam, folder, bundle, built):
    repcam("build", folder({"sawing/b.mp4": "sawing/b.mp4"}), "-o", bundle, "--add")
    assert bundle.read_bytes() == built.read_bytes()


def test_a_clip_is_known_by_its_footage_and_not_by_its_name(repcam, folder, bundle):
    # A hammering clip gets a new label, and a name that other footage has.
    repcam("build", folder({"sawing/a.mp4": "hammering/c.mp4"}), "-o", bundle, "--add")
    sawing = ["sawing/a.mp4", "sawing/a.mp4 (2)", "sawing/b.mp4", "sawing/c.mp4"]
    assert names(bundle) == ["hammering/a.mp4", "hammering/b.mp4", *sawing]


def test_a_refused_addition_leaves_the_bundle_whole(repcam, folder, clips, bundle, built, tmp_path):
    with pytest.raises(InputError, match="another recipe"):
        repcam("build", clips, "-o", bundle, "--add", "--recipe", "paper")
    damaged = folder({"sawing/d.mp4": "sawing/a.mp4"})
    (damaged / "sawing/d.mp4").write_bytes(b"no video")
    with pytest.raises(InputError, match=r"d\.mp4: unreadable"):
        repcam("build", damaged, "-o", bundle, "--add")
    with pytest.raises(InputError, match="no such bundle"):
        repcam("build", clips, "-o", tmp_path / "other.bundle", "--add")
    assert bundle.read_bytes() == built.read_bytes() and list(tmp_path.iterdir()) == [bundle]


def test_the_paper_recipe_and_the_groups_carry_on(repcam, folder, tmp_path):
    hammering, sawing = (
        {f"{name}/{p}.mp4": f"{name}/{p}.mp4" for p in "ab"} for name in ("hammering", "sawing")
    )
    whole, grown = tmp_path / "whole.bundle", tmp_path / "grown.bundle"
    repcam("build", folder(hammering | sawing), "-o", whole, "--recipe", "paper", "--groups", "^.")
    repcam("build", folder(sawing), "-o", grown, "--recipe", "paper", "--groups", "^.")
    with pytest.raises(InputError, match="give --groups again"):
        repcam("build", folder(hammering), "-o", grown, "--add")
    repcam("build", folder(hammering), "-o", grown, "--add", "--groups", "^.")
    assert grown.read_bytes() == whole.read_bytes()


def test_a_build_without_add_keeps_each_bundle_whose_clips_it_lacks(repcam, folder, bundle, built, tmp_path):
    repcam("build", folder({"sawing/a.mp4": "sawing/a.mp4"}), "-o", bundle)
    second = bundle.read_bytes()
    repcam("build", folder({"sawing/a.mp4": "sawing/b.mp4"}), "-o", bundle)
    assert names(bundle) == ["sawing/a.mp4"]
    assert (tmp_path / "my.old-1.bundle").read_bytes() == built.read_bytes()
    assert (tmp_path / "my.old-2.bundle").read_bytes() == second


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_build_of_the_same_clips_leaves_no_copy(repcam, clips, bundle, tmp_path, recipe):
    repcam("build", clips, "-o", bundle, "--recipe", recipe)
    assert list(tmp_path.iterdir()) == [bundle]


def test_a_bundle_that_cannot_be_read_is_kept_too(repcam, folder, bundle, built, tmp_path):
    bundle.write_bytes(cut := built.read_bytes()[:-100])
    repcam("build", folder({"sawing/a.mp4": "sawing/a.mp4"}), "-o", bundle)
    assert (tmp_path / "my.old-1.bundle").read_bytes() == cut
