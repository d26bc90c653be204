"""Share a long list of work with one forked process."""

import contextlib
import mmap
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_NEXT_FROM_FRONT, _LAST_FROM_BACK = 0, 1


def can_fork() -> bool:
    """Whether there is a second core, and forking is safe: macOS's libraries and other threads do not survive it."""
    if sys.platform != "linux":
        return False
    return len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


class SecondProcess(Generic[_Item, _Result]):
    """A copy of this process that works through each list from its end, while this one works from its start.

    Neighbouring files thus stay in one process, which has their imports parsed already. Whatever the copy fails to
    deliver is done here, so it can only save time.
    """

    def __init__(self, work: Callable[[_Item], _Result]) -> None:
        from multiprocessing import Pipe

        self._work = work
        # How far each process has come. There is no lock, since at worst both do the item at which they meet.
        self._progress = memoryview(mmap.mmap(-1, 16)).cast("q")
        self._connection, other_end = Pipe()
        self._process_id = os.fork()
        if self._process_id == 0:
            try:
                self._connection.close()
                self._serve(other_end)
            finally:
                os._exit(0)  # Without flushing the buffers, or running the exit handlers, that were inherited.
        other_end.close()

    def map(self, items: Sequence[_Item]) -> list[_Result]:
        """The result for each item, in their order."""
        self._progress[_NEXT_FROM_FRONT], self._progress[_LAST_FROM_BACK] = 0, len(items)
        with contextlib.suppress(OSError):
            self._connection.send(items)
        results: list[_Result] = []
        while len(results) < self._progress[_LAST_FROM_BACK]:
            self._progress[_NEXT_FROM_FRONT] = len(results) + 1
            results.append(self._work(items[len(results)]))
        delivered: dict[int, _Result] = {}
        with contextlib.suppress(EOFError, OSError):
            delivered = self._connection.recv()
        for index in range(len(results), len(items)):
            if index not in delivered:
                delivered[index] = self._work(items[index])
            results.append(delivered[index])
        return results

    def close(self) -> None:
        self._connection.close()
        os.kill(self._process_id, signal.SIGKILL)
        os.waitpid(self._process_id, 0)

    def _serve(self, connection: "Connection") -> None:
        """Work until the other end is closed."""
        while True:
            items = connection.recv()
            results = {}
            for index in reversed(range(len(items))):
                if index < self._progress[_NEXT_FROM_FRONT]:
                    break
                self._progress[_LAST_FROM_BACK] = index
                results[index] = self._work(items[index])
            connection.send(results)


class Workers(Generic[_Item, _Result]):
    """Does lists of work in this process, and in a second one from the first list that is long enough to pay for it."""

    def __init__(self, work: Callable[[_Item], _Result], *, may_fork: bool) -> None:
        self._work = work
        self._may_fork = may_fork
        self._second: SecondProcess[_Item, _Result] | None = None

    def map(self, items: Sequence[_Item], *, is_long: bool) -> list[_Result]:
        if self._second is None and is_long and self._may_fork and can_fork():
            with contextlib.suppress(OSError):
                self._second = SecondProcess(self._work)
        if self._second is None:
            return list(map(self._work, items))
        return self._second.map(items)

    def close(self) -> None:
        """End the second process, if there is one."""
        if self._second:
            self._second.close()
            self._second = None
