"""A room in which nothing happens."""

import numpy as np

from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Lens, Painter, Scene
from repcam_tools.scenes.randomness import stream
from repcam_tools.scenes.room import Room


def empty_room(rng: np.random.Generator, seed: int, camera: Camera) -> tuple[Lens, Room]:
    """`rng` places the lens, and `seed` furnishes the room."""
    target = rng.uniform(-0.2, 0.2), rng.uniform(1.05, 1.2), 0.25
    lens = Lens(camera, target, rng.uniform(3.0, 3.8), rng.uniform(1.5, 2.4))
    return lens, Room(stream(seed, "room"), lens, colour=camera.colour)


def still(seconds: float, seed: int = 0, camera: Camera = DEFAULT_CAMERA) -> Scene:
    """The empty room, and the sensor's noise."""

    def new_painter() -> Painter:
        picture = empty_room(stream(seed, "non-work"), seed, camera)[1].picture
        return lambda t: picture

    return Scene(camera, seed, seconds, (), new_painter)
