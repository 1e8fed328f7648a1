import logging
import os

from repcam.system import log
from repcam.system.log import LineWriter, RateLimit, diagnostics


def test_a_reader_that_never_reads_blocks_nothing(monkeypatch):
    monkeypatch.setattr(log, "MAX_WAITING_LINES", 10)
    monkeypatch.setattr(log, "_FLUSH_S", 0.1)
    reading, writing = os.pipe()
    writer = LineWriter(writing)
    for _ in range(1000):
        writer.write(b"x" * 10_000)
    assert writer.lost > 800
    os.close(reading)
    writer.close()


def test_a_fault_each_second_for_a_day_is_a_few_lines():
    passed = []
    limit = RateLimit(lambda: second)
    for second in range(86_400):
        record = logging.LogRecord("repcam", logging.ERROR, "health.py", 1, "lost at %d", (second,), None)
        if limit.filter(record):
            passed.append(record.getMessage())
    assert len(passed) == 148
    assert "more like it were not logged" in passed[-1]
    assert limit.filter(logging.LogRecord("repcam", logging.ERROR, "mqtt.py", 1, "other", (), None))


def test_priorities_are_for_the_journal_alone(capfd, monkeypatch):
    with diagnostics() as logger:
        logger.warning("plain")
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(2).st_dev}:{os.fstat(2).st_ino}")
    with diagnostics() as logger:
        logger.error("two\nlines")
        logger.warning("slow")
        logger.info("back")
    assert capfd.readouterr() == ("", "repcam: plain\n<3>two\n<3>lines\n<4>slow\n<6>back\n")
