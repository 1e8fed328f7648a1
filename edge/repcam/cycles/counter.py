"""Counts the swings of one pattern as they happen, and weighs whether they amount to a rhythm."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from repcam.cycles.history import AREA, CHANNELS, PIXEL, SPACING, TICK_HZ, TICKS, History
from repcam.cycles.period import Pattern
from repcam.cycles.swings import agree, alternation, close_swing, extent, next_swing
from repcam.motion.trace import Box

_PATIENCE_S, _PATIENCE_CYCLES = 1.7, 1.6  # a longer rest ends the bout...
_HIDDEN_S = 3.5  # ...unless something has passed in front
_LOOK_BACK_S, _LOOK_BACK_CYCLES = 4.0, 5
_TRUSTED_BACK = 12  # cycles before its first, in which a trusted rhythm looks for more
PAUSE = 1.75  # a cycle this many periods long holds a pause, or a missed swing
_SOONEST = 0.42  # of a period, from a swing to the next of its side: under half, lest a doubled period last
_BUSY = 0.7  # of the usual moving area

# The share of the usual swing that makes one. Once trusted, a ragged rhythm needs less.
_ENOUGH, _LENIENCE = 0.5, 0.3
_QUICK_TICKS, _ENOUGH_QUICK = 4.5, 0.3
_GUIDED_PACE, _GUIDED_FIT = 1.5, 0.4  # times quicker or slower, and likeness: beyond them it is other motion
_FAIR = 0.5  # of the usual likeness: a swing that is less like the pattern teaches it nothing
_CLEAN, _CLEAN_SPREADS = 0.08, 2.5  # the unlikeness of a clean swing: this, plus so many times the usual

# Evidence grows as a swing is more like the last than chance would have it, and falls with uneven timing.
# Someone who tidies up repeats a reach now and then, but never at a quick pace.
_CHANCE, _CHANCE_SLOW, _CHANCE_STROKES = 0.38, 0.6, 0.8
_STRIKING = 0.85  # likeness beyond this counts twice
_UNEVEN = 1.5
_SURE = 0.8  # the evidence above which missed swings are made up for


@dataclass(slots=True)
class Swing:
    """Half a cycle. Times are in ticks. Its whole shape is known only once it is closed."""

    number: int
    side: int
    begin: int
    half_way: float
    seen: int
    end: int
    period: float
    """The counter's, at the time."""
    closed: bool = False
    clean: bool = False
    """Whether it was as like the usual swing as the others are. Only these open or close a count."""
    likeness: float = 0.0
    """To the last swing to the same side."""
    alternation: float | None = None
    right: float = 0.0
    down: float = 0.0
    area: float = 0.0


class Counter:
    def __init__(
        self,
        history: History,
        pattern: Pattern,
        *,
        rest_s: float | None = None,
        spread: float = 0.3,
        since: int | None = None,
        trusted: bool = False,
    ) -> None:
        """Begins with the swings that the history already holds, back to the tick `since` if that is given.

        With `rest_s`, the pattern is a single stroke, and strokes may be up to that far apart.
        """
        self._history, self._rest_s = history, rest_s
        self.period, self._usual, self._focus, self._guide = pattern
        self._stroke = pattern.period
        self.near = np.zeros(history.nodes, bool)
        self._agreement = np.zeros((2, history.nodes), np.float32)
        energy = np.square(self._usual).reshape(2, -1, CHANNELS)[..., :AREA].sum(axis=(0, 2))
        self._agreement[:] = energy * (0.15 + 0.6 * self._focus) * (self._focus > 0), energy
        self._last = np.zeros((2, *self._usual.shape), np.float32)
        self._box = extent(self._usual, self._focus, history.shape[1], self.near)
        self.swings: deque[Swing] = deque(maxlen=256)
        self._spreads = deque([spread], maxlen=9)
        self._spread = spread
        self.trusted = trusted

        back = (
            3.5 * rest_s * TICK_HZ if rest_s else max(_LOOK_BACK_S * TICK_HZ, _LOOK_BACK_CYCLES * self.period)
        )
        if since is not None:
            back = max(back, min(history.tick - since, 24 * self.period))
        self._restart()
        self._since, self._side = max(history.tick - min(int(back), TICKS - 2), 0), 0
        self._follow(learning=False)

    def refined(self) -> "Counter":
        """A counter that reads the past again, with the pattern of this one's last two cycles.

        The first guess is made early, often from a corner of the motion or from someone still arriving.
        """
        last = [swing for swing in self.swings if swing.closed][-4:]
        if len(last) < 4:
            return self
        totals = self._history.totals
        moved = np.array(
            [totals[swing.end % TICKS] - totals[swing.begin % TICKS] for swing in last], np.float32
        )
        usual, focus = np.zeros_like(self._usual), np.zeros_like(self._focus)
        agree(moved, last[0].side, usual, focus)
        pattern = Pattern(self.length, usual, focus, self._guide)
        spread = median(1 - swing.likeness for swing in last[2:])
        return Counter(
            self._history,
            pattern,
            rest_s=self._rest_s,
            spread=spread,
            since=int(self.swings[0].begin - (_TRUSTED_BACK if self.trusted else 2) * self.period),
            trusted=self.trusted,
        )

    def advance(self) -> None:
        self._follow(learning=True)

    @property
    def is_strokes(self) -> bool:
        return self._rest_s is not None

    @property
    def is_guided(self) -> bool:
        return self._guide is not None

    @property
    def cadence_hz(self) -> float:
        """Of the last few cycles."""
        usual = [ticks for ticks in self.periods if self.is_strokes or ticks < PAUSE * self.period]
        return TICK_HZ / (sum(usual) / len(usual) if usual else self.period)

    @property
    def sureness(self) -> float:
        """From 0 to 1: how alike its cycles are."""
        return min(max(1 - self._spread, 0.0), 1.0)

    @property
    def box(self) -> Box:
        top, left, bottom, right = self._box
        return (top - 1) * SPACING, (left - 1) * SPACING, (bottom + 1) * SPACING, (right + 1) * SPACING

    @property
    def nodes(self) -> int:
        top, left, bottom, right = self._box
        return max(bottom - top + 1, 1) * max(right - left + 1, 1)

    @property
    def length(self) -> float:
        """Ticks that the two swings of a cycle take."""
        return self._stroke if self.is_strokes else self.period

    @property
    def patience(self) -> float:
        """Ticks after `end` at which the bout is over."""
        if self._rest_s is not None:
            return self._rest_s * TICK_HZ
        return max(_PATIENCE_S * TICK_HZ, _PATIENCE_CYCLES * self.period)

    @property
    def is_over(self) -> bool:
        return not self.swings or (self.end > 0 and self._is_broken_off(self._history.tick))

    @property
    def is_settled(self) -> bool:
        """Whether its last two cycles were as usual, and the next is not yet overdue."""
        return (
            self._clean_in_row >= 4
            and self._history.tick - self.end < self.period + 4
            and not self.is_strokes
        )

    @property
    def is_late(self) -> bool:
        return self._history.tick - self.end > (self.patience if self.is_strokes else self.period + 4)

    def is_crowded(self, since: int) -> bool:
        """Whether much more than the pattern has moved in its box since that tick."""
        until = self._history.tick
        return self._history.area(since, until)[self.near].sum() > 1.5 * self._usual_area * (until - since)

    @property
    def _usual_area(self) -> float:
        """Moving pixels a tick."""
        return float(self._usual[:, AREA::CHANNELS][:, self.near].sum()) / PIXEL / self.length

    def _is_broken_off(self, tick: int) -> bool:
        rest = tick - self.end
        return rest > self.patience and (rest > _HIDDEN_S * TICK_HZ or not self._was_hidden(tick))

    def _went_on(self, since: int, until: int) -> bool:
        """Whether each period between two ticks was as busy as a cycle, so that swings were missed."""
        if self.is_strokes or not (self.trusted or self.evidence > _SURE):
            return False
        edges = np.linspace(since, until, max(round((until - since) / self.period), 1) + 1)
        busy = [self._history.area(a, b)[self.near].sum() / max(b - a, 1) for a, b in pairwise(edges)]
        return min(busy) > _BUSY * self._usual_area or self._was_hidden(until)

    def _was_hidden(self, until: int) -> bool:
        """Whether the swings were lost to something that came in from outside the box and then filled it."""
        if self.is_strokes:
            return False
        lost, usual = min(self.end, until - 1), self._usual_area
        area, soon = self._history.area, min(lost + TICK_HZ // 2, until)
        before = area(lost - 3 * TICK_HZ, lost - TICK_HZ) / 2
        approach = (area(lost - TICK_HZ, lost) - before)[~self.near].sum()
        # Someone near the camera is in the box as soon as in the picture. A leaver reaches its side later.
        entry = (area(soon - TICK_HZ, soon) - before).reshape(self._history.shape)[:, [0, -2, -1]].sum()
        inside = area(lost, until)[self.near].sum() / (until - lost)
        lately = area(until - TICK_HZ, until)[self.near].sum() / TICK_HZ
        return max(approach, entry) / TICK_HZ > 0.25 * usual and inside > 0.7 * usual and lately > 0.1 * usual

    def _restart(self) -> None:
        self.swings.clear()
        self.periods: deque[float] = deque(maxlen=8)
        self.evidence = 0.0
        self._doubtful = self._clean_in_row = 0
        self._last[:] = 0
        self.end = 0
        """The tick at which the last sound swing was over."""

    def _follow(self, learning: bool) -> None:
        now = self._history.tick
        while True:
            sides = (self._side,) if self.swings else (0,) if self.is_strokes else (0, 1)
            seen, begin, half_way, side = min((*self._next_swing(side), side) for side in sides)
            last = self.swings[-1] if self.swings else None
            if last and not last.closed:
                limit = max(int(last.half_way + 0.45 * self.length), last.seen)
                if seen <= now or limit <= now:
                    self._close(last, min(begin, limit), learning)
                    continue
            if last and not learning and self._is_broken_off(min(begin, now)) and last.closed:
                self._restart()
            elif seen > now:
                self._since = max(self._since, now - sum(self._steps))
                return
            elif len(self.swings) > 1 and half_way - self.swings[-2].half_way < _SOONEST * self.length:
                self._since = seen  # a wobble within the cycle
            else:
                self._add(side, begin, half_way, seen)
                self._since, self._side = seen, 1 - side

    @property
    def _steps(self) -> tuple[int, int]:
        """Ticks from one reading to the next, and the most that a swing may take."""
        return max(1, int(self.length / 16)), max(int(self.length), 4)

    def _next_swing(self, side: int) -> tuple[int, int, float]:
        where = self._history.totals, self._since, self._history.tick, *self._steps, side
        if self._guide is not None:
            return next_swing(*where, _ENOUGH_QUICK, -1.0, self._guide, np.ones_like(self._focus))
        return next_swing(*where, self._enough, self._enough, self._usual, self._focus)

    def _add(self, side: int, begin: int, half_way: float, seen: int) -> None:
        swings, number = self.swings, self.swings[-1].number + 1 if self.swings else 1
        if len(swings) > 1:
            ticks = half_way - swings[-2].half_way
            if ticks > PAUSE * self.period and self._went_on(swings[-2].end, begin):
                # From the last swing to this side, as the one between may have made up for the same gap.
                number = max(number, swings[-2].number + 2 * round(ticks / self.period))
            elif self.periods and not self.is_strokes:
                uneven = min(abs(math.log(ticks / self.periods[-1])), 0.4)
                self.evidence = max(self.evidence - _UNEVEN * uneven * self._weight, 0.0)
            self.periods.append(ticks)
            if len(self.periods) > 2:
                self.period = min(max(median(self.periods), 2.0), 15.0 * TICK_HZ)
        swings.append(Swing(number, side, begin, half_way, seen, seen, self.period))

    @property
    def _enough(self) -> float:
        if self.period < _QUICK_TICKS:  # frames miss the turning points, so swings seem short
            return _ENOUGH_QUICK
        return _ENOUGH - _LENIENCE * self._spread * self.trusted

    @property
    def _weight(self) -> float:
        """Quick cycles span few frames, so each says less."""
        return 3.0 if self.is_strokes else math.sqrt(min(self.period / TICK_HZ / 0.6, 1.0))

    def _gain(self, likeness: float) -> float:
        if self.is_strokes:
            return likeness - _CHANCE_STROKES
        slowness = min(max(self.period / TICK_HZ - 1, 0.0), 1.0)
        return likeness - _CHANCE - slowness * (_CHANCE_SLOW - _CHANCE) + max(likeness - _STRIKING, 0.0)

    def _guided_fit(self, guide: np.ndarray, moved: np.ndarray, fit: float) -> float:
        """Where the frames fall changes a swing's shape, so its time and length count for more."""
        if self.periods and not 1 / _GUIDED_PACE < self.periods[-1] / self._stroke < _GUIDED_PACE:
            return 0.0
        way = float(moved @ guide / (guide @ guide))
        return max(fit, 2 * way / (1 + way * way)) if fit > _GUIDED_FIT else fit

    def _close(self, swing: Swing, end: int, learning: bool) -> None:
        side, fair = swing.side, _FAIR * (1 - self._spread)
        if len(self.swings) > 4 and self.swings[-5].number == swing.number - 4:
            swing.alternation = alternation(
                self._history.totals, swing.begin, end, self._last[side], self.near
            )
        fit, swing.likeness, swing.right, swing.down, swing.area = close_swing(
            self._history.totals,
            swing.begin,
            end,
            self._last[side],
            self._usual[side],
            self.near,
            fair if learning else 2.0,
            self._agreement,
            self._focus,
        )
        if self._guide is not None:
            fit = self._guided_fit(self._guide[side], self._last[side, 0], fit)
        swing.closed, swing.end = True, end
        swing.clean = fit >= fair and 1 - fit <= _CLEAN + _CLEAN_SPREADS * self._spread
        if len(self.swings) > 2:
            gain = self._gain(swing.likeness)
            self.evidence = min(max(self.evidence + gain * self._weight, 0.0), 4.0)
        self._clean_in_row = self._clean_in_row + 1 if swing.clean else 0
        self._doubtful = 0 if swing.clean else self._doubtful + (fit >= fair)
        # One or two doubtful swings are someone leaving; more are the same work done differently.
        if swing.clean or (fit >= fair and self._doubtful > 2):
            self.end = end
        if not self.end:
            self._restart()
        elif learning and fit >= fair:
            if len(self.swings) > 2:
                self._spreads.append(min(1 - swing.likeness, 0.5))
                self._spread = median(self._spreads)
            self._box = extent(self._usual, self._focus, self._history.shape[1], self.near)
