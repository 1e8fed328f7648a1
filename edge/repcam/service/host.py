"""All that the page may ask of the daemon, and the daemon of the page."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

from repcam.service.setup import Arguments, Setup
from repcam.service.zones import Zone
from repcam.sinks.sink import Sink
from repcam.sources.frame import Frame

if TYPE_CHECKING:
    from repcam.shop.shop import Shop


class Host(Protocol):
    @property
    def arguments(self) -> Arguments: ...

    @property
    def setup(self) -> Setup:
        """The one in use."""

    @property
    def camera_detail(self) -> str:
        """The camera's health in words."""

    def reload(self) -> None:
        """Returns once the config file is in use. Raises `RepcamError` if the old settings stay."""

    def restart(self) -> None:
        """Returns at once. The process stops as on a signal, and is started again."""

    @property
    def shop(self) -> "Shop | None": ...


class Viewer(Sink, Protocol):
    """A sink that is also shown the frames."""

    def see(self, frame: Frame, zones: Iterable[Zone]) -> None:
        """After each frame, with the zones that were fed it."""


ViewerLoader = Callable[[], Callable[[Host], Viewer]]
"""Imports the page, which is slow and takes memory, and gives what makes one."""
