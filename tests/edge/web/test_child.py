import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from repcam.web.child import Child
from repcam.web.refusal import RefusalError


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
