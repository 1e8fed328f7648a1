"""Whether the pixel loops compile to narrow NEON lanes. `.ci/arm` runs this with an empty kernel cache."""

import platform
import re

import numpy as np
import pytest

from repcam.motion import directions, moments, shrink, steady
from tests.rig.made_up import padded

pytestmark = pytest.mark.skipif(platform.machine() != "aarch64", reason="`.ci/arm` runs it under emulation")


def planes(count):
    return np.zeros((count, 48, 64), np.uint8)


def lent():
    return padded(planes(1), np.random.default_rng(0))


# For each kernel: its arguments, and an instruction that each of its hot loops must have.
HOT = {
    "shrink": (None, [r"(addp?|uaddlp|uadalp|usra)\s.*\.8h", r"uadd[lw]2?\s.*\.8h"]),
    "soften": (lambda: (planes(1)[0], False, *planes(2)), [r"urhadd\s.*\.16b", r"(mul|mla)\s.*\.8h"]),
    "measure_change": (
        lambda: (*planes(2), 6, True, np.zeros((3, 256), np.uint16)),
        [r"uabdl?2?\s.*\.(16b|8h)"],
    ),
    "mark": (lambda: (*planes(2), 8, False, *planes(2)), [r"uabd\s.*\.16b"]),
    "confirm": (lambda: tuple(planes(4)), [r"cmhi\s.*\.16b", r"(bsl|bi[tf])\s.*\.16b"]),
    "warp": (lambda: (planes(1)[0], np.zeros(4), *planes(2)), [r"uabd\s.*\.16b"]),
    "mask_moments": (
        lambda: (lent(), lent(), 12, 4, *moments.moment_buffers(48, 64), np.zeros(5, np.float32)),
        [r"umax\s.*\.16b", r"cmhi\s.*\.16b", r"add\w*\s.*\.8h"],
    ),
}


def loops(name):
    """The body of each innermost loop."""
    if name == "shrink":
        shrink.shrink(planes(1)[0], 1, np.zeros(64, np.uint16), planes(1)[0])
        kernel = shrink._shrink.dispatcher
    else:
        kernel = next(
            vars(module)[name] for module in (directions, moments, shrink, steady) if name in vars(module)
        )
        kernel(*HOT[name][0]())
    text = kernel.inspect_asm(kernel.signatures[0])
    return [
        match[2]
        for match in re.finditer(r"^(\.LBB\w+):\n((?:\t.*\n)+?)\t(?:b\.\w+|cbn?z)\s.*\1$", text, re.M)
    ]


@pytest.mark.parametrize("name", HOT)
def test_the_hot_loops_use_8_and_16_bit_lanes(name):
    narrow = [body for body in loops(name) if not re.search(r"\.(2d|4s)", body)]
    for instruction in HOT[name][1]:
        assert any(re.search(instruction, body) for body in narrow), instruction
