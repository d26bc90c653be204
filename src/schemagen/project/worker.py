"""Share the work on many files with a second process."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from pathlib import Path
from typing import Any, TypeVar

from schemagen.source.codebase import Codebase

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_FILES_WORTH_A_PROCESS = 100
_NEIGHBOURS = 32
"""Files that lie together import one another, so this many in a row go to the same process."""

_codebase_of_worker: Codebase


class Worker:
    """A process that takes half of the files. It keeps the same half, so that it can use their syntax trees again."""

    def __init__(self, codebase: Codebase, files: Sequence[Path], *, may_fork: bool) -> None:
        self._codebase = codebase
        self._may_fork = may_fork
        self._own_files = {path for number, path in enumerate(files) if number // _NEIGHBOURS % 2}
        self._pool: Executor | None = None

    def share(self, work: Callable[[Codebase, _Job], _Result], jobs: Mapping[Path, _Job]) -> dict[Path, _Result]:
        """Do each file's job. Whatever the second process fails to deliver is done here."""
        if self._pool is None and self._may_fork and len(jobs) >= _FILES_WORTH_A_PROCESS:
            self._pool = _start(self._codebase)
        futures = {}
        results = {}
        try:
            if self._pool:
                futures = {path: self._pool.submit(_do, work, jobs[path]) for path in jobs if path in self._own_files}
            for path in [*(path for path in jobs if path not in futures), *reversed(futures)]:
                is_free = path not in futures or futures[path].cancel()
                results[path] = work(self._codebase, jobs[path]) if is_free else futures[path].result()
        except (BrokenExecutor, OSError):
            results |= {path: work(self._codebase, jobs[path]) for path in jobs if path not in results}
        return results

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _start(codebase: Codebase) -> Executor | None:
    """None without a second core, or where forking is unsafe: macOS's libraries and other threads do not survive it."""
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2 or threading.active_count() > 1:
        return None
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(1, get_context("fork"), initializer=_begin, initargs=(codebase,))


def _begin(codebase: Codebase) -> None:
    global _codebase_of_worker
    _codebase_of_worker = codebase
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches both processes, and the first one answers it.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's process would wait for ever if its parent were killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(work: Callable[[Codebase, Any], _Result], job: object) -> _Result:
    return work(_codebase_of_worker, job)
