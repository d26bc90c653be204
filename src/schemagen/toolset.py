"""The public facade."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from schemagen.calls.tool import Tool
from schemagen.docstrings.vocabulary import normal_title
from schemagen.extras import require_extra
from schemagen.lint import RuleContext, error_rules, run_rules
from schemagen.model import REQUIRABLE, DefinitionError, Finding, ToolSpec, parse_require
from schemagen.providers import checked_definitions, get_provider
from schemagen.readers.declaration import Policy
from schemagen.readers.live import marked_tools
from schemagen.readers.reading import Prefixing
from schemagen.text import did_you_mean

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from schemagen.calls.dispatcher import Dispatcher
    from schemagen.results import Result


defer_missing_parts = ContextVar("defer_missing_parts", default=False)
"""Set while a command imports a module, and the one way in which that differs from running it.

A `Toolset` that raised for a missing section would end the import before the project's baseline and ignore comments
could apply, so the command judges missing sections afterwards.
"""


class Toolset:
    """Tools that go to a model together.

    Args:
        callables: Functions, methods, partials or callable objects, marked with `@tool` or not, or another
            framework's wrappers of them. Also `Tool`s and other sets, which are not read again.
        require: The docstring parts that each tool must have: any of "summary", "use-for", "do-not-use", "args"
            and "examples". `()` accepts code as it is.
        omit: Headings whose sections are left out of descriptions, such as "Raises".

    Raises:
        DefinitionError: Some tools are not fit to send. It lists every problem.
    """

    def __init__(
        self,
        callables: Iterable[Callable[..., Any] | object],
        *,
        require: Iterable[str] = REQUIRABLE,
        omit: Iterable[str] = (),
    ) -> None:
        if not isinstance(callables, Iterable) or isinstance(callables, str):
            raise TypeError("Toolset takes a list of functions: write Toolset([function]) or Toolset.collect(module)")
        if isinstance(omit, str):
            raise TypeError(f"omit takes a collection of headings: write omit=[{omit!r}]")
        policy = Policy(parse_require(require), frozenset(map(normal_title, omit)))
        self._hold([tool for item in callables for tool in _tools_of(item, policy)])

    def _hold(self, tools: Sequence[Tool]) -> None:
        """Take these tools as the set's own, or raise `DefinitionError`."""
        if _errors([tool.reading.brief_spec for tool in tools]):
            raise DefinitionError(_errors([tool.reading.spec for tool in tools]))
        self._tools = {tool.name: tool for tool in tools}
        vars(self).pop("_dispatcher", None)

    def _with_tools(self, tools: Sequence[Tool]) -> Self:
        derived = copy(self)
        derived._hold(tools)
        return derived

    @classmethod
    def collect(
        cls, *modules_or_instances: object, require: Iterable[str] = REQUIRABLE, omit: Iterable[str] = ()
    ) -> Self:
        """The marked functions of these modules and the marked methods of these instances, in source order.

        A package also gives the marked functions that it re-exports.

        Raises:
            ValueError: One of them holds no marked function.
        """
        callables: list[Any] = []
        for holder in modules_or_instances:
            found = marked_tools(holder)
            if not found:
                raise ValueError(
                    f"{holder!r:.200} holds nothing marked with @tool; collect takes modules and instances"
                )
            callables += [item for item in found if not any(item is earlier for earlier in callables)]
        return cls(callables, require=require, omit=omit)

    def __len__(self) -> int:
        return len(self._tools)

    def __bool__(self) -> bool:
        """Even an empty set is true."""
        return True

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __contains__(self, name_or_tool: object) -> bool:
        if isinstance(name_or_tool, Tool):
            return self._tools.get(name_or_tool.name) is name_or_tool
        return isinstance(name_or_tool, str) and name_or_tool in self._tools

    def __getitem__(self, name: str) -> Tool:
        """The tool of this name. Raises `KeyError`."""
        if name not in self._tools:
            raise KeyError(f'there is no tool "{name}" in this set.{did_you_mean(str(name), self._tools)}')
        return self._tools[name]

    def __or__(self, other: Toolset) -> Self:
        """A set of the tools of both. Two tools of one name raise `DefinitionError`."""
        if not isinstance(other, Toolset):
            return NotImplemented
        return self._with_tools([*self, *(tool for tool in other if tool not in self)])

    def only(self, *names: str) -> Self:
        """A set of the tools with these names, in this set's order. An unknown name raises `KeyError`."""
        chosen = {self[name] for name in names}
        return self._with_tools([tool for tool in self if tool in chosen])

    def prefixed(self, text: str) -> Self:
        """A set in which each name begins with `text`, also in the examples and in the tools' guidance."""
        prefixing = Prefixing(text, frozenset(self._tools))
        return self._with_tools([tool.prefixed(prefixing) for tool in self])

    def definitions(self, provider: str, *, examples: bool = True, result_note: bool = False) -> list[Any]:
        """Exactly what the provider's `tools` argument takes, as fresh JSON data.

        Args:
            provider: A name such as "openai", "anthropic-strict" or "gemini".
            examples: Whether to send the examples.
            result_note: Whether to tell the model to check `ok` first and to read `hint` on failure.

        Raises:
            DefinitionError: A tool, or the set, passes a limit of this provider.
            ValueError: The provider is unknown.
        """
        if not get_provider(provider).sends_output_schema:
            # Only a finding needs the exact places, so the whole specs are read only when there is one.
            with contextlib.suppress(DefinitionError):
                brief_specs = [tool.reading.brief_spec for tool in self]
                return checked_definitions(brief_specs, provider, examples=examples, result_note=result_note)
        specs = [tool.reading.spec for tool in self]
        return checked_definitions(specs, provider, examples=examples, result_note=result_note)

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None,
        *,
        provider: str | None = None,
        inject: Mapping[str, Any] | None = None,
    ) -> Result:
        """Validate a model's call, run the function and return what happened.

        Args:
            name: The tool's name.
            arguments: A dict or JSON text.
            provider: The provider whose schema the arguments were written against.
            inject: Values for injected parameters, by name. Those that a tool does not take are ignored.

        Raises:
            TypeError: The tool is async, or an injected value is missing.
        """
        return self._dispatcher.call(name, arguments, provider, inject)

    async def acall(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None,
        *,
        provider: str | None = None,
        inject: Mapping[str, Any] | None = None,
    ) -> Result:
        """As `call`, for async tools too. A sync tool runs in a thread."""
        return await self._dispatcher.acall(name, arguments, provider, inject)

    def respond(self, provider: str, response: object, *, inject: Mapping[str, Any] | None = None) -> list[Any]:
        """Run every call of a response (an SDK object or a dict), and return the messages that carry the results.

        The list is empty when the response holds no call.
        """
        return self._dispatcher.respond(provider, response, inject)

    async def arespond(self, provider: str, response: object, *, inject: Mapping[str, Any] | None = None) -> list[Any]:
        """As `respond`, running the calls concurrently. The results keep the order of the calls."""
        return await self._dispatcher.arespond(provider, response, inject)

    def mcp_server(self, *, name: str, inject: Mapping[str, Any] | None = None) -> Server[Any]:
        """The official MCP SDK's low-level server for these tools. It needs the `mcp` extra."""
        require_extra("mcp")
        from schemagen.serving import build_server

        return build_server(self._dispatcher, name, inject)

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from schemagen.calls.dispatcher import Dispatcher

        return Dispatcher(self)

    def __repr__(self) -> str:
        return f"Toolset([{', '.join(self._tools)}])"


def _tools_of(item: object, policy: Policy) -> Iterable[Tool]:
    if isinstance(item, Toolset):
        return item
    if isinstance(item, Tool):
        return [item]
    return [Tool.read(item, policy)]


def _errors(specs: Sequence[ToolSpec]) -> list[Finding]:
    """What keeps these tools from being a set, whatever the provider."""
    rules = list(error_rules().values())
    if defer_missing_parts.get():
        rules = [rule for rule in rules if rule.missing_part is None]
    return [finding for finding in run_rules(rules, RuleContext(specs)) if finding.severity == "error"]
