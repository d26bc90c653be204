"""Share many jobs with a second process."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")

_owner_in_worker: object


class Worker:
    """A process that takes half of the jobs. It keeps to the same half, so that it can use its syntax trees again."""

    def __init__(self, owner: object, keys: Iterable[Hashable], *, run_length: int, may_fork: bool) -> None:
        """Nothing is started until there are more than three runs of jobs.

        Args:
            owner: The object whose methods do the work. The second process gets a copy.
            keys: What the jobs may be about, with those that have most in common side by side.
            run_length: How many of them in a row go to one process.
            may_fork: False keeps all the work here.
        """
        self._owner = owner
        self._run_of = {key: number // run_length for number, key in enumerate(keys)}
        self._least_jobs = 3 * run_length if may_fork else sys.maxsize
        self._pool: Executor | None = None

    def share(self, work: Callable[[Any, Any], _Result], jobs: Mapping[_Key, object]) -> dict[_Key, _Result]:
        """Do each job. Whatever the second process has not begun, or fails to deliver, is done here."""
        if self._pool is None and len(jobs) > self._least_jobs:
            self._pool = _start(self._owner)
        runs: dict[int, dict[_Key, object]] = {}
        for key, job in jobs.items():
            runs.setdefault(self._run_of.get(key, 0), {})[key] = job
        results: dict[_Key, _Result] = {}
        with contextlib.suppress(Exception):  # A job that fails here too fails again below.
            futures = {run: self._pool.submit(_do, work, runs[run]) for run in runs if run % 2 and self._pool}
            for run in [*(run for run in runs if run not in futures), *reversed(futures)]:
                if run not in futures or futures[run].cancel():
                    results |= {key: work(self._owner, job) for key, job in runs[run].items()}
                else:
                    results |= futures[run].result()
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
