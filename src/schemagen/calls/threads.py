"""Run blocking functions in threads.

The standard executor will not do. It has as few as five threads for the whole program, so a few slow calls hold up
every other, and the interpreter waits for them before it exits.
"""

import contextvars
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

_IDLE_SECONDS = 5


class Outcome(NamedTuple):
    """What a function returned or raised. asyncio's futures give a meaning of their own to several exceptions."""

    value: Any = None
    error: BaseException | None = None

    def unwrap(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


class ThreadPool:
    """Daemon threads that start when there is work for them, and end when they have been idle for a while."""

    def __init__(self, max_threads: int) -> None:
        self._max_threads = max_threads
        self._changed = threading.Condition()
        self._jobs: deque[Callable[[], None]] = deque()
        self._threads = 0
        self._idle_threads = 0

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Outcome]:
        """Run a function with the caller's context variables."""
        future: Future[Outcome] = Future()
        job = partial(contextvars.copy_context().run, _run_job, future, partial(function, *arguments))
        with self._changed:
            if len(self._jobs) >= self._idle_threads and self._threads < self._max_threads:
                threading.Thread(target=self._work, name="schemagen", daemon=True).start()
                self._threads += 1
            self._jobs.append(job)
            self._changed.notify()
        return future

    def _work(self) -> None:
        while job := self._next_job():
            job()
            del job  # An idle thread must not keep a call's values alive.

    def _next_job(self) -> Callable[[], None] | None:
        with self._changed:
            self._idle_threads += 1
            self._changed.wait_for(lambda: self._jobs, timeout=_IDLE_SECONDS)
            self._idle_threads -= 1
            if self._jobs:
                return self._jobs.popleft()
            self._threads -= 1
            return None


def _run_job(future: Future[Outcome], function: Callable[[], Any]) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        outcome = Outcome(value=function())
    except BaseException as error:
        outcome = Outcome(error=error)
    future.set_result(outcome)
