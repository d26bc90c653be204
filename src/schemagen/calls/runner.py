"""Run one tool."""

import inspect
import logging
from collections.abc import Collection, Mapping
from typing import Any

from schemagen.calls.arguments import ArgumentReader, InvalidArgumentsError
from schemagen.limits import MAX_HINT_CHARACTERS
from schemagen.readers.reading import Reading
from schemagen.results import (
    INTERNAL_ERROR,
    INVALID_ARGUMENTS,
    UNKNOWN_TOOL,
    Result,
    ToolError,
    failure,
    success,
)
from schemagen.serialise import json_data
from schemagen.text import clip, did_you_mean

_logger = logging.getLogger("schemagen")
_MAX_NAMES = 20
_COMMON_RESULTS = frozenset({str, int, dict, list, type(None)})  # Asking a class for what it lacks is slow.
# A tool that calls sys.exit(), as argparse does, has failed; it has not asked the host to stop.
_FAILURES = (Exception, SystemExit)


class Runner:
    """Validates and runs the calls of one tool."""

    def __init__(self, reading: Reading) -> None:
        assert reading.invocation
        self.spec = reading.brief_spec
        self._invocation = reading.invocation
        self._function = reading.invocation.function
        self._read = ArgumentReader(self.spec.input_schema, reading.fields).read

    def validate(self, arguments: Any, provider: str | None) -> dict[str, Any]:
        """The keyword arguments for the function. Raises `ToolError`."""
        try:
            return self._read(arguments, provider)
        except InvalidArgumentsError as error:
            raise ToolError(INVALID_ARGUMENTS, hint=clip(str(error), MAX_HINT_CHARACTERS)) from None

    def injected_values(self, inject: Mapping[str, Any] | None) -> dict[str, Any]:
        """Raises `TypeError` if one is missing, which is the programmer's error and not the model's."""
        wanted, given = self._invocation.injected, inject or {}
        if missing := [name for name, required in wanted.items() if required and name not in given]:
            example = ", ".join(f'"{name}": ...' for name in missing)
            raise TypeError(f"{self.spec.name} needs the injected {', '.join(missing)}: pass inject={{{example}}}")
        return {name: given[name] for name in wanted if name in given}

    def refuse_if_async(self) -> None:
        if self._invocation.is_async:
            raise self._async_error()

    def call(self, arguments: Any, provider: str | None, inject: Mapping[str, Any] | None) -> Result:
        invocation = self._invocation
        if invocation.is_async:
            raise self._async_error()
        outcome = self._start(arguments, provider, self.injected_values(inject) if invocation.injected else None)
        if type(outcome) is not Result:
            if inspect.iscoroutine(outcome):
                outcome.close()
            raise self._async_error()
        return outcome

    async def acall(self, arguments: Any, provider: str | None, inject: Mapping[str, Any] | None) -> Result:
        import asyncio

        injected = self.injected_values(inject)
        if self._invocation.is_async:
            outcome = self._start(arguments, provider, injected)
        else:
            outcome = await asyncio.to_thread(self._start, arguments, provider, injected)
        if type(outcome) is Result:
            return outcome
        try:
            data = await outcome
            return _checked_success(data)
        except _FAILURES as error:
            return self._failure(error)

    def _start(self, arguments: Any, provider: str | None, injected: dict[str, Any] | None) -> Any:
        """A `Result`, or the awaitable that the function returned."""
        try:
            values = self._read(arguments, provider)
            if injected:
                values.update(injected)
            if self._invocation.positional:
                leading = [values.pop(name, default) for name, default in self._invocation.positional]
                data = self._function(*leading, **values)
            else:
                data = self._function(**values)
            is_awaitable = type(data) not in _COMMON_RESULTS and hasattr(type(data), "__await__")
            return data if is_awaitable else _checked_success(data)
        except _FAILURES as error:
            return self._failure(error)

    def _failure(self, error: BaseException) -> Result:
        name = self.spec.name
        if isinstance(error, ExceptionGroup) and error.split(ToolError)[1] is None:  # As from a TaskGroup.
            return self._failure(error.exceptions[0])
        if isinstance(error, InvalidArgumentsError):
            return failure(INVALID_ARGUMENTS, clip(str(error), MAX_HINT_CHARACTERS))
        if isinstance(error, ToolError):
            return failure(str(getattr(error.code, "value", error.code)), str(error.hint), bool(error.retryable))
        # The exception's text may hold secrets, so it goes to the log alone.
        _logger.error("tool %s failed", name, exc_info=error)
        return failure(INTERNAL_ERROR, f"{name} failed unexpectedly. Do not repeat the call; tell the user.")

    def _async_error(self) -> TypeError:
        return TypeError(f"{self.spec.name} is async: use `await acall(...)` or `await arespond(...)`")


def _checked_success(data: Any) -> Result:
    if hasattr(data, "__next__"):
        data = list(data)
    json_data(data)
    return success(data)


def unknown_tool(name: Any, known: Collection[str]) -> Result:
    asked = clip(str(name), 100)
    listed = f" The tools are: {', '.join(known)}." if 0 < len(known) <= _MAX_NAMES else ""
    hint = f'There is no tool named "{asked}".{did_you_mean(asked, known)}{listed}'
    return failure(UNKNOWN_TOOL, clip(hint, MAX_HINT_CHARACTERS))
