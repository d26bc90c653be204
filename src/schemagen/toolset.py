"""The public facade."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from schemagen.docstrings.vocabulary import normal_title
from schemagen.extras import require_extra
from schemagen.findings import DefinitionError
from schemagen.model import REQUIRABLE, ToolSpec, parse_require
from schemagen.readers.declaration import Policy
from schemagen.readers.live import marked_tools, read_callable
from schemagen.rules import checked_definitions, definition_errors
from schemagen.rules.completeness import MISSING_PART_RULES

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from schemagen.calls.dispatcher import Dispatcher
    from schemagen.results import Result


command_is_importing = ContextVar("command_is_importing", default=False)
"""The command then judges missing sections itself, with the project's flags, baseline and ignore comments."""


class Toolset:
    """Tools that go to a model together.

    Args:
        callables: Functions, methods, partials or callable objects, marked with `@tool` or not, or another
            framework's wrappers of them.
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
        self._callables = tuple(callables)
        self._policy = Policy(parse_require(require), frozenset(map(normal_title, omit)))
        self._specs: tuple[ToolSpec, ...] = tuple(read_callable(item, self._policy) for item in self._callables)
        waived = MISSING_PART_RULES if command_is_importing.get() else ()
        if errors := [error for error in definition_errors(self._specs) if error.rule not in waived]:
            raise DefinitionError(errors)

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
            earlier = {id(item) for item in callables}
            callables += [item for item in found if id(item) not in earlier]
        return cls(callables, require=require, omit=omit)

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
        return checked_definitions(self._specs, provider, examples=examples, result_note=result_note)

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

        return Dispatcher(self._specs)

    def __repr__(self) -> str:
        return f"Toolset([{', '.join(spec.name for spec in self._specs)}])"


def specs_of(toolset: Toolset) -> tuple[ToolSpec, ...]:
    """For the package's own jobs that are built on a toolset."""
    return toolset._specs


def members_of(toolset: Toolset) -> tuple[tuple[Any, ...], Policy]:
    """The callables and the policy that a toolset was made from, for reading them again under other settings."""
    return toolset._callables, toolset._policy
