"""Counts and false starts on labelled footage, as the daemon makes them with no bundle."""

import json
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from benchmarks.accuracy.lab import Figure, Lab, Seen, labels, total_count, watch
from benchmarks.accuracy.shots import Shot, cut, filmed, until
from repcam.bundle.clips import Clip
from repcam.motion.trace import Trace
from repcam.recognition.model import Model
from repcam.recognition.recipe import DEFAULT
from repcam.rect import Rect
from repcam.training.examples import make_example
from repcam.training.train import train

_CASES = {
    **{"press_20s": 3, "wheel_marked": 12, "one_paused_rep": 10, "last_reps_rest": 10, "trembling": 8},
    **{"dim_5fps": 10, "tree": 0, "tree_and_squats": 10, "wrap_random_empty": 0, "two_far": 12},
}
_FACTORY = {
    "press": (Rect(right=0.32), 4),
    "lathe": (Rect(left=0.33, right=0.66), 25),
    "pack": (Rect(left=0.67), 15),
}
_MEANT = (None, 1, 0.67, 1.5)
_DROPPED_FRAMES = 5
_TO_THE_END = 1 << 40


class Counted(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]
    truth: float

    @property
    def error(self) -> float:
        return abs(self.count - self.truth)

    @property
    def is_close(self) -> bool:
        return self.error <= max(1, 0.05 * self.truth)

    def __repr__(self) -> str:
        return f"{self.name}: {self.count}, not {self.truth:g}"


def _against(row: dict[str, str], count: int) -> Counted:
    """Where the label is of alternating beats, their pairs are right too."""
    truth = int(row["count"])
    truths = (truth, truth / 2) if row.get("alternating") == "yes" else (truth,)
    return min((Counted(row["file"], count, one) for one in truths), key=lambda case: case.error / case.truth)


def _counted(
    lab: Lab, rows: Sequence[dict[str, str]], shots: Sequence[Shot], meant: float | None = None
) -> list[Counted]:
    """With `meant`, `cycle_s` is that many times each clip's mean cycle."""
    lengths = [meant and meant * (float(r["end_s"]) - float(r["start_s"])) / int(r["count"]) for r in rows]
    jobs = [
        (partial(watch, None, cycle_s=cycle_s), shot) for cycle_s, shot in zip(lengths, shots, strict=True)
    ]
    return [_against(row, total_count(bouts)) for row, bouts in zip(rows, lab.each(jobs), strict=True)]


def _setting(meant: float | None) -> str:
    return f", cycle_s {meant:g} of the truth" if meant else ""


def relative_error(name: str, target: str, cases: Sequence[Counted]) -> Figure:
    mean = fmean(case.error / case.truth for case in cases)
    misses = [repr(case) for case in cases if case.error]
    return Figure(f"{name}: relative error", target, f"{mean:.3f}", misses)


def sets(lab: Lab) -> Iterator[Figure]:
    """Whole clips, with their walking in and out."""
    rows = labels(lab.clips / "sets.csv")
    for meant in _MEANT:
        cases, name = (
            _counted(lab, rows, [filmed(lab.clips / r["file"]) for r in rows], meant),
            f"sets{_setting(meant)}",
        )
        yield relative_error(name, "0.03", cases)
        yield Figure(f"{name}: off by more than one", "1", str(sum(case.error > 1 for case in cases)))
        yield Figure(f"{name}: not seen at all", "0", str(sum(not case.count for case in cases)))


def machines(lab: Lab) -> Iterator[Figure]:
    rows = [row for row in labels(lab.clips / "machines.csv") if not row["line"]]
    shots = [
        filmed(lab.clips / row["file"]).changed("labelled part", until, seconds=float(row["end_s"]))
        for row in rows
    ]
    for meant in _MEANT:
        misses = [repr(case) for case in _counted(lab, rows, shots, meant) if not case.is_close]
        yield Figure(f"machines{_setting(meant)}: off by more than one and 5%", "0", str(len(misses)), misses)


def in_the_window(row: dict[str, str], bouts: Sequence[Seen]) -> Counted:
    until_s = float(row["end_s"]) if "window only" in row["note"] else math.inf
    return _against(
        row, sum(one.began_t + one.ended_t < 2 * until_s for bout in bouts for one in bout.cycles)
    )


def shown_model(row: dict[str, str], trace: Trace) -> Model:
    """As `teach` makes it from the first two cycles. The labelled span is cut evenly."""
    began_s, beats = float(row["start_s"]), 2 if row.get("alternating") == "yes" else 1
    period_s = beats * (float(row["end_s"]) - began_s) / int(row["count"])
    cycles = (began_s, began_s + period_s), (began_s + period_s, began_s + 2 * period_s)
    clip = Clip(row["file"], "shown", trace.between(began_s, cycles[1][1]), cycles=cycles)
    return train([make_example(clip, DEFAULT)], DEFAULT).model


def _unaided_and_shown(row: dict[str, str], trace: Trace) -> tuple[Counted, Counted]:
    return in_the_window(row, watch(None, trace)), in_the_window(row, watch(shown_model(row, trace), trace))


def whole_clips(lab: Lab) -> Iterator[Figure]:
    """With any walking in and out, and with the shown cycles among those counted."""
    for name, targets in ("work", ("0.15", "0.06")), ("machines", ("", "0.06")), ("sets", ("0.05", "0.03")):
        rows = [row for row in labels(lab.clips / f"{name}.csv") if not row.get("line")]
        both = lab.each([(partial(_unaided_and_shown, row), filmed(lab.clips / row["file"])) for row in rows])
        for way, target, cases in zip(
            ("unaided", "two cycles shown"), targets, zip(*both, strict=True), strict=True
        ):
            if (name, way) == ("sets", "unaided"):  # `sets` gives these
                continue
            yield relative_error(f"{name}, {way}", target, cases)
            yield Figure(
                f"{name}, {way}: not seen at all",
                "2" * (target == "0.15"),
                str(sum(not case.count for case in cases)),
            )


def shown_among_others(lab: Lab) -> Iterator[Figure]:
    """One man before one camera: each of his exercises is shown, and all the others are run with it."""
    rows = [row for row in labels(lab.clips / "sets.csv") if "_yard" in row["file"]]
    shots = [filmed(lab.clips / row["file"]) for row in rows]
    models = lab.each([(partial(shown_model, row), shot) for row, shot in zip(rows, shots, strict=True)])
    pairs = [(own, other) for own in range(len(rows)) for other in range(len(rows)) if own != other]
    runs = lab.each([(partial(watch, models[own]), shots[other]) for own, other in pairs])
    misses = [
        f"{shots[other].name} for {shots[own].name}: {run}"
        for (own, other), run in zip(pairs, runs, strict=True)
        if run
    ]
    yield Figure(
        "one place, two cycles shown: share of other exercises that start",
        "0.05",
        f"{len(misses) / len(pairs):.3f}",
        misses,
    )


def trimmed_ucf(lab: Lab, least: int = 0) -> Iterator[tuple[Shot, dict[str, str]]]:
    """The labelled part of each clip of at least so many cycles."""
    for row in labels(lab.clips / "ucf-counts.csv"):
        if int(row["count"]) >= least:
            first, last = int(row["first_frame"]), int(row["last_frame"])
            yield filmed(lab.clips / row["file"]).changed("cut", cut, first=first, last=last), row


def ucf_live_counts(lab: Lab) -> Iterator[Figure]:
    shots, rows = zip(*trimmed_ucf(lab, 3), strict=True)
    cases = _counted(lab, rows, shots)
    yield relative_error("ucf, three cycles or more", "0.20", cases)


def background(lab: Lab) -> Iterator[Figure]:
    shots = lab.filmed("background")
    for cycle_s in (None, 1, 4, 15):
        runs = zip(
            shots, lab.each([(partial(watch, None, cycle_s=cycle_s), shot) for shot in shots]), strict=True
        )
        misses = [f"{shot.name}: {bout}" for shot, bouts in runs for bout in bouts]
        yield Figure(
            f"background{f', cycle_s {cycle_s}' if cycle_s else ''}: starts", "0", str(len(misses)), misses
        )


def hard_cases(lab: Lab) -> Iterator[Figure]:
    """Rendered scenes that lie beside the clips, in `cases`."""
    folder = lab.clips.parent / "cases"
    shots = [filmed(folder / f"{name}.mp4") for name in _CASES]
    runs = zip(_CASES.items(), lab.watch(shots), strict=True)
    cases = [Counted(name, total_count(bouts), truth) for (name, truth), bouts in runs]
    misses = [repr(case) for case in cases if case.error]
    yield Figure("cases: counted wrongly", "0", str(len(misses)), misses)


def factory(lab: Lab) -> Iterator[Figure]:
    """Twenty rendered minutes of three machines, in `cases`."""
    folder = lab.clips.parent / "cases"
    truth = json.loads((folder / "factory.json").read_text())
    for setting in ("", ", cycle_s"):
        jobs = [
            (
                partial(watch, None, cycle_s=cycle_s if setting else None),
                filmed(folder / "factory.mp4")._replace(zone=zone),
            )
            for zone, cycle_s in _FACTORY.values()
        ]
        runs = dict(zip(_FACTORY, lab.each(jobs), strict=True))
        for name, bouts in runs.items():
            if name == "pack" and not setting:  # without `cycle_s`, either the arm or the box may be meant
                continue
            case = Counted(name, total_count(bouts), len(truth[name]))
            yield Figure(f"factory's {name}{setting}: cycles off", "1", f"{case.error:g}", [repr(case)])
        mistimed = 1 - _timed_rightly(runs["press"], truth["press"]) / len(truth["press"])
        yield Figure(f"factory's press{setting}: share not timed within 0.1 s", "0.1", f"{mistimed:.3f}")


def _timed_rightly(bouts: Sequence[Seen], starts_s: Sequence[float]) -> int:
    """Against the time from the stroke before, which a bout's first cycle lacks."""
    cycles = [cycle for bout in bouts for cycle in bout.cycles]
    strokes = [max(bisect_right(starts_s, cycle.ended_t) - 1, 1) for cycle in cycles]
    return sum(
        abs(cycle.ended_t - cycle.began_t - (starts_s[n] - starts_s[n - 1])) <= 0.1
        for cycle, n in zip(cycles, strokes, strict=True)
    )


def first_frames(lab: Lab) -> Iterator[Figure]:
    """Whether a count depends on the frame with which the camera happens to begin."""
    plain = lab.filmed("sets") + lab.filmed("kth", ["boxing", "handclapping", "handwaving"])
    drops = range(_DROPPED_FRAMES + 1)
    shots = [shot.changed("later", cut, first=1 + n, last=_TO_THE_END) for shot in plain for n in drops]
    totals = [total_count(bouts) for bouts in lab.watch(shots)]
    counts = {shot.name: totals[i * len(drops) : (i + 1) * len(drops)] for i, shot in enumerate(plain)}
    misses = [f"{name}: {found}" for name, found in counts.items() if max(found) - min(found) > 1]
    yield Figure(
        "sets and kth, up to five first frames dropped: clips that vary by over 1",
        "0",
        str(len(misses)),
        misses,
    )
