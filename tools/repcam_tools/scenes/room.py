"""The workshop's room and bench, drawn once, and people drawn into them."""

from collections.abc import Sequence

import cv2
import numpy as np

from repcam_tools.scenes.camera import Lens, Point
from repcam_tools.scenes.figure import Body
from repcam_tools.scenes.randomness import mottle
from repcam_tools.scenes.sprites import NEAR_M, Colour, Limb, draw_limbs, moved

BENCH_TOP_M = 0.86
BENCH_BACK_M, BENCH_FRONT_M = 0.22, 0.85
WALL_M = -1.5
_OVERSAMPLING = 2
_WALLS = (196, 208, 214), (186, 190, 176), (200, 186, 170), (150, 178, 200), (168, 170, 172)
_THINGS = (56, 60, 170), (150, 100, 50), (60, 170, 210), (80, 120, 70), (200, 204, 206), (90, 130, 170)
_IRON = 84, 78, 72


class Room:
    """A seeded room as one lens sees it."""

    def __init__(self, rng: np.random.Generator, lens: Lens, *, colour: bool) -> None:
        builder = _Builder(rng, lens)
        builder.shell()
        builder.fittings()
        builder.covered[:] = 0
        builder.bench()
        size = lens.width, lens.height
        picture = cv2.resize(builder.picture, size, interpolation=cv2.INTER_AREA)
        light = rng.uniform(0.78, 0.98) * (1 + 0.05 * mottle(rng, lens.height, lens.width, 3, 3))
        picture = np.clip(picture * light[..., None], 0, 255).astype(np.uint8)
        self.picture = picture if colour else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        self._bench = (cv2.resize(builder.covered, size, interpolation=cv2.INTER_AREA) > 127).astype(np.uint8)
        self._lens = lens
        self._hidden: list[Limb] = []
        self._with_hidden = self.picture

    def draw(self, bodies: Sequence[Body]) -> np.ndarray:
        """A new picture of the room with these people in it."""
        hidden: list[Limb] = []
        limbs: list[Limb] = []
        for body in bodies:
            behind_bench = (body.pose.z > BENCH_BACK_M) != (self._lens.eye[2] > BENCH_BACK_M)
            (hidden if behind_bench else limbs).extend(body.legs)
            clear_of_bench = all(z < BENCH_BACK_M for _, _, z in body.hands)
            (hidden if behind_bench and clear_of_bench else limbs).extend(body.upper)
        if hidden != self._hidden:  # a worker's legs stay put, and need drawing only once
            self._hidden, self._with_hidden = hidden, self.picture.copy()
            draw_limbs(self._with_hidden, self._lens, hidden)
            cv2.copyTo(self.picture, self._bench, self._with_hidden)
        canvas = self._with_hidden.copy()
        draw_limbs(canvas, self._lens, limbs)
        return canvas


class _Builder:
    """Paints textured faces, each over those before it."""

    def __init__(self, rng: np.random.Generator, lens: Lens) -> None:
        self._rng, self._lens = rng, lens
        self.covered = np.zeros((lens.height * _OVERSAMPLING, lens.width * _OVERSAMPLING), np.uint8)
        self.picture = np.full((*self.covered.shape, 3), 150, np.uint8)
        grain = 0.045 * mottle(rng, 128, 128, 48, 5) + 0.03 * mottle(rng, 128, 128, 64, 64)
        self._grain = cv2.merge([1 + grain] * 3)
        self._grain[[0, -1]] *= 0.75  # the joints between boards
        self._wood = self._tint(((104, 156, 200), (84, 128, 176), (120, 164, 194)))

    def shell(self) -> None:
        wall, floor = self._tint(_WALLS), self._tint(((128, 132, 136), (92, 116, 142)))
        for x in np.arange(-6.0, 6):
            for z in np.arange(-1.5, 6):
                self._face((x, 0, z), (0, 0, 1), (1, 0, 0), floor)
        for y in np.arange(0, 4.2, 0.42):
            for along in np.arange(-6.0, 6, 2):
                self._face((along, y, WALL_M), (2, 0, 0), (0, 0.42, 0), wall)
                self._face((along + 2, y, 6), (-2, 0, 0), (0, 0.42, 0), wall)
                self._face((6, y, along), (0, 0, 2), (0, 0.42, 0), wall, 0.9)
                self._face((-6, y, along + 2), (0, 0, -2), (0, 0.42, 0), wall, 0.9)

    def fittings(self) -> None:
        """Shelves and tool boards along the back wall, and crates to either side."""
        rng, x = self._rng, self._rng.uniform(-4.5, -3.5)
        shelves = rng.uniform() < 0.5
        while x < 4:
            width, shelves = rng.uniform(0.9, 1.4), not shelves
            (self._shelves if shelves else self._tool_board)(x, width)
            x += width + rng.uniform(0.15, 0.4)
        for x in (-4.6, 4.2):
            for z in np.arange(-1.2, 2.5, 0.7):
                self._box((x, 0, z), (0.5, rng.uniform(0.4, 1.5), 0.55), self._tint(_THINGS))

    def bench(self) -> None:
        top, back, depth = BENCH_TOP_M, BENCH_BACK_M, BENCH_FRONT_M - BENCH_BACK_M
        for z in (back + 0.03, BENCH_FRONT_M - 0.11):
            for x in (-0.88, 0.8):
                self._box((x, 0, z), (0.08, top - 0.06, 0.08), self._wood)
        self._box((-0.82, top - 0.24, back + 0.05), (1.64, 0.18, depth - 0.1), self._wood, 0.8)
        for x in (-0.5, 0.36):
            self._box((x, top - 0.17, BENCH_FRONT_M - 0.05), (0.14, 0.02, 0.02), _IRON)
        self._box((-0.95, top - 0.06, back), (1.9, 0.06, depth), self._wood)
        self._box((-0.62, top, back + 0.08), (0.03, 0.58, 0.3), (150, 196, 222))  # the panel to be painted
        self._box((-0.45, top, back + 0.08), (0.85, 0.05, 0.24), (158, 204, 230))
        self._box((0.3, top, back + 0.32), (0.13, 0.08, 0.06), _IRON)
        for x in (0.55, 0.73):
            size = 0.11, self._rng.uniform(0.05, 0.17), 0.11
            self._box((x, top, back + self._rng.uniform(0.1, 0.45)), size, self._tint(_THINGS))

    def _shelves(self, left: float, width: float) -> None:
        for y in np.arange(self._rng.uniform(0.35, 0.55), 2, 0.4):
            self._box((left, y, WALL_M), (width, 0.035, 0.24), self._wood, 0.8)
            x = left + 0.03
            while x < left + width - 0.2:
                size = self._rng.uniform(0.07, 0.2), self._rng.uniform(0.09, 0.25), 0.14
                self._box((x, y + 0.035, WALL_M + 0.05), size, self._tint(_THINGS), 0.9)
                x += size[0] + self._rng.uniform(0.02, 0.14)

    def _tool_board(self, left: float, width: float) -> None:
        self._box((left, 0.85, WALL_M), (width, 0.9, 0.02), self._wood, 0.85)
        for y in (1.25, 1.66):
            for x in np.arange(left + 0.1, left + width - 0.1, 0.15):
                length, head = self._rng.uniform(0.16, 0.32), self._rng.uniform(0.03, 0.11)
                self._box((x - 0.012, y - length, WALL_M + 0.02), (0.024, length, 0.02), self._tint(_THINGS))
                self._box((x - head / 2, y - 0.04, WALL_M + 0.02), (head, 0.045, 0.03), _IRON)

    def _tint(self, choices: Sequence[Colour]) -> Colour:
        return choices[int(self._rng.integers(len(choices)))]

    def _box(self, corner: Point, size: Point, tint: Colour, light: float = 1.0) -> None:
        x, y, z = (size[0], 0, 0), (0, size[1], 0), (0, 0, size[2])
        for along, across, out, shade in ((x, y, z, 0.86), (z, x, y, 1.0), (y, z, x, 0.72)):
            self._face(moved(corner, out), along, across, tint, light * shade)
            self._face(corner, across, along, tint, light * shade * 0.9)

    def _face(self, corner: Point, along: Point, across: Point, tint: Colour, light: float = 1.0) -> None:
        """Seen only from the side on which `along` turns anticlockwise into `across`."""
        light *= self._rng.uniform(0.97, 1.03)  # before any return, so that every lens sees the same room
        if self._lens.eye[2] < WALL_M and corner[2] < WALL_M + 0.1 and corner[1] > 0:
            return  # what hangs on the back wall would block a camera behind it
        far = moved(moved(corner, along), across)
        corners = [self._lens.project(p) for p in (corner, moved(corner, along), far, moved(corner, across))]
        if min(depth for _, _, depth in corners) < NEAR_M:
            return
        outline = np.array(corners, np.float32)[:, :2] * _OVERSAMPLING
        left, top, width, height = cv2.boundingRect(outline)
        region = np.s_[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        mask = np.zeros_like(self.covered[region])
        if not mask.size or cv2.contourArea(outline, oriented=True) > -1:
            return
        outline -= max(left, 0), max(top, 0)
        cv2.fillConvexPoly(mask, np.rint(outline * 16).astype(np.int32), (255,), shift=4)
        grain = (
            self._grain if np.hypot.reduce(along) > np.hypot.reduce(across) else self._grain.swapaxes(0, 1)
        )
        texture = cv2.convertScaleAbs(cv2.transform(grain, np.diag(tint) * light))
        square = np.array([(0, 0), (127, 0), (127, 127), (0, 127)], np.float32)
        matrix = cv2.getPerspectiveTransform(square, outline)
        face = cv2.warpPerspective(texture, matrix, mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        cv2.copyTo(face, mask, self.picture[region])
        self.covered[region] |= mask
