"""The examples in docs/, so that tests run the very text that users copy."""

import re

from tests.rig.process import CHECKOUT


def example(page, word):
    """The first block of code on the page that has this word."""
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", (CHECKOUT / "docs" / page).read_text(encoding="utf-8"))
    return next(block for block in blocks if word in block)
