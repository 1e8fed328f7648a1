"""Spreads work over the machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from repcam.errors import RepcamError

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_on_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    workers = max(min(os.cpu_count() or 1, len(jobs), 61), 1)  # Windows allows no more
    # Forking a process in which OpenCV has started threads can hang.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent) as pool:
        # The workers inherit this, so that Ctrl-C prints no traceback from each.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            try:
                results = [pool.submit(work, job) for job in jobs[:workers]]
            finally:
                signal.signal(signal.SIGINT, usual)
            results += [pool.submit(work, job) for job in jobs[workers:]]
            yield from (result.result() for result in results)
        except BaseException as error:
            for worker in multiprocessing.active_children():
                worker.terminate()
            if isinstance(error, BrokenProcessPool):
                raise RepcamError(
                    "a worker process was killed or crashed, most often for lack of memory; "
                    "close other programs or use shorter clips, and try again"
                ) from None
            raise


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers, which would wait for more work for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
