"""The public facade."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from schemagen._util.text import did_you_mean
from schemagen.calls.settings import CallSettings, Overflow
from schemagen.calls.tool import Tool
from schemagen.docstrings.conventions import read_section_conventions
from schemagen.docstrings.vocabulary import normal_title
from schemagen.lint import parse_severities
from schemagen.members import marked_in, require_good_names, tools_of
from schemagen.model import REQUIRABLE, DefinitionError, parse_require
from schemagen.providers import checked_definitions, get_provider
from schemagen.readers.declaration import Policy, Prefixing

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from schemagen.calls.call import Call, Dispatcher
    from schemagen.calls.injection import Inject
    from schemagen.results.result import Result
    from schemagen.search import Embed, SearchIndex


class Toolset:
    """Tools that go to a model together.

    Args:
        callables: Functions, methods, partials or callable objects, marked with `@tool` or not, or another
            framework's wrappers of them. Also `Tool`s and other sets, which are not read again.
        require: The docstring parts that each tool must have: any of "summary", "use-for", "do-not-use", "args"
            and "examples". `()` accepts code as it is.
        omit: Headings whose sections are left out of descriptions, such as "Raises".
        sections: A team's own docstring sections and headings, such as `{"Permissions": {"required": True}}`.
        severity: "error" or "warning" for some rules, by name. Only errors keep a set from being built.
        errors: Exception classes whose text the model may read, each with its error code. Subclasses count.
        reraise: Exception classes that pass through to the caller.
        timeout: The seconds that an awaited call may take.
        max_result_size: The characters that a result may have.
        overflow: What the model gets for a longer result: an "error", which is the default, or with "truncate" its
            first rows or characters, and how many there were.
        coerce: Whether to undo what clients do to arguments, such as sending a number as text.

    A tool that comes from another set keeps its settings, except those of the last six that are given here.

    Raises:
        DefinitionError: Some tools are not fit to send. It lists every problem.
    """

    def __init__(
        self,
        callables: Iterable[Callable[..., Any] | object],
        *,
        require: Iterable[str] = REQUIRABLE,
        omit: Iterable[str] = (),
        sections: Mapping[str, Mapping[str, Any]] | None = None,
        severity: Mapping[str, str] | None = None,
        errors: Mapping[Any, str] | None = None,
        reraise: Iterable[type[BaseException]] | None = None,
        timeout: float | None = None,
        max_result_size: int | None = None,
        overflow: Overflow | None = None,
        coerce: bool | None = None,
    ) -> None:
        if not isinstance(callables, Iterable) or isinstance(callables, str):
            raise TypeError("Toolset takes a list of functions: write Toolset([function]) or Toolset.collect(module)")
        if isinstance(omit, str):
            raise TypeError(f"omit takes a collection of headings: write omit=[{omit!r}]")
        policy = Policy(
            require=parse_require(require),
            omit=frozenset(map(normal_title, omit)),
            sections=read_section_conventions(sections or {}),
        )
        settings = CallSettings(errors, reraise, timeout, max_result_size, coerce, overflow).checked()
        items = [each for item in callables for each in (item if isinstance(item, Toolset) else [item])]
        tools = tools_of(items, policy, settings, parse_severities(severity or {}))
        self._tools = {tool.name: tool for tool in tools}

    def _with_tools(self, tools: Iterable[Tool]) -> Self:
        """A set like this one, of tools that are known to fit together."""
        derived = copy(self)
        derived._tools = {tool.name: tool for tool in tools}
        for cached in ("_dispatcher", "_search_index"):
            vars(derived).pop(cached, None)
        return derived

    @classmethod
    def collect(
        cls,
        *modules_or_instances: object,
        require: Iterable[str] = REQUIRABLE,
        omit: Iterable[str] = (),
        sections: Mapping[str, Mapping[str, Any]] | None = None,
        severity: Mapping[str, str] | None = None,
        errors: Mapping[Any, str] | None = None,
        reraise: Iterable[type[BaseException]] | None = None,
        timeout: float | None = None,
        max_result_size: int | None = None,
        overflow: Overflow | None = None,
        coerce: bool | None = None,
    ) -> Self:
        """The marked functions of these modules and the marked methods of these instances, in source order.

        A package also gives the marked functions that it re-exports. The keywords are those of `Toolset`.

        Raises:
            ValueError: One of them holds no marked function.
        """
        return cls(
            marked_in(modules_or_instances),
            require=require,
            omit=omit,
            sections=sections,
            severity=severity,
            errors=errors,
            reraise=reraise,
            timeout=timeout,
            max_result_size=max_result_size,
            overflow=overflow,
            coerce=coerce,
        )

    def __len__(self) -> int:
        return len(self._tools)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __reversed__(self) -> Iterator[Tool]:
        return reversed(self._tools.values())

    def __contains__(self, name_or_tool: object) -> bool:
        if isinstance(name_or_tool, Tool):
            return self._tools.get(name_or_tool.name) is name_or_tool
        return isinstance(name_or_tool, str) and name_or_tool in self._tools

    def __getitem__(self, name: str) -> Tool:
        """The tool of this name. Raises `KeyError`."""
        if not isinstance(name, str):
            raise TypeError(f"a set finds a tool by its name, not by {name!r:.60}")
        if name not in self._tools:
            raise KeyError(f'there is no tool "{name}" in this set.{did_you_mean(name, self._tools)}')
        return self._tools[name]

    def __or__(self, other: Toolset) -> Self:
        """A set of the tools of both. Two tools of one name raise `DefinitionError`."""
        if not isinstance(other, Toolset):
            return NotImplemented
        tools = list(dict.fromkeys([*self, *other]))
        require_good_names(tools)
        return self._with_tools(tools)

    def only(self, *names: str) -> Self:
        """A set of the tools with these names, in this set's order. An unknown name raises `KeyError`."""
        chosen = {self[name] for name in names}
        return self._with_tools([tool for tool in self if tool in chosen])

    def prefixed(self, text: str) -> Self:
        """A set in which each name begins with `text`, also in the examples and in the tools' guidance."""
        prefixing = Prefixing(text, frozenset(self._tools))
        tools = [replace(tool, _reading=tool._reading.prefixed(prefixing)) for tool in self]
        require_good_names(tools)
        return self._with_tools(tools)

    def search(self, query: str, *, limit: int = 5, embed: Embed | None = None) -> Self:
        """The set of the tools that best fit a request, best first.

        Args:
            query: Any text, such as what the user asked for.
            limit: The most tools to return.
            embed: A function from a list of texts to their vectors. With it, tools are found by meaning too.
        """
        return self._with_tools(self._search_index.best(query, limit=limit, embed=embed))

    def definitions(
        self, provider: str, *, examples: bool = True, result_note: bool = False, defer: Iterable[str] = ()
    ) -> list[Any]:
        """Exactly what the provider's `tools` argument takes, as fresh JSON data.

        Args:
            provider: A name such as "openai", "anthropic-strict" or "gemini".
            examples: Whether to send the examples.
            result_note: Whether to tell the model to check `ok` first and to read `hint` on failure.
            defer: The names of tools to load only on demand. The provider's search tool is then added.

        Raises:
            DefinitionError: A tool, or the set, passes a limit of this provider.
            ValueError: The provider is unknown.
        """
        if isinstance(defer, str):
            raise TypeError(f"defer takes a collection of names: write defer=[{defer!r}]")
        define = partial(
            checked_definitions, provider=provider, examples=examples, result_note=result_note, defer=list(defer)
        )
        if not get_provider(provider).envelope.sends_output_schema:
            # Only a finding needs the exact places, so the whole specs are read only when there is one.
            with contextlib.suppress(DefinitionError):
                return define([tool._reading.brief_spec for tool in self])
        return define([tool._reading.spec for tool in self])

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
        if provider is not None:
            get_provider(provider)
        try:
            tool = self._tools[name]
        except (KeyError, TypeError):
            return self._dispatcher.refuse_unknown(name)
        return tool._runner.call(arguments, provider, inject)

    async def acall(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None,
        *,
        provider: str | None = None,
        inject: Mapping[str, Any] | None = None,
        concurrent: bool = True,
    ) -> Result:
        """As `call`, for async tools too. A sync tool runs in another thread, unless `concurrent` is False."""
        from schemagen.calls.injection import Request

        if provider is not None:
            get_provider(provider)
        request = Request(inject=inject, is_sent=False, use_threads=concurrent)
        return await self._dispatcher.acall(name, arguments, provider, request)

    def calls(self, provider: str, response: object) -> list[Call]:
        """Read and check the calls to plain functions in a response, an SDK object or a dict. Nothing runs.

        Raises:
            TypeError: This is a stream, a chunk of one, or not a response of this provider.
        """
        return self._dispatcher.calls(provider, response)

    def reply(self, provider: str, calls: Iterable[Call], results: Iterable[Result]) -> list[Any]:
        """The messages that carry the results to the model. There must be one result for each call, in order."""
        return self._dispatcher.reply(provider, list(calls), list(results))

    def respond(self, provider: str, response: object, *, inject: Mapping[str, Any] | None = None) -> list[Any]:
        """Run every call of a response and return the messages: `calls`, `Call.run` and `reply` in a row.

        The list is empty when the response holds no call.
        """
        return self._dispatcher.respond(provider, response, inject)

    async def arespond(
        self, provider: str, response: object, *, inject: Mapping[str, Any] | None = None, concurrent: bool = True
    ) -> list[Any]:
        """As `respond`, running the calls at once. With `concurrent=False` they run in order, in this thread."""
        return await self._dispatcher.arespond(provider, response, inject, concurrent=concurrent)

    def mcp_server(
        self, *, name: str, inject: Inject = None, version: str = "", instructions: str | None = None
    ) -> Server[Any]:
        """The official MCP SDK's low-level server for these tools. It needs the `mcp` extra.

        Args:
            name: The server's name.
            inject: Values for injected parameters, or a function of each request's context that gives them. It may
                be async, or give a context manager, which is closed after the call.
            version: The server's version.
            instructions: What a client should tell its model about the server as a whole.
        """
        from schemagen._util.extras import require_extra

        require_extra("mcp")
        from schemagen.calls.serving import build_server

        return build_server(self, name=name, inject=inject, version=version, instructions=instructions)

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from schemagen.calls.call import Dispatcher

        return Dispatcher(self)

    @cached_property
    def _search_index(self) -> SearchIndex:
        from schemagen.search import SearchIndex

        return SearchIndex(list(self))

    def __repr__(self) -> str:
        return f"Toolset([{', '.join(self._tools)}])"
