"""The one log record of each call."""

import logging

from schemagen._util.text import clip, printable
from schemagen.results.result import INTERNAL_ERROR, Result

logger = logging.getLogger("schemagen")


def log_call(tool_name: object, result: Result, seconds: float) -> None:
    """Log a call without its arguments: at ERROR with the traceback if the tool is at fault, else at INFO."""
    if result.error == INTERNAL_ERROR:
        _log(logging.ERROR, tool_name, INTERNAL_ERROR, seconds, result.exception)
    elif logger.isEnabledFor(logging.INFO):
        _log(logging.INFO, tool_name, result.error or "ok", seconds)


def log_interrupted_call(tool_name: str, error: BaseException, seconds: float) -> None:
    """Log a call that ended in an exception for the caller, such as its own cancellation."""
    _log(logging.INFO, tool_name, type(error).__name__, seconds)


def _log(level: int, tool_name: object, outcome: str, seconds: float, error: BaseException | None = None) -> None:
    name = printable(clip(str(tool_name), 128))  # The name of an unknown tool is the model's text.
    fields = {"tool": name, "outcome": outcome, "seconds": seconds}
    logger.log(level, "tool %s: %s in %.1f ms", name, outcome, seconds * 1000, exc_info=error, extra=fields)
