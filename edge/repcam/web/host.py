"""All that the page may ask of the daemon."""

from typing import Protocol

from repcam.service.setup import Arguments, Setup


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
