"""Spreads work over the machine's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_on_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    workers = max(min(os.cpu_count() or 1, len(jobs), 61), 1)  # Windows allows no more
    # Forking a process in which OpenCV has started threads can hang.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        # The workers inherit this, so that Ctrl-C prints no traceback from each.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            try:
                results = [pool.submit(work, job) for job in jobs[:workers]]
            finally:
                signal.signal(signal.SIGINT, usual)
            results += [pool.submit(work, job) for job in jobs[workers:]]
            yield from (result.result() for result in results)
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise
