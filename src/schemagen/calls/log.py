"""The one log record of each call."""

import logging
from time import perf_counter

from schemagen._util.text import clip, printable
from schemagen.results.result import INTERNAL_ERROR, Result

logger = logging.getLogger("schemagen")


def logged(tool_name: object, result: Result, started: float) -> Result:
    """Log a call without its arguments: at ERROR with the traceback if the tool is at fault, else at INFO."""
    if result.error == INTERNAL_ERROR:
        _log(logging.ERROR, tool_name, INTERNAL_ERROR, started, result.exception)
    elif logger.isEnabledFor(logging.INFO):
        _log(logging.INFO, tool_name, result.error or "ok", started)
    return result


def log_interrupted_call(tool_name: str, error: BaseException, started: float) -> None:
    """Log a call that ended in an exception for the caller, such as its own cancellation."""
    _log(logging.INFO, tool_name, type(error).__name__, started)


def _log(level: int, tool_name: object, outcome: str, started: float, error: BaseException | None = None) -> None:
    seconds = perf_counter() - started
    name = printable(clip(str(tool_name), 128))  # The name of an unknown tool is the model's text.
    fields = {"tool": name, "outcome": outcome, "seconds": seconds}
    logger.log(level, "tool %s: %s in %.1f ms", name, outcome, seconds * 1000, exc_info=error, extra=fields)
