"""Share many jobs with a second process."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")

_LEAST_RUNS = 12

_owner_in_worker: object


class Worker:
    """A process that works through the jobs from the last, while this one does so from the first.

    Each thus keeps to much the same half from one stage to the next, and can use its syntax trees again.
    """

    def __init__(self, owner: object, *, run_length: int, may_fork: bool) -> None:
        """Nothing is started until there are enough jobs.

        Args:
            owner: The object whose methods do the work. The second process gets a copy.
            run_length: How many jobs are handed over at once.
            may_fork: False keeps all the work here.
        """
        self._owner = owner
        self._run_length = run_length
        self._least_jobs = _LEAST_RUNS * run_length if may_fork else sys.maxsize
        self._pool: Executor | None = None

    def share(self, work: Callable[[Any, Any], _Result], jobs: Mapping[_Key, object]) -> dict[_Key, _Result]:
        """Do each job. Whatever the second process has not begun, or fails to deliver, is done here."""
        if self._pool is None and len(jobs) > self._least_jobs:
            self._pool = _start(self._owner)
        items = list(jobs.items())
        runs = [dict(items[start : start + self._run_length]) for start in range(0, len(items), self._run_length)]
        results: dict[_Key, _Result] = {}
        with contextlib.suppress(Exception):  # A job that fails here too fails again below.
            futures = [self._pool.submit(_do, work, run) for run in reversed(runs) if self._pool]
            for run, future in zip(runs, reversed(futures), strict=False):
                results |= {key: work(self._owner, run[key]) for key in run} if future.cancel() else future.result()
        return {key: results[key] if key in results else work(self._owner, jobs[key]) for key in jobs}

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _start(owner: object) -> Executor | None:
    """None without a second core, or where forking is unsafe: macOS's libraries and other threads do not survive it."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        return None
    try:
        return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), initializer=_begin, initargs=(owner,))
    except (OSError, NotImplementedError):  # Some containers have no semaphores.
        return None


def _begin(owner: object) -> None:
    global _owner_in_worker
    _owner_in_worker = owner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches both processes, and the first one answers it.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's process would wait for ever if its parent were killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(work: Callable[[Any, Any], _Result], jobs: Mapping[_Key, object]) -> dict[_Key, _Result]:
    return {key: work(_owner_in_worker, job) for key, job in jobs.items()}
