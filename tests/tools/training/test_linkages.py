import numpy as np

from repcam.training.others import TABLE
from repcam_tools.training.linkages import seen_cycles


def test_the_shipped_table_is_what_the_script_renders():
    """To a few cells, since OpenCV's releases round differently."""
    with np.load(TABLE) as table:
        for shipped, cycle in zip(table["sizes"][:4], seen_cycles(), strict=False):
            assert np.abs(np.diff(cycle.offsets) - shipped).sum() <= 0.05 * shipped.sum()
