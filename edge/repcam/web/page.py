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
from repcam.web.api import Part
from repcam.web.api.backup import Backups
from repcam.web.api.device import Device
from repcam.web.api.reports import Reports
from repcam.web.api.review import Review
from repcam.web.api.settings import Settings
from repcam.web.api.shop import ShopFloor
from repcam.web.api.showing import Showing
from repcam.web.api.teaching import Teaching
from repcam.web.api.watching import Watching
from repcam.web.app import App
from repcam.web.live import Live
from repcam.web.picture import Picture
from repcam.web.settings.config_file import ConfigFile
from repcam.web.teaching.examples import Examples
from repcam.web.teaching.shelf import Shelf
from repcam.web.teaching.teacher import Teacher
from repcam.web.traces.episodes import Episodes
from repcam.web.traces.proposals import Proposals
from repcam.web.traces.taper import Taper

log = logging.getLogger(__name__)


class Page(Viewer):
    def __init__(self, host: Host) -> None:
        self._folder = folders.state_folder(host.arguments.config) / folders.PAGE
        self._live, self._picture, self._proposals = Live(), Picture(), Proposals()
        examples, config = (
            Examples(self._folder / "examples"),
            ConfigFile(host.arguments, self._folder, host.reload),
        )
        self._taper = Taper(lambda: host.setup, Episodes(examples.add))
        self._teacher = Teacher(host, self._taper, examples, Shelf(config))
        self._password = Password(self._folder)
        self._parts: list[Part] = [
            Watching(host, self._live, self._picture, self._teacher.turns),
            Settings(host, config, self._proposals, self._teacher.turns),
            Teaching(host, self._teacher, examples),
            Showing(self._teacher),
            Review(host, self._taper, self._teacher, examples, self._proposals),
            Reports(host, config.path),
            ShopFloor(host, self._live),
            Backups(host, config, self._password),
            Device(host, config, self._password, self._live),
        ]
        self._listener: Listener | None = None
        self._config = Config()
        self._first_password()
        self._taper.start(
            lambda zones: self._proposals.turn(host.setup.config, zones.values()), lambda _: examples.expire()
        )

    def configure(self, config: Config, activities: Activities) -> None:
        assert config.web
        self._config = config
        if not self._listener or self._listener.config != config.web:
            app = App(config.web, self._password, self._folder, self._parts)
            self._listener = Listener(config.web, app, self._folder, self._listener)

    def see(self, frame: Frame, zones: Iterable[Zone]) -> None:
        self._taper.see(zones)
        if zones:
            self._proposals.scout.see(frame)
        if self._picture.wanted:
            self._picture.take(frame, zones, {zone.name: zone.rect for zone in self._config.zones})

    def send(self, event: object) -> None:
        if isinstance(event, Start | Cycle | Stop):
            self._live.send(event)
            self._taper.send(event)

    def show(self, state: State) -> None:
        self._live.state = state

    def status(self) -> SinkStatus:
        return SinkStatus(fault=self._listener.fault if self._listener else None)

    def close(self) -> None:
        self._taper.close()
        self._teacher.turns.stop(discard=True)
        if self._listener:
            self._listener.close()

    def _first_password(self) -> None:
        """A service's log is kept and widely read, so there only `repcam password` shows one."""
        try:
            if self._password.hash():
                return
            if "STATE_DIRECTORY" in os.environ:
                log.warning("the page has no password yet, and lets no one in; run `sudo repcam password`")
            else:
                log.info("the page's password, shown only now: %s", self._password.renew(), extra=ASKED_FOR)
        except OSError as error:
            log.error("%s: %s; the page has no password, and lets no one in", self._folder, error.strerror)
