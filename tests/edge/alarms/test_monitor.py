import numpy as np
import pytest

from repcam.alarms.monitor import Monitors
from repcam.config.schema import ZoneConfig
from repcam.events import Cycle
from repcam.journal.history.bookings import Booking

DRIFT = [*[4] * 120, *np.linspace(4, 5.5, 100)]


class Machine:
    def __init__(self, note="", **settings):
        self.t, self.monitors = 0.0, Monitors()
        self.monitors.recall(note)
        self.alarms = self.monitors.configure([ZoneConfig(name="a", **settings)], 0)

    def stand(self, seconds, *, moving=False, running=False):
        monitor, until = self.monitors["a"], self.t + seconds
        while self.t < until:
            self.t = min(self.t + 1, until)
            monitor.standstill.see(self.t, self.t if moving else -np.inf)
            monitor.remember(self.t, int(self.t))
            self.alarms += monitor.look(self.t, running=running)

    def work(self, times, *, late=0, activity="repeating", template=0):
        held = []
        for count, seconds in enumerate(times, 1):
            self.stand(seconds, moving=True, running=count > late + 1)
            held.append((self.t - seconds, self.t, count))
            while held and count > late:
                self.monitors["a"].add(Cycle(activity, "a", self.t, *held.pop(0), template=template))
        self.alarms += self.monitors["a"].look(self.t, running=True)

    @property
    def story(self):
        return [(alarm.alarm, alarm.reason or "raised") for alarm in self.alarms]


def test_a_stop_is_raised_once_on_time_and_cleared_only_by_a_cycle():
    machine = Machine(down_after_s=60)
    machine.work([4] * 10)
    machine.stand(200)
    machine.stand(300, moving=True)
    assert [(alarm.state, alarm.t, alarm.measured_s) for alarm in machine.alarms] == [("raised", 101, 61)]
    machine.work([4] * 10, late=3)
    assert machine.story == [("stopped", "raised"), ("stopped", "recovered")] and machine.alarms[1].t == 557


def test_a_restart_that_is_not_yet_recognised_raises_nothing():
    machine = Machine(down_after_s=60)
    machine.work([25] * 5, late=3)
    machine.stand(58)
    machine.work([25] * 5, late=3)
    assert machine.story == []


def test_someone_at_a_standing_machine_delays_the_alarm_by_four_cycles_at_most():
    machine = Machine(down_after_s=60)
    machine.work([25] * 4)
    machine.stand(1000, moving=True)
    assert [alarm.t for alarm in machine.alarms] == [100 + 60 + 4 * 25 + 1]


def test_a_limit_shorter_than_a_cycle_raises_nothing_between_cycles():
    machine = Machine(down_after_s=10, cycle_s=30)
    machine.work([30] * 3)
    machine.stand(29, running=True)
    assert machine.story == []


@pytest.mark.parametrize("settings", [{"ideal_cycle_s": 4}, {}])
@pytest.mark.parametrize("seed", range(3))
def test_a_drift_gives_one_slow_alarm_through_noise_and_a_stoppage(settings, seed):
    machine, times = Machine(**settings), DRIFT + np.random.default_rng(seed).normal(0, 0.12, len(DRIFT))
    machine.work(times[:200])
    machine.stand(120)
    machine.work([*times[200:], *times[::-1]])
    assert machine.story == [("slow", "raised"), ("slow", "recovered")]
    assert 4.6 < machine.alarms[0].measured_s < 5


@pytest.mark.parametrize("draw", ["exponential", "gamma"])
def test_uneven_work_is_not_slow_by_chance(draw):
    machine = Machine()
    machine.work(0.1 + getattr(np.random.default_rng(0), draw)(2, size=5000))
    assert machine.story == []


def test_a_slower_activity_is_judged_by_its_own_pace():
    machine = Machine()
    machine.work([1] * 200, activity="sanding")
    machine.work([3] * 200, activity="planing")
    assert machine.story == []


def test_slowness_ends_with_the_work_and_can_be_turned_off():
    machine, quiet = Machine(ideal_cycle_s=2), Machine(ideal_cycle_s=2, slow_percent=0)
    for one in (machine, quiet):
        one.work([4] * 20)
        one.stand(1000)
    assert (machine.story, quiet.story) == ([("slow", "raised"), ("slow", "idle")], [])


def test_alarms_and_the_usual_pace_outlast_a_restart():
    before = Machine(down_after_s=60)
    before.work(DRIFT)
    before.stand(100)
    assert before.story == [("slow", "raised"), ("stopped", "raised")]
    after = Machine(before.monitors.note, down_after_s=60)
    after.stand(100)
    after.work([5.5] * 40)
    assert after.story == [("stopped", "recovered")]
    assert Machine(before.monitors.note).story == [("stopped", "changed")]
    assert Machine("not JSON").story == []


@pytest.mark.parametrize(("unseen_s", "looks"), [(2, 4), (60, 4), (600, None)])
@pytest.mark.parametrize("restarts", [False, True])
def test_short_times_unseen_only_halt_the_time_standing(unseen_s, looks, restarts):
    machine, raised = Machine(down_after_s=60, ideal_cycle_s=4), []
    machine.work([4] * 10)
    for look in range(1, 9):
        machine.stand(20)
        raised += [look] * len(machine.alarms)
        machine.alarms, t = [], machine.t + unseen_s
        if restarts:
            machine = Machine(machine.monitors.note, down_after_s=60, ideal_cycle_s=4)
        machine.t = t
        machine.monitors["a"].resume(t, int(t))
    assert raised == ([looks] if looks else [])


def test_a_machine_that_restarted_unseen_raises_nothing():
    machine = Machine(down_after_s=60)
    machine.work([10] * 5)
    machine.stand(58)
    machine.t += 30
    machine.monitors["a"].resume(machine.t, 0)
    machine.stand(8)
    machine.work([10] * 5)
    assert machine.story == []


def test_slow_work_before_a_break_raises_nothing_after_it():
    machine = Machine(ideal_cycle_s=4)
    machine.work([5.5] * 20)
    machine.alarms += machine.monitors.silence(machine.t)
    machine.work([4] * 14)
    assert machine.story == [("slow", "raised"), ("slow", "off_shift")]


def test_a_new_pace_after_a_changeover_is_a_new_job_and_not_slow():
    machine = Machine()
    for cycle_s in (2, 3, 2, 5):
        machine.work([cycle_s] * 100)
        machine.stand(60)
    assert not machine.story
    machine.work([5] * 20 + [7] * 20)
    machine.stand(60)
    machine.work([7] * 20)
    assert machine.story == [("slow", "raised")]


def test_a_machine_that_is_still_slow_after_a_break_is_no_new_job():
    machine = Machine()
    machine.work([4] * 120 + [5] * 20)
    machine.alarms += machine.monitors.silence(machine.t)
    machine.stand(90)
    machine.work([5] * 20)
    assert machine.story == [("slow", "raised"), ("slow", "off_shift"), ("slow", "raised")]


@pytest.mark.parametrize("zone", [{}, {"right": 0.5, "renamed_from": "a"}])
def test_a_renamed_zone_has_stood_as_long(zone):
    machine = Machine(down_after_s=60)
    machine.work([4] * 10)
    machine.stand(70)
    (cleared,) = machine.monitors.configure([ZoneConfig(name="b", down_after_s=60, **zone)], machine.t)
    (raised,) = machine.monitors["b"].look(machine.t, running=False)
    assert (cleared.zone, cleared.reason, raised.zone, raised.measured_s) == ("a", "changed", "b", 70)


def test_each_template_has_its_own_usual_pace():
    machine = Machine()
    for template, cycle_s in (1, 2), (2, 3), (1, 2), (2, 3):
        machine.work([cycle_s] * 100, template=template)
    assert not machine.story
    machine.work([3] * 20, template=1)
    assert machine.story == [("slow", "raised")]


def test_a_changeover_raises_no_alarm_and_then_the_job_has_its_own_ideal():
    machine, job = Machine(down_after_s=60, ideal_cycle_s=2), Booking("1", "a", "job", 0, "hinge", 1, 9.0)
    machine.work([2] * 20)
    machine.stand(100)
    machine.alarms += machine.monitors.follow({"a": job}, machine.t)
    machine.stand(900)
    machine.work([9] * 6)
    machine.alarms += machine.monitors.follow({"a": job._replace(lasts=900_000)}, machine.t)
    machine.monitors.configure([ZoneConfig(name="a", down_after_s=60, ideal_cycle_s=2)], machine.t)
    machine.work([9] * 30)
    assert machine.story == [("stopped", "raised"), ("stopped", "changed")]
    machine.work([11] * 30)
    machine.stand(100)
    assert machine.story[2:] == [("slow", "raised"), ("stopped", "raised")]
