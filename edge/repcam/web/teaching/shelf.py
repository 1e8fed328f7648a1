"""The bundles that the page makes, in a folder beside the config. It never writes over any other."""

import secrets
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from repcam.config.load import read_config
from repcam.config.schema import WHOLE_PICTURE, Activities
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_file import ConfigFile
from repcam.web.settings.config_text import Settings

SPARE = 5
"""Bundles that are no longer in use, and are kept all the same."""
_FOLDER = "taught"
_ROOM = 256 << 20


class Shelf:
    def __init__(self, config: ConfigFile) -> None:
        self._config, self._folder = config, config.path.parent / _FOLDER

    def bundle_of(self, zone: str) -> Path | None:
        name = _holder(self._config.read(), zone).get("bundle")
        return self._config.path.parent / name if name else None

    def sharers(self, zone: str) -> list[str]:
        """The other zones that a change to this one's bundle reaches."""
        settings = self._config.read()
        return [one["name"] for one in _users(settings, _holder(settings, zone)) if one["name"] != zone]

    def check_writable(self, size: int = 0) -> None:
        """A bundle of this size must leave room for the journal."""
        self._config.check_writable()
        if size and size + _ROOM > shutil.disk_usage(self._config.path.parent).free:
            raise RefusalError("The device's card has no room for that file.", 413)

    @contextmanager
    def new_bundle(self) -> Iterator[Path]:
        """A path to write. The file goes again unless the config has come to name it."""
        self._folder.mkdir(exist_ok=True)
        path = self._folder / f"{self._config.path.stem}-{secrets.token_hex(4)}.bundle"
        try:
            yield path
        finally:
            if not _is_named(path, read_config(self._config.path)):
                path.unlink(missing_ok=True)
            for draft in self._folder.glob(".repcam-*.part"):  # left by a kill or a power cut
                draft.unlink()

    def adopt(
        self,
        label: str,
        zone: str,
        old: Path | None,
        new: Path | None,
        taught: Sequence[str] = (),
        forgotten: str | None = None,
        renamed: tuple[str, str] | None = None,
        reports: Activities | None = None,
    ) -> None:
        """A zone that lists its activities gains those that were `taught`, and loses the one `forgotten`.

        Lists follow an activity that is `renamed`. `reports` is what each zone reports now.
        """

        def edit(settings: Settings) -> Settings:
            if self.bundle_of(zone) != old:
                raise RefusalError(
                    "The zone was given another bundle meanwhile, so nothing has changed.", 409
                )
            holder = _holder(settings, zone)
            holder["bundle"] = f"{_FOLDER}/{new.name}" if new else None
            if renamed:
                _rename(settings, _users(settings, holder), *renamed, reports or {})
            for user in (user for user in _users(settings, holder) if "activities" in user):
                kept = _without(user["activities"], [forgotten] if forgotten else [])
                if user["name"] == zone:
                    user["activities"] = kept + _without(list(dict.fromkeys(taught)), kept)
                elif kept:  # with no list it would begin to report everything, so its refusal stands
                    user["activities"] = kept
                if not user["activities"]:
                    del user["activities"]
            return settings

        self._config.change(label, edit)
        self._tidy()

    def _tidy(self) -> None:
        last = self._config.last_change()
        if last is None:
            return
        ours = self._folder.glob(f"*-{'[0-9a-f]' * 8}.bundle")
        ours = (path for path in ours if path.name.rpartition("-")[0] == self._config.path.stem)
        unused = [path for path in ours if not _is_named(path, last.before + last.after)]
        for path in sorted(unused, key=lambda path: path.stat().st_mtime)[:-SPARE]:
            path.unlink()


def _users(settings: Settings, holder: Settings) -> list[Settings]:
    """The zones that go by the holder's bundle."""
    if holder is not settings:
        return [holder]
    return [one for one in settings.get("zones", ()) if not any(map(one.get, ("bundle", "line", "cycle_s")))]


def _rename(settings: Settings, users: list[Settings], old: str, new: str, reports: Activities) -> None:
    """A pin follows the work: by the new name in these zones, and by the old in any other that has it."""
    changed = [user["name"] for user in users] or [WHOLE_PICTURE.name]
    for one in (*users, *settings.get("gpio", ())):
        zones = [one["name"]] if "name" in one else one.get("zones") or list(reports)
        names = list(one.get("activities", ()))
        if names != (others := _without(names, [old])) and any(zone in changed for zone in zones):
            is_needed = any(old in reports.get(zone, ()) for zone in zones if zone not in changed)
            one["activities"] = [*_without(names if is_needed else others, [new]), new]


def _without(names: Sequence[str], others: Sequence[str]) -> list[str]:
    unwanted = {unicodedata.normalize("NFC", name) for name in others}
    return [name for name in names if unicodedata.normalize("NFC", name) not in unwanted]


def _is_named(bundle: Path, config: bytes) -> bool:
    """In a comment too, and in UTF-16."""
    return bundle.name.rpartition("-")[2].encode() in config.replace(b"\0", b"")


def _holder(settings: Settings, zone: str) -> Settings:
    """Where a zone's bundle is named. A first one is its own, so that the other zones go on counting."""
    zones = settings.get("zones", [])
    own = next((one for one in zones if one["name"] == zone), None)
    if own is None and (zones or zone != WHOLE_PICTURE.name):
        raise RefusalError(f"The config has no zone {zone!r}.", 404)
    return own if own and ("bundle" in own or "cycle_s" in own or "bundle" not in settings) else settings
