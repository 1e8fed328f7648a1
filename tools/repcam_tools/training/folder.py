"""Lists the clips in a folder that has one folder for each activity."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from repcam.errors import InputError
from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE

MAX_CLASSES, MAX_CLIPS = 200, 5000
# What cameras, phones and file managers leave beside videos. Any other file must be a readable clip.
_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r", "$recycle.bin"}
_NOT_VIDEO = {
    *(".txt", ".md", ".csv", ".json", ".yaml", ".yml", ".xml", ".html", ".pdf", ".log", ".srt", ".bundle"),
    *(".jpg", ".jpeg", ".png", ".heic", ".thm", ".lrv", ".lrf", ".aae", ".xmp", ".lnk"),
}


class ClipFile(NamedTuple):
    path: Path
    name: str
    """From the top folder, with forward slashes."""
    activity: str


class Listing(NamedTuple):
    clips: list[ClipFile]
    skipped: list[Path]
    """Files that are plainly not videos."""


def list_clips(root: Path) -> Listing:
    if not root.is_dir():
        raise InputError(
            f"{root}: no such folder; give a folder that has one folder of clips for each activity"
        )
    entries = _entries(root)
    folders = [entry for entry in entries if entry.is_dir()]
    skipped = [entry for entry in entries if entry not in folders]
    if loose := [entry for entry in skipped if entry.suffix.lower() not in _NOT_VIDEO and entry.suffix]:
        raise InputError(
            f"{loose[0]}: is in no activity's folder; move it into one, such as {root / 'sawing'}"
            + ("" if folders else f", or give the folder that holds {root.resolve().name}")
        )
    clips: list[ClipFile] = []
    names: dict[str, Path] = {}
    for folder in folders:
        activity = _activity(folder)
        if (twin := names.setdefault(activity, folder)) != folder:
            raise InputError(f"{folder}: has the same name as {twin}; merge the two")
        files = _files(folder)
        videos = [path for path in files if path.suffix.lower() not in _NOT_VIDEO]
        skipped += [path for path in files if path.suffix.lower() in _NOT_VIDEO]
        if not videos and activity != IGNORE:
            raise InputError(f"{folder}: has no clips; add some, or remove the folder")
        clips += [ClipFile(path, _text(path.relative_to(root).as_posix()), activity) for path in videos]
    if not clips:
        raise InputError(
            f"{root}: has no activity folders; put each activity's clips in a folder named for it"
        )
    if len(clips) > MAX_CLIPS or len(folders) > MAX_CLASSES:
        raise InputError(
            f"{root}: has {len(clips)} clips in {len(folders)} folders; at most {MAX_CLIPS} in {MAX_CLASSES}"
        )
    return Listing(sorted(clips, key=lambda clip: clip.name), skipped)


def _activity(folder: Path) -> str:
    name = _text(folder.name).strip()
    if name.casefold() in (IDLE, UNKNOWN):
        raise InputError(
            f"{folder}: repcam itself reports `{name.casefold()}`, with no clips of it; "
            f"rename the folder to {IGNORE} if it holds motion to turn away, or remove it"
        )
    if not name or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise InputError(f"{str(folder)!r}: an activity's name must be one line of text; rename the folder")
    return IGNORE if name.casefold() == IGNORE else name


def _text(name: str) -> str:
    """macOS spells accents apart from their letters, and a config file does not."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _entries(folder: Path) -> list[Path]:
    return sorted(
        e for e in folder.iterdir() if not e.name.startswith(".") and e.name.casefold() not in _LITTER
    )


def _files(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if (here := folder.resolve()) in above:
        raise InputError(f"{folder}: is a link to a folder that it is in; remove the link")
    return [path for e in _entries(folder) for path in (_files(e, (*above, here)) if e.is_dir() else [e])]
