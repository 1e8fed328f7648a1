import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from repcam.system import memory
from repcam.web.child import Child
from repcam.web.refusal import RefusalError
from repcam.web.teaching.turns import Turns
from tests.rig import wait_for


def test_one_child_runs_at_a_time(monkeypatch):
    began, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(Child, "ask", lambda *_: began.set() or may_end.wait(10))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(Child("training").run, None, bool)
        assert began.wait(10)
        with pytest.raises(RefusalError, match="under way"):
            Child("report").run(None, bool, wait=False)
        may_end.set()
        assert first.result()
    assert Child("report").run(None, bool, wait=False)


@pytest.fixture
def leave_free(tmp_path, monkeypatch):
    def leave_free(megabytes):
        (tmp_path / "draft").write_text(f"MemAvailable: {megabytes * 1024} kB\n")
        (tmp_path / "draft").replace(tmp_path / "meminfo")

    monkeypatch.setattr(memory, "MEMINFO", tmp_path / "meminfo")
    return leave_free


def test_teaching_does_not_begin_without_the_memory_for_it(leave_free):
    leave_free(60)
    with pytest.raises(RefusalError, match="only 60 are free"):
        (turns := Turns()).begin(pytest.fail, "recording", "all", "Teach sawing")
    assert turns.progress.phase == "none"
    leave_free(200)
    turns.begin(lambda: None, "recording", "all", "Teach sawing")
    wait_for(lambda: turns.progress.phase == "done")


def test_a_child_is_stopped_when_the_memory_runs_short(tmp_path, monkeypatch, leave_free):
    (tmp_path / "endless.py").write_text("from time import sleep as work\nJob = int")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    leave_free(200)
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit((child := Child("endless")).run, 60, type(None))
        wait_for(lambda: child.process)
        leave_free(10)
        with pytest.raises(RefusalError, match="too little memory"):
            outcome.result(30)
    assert child.process.returncode < 0
