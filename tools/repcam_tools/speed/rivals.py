"""The papers' mask and moments, by our kernel and by OpenCV. Each is fed one luma plane after another."""

import cv2
import numpy as np

from repcam.motion.moments import MaskSetting, mask_moments, moment_buffers
from repcam.motion.trace import MOMENT_COLUMNS

SETTING = MaskSetting(threshold=12, neighbours=4)


class Kernel:
    def __init__(self, first: np.ndarray) -> None:
        self._before, self._buffers = first[None], moment_buffers(*first.shape)
        self._out = np.zeros(MOMENT_COLUMNS, np.float32)

    def __call__(self, luma: np.ndarray) -> np.ndarray:
        before, self._before = self._before, luma[None]
        mask_moments(self._before, before, *SETTING, *self._buffers, self._out)
        return self._out


class Difference:
    """`cv2.absdiff` alone: the least that any motion detector must do."""

    def __init__(self, first: np.ndarray) -> None:
        self._before = first
        self._changed, self._around = np.zeros((2, *first.shape), np.uint8)

    def __call__(self, luma: np.ndarray) -> np.ndarray:
        before, self._before = self._before, luma
        return cv2.absdiff(luma, before, self._changed)

    def _mask(self, luma: np.ndarray) -> np.ndarray:
        changed, around = Difference.__call__(self, luma), self._around
        cv2.threshold(changed, SETTING.threshold, 1, cv2.THRESH_BINARY, changed)
        cv2.boxFilter(changed, -1, (3, 3), around, normalize=False, borderType=cv2.BORDER_CONSTANT)
        cv2.threshold(around, SETTING.neighbours, 1, cv2.THRESH_BINARY, around)
        return cv2.bitwise_and(changed, around, around)

    def _scaled(self, area: float, x: float, y: float, xx: float, yy: float) -> np.ndarray:
        if not area:
            return np.zeros(MOMENT_COLUMNS)
        pixels, x, y = self._around.size, x / area, y / area
        side = pixels**0.5
        return np.array(
            (area / pixels, x / side, y / side, (xx / area - x * x) / pixels, (yy / area - y * y) / pixels)
        )


class ByMoments(Difference):
    def __call__(self, luma: np.ndarray) -> np.ndarray:
        sums = cv2.moments(self._mask(luma))
        return self._scaled(sums["m00"], sums["m10"], sums["m01"], sums["m20"], sums["m02"])


class ByProjections(Difference):
    """Sums rows and columns first, as the kernel does."""

    def __init__(self, first: np.ndarray) -> None:
        super().__init__(first)
        self._down, self._across = (np.vander(np.arange(float(n)), 3, True) for n in first.shape)

    def __call__(self, luma: np.ndarray) -> np.ndarray:
        mask = self._mask(luma)
        area, x, xx = (cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() @ self._across).tolist()
        _, y, yy = (cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() @ self._down).tolist()
        return self._scaled(area, x, y, xx, yy)


CHAINS = {"cv2.moments": ByMoments, "cv2.reduce": ByProjections}
