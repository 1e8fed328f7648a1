"""Backup and restore. Each asks for the password again, since a backup has the config's secrets."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bottle import Bottle, response

from repcam.service import folders
from repcam.service.host import Host
from repcam.web.access.password import Password
from repcam.web.api import RESTART_S
from repcam.web.api.owner import confirm_owner
from repcam.web.bodies import read_body
from repcam.web.child import BUSY, Child
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_file import ConfigFile

MOST_BYTES = 1 << 30


class Backups:
    def __init__(self, host: Host, config: ConfigFile, password: Password) -> None:
        self._host, self._config, self._password = host, config, password
        self._state, self._lock = folders.state_folder(host.arguments.config), threading.Lock()
        self._file = self._state / "backup.part"  # not in /tmp, which may be in memory

    def route(self, app: Bottle) -> None:
        app.post("/api/backup/may", callback=self._check_password)
        app.post("/api/backup", callback=self._download)
        app.post("/api/restore", callback=self._restore)

    def _download(self) -> BinaryIO:
        with self._alone():
            self._work(restores=False)
            file = self._file.open("rb")
        response.content_type, response.content_length = "application/zip", os.fstat(file.fileno()).st_size
        return file

    def _restore(self) -> None:
        with self._alone():
            self._config.check_writable()
            self._file.touch(0o600)
            with self._file.open("wb") as file:
                file.writelines(read_body(MOST_BYTES))
            self._work(restores=True)
        threading.Timer(RESTART_S, self._host.restart).start()

    def _check_password(self) -> None:
        """The page asks first, since a browser that is still uploading does not show a refusal."""
        confirm_owner(self._password)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._check_password()
        if not self._lock.acquire(blocking=False):
            raise RefusalError("Another backup or restore is under way.", BUSY)
        try:
            yield
        finally:
            with suppress(OSError):
                self._file.unlink()
            self._lock.release()

    def _work(self, *, restores: bool) -> None:
        paths: dict[str, Path] = {"config": self._config.path, "state": self._state, "file": self._file}
        job = {key: str(path) for key, path in paths.items()} | {"restores": restores}
        Child("repcam.backup.worker").run(job, type(None), wait=False)
