"""Splits examples for cross-validation, keeping groups and copies of one clip together."""

import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold

from repcam_tools.training.examples import Example


def split(examples: Sequence[Example], most: int) -> Iterator[tuple[list[int], list[int]]]:
    """The places of the examples to train on and to test, for each of at most `most` folds."""
    groups = [example.clip.group or str(zlib.crc32(example.clip.trace.cells.data)) for example in examples]
    activities = [example.clip.activity for example in examples]
    largest = max(Counter(activities).values())
    if len(set(groups)) < 2 or largest < 2:
        return
    few = len(set(groups)) <= most
    splitter = LeaveOneGroupOut() if few else StratifiedGroupKFold(min(most, largest))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a class smaller than the folds
        folds = list(splitter.split(np.zeros(len(examples)), activities, groups))
    yield from ((train.tolist(), test.tolist()) for train, test in folds if len(train) and len(test))
