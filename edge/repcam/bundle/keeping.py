"""Keeps a copy of a bundle that a build would replace, if it holds traces that the new one lacks."""

import filecmp
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from repcam.bundle.clips import Clip, footage_digest, read_clips
from repcam.errors import InputError
from repcam.system.files import replacing


def keep_old_bundle(path: Path, clips: Sequence[Clip]) -> str | None:
    """What to tell the user, if a copy was needed. No earlier copy is ever replaced."""
    if not path.exists() or not path.stat().st_size:
        return None
    try:
        old = read_clips(path)[1]
    except InputError:  # a later repcam may have made it
        return f"{path} could not be read, so it is kept as {_copy(path)}"
    given = {footage_digest(clip.trace) for clip in clips}
    if not (missing := [clip for clip in old if footage_digest(clip.trace) not in given]):
        return None
    return (
        f"{path} had {len(missing)} clip{'s' * (len(missing) > 1)} that this build lacks "
        f"({', '.join(sorted({clip.activity for clip in missing}))}), so it is kept as {_copy(path)}.\n"
        f"If you meant to add to it, rename that back to {path.name} and build again with --add."
    )


def _copy(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.old-{number}.bundle") for number in count(1))
    copy = next(name for name in names if not name.exists() or filecmp.cmp(name, path, shallow=False))
    with replacing(copy) as draft:
        shutil.copyfile(path, draft)
    return copy
