"""Share a long list of work with one forked process."""

import contextlib
import mmap
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_TAKEN = 1


def map_in_parallel(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """The result for each item, in their order, on two cores where that can be done.

    This process works from the start of the list and a copy of it from the end, so neighbouring items stay together.
    Whatever the copy fails to deliver is done here, so it can only save time.
    """
    results: dict[int, _Result] = {}
    if len(items) > 1 and _can_fork():
        _share(work, items, results)
    for index, item in enumerate(items):
        if index not in results:
            results[index] = work(item)
    return [results[index] for index in range(len(items))]


def _can_fork() -> bool:
    """Whether there is a second core, and forking is safe: macOS's libraries and other threads do not survive it."""
    if sys.platform != "linux":
        return False
    return len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _share(work: Callable[[_Item], _Result], items: Sequence[_Item], results: dict[int, _Result]) -> None:
    # A byte for each item, which both processes see. There is no lock, since at worst both do the same item.
    taken = mmap.mmap(-1, len(items))
    reading_end, writing_end = os.pipe()

    def work_through(indexes: range) -> None:
        for index in indexes:
            if taken[index] == _TAKEN:
                return
            taken[index] = _TAKEN
            results[index] = work(items[index])

    def work_and_deliver(pipe: BinaryIO) -> NoReturn:
        try:
            work_through(range(len(items))[::-1])
            pickle.dump(results, pipe)
            pipe.flush()
        finally:
            os._exit(0)  # Without flushing the buffers, or running the exit handlers, that were inherited.

    with os.fdopen(reading_end, "rb") as incoming, os.fdopen(writing_end, "wb") as outgoing:
        try:
            process_id = os.fork()
        except OSError:
            return
        if process_id == 0:
            incoming.close()
            work_and_deliver(outgoing)
        outgoing.close()
        try:
            work_through(range(len(items)))
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(incoming)
        finally:
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)
