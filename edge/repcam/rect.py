"""A part of the picture."""

from typing import NamedTuple


class Rect(NamedTuple):
    """A rectangle in fractions of the frame, measured from its top left corner."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def slices(self, height: int, width: int) -> tuple[slice, slice]:
        """The rows and columns that it covers in a picture of this size: at least one of each."""
        top, left = min(round(self.top * height), height - 1), min(round(self.left * width), width - 1)
        return (
            slice(top, max(round(self.bottom * height), top + 1)),
            slice(left, max(round(self.right * width), left + 1)),
        )

    def within(self, outer: "Rect") -> "Rect | None":
        """The part of it that lies in `outer`, in fractions of `outer`."""
        width, height = outer.right - outer.left, outer.bottom - outer.top
        left, right = max((self.left - outer.left) / width, 0), min((self.right - outer.left) / width, 1)
        top, bottom = max((self.top - outer.top) / height, 0), min((self.bottom - outer.top) / height, 1)
        return Rect(left, top, right, bottom) if left < right and top < bottom else None


WHOLE_FRAME = Rect()
