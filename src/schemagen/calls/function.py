"""Call a tool's function, inside whatever `inject` opens for it. Exceptions pass through."""

import inspect
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, ExitStack
from typing import Any, NamedTuple

from schemagen.calls import injection
from schemagen.calls.injection import Request
from schemagen.calls.returns import Returns
from schemagen.calls.threads import run_in_thread
from schemagen.readers.declaration import Reading
from schemagen.results.result import Result


class NeedsAwaitingError(TypeError):
    """Something async was called without `await`, which is the programmer's error."""


class _Pending(NamedTuple):
    """An awaitable or async generator that a function returned, with what must stay open until it ends."""

    returned: Any
    resources: ExitStack


class ToolFunction:
    """A tool's function, as calls use it."""

    def __init__(self, reading: Reading, returns: Returns, async_function: Callable[..., Any] | None) -> None:
        assert reading.invocation
        self._name = reading.brief_spec.name
        self._invocation = reading.invocation
        self._returns = returns
        self._async_function = async_function
        self.is_async = reading.invocation.is_async
        self.awaits = self.is_async or async_function is not None

    def require_injected(self, inject: Mapping[str, Any]) -> None:
        """Raise `TypeError` if a value is missing, which is the programmer's error and not the model's."""
        missing = [name for name, required in self._invocation.injected.items() if required and name not in inject]
        if missing:
            example = ", ".join(f'"{name}": ...' for name in missing)
            raise TypeError(f"{self._name} needs the injected {', '.join(missing)}: pass inject={{{example}}}")

    def async_error(self) -> NeedsAwaitingError:
        return NeedsAwaitingError(f"{self._name} is async: use `await acall(...)` or `await arespond(...)`")

    def call(self, arguments: Mapping[str, Any], request: Request) -> Result:
        """Call the function in this thread."""
        source = injection.source_for(request.inject, request.context)
        if injection.needs_awaiting(source):
            _discard(source)
            raise NeedsAwaitingError(f"inject is async, so {self._name} must be awaited")
        return self.require_finished(self._start(arguments, source, request))

    def require_finished(self, outcome: Result | _Pending) -> Result:
        """Give the result back, unless the function turned out to be async."""
        if not isinstance(outcome, _Pending):
            return outcome
        with outcome.resources:
            _discard(outcome.returned)
            raise self.async_error()

    async def acall(self, arguments: Mapping[str, Any], request: Request) -> Result:
        """Await the function."""
        request = request._replace(function=request.function or self._async_function)
        async with AsyncExitStack() as resources:
            source = injection.source_for(request.inject, request.context)
            lends_resources = injection.needs_awaiting(source)
            source = await injection.enter_async(source, resources)
            if self.awaits or not request.use_threads:
                outcome = self._start(arguments, source, request)
            else:
                # A plain context manager is entered there too, since a connection may be bound to its thread.
                outcome = await run_in_thread(
                    self._name, self._start, arguments, source, request, wait_if_cancelled=lends_resources
                )
            return await self._finish(outcome, request) if isinstance(outcome, _Pending) else outcome

    def _start(self, arguments: Mapping[str, Any], source: Any, request: Request) -> Result | _Pending:
        with ExitStack() as resources:
            available = {**request.supplied, **injection.enter(source, resources)}
            self.require_injected(available)
            injected = {name: available[name] for name in self._invocation.injected if name in available}
            keywords = {**arguments, **injected}
            leading = [keywords.pop(name, default) for name, default in self._invocation.positional]
            function = request.function or self._invocation.function
            return self.result_of(function(*leading, **keywords), request, resources)

    def result_of(self, returned: Any, request: Request, resources: ExitStack) -> Result | _Pending:
        """The result for what the function returned, or a `_Pending` that takes over the resources."""
        if inspect.isawaitable(returned) or isinstance(returned, AsyncIterator):
            return _Pending(returned, resources.pop_all())
        return request.own_result(returned) or self._returns.result_of(returned, is_sent=request.is_sent)

    async def _finish(self, pending: _Pending, request: Request) -> Result:
        with pending.resources:
            returned = await pending.returned if inspect.isawaitable(pending.returned) else pending.returned
            if isinstance(returned, AsyncIterator):
                return await self._returns.gather(returned, is_sent=request.is_sent)
            return request.own_result(returned) or self._returns.result_of(returned, is_sent=request.is_sent)


def _discard(unawaited: object) -> None:
    if inspect.iscoroutine(unawaited):
        unawaited.close()
