"""Settles between new work and the templates that its mover already has: beats, steps, or the same again."""

import math
from collections.abc import Sequence

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.fold import Fold
from repcam.cycles.spotting import Spotter, are_beats
from repcam.cycles.template import STATES
from repcam.cycles.track import Track
from repcam.events import UNKNOWN


def steps_of(fold: Fold, rivals: Sequence[Track], spotter: Spotter, is_too_long: bool) -> list[Track] | None:
    """The rivals that are steps of this longer cycle; None if it is only a row of their cycles."""
    new, steps = fold.template, []
    for track in (one for one in rivals if one.kept.template.area.sum() < tuned.ALIKE * new.area.sum()):
        kept, step = track.kept, track.kept.template
        if not (part := spotter.within(fold, step)):
            continue
        count = len(part.edges) / len(fold.edges)
        share = part.areas[::2].sum(axis=0) @ new.focus / (fold.areas[::2].sum(axis=0) @ new.focus + 1e-6)
        # Beats that are counted singly stay so if they begin to alternate, or if their groups are ragged too.
        is_pair = round(count) == 2 and share > tuned.COVERED
        if (
            is_pair
            or (share > 0.5 and (kept.is_whole or fold.likeness < tuned.ALIKE))
            or are_beats(part, fold)
        ):
            return None
        is_meant = kept.is_whole or kept.name not in (None, UNKNOWN) or is_too_long
        is_many = count > max(tuned.MOST_STEPS, tuned.BURST_S / step.period_s)
        if not (
            is_meant or is_many or new.seconds.max() > tuned.LEAP * new.period_s
        ):  # the last is a set's rest
            steps.append(track)
        elif len(track.passes) > 1 and track.passes[-1]["edges"][0] > fold.edges[-2, 0]:
            return None
    return steps


def may_be_a_step(fold: Fold, rival: Track, busy_t: float) -> bool:
    """Of a rival that is at work, until it has gone on for longer than that could hold."""
    old, frames = rival.kept.template, fold.edges[-1, -1] - fold.edges[0, 0]
    is_at_work = rival.is_warm(fold.times[0, 1]) or busy_t > fold.times[-1, 0]
    return (
        is_at_work
        and old.frames > max(2 * fold.template.frames, frames / tuned.LEAST_CYCLES)
        and old.loops > 1
    )


def outdoes(fold: Fold, rivals: Sequence[Track]) -> bool:
    """Whether its cycles are not yet counted, or are miscounted by a template that fits them far worse."""
    latest = max(rivals, key=lambda track: track.counted, default=None)
    if not latest or latest.counted < (since := fold.edges[1, STATES // 4]):
        return True
    counted, middles = (
        np.array([one for one in latest.passes if one["edges"][-1] >= since]),
        fold.edges[:, STATES // 2],
    )
    began, ended = counted["edges"][:, ::STATES].T
    cycles = np.count_nonzero((began[0] < middles) & (middles < ended[-1]))
    is_same_count = abs(math.log((cycles + 1e-6) / len(counted))) < -math.log(tuned.ALIKE)
    explained = (ended - began) @ counted["similarity"] / (ended[-1] - began[0])
    return (
        not (is_same_count or latest.kept.is_shown) and fold.likeness * fold.cover > explained + tuned.BETTER
    )
