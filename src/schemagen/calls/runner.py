"""Check and run the calls of one tool, with its settings. Every call ends in one `Result` and one log record."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from time import perf_counter
from typing import Any

from schemagen.calls.arguments import ArgumentReader, Convert
from schemagen.calls.failures import ErrorPolicy, unexpected_failure
from schemagen.calls.function import NeedsAwaitingError, ToolFunction
from schemagen.calls.injection import Request
from schemagen.calls.log import log_interrupted_call, logged
from schemagen.calls.parsing import InvalidArgumentsError
from schemagen.calls.returns import Returns
from schemagen.calls.settings import CallSettings
from schemagen.calls.threads import run_in_thread, run_isolated
from schemagen.readers.declaration import Reading
from schemagen.results.result import INVALID_ARGUMENTS, TIMEOUT, Result, failure, success

Checked = dict[str, Any] | Result
"""The keyword arguments of a call, or the result that refuses it."""

# A tool that calls sys.exit(), as argparse does, or lets a task's cancellation escape, has only failed.
_FAILURES = (Exception, SystemExit, asyncio.CancelledError, BaseExceptionGroup)
_ALWAYS_SENDABLE = frozenset({str, float, bool, type(None)})
_DIRECT_CALL = Request(is_sent=False)


class Runner:
    """Runs one tool. `check` and `run` are the two halves of a call, so that approval can go between them.

    Args:
        reading: The tool.
        settings: How its calls are run.
        refusal: Why it must not run here. Its calls can still be checked.
        convert: A framework's own way from JSON data to keyword arguments.
        async_function: What awaited calls run in place of the tool's function.
    """

    def __init__(
        self,
        reading: Reading,
        settings: CallSettings,
        *,
        refusal: str | None = None,
        convert: Convert | None = None,
        async_function: Callable[..., Any] | None = None,
    ) -> None:
        invocation = reading.invocation
        assert invocation
        self.name = reading.brief_spec.name
        reader = ArgumentReader(
            reading.brief_spec,
            reading.fields,
            hidden_slots=reading.hidden_fields,
            coerce=bool(settings.coerce),
            convert=convert,
        )
        self.read_arguments = reader.read
        self._refusal = refusal
        # A sync tool's validators may block as it does, and no timeout can end one that blocks the event loop.
        self._checks_in_thread = reader.may_run_user_code and (not invocation.is_async or settings.timeout is not None)
        self._is_read_only = reading.brief_spec.options.read_only
        self.returns = Returns(reading, settings)
        self._function = ToolFunction(reading, self.returns, async_function)
        self._errors = ErrorPolicy(self.name, settings)
        self._timeout = settings.timeout
        self._bare_function = invocation.function
        has_own_start = refusal or invocation.is_async or invocation.injected or invocation.positional
        self._needs_preparation = bool(has_own_start or settings.max_result_size or self.returns.declared.has_writers)

    def require_ready(self, request: Request, *, is_awaited: bool) -> None:
        """Raise `TypeError` for the programmer's errors that can be seen before a call."""
        if self._refusal is not None:
            raise TypeError(self._refusal)
        if self._function.is_async and not is_awaited:
            raise self._function.async_error()
        if request.inject is None or isinstance(request.inject, Mapping):
            self._function.require_injected({**request.supplied, **(request.inject or {})})
        elif not callable(request.inject):
            raise TypeError(f"inject takes a dict of values by parameter name, not a {type(request.inject).__name__}")

    def check(self, arguments: Any, provider: str | None, request: Request, *, converts: bool = True) -> Checked:
        """Validate a model's arguments, as `ArgumentReader.read` does. Nothing is opened, run or logged."""
        try:
            return self.read_arguments(arguments, provider, converts)
        except _FAILURES as error:
            return self.failure(error, request)

    async def acheck(self, arguments: Any, provider: str | None, request: Request) -> Checked:
        """As `check`, within the tool's timeout."""
        if not self._checks_in_thread or not request.use_threads:
            return self.check(arguments, provider, request)
        work = partial(run_in_thread, f"checks of {self.name}", self.check, arguments, provider, request)
        outcome = await run_isolated(work, timeout=self._timeout, can_stop=False)
        if outcome is None:
            return failure(TIMEOUT, f"{self.name} did not run: checking its arguments took over {self._timeout:g} s.")
        checked: Checked = outcome.unwrap()
        return checked

    async def acall(self, arguments: Any, provider: str | None, request: Request) -> Result:
        """Check and run a call, within one timeout."""
        started = perf_counter()
        checked = await self.acheck(arguments, provider, request)
        return await self.arun(checked, request, seconds_spent=perf_counter() - started)

    def run(self, checked: Checked, request: Request) -> Result:
        """Run a call in this thread, or pass on its refusal."""
        started = perf_counter()
        if isinstance(checked, Result):
            return logged(self.name, checked, started)
        self.require_ready(request, is_awaited=False)
        try:
            result = self._function.call(checked, request)
        except BaseException as error:
            result = self._failure_or_raise(error, request, started)
        return logged(self.name, result, started)

    async def arun(self, checked: Checked, request: Request, *, seconds_spent: float = 0) -> Result:
        """Await a call within what is left of the tool's timeout, or pass on its refusal."""
        started = perf_counter() - seconds_spent
        if isinstance(checked, Result):
            return logged(self.name, checked, started)
        self.require_ready(request, is_awaited=True)
        work = partial(self._function.acall, checked, request)
        timeout = self._timeout and self._timeout - seconds_spent
        try:
            outcome = await run_isolated(work, timeout=timeout, can_stop=self._function.awaits)
        except asyncio.CancelledError as cancellation:
            log_interrupted_call(self.name, cancellation, started)
            raise
        if outcome is None:
            caution = "It may have done its work, or still be doing it, so check before you repeat the call."
            advice = "Ask for less, or try again later." if self._is_read_only else caution
            hint = f"{self.name} did not finish within {self._timeout:g} s. {advice}"
            return logged(self.name, failure(TIMEOUT, hint), started)
        if outcome.error is not None:
            return logged(self.name, self._failure_or_raise(outcome.error, request, started), started)
        return logged(self.name, outcome.value, started)

    def call(self, arguments: Any, provider: str | None, inject: Mapping[str, Any] | None) -> Result:
        """Check and run a call for `Toolset.call`."""
        if self._needs_preparation:
            request = Request(inject=inject, is_sent=False)
            self.require_ready(request, is_awaited=False)
            return self.run(self.check(arguments, provider, request), request)

        # The same steps, less those that this tool has no use for. They would take longer than the rest together.
        started = perf_counter()
        try:
            data = self._bare_function(**self.read_arguments(arguments, provider))
            if type(data) in _ALWAYS_SENDABLE or (type(data) is int and data.bit_length() < 64):
                result = success(data)
            else:
                result = self._function.require_finished(self._function.result_of(data, _DIRECT_CALL, ExitStack()))
        except BaseException as error:
            result = self._failure_or_raise(error, _DIRECT_CALL, started)
        return logged(self.name, result, started)

    def made_sendable(self, result: Result) -> Result:
        """Hold a result that the caller may have made or changed to the same rules as one from `run`."""
        if not result.ok:
            return result
        try:
            return self.returns.result_of(result.data, is_sent=True, hint=result.hint)
        except Exception as error:
            return self.failure(error, Request())

    def failure(self, error: BaseException, request: Request) -> Result:
        """The result that stands for an exception. One that is the caller's business is raised again."""
        if isinstance(error, InvalidArgumentsError):
            return failure(INVALID_ARGUMENTS, str(error))
        return self._errors.result_for(error, request.reraise)

    def _failure_or_raise(self, error: BaseException, request: Request, started: float) -> Result:
        """The result for an exception. One that is the caller's is logged and raised."""
        try:
            if isinstance(error, _FAILURES) and not isinstance(error, NeedsAwaitingError):
                return self.failure(error, request)
            if request.is_served:
                return unexpected_failure(self.name, error)
            raise error
        except BaseException as passing:
            log_interrupted_call(self.name, passing, started)
            raise
