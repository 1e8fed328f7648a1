"""Turns a stream of samples into starts and stops: one of each for a bout."""

from collections.abc import Sequence

import numpy as np

from repcam.bouts.bout import Bout
from repcam.cycles.counter import Counter
from repcam.cycles.finder import STEP_TICKS, Finder
from repcam.cycles.history import TICK_HZ, History
from repcam.cycles.tally import Tally
from repcam.events import IDLE, REPEATING, UNKNOWN, Event, Reason, Start, Status, Stop
from repcam.motion.trace import EVERYWHERE, Box, RecentTrace, Sample
from repcam.recognition.features import travel
from repcam.recognition.model import Activity, Model, Window
from repcam.recognition.naming import Decision, Namer

WINDOW_S, WINDOW_CYCLES = 3.0, 2.5
"""A window on a rhythm covers the longer of these."""
SHORT_WINDOW_S = 1.6
"""A window on motion with no rhythm covers this."""
_WAITING_S, _RUNNING_S, _SETTLED_S = 0.5, 1.0, 2.5  # from window to window
_NEAR = 0.9  # radii within which a ragged rhythm is believed
_FAR = 1.25  # radii beyond which motion is surely something else
_LEAP, _CREEP = 0.3, 0.04  # radii: a step outward that may be other work; what is accepted at each window
_WINDOWS_TO_CHANGE, _DROP_S = 3, 5.0
_OVERLAP_S = 0.5  # of the old rhythm, in a window that vouches for a new one
_FRESH_SWINGS = 4  # that no bout has counted, for a start
_HOLD_S = 8.0  # the longest that windows alone keep a bout going without its rhythm
_HANDOVER_S = 3.0  # ...and that they keep it going while the next activity's rhythm is awaited
_MOVING_PIXELS_PER_S = 60
_UNNAMED = Activity(REPEATING, clips=0, radius=1.0)


class Tracker:
    def __init__(
        self, first: Sample, model: Model | None = None, zone: str = "all", rest_s: float = 0.0
    ) -> None:
        """Without a model, `rest_s` makes it find single strokes up to that far apart."""
        activities = model.activities if model else ()
        self._model, self._zone = model, zone
        self._namer = Namer(model) if model else None
        self._any_travels = any(activity.travels for activity in activities)
        self._history, self._recent = History(first), RecentTrace(first)
        self._rest_s = model.rest_s if model else rest_s
        # The pattern of a stroke outlives its bout, so that one stroke after a long rest is not lost.
        self._finder = Finder(self._history, 2 * self._rest_s)
        self._t, self._next_tick = first.t, STEP_TICKS
        self._named_s, self._named_at = -np.inf, -1
        self._counted_until = -1e9  # swings before this tick belong to an earlier bout, or to something else
        self._steady_until_s = -np.inf  # what seemed single strokes was named as steady work
        self._counter: Counter | None = None
        self.bout: Bout | None = None
        self.status = Status()

    def feed(self, sample: Sample) -> Sequence[Event]:
        self._history.add(sample)
        self._recent.add(sample)
        self._t = sample.t
        if self._history.tick < self._next_tick:
            return ()
        bout, frame_hz = self.bout, self._recent.frame_hz
        is_steady = bool(self._model and not bout.activity.rest_s) if bout else self._t < self._steady_until_s
        if not self._finder.step(frame_hz, in_doubt=bool(bout and bout.in_doubt), is_steady=is_steady):
            return ()
        before = self._counter
        counter = self._counter = self._finder.counter
        steps = 2 if bout and counter and counter.is_settled and not bout.in_doubt else 1
        self._next_tick = max(self._next_tick + steps * STEP_TICKS, self._history.tick + 1)
        if counter and counter.is_strokes and self._history.tick - counter.end > self._rest_s * TICK_HZ:
            counter = None
        if self.bout is None:
            events = self._wait(counter)
        elif counter:
            events = self._run(self.bout, counter, is_new=counter is not before)
        else:
            events = self._hold(self.bout)
        if self.bout and self.bout.tally.ends:
            events = [*events, *self.bout.new_cycles(self._zone, self._t)]
        self.status = self._status(counter)
        return events

    def finish(self, reason: Reason) -> Sequence[Event]:
        """Ends the bout, if there is one, with the swing that is under way."""
        if self.bout and self._finder.counter:
            self.bout.release()
            self.bout.take(self._finder.counter, final=True)
        self.status = Status()
        return self._stop(self.bout, reason) if self.bout else ()

    def window(self) -> Window | None:
        """What would be classified now, if a rhythm is going on."""
        return self._window(self._finder.counter) if self._finder.counter else None

    def _wait(self, counter: Counter | None) -> Sequence[Event]:
        namer = self._namer
        if counter and not self._is_fresh(counter):
            return ()
        if namer is None:
            return self._start(_UNNAMED, counter.sureness, counter) if counter else ()
        if not self._is_due(_WAITING_S) and not (counter and self._named_at < 0):
            return ()
        suspect = counter or self._finder.suspect(self._recent.frame_hz)
        if suspect and self._is_fresh(suspect):
            if self._named_at < 0:
                namer.forget()
            window = self._window(suspect)
            decision = self._judge(namer, window, suspect.end if counter else 0)
            if decision.relative_distance > _FAR:
                self._counted_until = max(self._counted_until, self._history.ticks(window.start_s))
            if decision.name == UNKNOWN:
                return ()
            if suspect.is_strokes and not decision.nearest.rest_s:
                self._steady_until_s = self._t + _DROP_S
                return ()
            if counter or (decision.streak > 1 and decision.relative_distance < _NEAR):
                return self._start(
                    decision.nearest, decision.confidence, counter or self._finder.adopt(suspect)
                )
        elif self._any_travels and self._is_travelling():
            decision = self._judge(namer, self._short_window(EVERYWHERE), -1)
            if decision.name != UNKNOWN and decision.nearest.travels and decision.streak > 1:
                return self._start(decision.nearest, decision.confidence, None)
        else:
            namer.forget()
            self._named_at = -1
        return ()

    def _run(self, bout: Bout, counter: Counter, is_new: bool) -> Sequence[Event]:
        namer, bout.lost_s = self._namer, None
        counted = bout.tally.counter
        is_settled = counter is counted and counter.is_settled
        every_s = _WAITING_S if bout.in_doubt else _SETTLED_S if is_settled else _RUNNING_S
        if namer and (is_new or (self._is_due(every_s) and counter.end != self._named_at)):
            if is_new:
                namer.forget()
            window, name = self._window(counter), bout.activity.name
            # A crowded window may show the next activity, but if it shows nothing known, someone is passing.
            is_crowded = counter.is_crowded(int(self._history.ticks(window.start_s)))
            decision = self._judge(namer, window, counter.end, if_known=is_crowded)
            relative_distance = namer.relative_distance(name)
            is_far, has_leapt = relative_distance > _FAR, relative_distance > bout.baseline_distance + _LEAP
            bout.in_doubt = is_far or has_leapt or decision.latest != name
            bout.baseline_distance = min(relative_distance, bout.baseline_distance + _CREEP)
            bout.seen_from_s = window.start_s
            bout.far_s = bout.far_s if is_far else self._t
            if decision.name == name:
                bout.confidence = decision.confidence
            elif decision.name != UNKNOWN and decision.streak >= _WINDOWS_TO_CHANGE - is_far - (
                is_new and is_far
            ):
                if counted and counted is not counter:
                    bout.take(counted, until=counter.swings[0].begin)
                stop = self._stop(bout, "changed")
                return [*stop, *self._start(decision.nearest, decision.confidence, counter)]
            elif self._t - bout.far_s > max(_DROP_S, 3 * counter.period / TICK_HZ):
                return self._stop(bout, "changed")
        bout.hold(counter)
        # A new rhythm may be other work, which a window that is mostly of the old does not show.
        is_unproven = namer and counter is not counted and bout.seen_from_s < bout.end_s - _OVERLAP_S
        is_overdue = self._t - bout.end_s > _DROP_S + 2 * counter.period / TICK_HZ
        if is_overdue or not (bout.in_doubt or is_unproven):
            bout.release()
        return ()

    def _hold(self, bout: Bout) -> Sequence[Event]:
        """Without its rhythm, a bout goes on only while another is forming, or it resembles known work."""
        namer, activity = self._namer, bout.activity
        if self._t - bout.end_s < activity.rest_s:
            return ()
        is_first = bout.lost_s is None
        bout.lost_s = bout.lost_s or self._t
        lost_for_s = self._t - bout.lost_s
        if namer and is_first:
            namer.forget()
        if lost_for_s < _HANDOVER_S and self._is_moving() and self._finder.is_forming():
            return ()
        if namer is None:
            return self._stop(bout, "ended")
        if not is_first and not self._is_due(_WAITING_S):
            return ()
        if self._is_moving() and self._is_travelling() == activity.travels:
            decision = self._judge(namer, self._short_window(bout.box), -1)
            if namer.relative_distance(activity.name) < (_FAR if activity.travels else 1):
                bout.end_s = self._t
                if activity.travels or lost_for_s < _HOLD_S:
                    return ()
            elif decision.name != UNKNOWN and lost_for_s < _HANDOVER_S:
                return ()
        return self._stop(bout, "ended")

    def _start(self, activity: Activity, confidence: float, counter: Counter | None) -> Sequence[Event]:
        t, history, tally = self._t, self._history, Tally(self._counted_until)
        start_s = max(t - SHORT_WINDOW_S, history.seconds(0))
        bout = self.bout = Bout(activity, history, tally, start_s, t, confidence, far_s=t)
        if counter:
            self._counter = counter
            bout.take(counter)
            if tally.begin is not None:
                bout.start_s = history.seconds(tally.begin)
        return [
            Start(
                activity.name, self._zone, self._t, confidence, self._cadence_hz(bout, counter), bout.start_s
            )
        ]

    def _stop(self, bout: Bout, reason: Reason) -> Sequence[Event]:
        if reason != "changed":
            bout.release()
        tally, self.bout, self._named_at = bout.tally, None, -1
        self._counted_until = tally.last_half_way
        duration_s = max(bout.end_s - bout.start_s, 0.0)
        tally.flush()
        cycles, name = list(bout.new_cycles(self._zone, self._t)), bout.activity.name
        times = bout.start_s, bout.start_s + duration_s
        return [
            *cycles,
            Stop(reason, name, self._zone, self._t, duration_s, bout.count, tally.cadence_hz, *times),
        ]

    def _status(self, counter: Counter | None) -> Status:
        if bout := self.bout:
            return Status(
                bout.activity.name, True, bout.count, self._cadence_hz(bout, counter), bout.confidence
            )
        return Status(UNKNOWN if self._is_moving() else IDLE)

    @staticmethod
    def _cadence_hz(bout: Bout, counter: Counter | None) -> float | None:
        return counter.cadence_hz / bout.tally.beats if counter else bout.tally.cadence_hz

    def _window(self, counter: Counter) -> Window:
        seconds = self._history.seconds
        if counter.is_strokes:
            last = next(swing for swing in reversed(counter.swings) if swing.side == 0)
            return Window(
                seconds(last.half_way - counter.length),
                seconds(last.half_way + 1.5 * counter.length),
                counter.box,
            )
        end = max(counter.end, counter.swings[-1].seen)
        length_s = max(WINDOW_S, WINDOW_CYCLES * counter.period / TICK_HZ)
        if self._model and self._model.recipe.reads_moments:
            length_s = self._model.recipe.window_frames / self._recent.frame_hz
        return Window(
            max(seconds(counter.swings[0].begin), seconds(end) - length_s), seconds(end), counter.box
        )

    def _short_window(self, box: Box) -> Window:
        return Window(self._t - SHORT_WINDOW_S, self._t, box)

    def _judge(self, namer: Namer, window: Window, tick: int, if_known: bool = False) -> Decision:
        self._named_s, self._named_at = self._t, tick
        return namer.judge(self._recent.trace, window, if_known)

    def _is_fresh(self, counter: Counter) -> bool:
        """A single stroke will do, since its pattern is known and its bout timed out."""
        swings, least = counter.swings, 1 if counter.is_strokes else _FRESH_SWINGS
        return len(swings) >= least and swings[-least].half_way > self._counted_until

    def _is_due(self, every_s: float) -> bool:
        return self._t - self._named_s >= every_s

    def _is_moving(self) -> bool:
        return self._history.moved(TICK_HZ // 2) > _MOVING_PIXELS_PER_S / 2

    def _is_travelling(self) -> bool:
        return self._is_moving() and travel.is_travelling(
            self._recent.trace.between(self._t - travel.WINDOW_S, self._t)
        )
