"""Match patterns against untrusted text, within a time limit.

Python's `re` can backtrack for years on a short text, and nothing can stop it. The `regex` package reads the same
syntax, avoids most backtracking, and can be stopped.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from schemagen._util.limits import MAX_PATTERN_SECONDS

_seconds_left: ContextVar[float | None] = ContextVar("seconds_left", default=None)


class TooCostlyError(Exception):
    """A value cannot be checked within the limits. The message says so to whoever sent it."""


@contextmanager
def shared_time_limit() -> Iterator[None]:
    """Let all the matches in a block share one time limit, which each would otherwise have to itself."""
    if _seconds_left.get() is not None:
        yield
        return
    token = _seconds_left.set(MAX_PATTERN_SECONDS)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def matches(pattern: str, text: str) -> bool:
    """Whether a pattern is found in a text. One that cannot be read refuses nothing. Raises `TooCostlyError`."""
    compiled = _compile(pattern)
    if compiled is None:
        return True
    seconds_left = _seconds_left.get()
    timeout = MAX_PATTERN_SECONDS if seconds_left is None else seconds_left
    started = time.thread_time()
    try:
        if timeout <= 0:
            raise TimeoutError
        return compiled.search(text, timeout=timeout, concurrent=False) is not None
    except (TimeoutError, MemoryError):
        raise TooCostlyError(f"it takes too long to match the pattern {pattern:.200} so send shorter text.") from None
    finally:
        if seconds_left is not None:
            _seconds_left.set(seconds_left - (time.thread_time() - started))


@lru_cache(maxsize=256)
def _compile(pattern: str) -> Any:
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError):
        return None
