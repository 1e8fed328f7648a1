import pytest

from repcam.errors import InputError
from repcam_tools.training.folder import list_clips


def folder(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).mkdir() if name.endswith("/") else (root / name).touch()
    return root


def test_litter_is_passed_over_and_accents_have_one_spelling(tmp_path):
    litter = ".DS_Store", "sa\u0308gen/._IMG 1.MOV", "sa\u0308gen/Thumbs.db", "__MACOSX/sägen/._x.mp4"
    clips, skipped = list_clips(
        folder(tmp_path, "sa\u0308gen/IMG 1.MOV", "sa\u0308gen/notes.txt", "_ignore/", *litter)
    )
    assert [(clip.name, clip.activity) for clip in clips] == [("sägen/IMG 1.MOV", "sägen")]
    assert [path.name for path in skipped] == ["notes.txt"]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("sanding/", "sanding: has no clips"),
        ("Idle/1.mp4", "Idle: .*_ignore"),
        ("unknown/1.mp4", "unknown: .*_ignore"),
        ("loose.mp4", "loose.mp4: is in no activity"),
    ],
)
def test_a_folder_that_cannot_be_meant_is_refused(tmp_path, extra, cause):
    with pytest.raises(InputError, match=cause):
        list_clips(folder(tmp_path, "sawing/1.mp4", extra))
