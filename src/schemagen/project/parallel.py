"""Share a long list of work with one forked process."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_TAKEN = 1


def map_in_parallel(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """The result for each item, in their order, on two cores where that can be done.

    This process and a copy of it each take the next item that is free, so long items are best put first. Whatever the
    copy fails to deliver is done here, so it can only save time.
    """
    results: dict[int, _Result] = {}
    if len(items) > 1 and _can_fork():
        results = _shared(work, items)
    for index, item in enumerate(items):
        if index not in results:
            results[index] = work(item)
    return [results[index] for index in range(len(items))]


def _can_fork() -> bool:
    """Whether there is a second core, and forking is safe: macOS's libraries and other threads do not survive it."""
    if sys.platform != "linux":
        return False
    return len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _shared(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> dict[int, _Result]:
    """The results that the two processes came to, by the positions of their items."""
    import mmap
    import pickle

    # A byte for each item, which both processes see. There is no lock, since at worst both do the same item.
    taken = mmap.mmap(-1, len(items))

    def free_positions() -> Iterator[int]:
        for index in range(len(items)):
            if taken[index] != _TAKEN:
                taken[index] = _TAKEN
                yield index

    reading_end, writing_end = os.pipe()
    with os.fdopen(reading_end, "rb") as incoming, os.fdopen(writing_end, "wb") as outgoing:
        try:
            process_id = os.fork()
        except OSError:
            return {}
        if process_id == 0:
            try:
                incoming.close()
                # Each result is pickled at once, so that the other process need not wait for that at the end.
                pickle.dump({index: pickle.dumps(work(items[index])) for index in free_positions()}, outgoing)
                outgoing.flush()
            finally:
                os._exit(0)  # Without flushing the buffers, or running the exit handlers, that were inherited.
        outgoing.close()
        try:
            results = {index: work(items[index]) for index in free_positions()}
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                results |= {index: pickle.loads(result) for index, result in pickle.load(incoming).items()}
            return results
        finally:
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)
