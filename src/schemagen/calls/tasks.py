"""Await a call in a task of its own, so that nothing which it does to its task can reach the caller's."""

import asyncio
import contextvars
import os
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from schemagen._util.limits import MAX_THREADS_PER_TOOL
from schemagen.calls.threads import Outcome, ThreadPool

_CLEANUP_SECONDS = 1
# An event loop holds its tasks weakly, and a call that was given up on must still close what it opened.
_running: set[asyncio.Task[Outcome]] = set()


async def run_isolated(work: Callable[[], Awaitable[Any]], *, timeout: float | None, can_stop: bool) -> Outcome | None:
    """Run the work and give its outcome, or None if the time ran out.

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
