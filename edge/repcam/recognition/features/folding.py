"""Folds a window by phase into one cycle, so that tempo and holds drop out.

Time is first counted in motion, so a hold takes none. The main pattern of the regions' flow, its first
principal component, then swings once a cycle, and the angle of that swing's analytic signal is the phase.
This needs no period and no cycle's edges. Phase 0 is the middle of the stroke that goes down or outward.
"""

import numpy as np

from repcam.motion.trace import HEADINGS
from repcam.recognition.features.regions import RATE_HZ, resample

_STEPS_PER_S, _LEAST_STEPS, _MOST_STEPS = 20, 48, 256
UNIT_HEADINGS = np.array(HEADINGS) / np.linalg.norm(HEADINGS, axis=1, keepdims=True)
_DOWN_AND_OUT = np.array([(0.5 * (region % 3 - 1), 1) for region in range(9)]).ravel()


def fold(times: np.ndarray, directions: np.ndarray, phases: int) -> np.ndarray:
    """(phase, region and direction): how each phase differs from the mean, in roots of shares of the motion.

    `directions` is as in `Regions`.
    """
    progress = np.append(0, np.sqrt(directions[:, 0] * np.diff(times)).cumsum())
    if not progress[-1]:
        return np.zeros((phases, 72))
    steps = min(max(round(_STEPS_PER_S * (times[-1] - times[0])), _LEAST_STEPS), _MOST_STEPS)
    motion = resample(progress * (steps / RATE_HZ / progress[-1]), directions, steps)[:, 1:]
    apart = (_phase(motion) * phases - np.arange(phases)[:, None] + phases / 2) % phases - phases / 2
    folded = np.sqrt(np.maximum(1 - np.abs(apart), 0) @ motion / steps)
    return folded - folded.mean(axis=0)


def _phase(motion: np.ndarray) -> np.ndarray:
    """At each step, in cycles."""
    steps = len(motion)
    flow = (motion.reshape(-1, 8) @ UNIT_HEADINGS).reshape(steps, -1)
    flow -= flow.mean(axis=0)
    flow /= np.sqrt(np.linalg.norm(flow, axis=1, keepdims=True) + 1e-3)  # so that no jolt rules the pattern
    pattern = np.linalg.eigh(flow.T @ flow)[1][:, -1]
    swing = flow @ (pattern if pattern @ _DOWN_AND_OUT > 0 else -pattern)
    padded = 2 << (steps - 1).bit_length()
    return np.angle(np.fft.ifft(np.fft.rfft(swing, padded), padded)[:steps]) / (2 * np.pi)
