"""The page as the daemon sees it: a sink that is also shown the frames."""

import logging
import os
from collections.abc import Iterable

from repcam.config.schema import Activities, Config
from repcam.events import Cycle, Start, Stop
from repcam.service import folders
from repcam.service.host import Host, Viewer
from repcam.service.zones import Zone
from repcam.sinks.sink import SinkStatus
from repcam.sinks.state import State
from repcam.sources.frame import Frame
from repcam.system.log import ASKED_FOR
from repcam.web.access.listener import Listener
from repcam.web.access.password import Password
from repcam.web.api import Api
from repcam.web.app import App
from repcam.web.live import Live
from repcam.web.picture import Picture
from repcam.web.settings.config_file import ConfigFile
from repcam.web.teaching.shelf import Shelf
from repcam.web.teaching.teacher import Teacher
from repcam.web.traces.taper import Taper

log = logging.getLogger(__name__)


class Page(Viewer):
    def __init__(self, host: Host) -> None:
        self._folder = folders.state_folder(host.arguments.config) / folders.PAGE
        self._live, self._picture, self._recorder = Live(), Picture(), Taper(lambda: host.setup)
        config = ConfigFile(host.arguments, self._folder, host.reload)
        self._teacher = Teacher(host, self._recorder, Shelf(config))
        self._api = Api(host, self._live, self._picture, self._recorder, config, self._teacher)
        self._password = Password(self._folder)
        self._listener: Listener | None = None
        self._config = Config()
        self._first_password()
        self._recorder.start()

    def configure(self, config: Config, activities: Activities) -> None:
        assert config.web
        self._config = config
        if not self._listener or self._listener.config != config.web:
            app = App(config.web, self._password, self._folder, self._api)
            self._listener = Listener(config.web, app, self._folder, self._listener)

    def see(self, frame: Frame, zones: Iterable[Zone]) -> None:
        self._recorder.see(zones)
        if self._picture.wanted:
            self._picture.take(frame, zones, {zone.name: zone.rect for zone in self._config.zones})

    def send(self, event: object) -> None:
        if isinstance(event, Start | Cycle | Stop):
            self._live.send(event)
            self._recorder.send(event)

    def show(self, state: State) -> None:
        self._live.state = state

    def status(self) -> SinkStatus:
        return SinkStatus(fault=self._listener.fault if self._listener else None)

    def close(self) -> None:
        self._recorder.close()
        self._teacher.stop(discard=True)
        if self._listener:
            self._listener.close()

    def _first_password(self) -> None:
        """A service's log is kept and widely read, so there only `repcam password` shows one."""
        try:
            if self._password.hash:
                return
            if "STATE_DIRECTORY" in os.environ:
                log.warning("the page has no password yet, and lets no one in; run `sudo repcam password`")
            else:
                log.info("the page's password, shown only now: %s", self._password.renew(), extra=ASKED_FOR)
        except OSError as error:
            log.error("%s: %s; the page has no password, and lets no one in", self._folder, error.strerror)
