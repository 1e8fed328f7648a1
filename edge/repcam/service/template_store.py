"""Keeps the zones' templates on the disk. No frame waits for it, and a disk that fails stops no count."""

import copy
import logging
import time
from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from repcam.config.schema import Config
from repcam.cycles.memory import Memory
from repcam.errors import InputError
from repcam.service.template_files import camera_digest, file_names, packed, read_memory
from repcam.sources.address import Source
from repcam.system.files import write_private

FOLDER = "templates"
_FORGET = ".forget"
_REFINED_S = 3600.0  # between saves that only refine what is saved, which spares the card
_SAVES, _SAVE_S = 30, 120.0  # so many may follow each other, and then one in so long
_CLOSE_S = 3.0

log = logging.getLogger(__name__)


def ask_to_forget(state: Path, config: Config, zone: str | None) -> list[str]:
    """Leaves word for the daemon, whether it runs or not. Returns the zones: one, or else all."""
    names = file_names(config)
    if zone is not None and zone not in names:
        known = ", ".join(names) or "none"
        raise InputError(f"no zone named {zone!r} keeps templates; those that do: {known}")
    for name in names.values() if zone is None else [names[zone]]:
        write_private(state / FOLDER / (name + _FORGET), b"")
    return list(names) if zone is None else [zone]


class TemplateStore:
    def __init__(self, state: Path, source: Source) -> None:
        self._camera = camera_digest(source)
        self._folder, self._disk = state / FOLDER, ThreadPoolExecutor(1, "templates")
        self._round: Future[list[str]] | None = None
        self._saved: dict[str, tuple[object, object, float]] = {}
        self._saves_at, self._has_failed = 0.0, False

    def load(self, config: Config) -> dict[str, Memory]:
        """By the name of the file."""
        memories = {}
        for name in file_names(config).values():
            path = self._folder / name
            try:
                if path.exists() and not path.with_name(name + _FORGET).exists():
                    memories[name] = memory = read_memory(path, self._camera)
                    self._saved[name] = *_marks(memory), time.monotonic()
            except Exception:  # a damaged zip or array can fail in any way
                log.warning("%s: cannot be read, so its zone will learn the work afresh", path)
        return memories

    def switch(self, source: Source) -> None:
        self._camera = camera_digest(source)

    def keep(self, memories: Mapping[str, Memory]) -> list[str]:
        """Begins to save what has changed. Returns the names of those that the user has asked to forget."""
        if self._round and not self._round.done():
            return []
        forgotten = self._round.result() if self._round else []
        self._round = None if forgotten else self._begin(memories, is_last=False)
        return forgotten

    def close(self, memories: Mapping[str, Memory]) -> None:
        if self._round and not wait([self._round], _CLOSE_S).not_done:
            forgotten = self._round.result()
            memories = {name: Memory() if name in forgotten else memory for name, memory in memories.items()}
        wait([self._begin(memories, is_last=True)], _CLOSE_S)
        self._disk.shutdown(wait=False)

    def _begin(self, memories: Mapping[str, Memory], is_last: bool) -> Future[list[str]]:
        now, due = time.monotonic(), {}
        for name, memory in memories.items():
            (known, refined), saved = _marks(memory), self._saved.get(name, (set(), [], now))
            is_new = known != saved[0] and (self._saves_at < now + _SAVES * _SAVE_S or is_last)
            if is_new or (refined != saved[1] and (now > saved[2] + _REFINED_S or is_last)):
                self._saves_at = max(self._saves_at, now) + _SAVE_S / len(memories)
                self._saved[name], due[name] = (known, refined, now), _snapshot(memory)
        self._saved = {name: saved for name, saved in self._saved.items() if name in memories}
        return self._disk.submit(self._write, due, set(memories), self._camera)

    def _write(self, due: Mapping[str, Memory], wanted: Collection[str], camera: str) -> list[str]:
        for name, memory in due.items():
            try:
                if memory.kept:
                    write_private(self._folder / name, packed(memory, camera))
                else:
                    (self._folder / name).unlink(missing_ok=True)
                self._has_failed = False
            except OSError as error:
                if not self._has_failed:
                    log.warning(
                        "%s: %s; new templates last only until a restart", self._folder, error.strerror
                    )
                self._has_failed, self._saved[name] = True, (None, None, 0.0)
        forgotten, paths = [], []
        with suppress(OSError):
            paths = list(self._folder.iterdir())
        for path in paths:
            with suppress(OSError):  # one that cannot be removed must not shield the others
                if (name := path.name.removesuffix(_FORGET)) != path.name:
                    path.with_name(name).unlink(missing_ok=True)
                    path.unlink()
                    forgotten.append(name)
                elif name not in wanted and not name.startswith("."):  # its zone has been moved or removed
                    path.unlink(missing_ok=True)
        return forgotten


def _marks(memory: Memory) -> tuple[object, object]:
    """They differ once there are other templates or names; and once any has been used."""
    known = {(one, one.name, one.is_whole, one.script) for one in memory.kept}
    return known, [one.cycles for one in memory.kept]


def _snapshot(memory: Memory) -> Memory:
    """Templates and scripts never change, so they are not copied."""
    return Memory([copy.copy(one) for one in memory.kept], memory.bundle)
