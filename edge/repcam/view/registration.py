"""Finds the pose at which a glance's edges lie on those of the signature.

The signature is the mean edges of the view on which the zones were drawn, at 40 by 30. A new pose must suit
tiles all over the picture and spoil hardly any, since a large thing that has been moved suits only its own.
"""

import numpy as np

from repcam.kernels import frame_kernel
from repcam.motion.lanes import dot, f32, span
from repcam.view.glance import ACROSS, DOWN, LEVEL, Glance
from repcam.view.pose import Pose

SHAPE = 30, 40
_TILES = 5  # each way
_PLAIN = 3.0  # a tile whose edges sum to this has half a say
_ALIKE, _CLEARLY = 0.4, 0.15  # a tile's agreement, and its lead over that at another pose
_FULLY = 0.9  # the agreement of the whole picture
_VOTES, _SPREAD = 8, 4  # tiles, and the rows or columns that they span
_ROLLS = 0.1, -0.1, 0.2, -0.2, 0.3, -0.3
_COARSE, _FINE, _CLIMBS = 1 / 80, 1 / 320, 12  # steps, as shares of the picture, and the most of each


class Registration:
    def __init__(self, glance: Glance, signature: np.ndarray) -> None:
        """`signature` is float32 (2, *SHAPE), and may change in place."""
        self._glance, self._signature = glance, signature
        self._edges, self._tiles = np.zeros((3, *SHAPE), f32), np.zeros((2, _TILES, _TILES), f32)
        self._scores = np.zeros((SHAPE[0] + 1, SHAPE[1] + 1), f32)
        self._padded = np.zeros((2, 2, SHAPE[0] + 2, SHAPE[1] * 3 // 2), f32)

    def learn(self, pose: Pose, share: float) -> None:
        """Gives the glance this share of the signature."""
        _blend(self._glance.edges(pose, self._edges), share, self._signature)

    def agreement(self, pose: Pose) -> float:
        """Near 1 if the edges that both have lie alike, and near 0 by chance."""
        return float(_agree(self._signature, self._glance.edges(pose, self._edges), self._tiles))

    def search(self, near: Pose, *, widely: bool) -> Pose:
        """The best of all shifts by up to half the picture, at the roll of `near` or also at others."""
        (rows, columns), found = SHAPE, []
        self._padded[0, :, 1:-1, :columns] = self._signature
        for roll in (near.roll, *_ROLLS * widely):
            start = Pose(zoom=near.zoom, roll=roll)
            self._padded[1, :, 1:-1, :columns] = self._glance.edges(start, self._edges)[:LEVEL]
            _correlate(self._padded[0], self._padded[1], self._scores)
            down, right = divmod(int(self._scores.argmax()), columns + 1)
            a, b, _, d, e, _ = start.terms(self._glance.aspect)
            x, y = right / columns - 0.5, down / rows - 0.5
            found.append((self._scores.max(), start._replace(right=a * x + b * y, down=d * x + e * y)))
        pose = self._climb(max(found)[1], _COARSE)
        return pose if pose == near else self._climb(pose, _FINE)

    def _climb(self, pose: Pose, step: float) -> Pose:
        best, moves = self.agreement(pose), np.diag([step, step, 2 * step, 2 * step])
        for _ in range(_CLIMBS):
            tried = [Pose(*(pose + move).tolist()) for move in (*moves, *-moves)]
            agreement, nearby = max((self.agreement(one), one) for one in tried)
            if agreement <= best:
                break
            best, pose = agreement, nearby
        return pose

    def prefers(self, new: Pose, old: Pose) -> bool:
        at_new, at_old = self._by_tile(new), self._by_tile(old)
        better = (at_new > _ALIKE) & (at_new > at_old + _CLEARLY)
        worse = (at_old > _ALIKE) & (at_old > at_new + _CLEARLY)
        # A horizon or a long belt suits both poses, and may leave few tiles to decide.
        if better.sum() > _VOTES / 2 and not worse.any() and self.agreement(new) > _FULLY:
            better = at_new > _ALIKE
        if better.sum() < max(_VOTES, 4 * worse.sum()):
            return False
        spans = [np.ptp(places) + 1 for places in better.nonzero()]
        return bool(max(spans) >= _SPREAD and min(spans) >= _SPREAD - 1)

    def _by_tile(self, pose: Pose) -> np.ndarray:
        """NaN for those that have left the picture."""
        self.agreement(pose)
        is_seen = (self._edges[LEVEL] >= 0).reshape(_TILES, -1, _TILES, SHAPE[1] // _TILES).mean(axis=(1, 3))
        return np.where(is_seen > 0.8, self._tiles[0] / (self._tiles[1] + _PLAIN), np.nan)


@frame_kernel
def _blend(edges: np.ndarray, share: float, signature: np.ndarray) -> None:
    """What has left the picture is kept, for when the camera is put back."""
    level = span(edges[LEVEL], 0, 0, signature[0].size)
    for plane in range(2):
        old, new = span(signature[plane], 0, 0, len(level)), span(edges[plane], 0, 0, len(level))
        for i in range(len(level)):
            old[i] += f32(share) * f32(level[i] >= 0) * (new[i] - old[i])


@frame_kernel
def _agree(signature: np.ndarray, edges: np.ndarray, tiles: np.ndarray) -> float:
    """Also fills `tiles` with the sums of the edges' products, and of the products of their lengths."""
    (rows, columns), wide = SHAPE, SHAPE[1] // _TILES
    old_x, old_y, new_x, new_y = signature[ACROSS], signature[DOWN], edges[ACROSS], edges[DOWN]
    tiles[:] = 0
    for row in range(rows):
        for tile in range(_TILES):
            a, b = span(old_x, row, tile * wide, wide), span(old_y, row, tile * wide, wide)
            c, d = span(new_x, row, tile * wide, wide), span(new_y, row, tile * wide, wide)
            alike = both = f32(0)
            for i in range(columns // _TILES):
                alike += a[i] * c[i] + b[i] * d[i]
                both += np.sqrt((a[i] * a[i] + b[i] * b[i]) * (c[i] * c[i] + d[i] * d[i]))
            tiles[0, row * _TILES // rows, tile] += alike
            tiles[1, row * _TILES // rows, tile] += both
    return float(tiles[0].sum() / (tiles[1].sum() + _PLAIN))


@frame_kernel
def _correlate(old: np.ndarray, new: np.ndarray, scores: np.ndarray) -> None:
    """The sum of the edges' products at each shift. Rows end in zeros, so that they can be read as one."""
    (rows, columns), stride = SHAPE, old.shape[2]
    for down in range(-rows // 2, rows // 2 + 1):
        top, length = 1 + max(-down, 0), (rows - abs(down)) * stride
        for right in range(-columns // 2, columns // 2 + 1):
            total = f32(0)
            for plane in range(2):
                total += dot(span(old[plane], top, 0, length), span(new[plane], top + down, right, length))
            scores[down + rows // 2, right + columns // 2] = total
