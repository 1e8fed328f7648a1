"""Puts a change into effect whole or not at all, and can take the last one back.

A change is tried as `check` would try it, written over the config in one step, and then loaded by the daemon.
If the daemon refuses it, the old file returns. A new bundle is always a new file that the config is then
pointed at, so that one rename commits both, and a power cut leaves the old pair or the new.
"""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from repcam.config.load import load_config, read_config
from repcam.config.schema import Config
from repcam.errors import RepcamError
from repcam.service.checkup import check_changes
from repcam.service.setup import Arguments, load_setup
from repcam.sinks.gpio.boot_levels import hold_off_at_boot
from repcam.system.files import replacing, write_private
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_text import Settings, read_settings, with_settings
from repcam.web.settings.forms import renames, without_claims_on
from repcam.web.settings.wording import in_a_form

log = logging.getLogger(__name__)


class Change(msgspec.Struct, frozen=True):
    label: str
    undone: bool
    before: bytes
    after: bytes

    @property
    def id(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]


class ConfigFile:
    def __init__(self, arguments: Arguments, folder: Path, reload: Callable[[], None]) -> None:
        """`reload` returns once the daemon has adopted the file, and raises if it has not."""
        assert arguments.config
        self.path, self._name = arguments.config.absolute(), arguments.config.name
        self._arguments, self._reload, self._record = arguments, reload, folder / "last-change.json"
        self._lock = threading.Lock()

    def read(self) -> Settings:
        return read_settings(read_config(self.path), self._name)

    def check_writable(self) -> None:
        if not os.access(self.path.resolve().parent, os.W_OK):
            raise RefusalError(
                f"repcam may not write to {self.path.parent}. Run `sudo repcam page` to allow it.",
                409,
            )

    def change(self, label: str, edit: Callable[[Settings], Settings]) -> None:
        with self._lock:
            before = read_config(self.path)
            after = with_settings(before, edit(read_settings(before, self._name)), self._name)
            if read_settings(after, self._name) != read_settings(before, self._name):
                self._commit(Change(label, False, before, after))

    def last_change(self) -> Change | None:
        """None once the file has been edited by hand, since going back would lose that edit."""
        with suppress(OSError, msgspec.DecodeError):
            change = msgspec.json.decode(self._record.read_bytes(), type=Change)
            if change.after == read_config(self.path):
                return change
        return None

    def undo(self, wanted: str) -> None:
        """Only if the last change has this id. Done twice, it makes the change again."""
        with self._lock:
            if not (last := self.last_change()):
                raise RefusalError("There is nothing to undo, or the config has been edited since.", 409)
            if last.id != wanted:
                newer = f"{'Undone' if last.undone else 'Done'} since: {last.label}"
                raise RefusalError(f"That is no longer the last change, so nothing was done. {newer}.", 409)
            self._commit(Change(last.label, not last.undone, last.after, self._way_back(last)))

    def _way_back(self, change: Change) -> bytes:
        """A zone's totals must follow it back to its old name, and no other zone's may."""
        settings, now = (read_settings(data, self._name) for data in (change.before, change.after))
        renamed, old = renames(settings, now), settings.get("zones", [])
        zones = without_claims_on([zone["name"] for zone in now.get("zones", ())], old)
        for zone in zones:
            if zone["name"] in renamed:
                zone["renamed_from"] = renamed[zone["name"]]
        if zones == old:
            return change.before
        return with_settings(change.before, settings | {"zones": zones}, self._name)

    def _commit(self, change: Change) -> None:
        self.check_writable()
        with _held_off_at_boot(*self._try(change.after)):
            self._swap(change.before, change.after)
            try:
                self._reload()
            except Exception as error:
                self._swap(change.after, change.before)
                raise in_a_form(
                    error, str(self._arguments.config), read_settings(change.after, self._name)
                ) from None
        try:
            write_private(self._record, msgspec.json.encode(change))
        except OSError as error:
            log.warning("%s: %s; this change cannot be undone", self._record, error.strerror)

    def _try(self, data: bytes) -> tuple[Config, Config]:
        """The old config and the new."""
        try:
            config = load_setup(replace(self._arguments, config=self.path), data).config
            check_changes(old := load_config(self.path), config, self.path)
        except RepcamError as error:
            raise in_a_form(error, str(self.path), read_settings(data, self._name)) from None
        return old, config

    def _swap(self, old: bytes, new: bytes) -> None:
        with replacing(self.path) as draft:
            draft.touch(0o600)
            draft.write_bytes(new)
            draft.chmod(self.path.stat().st_mode)
            if read_config(self.path) != old:
                raise RefusalError(f"{self._name} was edited meanwhile, so nothing was saved.", 409)


@contextmanager
def _held_off_at_boot(old: Config, new: Config) -> Iterator[None]:
    """The daemon would write the boot levels by itself, but too late to refuse a pin that cannot have one."""
    if new.gpio == old.gpio:
        yield
        return
    try:
        hold_off_at_boot(new.gpio)
    except RepcamError as error:
        raise RefusalError(f"The pins were not saved, for want of their boot levels: {error}.", 409) from None
    try:
        yield
    except Exception:
        hold_off_at_boot(old.gpio)
        raise
