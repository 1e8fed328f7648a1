"""All that the daemon does to tell a moved camera and a hidden machine, for a zone that fills the picture."""

import numpy as np

from repcam.rect import WHOLE_FRAME
from repcam.sources.frame import Frame
from repcam.view.cover import Cover
from repcam.view.lookout import Lookout

_CYCLE_S = 1.0


class Viewer:
    """It takes work to go on in the middle of the picture."""

    def __init__(self) -> None:
        self._lookout, self._cover, self._worked_t = Lookout(), Cover(WHOLE_FRAME), 0.0
        self._lookout.mount.watch([WHOLE_FRAME])
        self._place = np.all(abs(self._cover.centres - 0.5) < 0.3, axis=0).astype(float)

    def __call__(self, frame: Frame) -> None:
        if (lookout := self._lookout).look(frame):
            self._cover.look(frame.t, lookout)
            if frame.t > self._worked_t + _CYCLE_S:
                self._cover.add_work(self._worked_t, frame.t, self._place)
                self._worked_t = frame.t
        lookout.corrected(frame)
