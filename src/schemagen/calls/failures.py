"""Decide what an exception from a tool means: a failure to tell the model, a fault, or the caller's business."""

from collections.abc import Collection
from typing import Any

from schemagen._util.limits import MAX_HINT_CHARACTERS, MAX_RESULT_CHARACTERS
from schemagen._util.text import clip, did_you_mean
from schemagen.calls.settings import CallSettings, ExceptionTypes
from schemagen.results.result import INTERNAL_ERROR, TOOL_ERROR, UNKNOWN_TOOL, Result, ToolError, failure
from schemagen.results.serialise import UnsendableResultError

_MAX_LISTED_TOOLS = 20
# The exceptions whose text a framework shows to the model, by package and name, so that none is imported.
_FRAMEWORK_ERRORS = {
    "anthropic": {"ToolError"},
    "fastmcp": {"ToolError"},
    "langchain_core": {"ToolException"},
    "mcp": {"ToolError"},
    "pydantic_ai": {"ModelRetry", "ToolFailed"},
}


class ErrorPolicy:
    """Turns the exceptions of one tool into results, as its `errors` and `reraise` settings say."""

    def __init__(self, tool_name: str, settings: CallSettings) -> None:
        self._tool_name = tool_name
        self._codes = settings.errors or {}
        self._reraised = tuple(settings.reraise or ())
        self._max_hint_size = settings.max_result_size or MAX_RESULT_CHARACTERS

    def result_for(self, error: BaseException, also_reraised: ExceptionTypes) -> Result:
        """The failure that stands for an exception. One that is the caller's business is raised again."""
        if isinstance(error, UnsendableResultError):
            hint = f"{self._tool_name} ran, but its result cannot be sent. Tell the user; do not retry."
            return failure(INTERNAL_ERROR, hint, exception=error.__cause__)
        causes = _ungrouped(error)
        for cause in causes:
            if isinstance(cause, also_reraised) or self._nearest_known_class(cause) in self._reraised:
                raise cause
        if all(map(self._nearest_known_class, causes)):
            return self._expected_failure(causes[0])
        return unexpected_failure(self._tool_name, error)

    def _nearest_known_class(self, error: BaseException) -> type | None:
        for kind in type(error).__mro__:
            is_frameworks = kind.__name__ in _FRAMEWORK_ERRORS.get(kind.__module__.partition(".")[0], ())
            if kind in self._reraised or kind in self._codes or kind is ToolError or is_frameworks:
                return kind
        return None

    def _expected_failure(self, error: BaseException) -> Result:
        kind: Any = self._nearest_known_class(error)
        code = self._codes.get(kind, TOOL_ERROR)
        if isinstance(error, ToolError):
            code, hint, retryable = error.code, str(error.hint), bool(error.retryable)
        else:
            hint, retryable = _text_of(error), False
        hint = clip(hint, max(self._max_hint_size, MAX_HINT_CHARACTERS))
        return failure(str(getattr(code, "value", code)), hint, retryable, exception=error)


def _ungrouped(error: BaseException) -> list[BaseException]:
    """The exceptions in a group, as from a `TaskGroup`, or else the exception itself."""
    if not isinstance(error, BaseExceptionGroup):
        return [error]
    return [cause for member in error.exceptions for cause in _ungrouped(member)]


def _text_of(error: BaseException) -> str:
    try:
        return str(error) or type(error).__name__
    except Exception:  # Its `__str__` is the user's code.
        return type(error).__name__


def unexpected_failure(tool_name: str, error: BaseException) -> Result:
    """The result for an exception that nobody planned for. Its text may hold secrets, so the model does not get it."""
    hint = f"{tool_name} failed unexpectedly. Do not repeat the call; tell the user."
    return failure(INTERNAL_ERROR, hint, exception=error)


def unknown_tool(name: object, known: Collection[str]) -> Result:
    """The result of calling a name that no tool has."""
    asked = clip(str(name), 100)
    hint = f'There is no tool named "{asked}".{did_you_mean(asked, known)}'
    if 0 < len(known) <= _MAX_LISTED_TOOLS:
        hint += f" The tools are: {', '.join(known)}."
    return failure(UNKNOWN_TOOL, clip(hint, MAX_HINT_CHARACTERS))
