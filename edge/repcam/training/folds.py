"""Splits examples for cross-validation, keeping groups and copies of one clip together.

Groups are dealt out largest first, each to the fold that so far has the least of its activities.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from repcam.training.examples import Example


def split(examples: Sequence[Example], most: int) -> Iterator[tuple[list[int], list[int]]]:
    """The places of the examples to train on and to test, for each of at most `most` folds."""
    groups = defaultdict(list)
    for place, example in enumerate(examples):
        groups[example.clip.group or str(zlib.crc32(example.clip.trace.cells.data))].append(place)
    activities = [example.clip.activity for example in examples]
    largest = max(Counter(activities).values())
    if len(groups) < 2 or largest < 2:
        return
    folds: list[list[int]] = [[] for _ in range(len(groups) if len(groups) <= most else min(most, largest))]
    for _, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        own = Counter(activities[place] for place in group)
        min(folds, key=lambda fold: (sum(own[activities[place]] for place in fold), len(fold))).extend(group)
    for fold in filter(None, folds):
        yield sorted(set(range(len(examples))) - set(fold)), sorted(fold)
