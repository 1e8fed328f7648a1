import math

from hypothesis import given
from hypothesis import strategies as st

from repcam.config.schema import PinConfig
from repcam.sinks.gpio.rules import PinInputs, PinRule

IDLE, LOST = PinInputs((), True), PinInputs((), False)


def doing(activity, zone="all"):
    return PinInputs(((zone, activity),), True)


def edges(rule, script):
    """Wakes the rule only when the situation changes or it asks to be woken."""
    found, due, situation, script = [], math.inf, LOST, dict(script)
    while (now := min([*script, due])) < math.inf:
        situation, was_on = script.pop(now, situation), rule.on
        due = rule.advance(situation, now)
        if rule.on != was_on:
            found.append((round(now, 6), rule.on))
    return found


def test_delays():
    rule = PinRule(PinConfig(4, on_delay_s=2, off_delay_s=10))
    script = {0: doing("a"), 1: IDLE, 5: doing("a"), 20: IDLE, 29: doing("a"), 30: IDLE}
    assert edges(rule, script) == [(7, True), (40, False)]


def test_only_chosen_activities_in_chosen_zones():
    rule = PinRule(PinConfig(4, activities=("saw", "sand"), zones=("bench",)))
    script = {
        0: doing("saw"),
        1: doing("drill", "bench"),
        2: doing("saw", "bench"),
        3: doing("sand", "bench"),
    }
    assert edges(rule, script | {4: IDLE}) == [(2, True), (4, False)]


def test_a_fault_overrides_the_off_delay_and_restarts_the_on_delay():
    rule = PinRule(PinConfig(4, on_delay_s=1, off_delay_s=60))
    script = {0: doing("a"), 5: LOST, 6: IDLE, 7: doing("a"), 9: LOST}
    assert edges(rule, script) == [(1, True), (5, False), (8, True), (9, False)]


def test_health():
    script = {0: LOST, 1: IDLE, 2: doing("a"), 3: LOST}
    assert edges(PinRule(PinConfig(4, mode="health")), script) == [(1, True), (3, False)]


def test_owed_pulses_are_sent_even_after_a_fault():
    rule = PinRule(PinConfig(4, mode="pulse", pulse_s=0.1, activities=("press",)))
    rule.add_cycles("all", "press", 2)
    rule.add_cycles("all", "other", 5)
    assert edges(rule, {0: LOST}) == [(0, True), (0.1, False), (0.2, True), (0.3, False)]


@given(st.lists(st.tuples(st.floats(0, 0.3), st.integers(0, 4)), max_size=30))
def test_every_cycle_gets_one_pulse_that_is_never_cut_short(steps):
    rule, now, times = PinRule(PinConfig(4, mode="pulse")), 0.0, []
    for pause_s, cycles in [*steps, *[(0.06, 0)] * 250]:
        now, was_on = now + pause_s, rule.on
        rule.add_cycles("all", "a", cycles)
        rule.advance(IDLE, now)
        times += [now] * (rule.on != was_on)
    assert len(times) == 2 * sum(cycles for _, cycles in steps)
    assert all(times[index] - times[index - 1] > 0.0499 for index in range(1, len(times)))


def test_an_activity_that_travels_switches_only_a_pin_that_names_it():
    script = {0: doing("walking")._replace(travelling=[("all", "walking")]), 1: IDLE}
    assert edges(PinRule(PinConfig(4)), script) == []
    assert edges(PinRule(PinConfig(4, activities=("walking",))), script) == [(0, True), (1, False)]
    assert not PinRule(PinConfig(4, mode="pulse")).add_cycles("all", "walking", 1, travels=True)


def test_motion_in_its_own_zone_with_an_off_delay():
    rule = PinRule(PinConfig(4, mode="motion", zones=("saw",), off_delay_s=10))
    script = {
        0: IDLE._replace(moving=["door"]),
        1: doing("a", "saw"),
        2: IDLE._replace(moving=["saw"]),
        3: IDLE,
    }
    assert edges(rule, script) == [(2, True), (13, False)]


def test_the_chosen_alarms_in_the_chosen_zones():
    raised = [("lathe", "stopped"), ("press", "slow"), ("press", "stopped")]
    script = {t: IDLE._replace(alarms=[alarm]) for t, alarm in enumerate(raised)} | {3: IDLE}
    rule = PinRule(PinConfig(4, mode="alarm", zones=("press",), alarms=("stopped",)))
    assert edges(rule, script) == [(2, True), (3, False)]
    assert edges(PinRule(PinConfig(4, mode="alarm")), script) == [(0, True), (3, False)]


def test_what_runs_backwards_cancels_later_pulses_unless_the_pin_names_its_way():
    net, back = (PinRule(PinConfig(pin=1, mode="pulse", activities=ways)) for ways in ((), ("leftward",)))
    for way, sign, cycles in ("rightward", 1, 5), ("leftward", -1, 2), ("rightward", 1, 3):
        for rule in (net, back) * cycles:
            rule.add_cycles("all", way, 1, net=sign)
    assert (net.owed, back.owed) == (6, 2)
