"""The three steps of a turn: read its calls, run them, and write the messages that carry their results."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any

from schemagen.calls.failures import unexpected_failure, unknown_tool
from schemagen.calls.injection import Request
from schemagen.calls.log import logged
from schemagen.calls.threads import wait_for
from schemagen.calls.tool import Tool
from schemagen.providers import Answer, RawCall, read_turn, write_results
from schemagen.results.result import INCOMPLETE_CALL, Result, failure


class Call:
    """A call that a model made. It has been checked, and has not run. `Toolset.calls` makes them.

    Attributes:
        id: The provider's id for it, if there is one.
        name: The name that the model called.
        tool: The tool of that name, or None if the set has none.
        arguments: The validated keyword arguments, as the function will get them. Empty if the call is refused.
        refusal: The result that it will give without running, or None if it can run.
    """

    def __init__(self, raw: RawCall, tool: Tool | None, checked: dict[str, Any] | Result) -> None:
        self._raw = raw
        self._run_in_turn: list[str] = []
        """The names of the calls of its turn that have run. They all share this list."""
        self.id: Any = raw.id
        self.name: str = raw.name
        self.tool = tool
        self.arguments: dict[str, Any] = {} if isinstance(checked, Result) else checked
        self.refusal = checked if isinstance(checked, Result) else None

    def run(self, *, inject: Mapping[str, Any] | None = None) -> Result:
        """Run the function and wait for it, or return the refusal. A sync function runs in this thread.

        Raises:
            TypeError: An injected value is missing. Once a call of the turn has run, this is a failure instead.
        """
        if self.tool and self.tool.is_async and not self.refusal:  # To raise would lose the turn's earlier results.
            return wait_for(self.arun(inject=inject))
        request = Request(inject=inject)
        admitted = self._admit(request)
        return admitted if isinstance(admitted, Result) else admitted._runner.run(self.arguments, request)

    async def arun(self, *, inject: Mapping[str, Any] | None = None, concurrent: bool = True) -> Result:
        """As `run`, within the tool's timeout. A sync tool runs in another thread, unless `concurrent` is False."""
        request = Request(inject=inject, use_threads=concurrent)
        admitted = self._admit(request)
        return admitted if isinstance(admitted, Result) else await admitted._runner.arun(self.arguments, request)

    def _admit(self, request: Request) -> Tool | Result:
        """The tool to run, or else the logged result that stands for running it."""
        refusal = self.refusal
        if self.tool is not None and refusal is None:
            try:
                self.tool._runner.require_ready(request, is_awaited=True)
                self._run_in_turn.append(self.name)
                return self.tool
            except TypeError as error:
                if not self._run_in_turn:
                    raise
                refusal = unexpected_failure(self.name, error)  # To raise would lose the results of those calls.
        assert refusal is not None
        return logged(self.name, refusal, perf_counter())

    def __repr__(self) -> str:
        if self.refusal is not None:
            return f"Call({self.name!r}, id={self.id!r}, refusal={self.refusal.error!r})"
        return f"Call({self.name!r}, id={self.id!r}, arguments={self.arguments!r})"


class Dispatcher:
    """Sends each call to its tool. It may be shared between threads: two that race to make a runner make equal ones."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}

    def refuse_unknown(self, name: object) -> Result:
        """Answer a call to a name that no tool has."""
        return logged(name, unknown_tool(name, self.tools), perf_counter())

    async def acall(self, name: object, arguments: Any, provider: str | None, request: Request) -> Result:
        """Check and run one call."""
        (raw,) = self._ready([RawCall(id=None, name=name, arguments=arguments)], request, is_awaited=True)
        return await self._acall(raw, provider, request)

    def calls(self, provider: str, response: object) -> list[Call]:
        calls = [self._check(raw, provider) for raw in read_turn(provider, response).calls]
        for call in calls:
            call._run_in_turn = calls[0]._run_in_turn
        return calls

    def reply(self, provider: str, calls: Sequence[Call], results: Sequence[Result]) -> list[Any]:
        """Write the messages for results that the caller hands in."""
        if len(calls) != len(results):
            raise ValueError(f"reply takes one result for each call, in order, not {len(results)} for {len(calls)}")
        sendable = []
        for call, result in zip(calls, results, strict=True):
            if not isinstance(call, Call):
                raise TypeError(f"reply takes the calls that Toolset.calls gave, not a {type(call).__name__}")
            if not isinstance(result, Result):
                raise TypeError(f"reply takes a Result for each call, not a {type(result).__name__}")
            sendable.append(call.tool._runner.made_sendable(result) if call.tool else result)
        return _messages(provider, calls, sendable)

    def respond(self, provider: str, response: object, inject: Mapping[str, Any] | None) -> list[Any]:
        raw_calls = self._ready(read_turn(provider, response).calls, Request(inject=inject), is_awaited=False)
        calls = [self._check(raw, provider) for raw in raw_calls]
        return _messages(provider, calls, [call.run(inject=inject) for call in calls])

    async def arespond(
        self, provider: str, response: object, inject: Mapping[str, Any] | None, *, concurrent: bool
    ) -> list[Any]:
        request = Request(inject=inject, use_threads=concurrent)
        raw_calls = self._ready(read_turn(provider, response).calls, request, is_awaited=True)
        if concurrent:
            # An exception is raised only when all have ended, so that none runs on unseen.
            running = [self._acall(raw, provider, request) for raw in raw_calls]
            results: list[Any] = await asyncio.gather(*running, return_exceptions=True)
            if errors := [result for result in results if isinstance(result, BaseException)]:
                raise errors[0]
        else:
            results = [await self._acall(raw, provider, request) for raw in raw_calls]
        return _messages(provider, [Call(raw, self._tool_for(raw), {}) for raw in raw_calls], results)

    def _tool_for(self, raw: RawCall) -> Tool | None:
        return self.tools.get(raw.name) if isinstance(raw.name, str) else None

    def _ready(self, raw_calls: list[RawCall], request: Request, *, is_awaited: bool) -> list[RawCall]:
        """Raise for the programmer's errors before any tool runs, so that a turn is never half done."""
        for tool in filter(None, map(self._tool_for, raw_calls)):
            tool._runner.require_ready(request, is_awaited=is_awaited)
        return raw_calls

    def _check(self, raw: RawCall, provider: str | None) -> Call:
        tool = self._tool_for(raw)
        if raw.interruption is not None:
            return Call(raw, tool, failure(INCOMPLETE_CALL, raw.interruption.hint, raw.interruption.retryable))
        if tool is None:
            return Call(raw, None, unknown_tool(raw.name, self.tools))
        return Call(raw, tool, tool._runner.check(raw.arguments, provider, Request()))

    async def _acall(self, raw: RawCall, provider: str | None, request: Request) -> Result:
        tool = self._tool_for(raw)
        if tool is None or raw.interruption is not None:
            return self._check(raw, provider).run()
        return await tool._runner.acall(raw.arguments, provider, request)


def _messages(provider: str, calls: Sequence[Call], results: Sequence[Result]) -> list[Any]:
    specs = [call.tool._reading.spec if call.tool else None for call in calls]
    return write_results(provider, list(map(Answer, [call._raw for call in calls], results, specs)))
