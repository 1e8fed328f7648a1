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


@pytest.mark.parametrize("jump_s", [1, -1, 2, -2, 3600, -3600])
@pytest.mark.parametrize("at", range(50, 56))
def test_a_camera_that_sets_its_clock_loses_no_time_though_frames_come_in_bursts(jump_s, at):
    timeline = Timeline()
    times = [timeline.time_of(n / 25 + jump_s * (n >= at), 9 + (n // 6 + 1) * 0.24) for n in range(100)]
    assert times == pytest.approx([n / 25 for n in range(100)])


def test_a_real_gap_and_a_skipped_backlog_keep_their_length():
    timeline = Timeline()
    arrivals = [(0, 10), (0.1, 10.1), (1.9, 11.9), (2.0, 14.0), (4.0, 14.01)]
    assert [timeline.time_of(*arrival) for arrival in arrivals] == pytest.approx([0, 0.1, 1.9, 2, 4])
