"""Settles between new work and the templates that its mover already has: beats, steps, or the same again."""

from collections.abc import Iterable, Sequence

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.fold import Fold
from repcam.cycles.lattice import AREA
from repcam.cycles.repertoire import Run
from repcam.cycles.spotting import Spotter, are_beats, per_cycle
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
        count, share = per_cycle(part.passes, fold), part.cover
        # Beats that are counted singly stay so if they begin to alternate, or if their groups are ragged too.
        is_pair = round(count) == 2 and share > tuned.COVERED
        is_settled = share > 0.5 and (kept.is_whole or fold.likeness < tuned.ALIKE)
        if is_pair or is_settled or are_beats(part, fold):
            return None
        is_meant = kept.is_whole or kept.name not in (None, UNKNOWN) or is_too_long
        rest_s = max(new.seconds.max(), new.period_s - new.seconds.sum())
        are_sets = count > tuned.MOST_STEPS + 0.5 or rest_s > tuned.LEAP * new.period_s
        if new.loops > 1 and not (is_meant or are_sets):  # with one loop it only lies between them
            steps.append(track)
        elif len(track.passes) > 1 and track.passes[-1]["edges"][0] > fold.edges[-2, 0]:
            return None
    return steps


def lies_between(fold: Fold, runs: Iterable[Run]) -> bool:
    """Whether it rests whenever counted work goes on, as someone does who fetches each batch."""
    first, last = fold.edges[0, 0], fold.edges[-1, -1]
    # A run's first state holds all that moved elsewhere before it, so only its later half is taken.
    sets = [
        ((began + ended) / 2, ended)
        for kept, began, ended, _ in runs
        if kept.is_whole and first < began < last
    ]
    spans = np.array([(first, last), *sets])
    speeds = fold.history.motion(spans)[:, 0, AREA] @ fold.template.focus / np.ptp(spans, axis=1)
    return len(sets) > 1 and np.median(speeds[1:]) < (1 - tuned.COVERED) * speeds[0]


def may_be_a_step(fold: Fold, rival: Track, decoder: Decoder) -> bool:
    """Of a rival that is at work, until it has gone on for longer than that could hold."""
    old, frames = rival.kept.template, fold.edges[-1, -1] - fold.edges[0, 0]
    is_at_work = rival.is_warm(fold.times[0, 1]) or decoder.slots["claim"][rival.slot] < fold.edges[-2, 0]
    return (
        is_at_work
        and old.frames > max(2 * fold.template.frames, frames / tuned.LEAST_CYCLES)
        and old.loops > 1
    )


def outdoes(fold: Fold, rivals: Sequence[Track], decoder: Decoder) -> bool:
    """Whether its cycles are not yet counted, or are undercounted by a template that fits them far worse."""
    latest, since = max(rivals, key=lambda track: track.counted, default=None), fold.edges[1, STATES // 4]
    if not latest or latest.counted < since:
        return all(decoder.followed(track.slot) < since for track in rivals)
    counted, middles = (
        np.array([one for one in latest.passes if one["edges"][-1] >= since]),
        fold.edges[:, STATES // 2],
    )
    began, ended = counted["edges"][:, ::STATES].T
    cycles = np.count_nonzero((began[0] < middles) & (middles < ended[-1]))
    is_short = len(counted) <= tuned.ALIKE * cycles and not latest.kept.is_shown
    explained = (ended - began) @ counted["similarity"] / (ended[-1] - began[0])
    return bool(is_short and fold.likeness * fold.cover > explained + tuned.BETTER)
