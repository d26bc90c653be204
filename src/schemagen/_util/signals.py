"""Let `finally` blocks run when the process is told to end."""

import contextlib
import signal
import threading
from collections.abc import Iterator

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Terminated(BaseException):
    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@contextlib.contextmanager
def cleanup_before_termination() -> Iterator[None]:
    """On SIGTERM or SIGHUP, unwind the block as Ctrl-C would, and then end as the signal asks.

    A program that handles or ignores these signals itself keeps its own handlers.
    """
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread may set handlers.
        return
    unhandled = [number for number in _ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, _raise_terminated)
    try:
        yield
    except _Terminated as termination:
        signal.signal(termination.signal_number, signal.SIG_DFL)
        signal.raise_signal(termination.signal_number)
        raise
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _raise_terminated(signal_number: int, _frame: object) -> None:
    raise _Terminated(signal_number)
