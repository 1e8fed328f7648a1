"""A backup's zip file. docs/reference/files.md gives the format."""

import re
from pathlib import Path, PurePosixPath

from msgspec import Struct

from repcam.journal import database, totals_file
from repcam.reports import checks
from repcam.service import template_store, view_store

FORMAT, MARK = 1, "repcam backup"
MANIFEST, CONFIG = "manifest.json", "config/config.yaml"
MOST_BYTES, MOST_FILES = 1 << 30, 200
SMALL_STATE = template_store.FOLDER, view_store.NAME, checks.NAME, totals_file.NAME
"""What a backup has of the state folder, beside the journal. The page's passwords stay with their device."""
_STATE = "|".join(map(re.escape, (database.NAME, *SMALL_STATE[1:])))


class Manifest(Struct):
    this_is: str
    format: int
    release: str
    host: str
    made_ms: int
    files: list[str]


def is_state_file(name: str) -> bool:
    return bool(re.fullmatch(rf"state/({_STATE}|{template_store.FOLDER}/[0-9a-f-]+\.npz)", name))


def is_plain_path(path: str) -> bool:
    """Whether it stays within the folder that it starts from, and names nothing hidden."""
    parts = PurePosixPath(path).parts
    return (
        bool(parts)
        and "/".join(parts) == path
        and not any(re.search(r"\A[./]|[\\:\0]", one) for one in parts)
    )


def files_under(folder: Path) -> list[Path]:
    """Relative to it, and without links."""
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
    return [path.relative_to(folder) for path in found]
