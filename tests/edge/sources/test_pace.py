import pytest

from repcam.sources.pace import Lag, Timeline


def consume(arrivals, cost_s):
    """Reads (stamp, time of arrival) pairs in turn. Gives how old each frame was when it was looked at."""
    lag, now, ages = Lag(0.5), 0.0, []
    for stamp, arrival in arrivals:
        now = max(now + 0.001, arrival)
        if not lag.is_late(stamp, now):
            ages.append(now - arrival)
            now += cost_s
    return ages


def test_a_slow_reader_drops_frames_and_never_lags():
    ages = consume([(n / 25, 100 + n / 25) for n in range(5000)], cost_s=0.1)
    assert max(ages) < 1.0
    assert len(ages) == pytest.approx(2000, rel=0.03)


def test_a_drifting_clock_drops_nothing():
    assert len(consume([(n / 25, n / 25 * 1.0005) for n in range(50_000)], 0.001)) == 50_000


def test_a_lasting_delay_in_the_network_is_accepted():
    assert len(consume([(n / 25, n / 25 + 1.5 * (n > 100)) for n in range(1000)], 0.001)) > 980


def test_time_rises_through_faulty_stamps_and_reconnections():
    timeline = Timeline()
    stamps = [500.0, 500.1, 500.1, 3.0, 3.1, 9000.0, 9000.1]
    times = [timeline.time_of(stamp, 70 + index / 10) for index, stamp in enumerate(stamps)]
    assert times == pytest.approx([index / 10 for index in range(7)])
    timeline.reconnect()
    assert timeline.time_of(9000.2, 100) == pytest.approx(30)


def test_frames_that_arrive_in_a_burst_keep_their_own_spacing():
    timeline = Timeline()
    assert [timeline.time_of(stamp, 5.0) for stamp in (1, 1.25, 1.5)] == [0, 0.25, 0.5]
