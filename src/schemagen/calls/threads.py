"""Run work apart from its caller: a blocking function in a thread, and an awaited call in a task of its own.

The standard executor will not do. It has as few as five threads for the whole program, so a few slow calls hold up
every other, and the interpreter waits for them before it exits.
"""

import asyncio
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from schemagen._util.limits import MAX_THREADS_PER_TOOL

_T = TypeVar("_T")
_LOOP_THREAD = "schemagen loop"
_CLEANUP_SECONDS = 1
# An event loop holds its tasks weakly, and a call that was given up on must still close what it opened.
_running: set[asyncio.Task["Outcome"]] = set()


class Outcome(NamedTuple):
    """What a function returned or raised. asyncio's futures give a meaning of their own to several exceptions."""

    value: Any = None
    error: BaseException | None = None

    def unwrap(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


class ThreadPool:
    """Daemon threads, of which one more starts whenever there is work and none is idle."""

    def __init__(self, max_threads: int) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._unstarted = threading.Semaphore(max_threads)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Outcome]:
        """Run a function with the caller's context variables."""
        future: Future[Outcome] = Future()
        if not self._idle.acquire(blocking=False) and self._unstarted.acquire(blocking=False):
            threading.Thread(target=self._work, name="schemagen", daemon=True).start()
        self._jobs.put(partial(contextvars.copy_context().run, _run_job, future, partial(function, *arguments)))
        return future

    def _work(self) -> None:
        while True:
            self._jobs.get()()
            self._idle.release()


def _run_job(future: Future[Outcome], function: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(Outcome(value=function()))
        except BaseException as error:
            future.set_result(Outcome(error=error))


async def run_in_thread(
    pool_name: str, function: Callable[..., Any], *arguments: Any, wait_if_cancelled: bool = False
) -> Any:
    """Await a blocking function.

    Args:
        pool_name: Work under one name never waits for work under another.
        function: What to run.
        *arguments: What to pass to it.
        wait_if_cancelled: Whether a first cancellation waits for its end, as the caller has lent it something.
    """
    job = _pool(pool_name, os.getpid()).submit(function, *arguments)
    finished = asyncio.wrap_future(job)
    try:
        await asyncio.wait([finished])
    except asyncio.CancelledError:
        has_begun = not job.cancel()
        task = asyncio.current_task()
        if wait_if_cancelled and has_begun and task is not None and task.cancelling() == 1:
            await asyncio.wait([finished])
        raise
    return finished.result().unwrap()


@cache
def _pool(_name: str, _process: int) -> ThreadPool:
    """The pool of a name. A forked process needs its own, since it has none of its parent's threads."""
    return ThreadPool(MAX_THREADS_PER_TOOL)


def wait_for(work: Coroutine[Any, Any, _T]) -> _T:
    """Run a coroutine from sync code."""
    loop = _background_loop(os.getpid())
    if threading.current_thread().name == _LOOP_THREAD:
        work.close()
        raise TypeError("one async tool cannot wait for another: use `await call.arun()`")
    result: _T = asyncio.run_coroutine_threadsafe(_outcome_of(lambda: work), loop).result().unwrap()
    return result


@cache
def _background_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One loop for every call, since a client that a tool keeps is bound to the loop that first used it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_LOOP_THREAD, daemon=True).start()
    return loop


async def run_isolated(work: Callable[[], Awaitable[Any]], *, timeout: float | None, can_stop: bool) -> Outcome | None:
    """Run the work and give its outcome, or None if the time ran out. Nothing that it does to its task reaches ours.

    Args:
        work: What to await. It is cancelled when the time runs out or the caller is cancelled.
        timeout: Seconds.
        can_stop: Whether cancelling ends the work, so that it is worth a short wait while it cleans up.
    """
    context = contextvars.copy_context()
    task = asyncio.create_task(_outcome_of(work), context=context)
    _running.add(task)
    task.add_done_callback(_running.discard)
    try:
        finished, _ = await asyncio.wait([task], timeout=timeout)
    finally:
        if task.cancel() and can_stop:
            await asyncio.wait([task], timeout=_CLEANUP_SECONDS)
    if not finished:
        return None
    for variable, value in context.items():  # The caller sees what the work set, as after a plain `await`.
        variable.set(value)
    if task.cancelled():
        return Outcome(error=asyncio.CancelledError("the tool cancelled its own task"))
    return task.result()


async def _outcome_of(work: Callable[[], Awaitable[Any]]) -> Outcome:
    try:
        return Outcome(value=await work())
    except BaseException as error:
        return Outcome(error=error)
