"""Send each call of a turn to its tool."""

from collections.abc import Iterable, Mapping
from typing import Any

from schemagen.calls.runner import Runner, unknown_tool
from schemagen.calls.tool import Tool
from schemagen.providers import Answer, Call, get_provider
from schemagen.results import Result

_ENVELOPES = ("openai", "openai-responses", "anthropic", "gemini", "bedrock")
Inject = Mapping[str, Any] | None


class Dispatcher:
    """Safe to share between threads: two that race to build a runner build equal ones."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}

    def runner(self, name: Any) -> Runner | None:
        """The runner of the tool that a model named, if there is one."""
        if not isinstance(name, str) or name not in self.tools:
            return None
        return self.tools[name].runner

    def call(self, name: Any, arguments: Any, provider: str | None, inject: Inject) -> Result:
        if provider is not None:
            get_provider(provider)
        runner = self.runner(name)
        return runner.call(arguments, provider, inject) if runner else unknown_tool(name, self.tools)

    async def acall(self, name: Any, arguments: Any, provider: str | None, inject: Inject) -> Result:
        if provider is not None:
            get_provider(provider)
        runner = self.runner(name)
        return await runner.acall(arguments, provider, inject) if runner else unknown_tool(name, self.tools)

    def respond(self, provider: str, response: Any, inject: Inject) -> list[Any]:
        calls = self._checked_calls(provider, response, inject, synchronous=True)
        return self._messages(
            provider, calls, [self.call(call.name, call.arguments, provider, inject) for call in calls]
        )

    async def arespond(self, provider: str, response: Any, inject: Inject) -> list[Any]:
        import asyncio

        calls = self._checked_calls(provider, response, inject, synchronous=False)
        results = await asyncio.gather(*(self.acall(call.name, call.arguments, provider, inject) for call in calls))
        return self._messages(provider, calls, results)

    def _checked_calls(self, provider: str, response: Any, inject: Inject, *, synchronous: bool) -> list[Call]:
        """The programmer's errors raise before any tool runs, so that a turn is never half done."""
        if response is None or isinstance(response, str | bytes | list):
            raise TypeError(f"expected {provider}'s whole response, as an SDK object or a dict, not {response!r:.60}")
        calls = get_provider(provider).read_calls(response)
        # An empty list would end the caller's loop as if the model had finished.
        if not calls and (
            other := next((name for name in _ENVELOPES if get_provider(name).read_calls(response)), None)
        ):
            raise TypeError(f'the response holds calls in the format of "{other}", not of "{provider}"')
        for runner in filter(None, (self.runner(call.name) for call in calls)):
            runner.injected_values(inject)
            if synchronous:
                runner.refuse_if_async()
        return calls

    def _messages(self, provider: str, calls: list[Call], results: list[Result]) -> list[Any]:
        specs = [self.tools[call.name].reading.spec if self.runner(call.name) else None for call in calls]
        return get_provider(provider).write_results(list(map(Answer, calls, results, specs))) if calls else []
