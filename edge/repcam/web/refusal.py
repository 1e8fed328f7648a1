"""A request that the page turns down."""

from repcam.errors import RepcamError


class RefusalError(RepcamError):
    """Its text is shown to the user. `field` is the setting at fault, such as gpio[0].pin."""

    def __init__(self, text: str, status: int = 400, field: str | None = None) -> None:
        super().__init__(text)
        self.status, self.field = status, field
