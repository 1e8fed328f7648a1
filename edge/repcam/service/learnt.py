"""What the daemon has learnt from its camera, kept over restarts: the zones' templates, and the view."""

from pathlib import Path

from repcam.events import Alarm, Event
from repcam.service.setup import Setup
from repcam.service.template_store import TemplateStore
from repcam.service.view_store import ViewStore, camera_of
from repcam.service.watch import Watch


class Learnt:
    """What was stored stays until a camera's first frame, so a mistyped address costs nothing."""

    def __init__(self, state: Path, setup: Setup, watch: Watch) -> None:
        self.has_met_camera, self._watch = False, watch
        self._templates = TemplateStore(state, setup.source)
        self._view = ViewStore(state, camera_of(setup.source, setup.config))

    def configure_watch(self, setup: Setup) -> list[Event | Alarm]:
        """With what is stored for its camera."""
        self._watch.zones.memories = self._templates.load(setup.config)
        self._watch.sights.recall(self._view.load())
        return self._watch.configure(setup.config, setup.models)

    def leave_camera(self) -> None:
        self.has_met_camera = False

    def meet_camera(self, setup: Setup) -> list[Event | Alarm]:
        self.has_met_camera, camera = True, camera_of(setup.source, setup.config)
        if camera == self._view.camera:
            return []
        self._templates.switch(setup.source)
        self._view.camera = camera
        return self._watch.accept_view(anew=True) + self.configure_watch(setup)

    def keep(self) -> list[Event | Alarm]:
        """Saves what has changed, and obeys a user who has asked to accept the view or forget a zone."""
        events = []
        if self.has_met_camera and (zone := self._view.keep(self._watch.sights.bearings)) is not None:
            events += self._watch.accept_view(zone)
        for name in self._templates.keep(self._watch.zones.memories):
            events += self._watch.forget(name)
        return events

    def close(self) -> None:
        self._templates.close(self._watch.zones.memories)
        if self.has_met_camera:
            self._view.close(self._watch.sights.bearings)
