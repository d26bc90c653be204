"""What every adapter does: define a tool in a framework's dialect, and run its calls with the framework's context."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from schemagen.annotations.names import Unknown
from schemagen.calls.injection import Inject
from schemagen.calls.request import Request
from schemagen.calls.tool import Tool
from schemagen.decorator import InjectedMarker
from schemagen.model import DefinitionError
from schemagen.providers import checked_definitions
from schemagen.providers.mcp import HINT_KEYS
from schemagen.results import Result
from schemagen.toolset import Toolset

Tools = Toolset | Iterable[object]
"""A set, or whatever `Toolset` takes."""
Supplier = Callable[[Any, Any], Any]
"""Gives a parameter's value, from the framework's context and the parameter's type or marker, or raises `KeyError`."""


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """What is particular to one framework's tools."""

    providers: tuple[str, ...] = ("mcp",)
    """Whose definitions suit it. A tool gets the first that can express it. "mcp" is plain JSON Schema."""
    packages: tuple[str, ...] = ()
    """The top-level packages that define its context types."""
    suppliers: Mapping[str, Supplier] = field(default_factory=dict)
    """By the name of a context type. A name is all there is of a type that is imported only for type checking."""
    suppliers_by_name: Mapping[str, Supplier] = field(default_factory=dict)
    """By a parameter's name, for the untyped ones that its own tool objects hide."""
    control_flow: tuple[type[BaseException], ...] = ()
    """The exceptions that a tool raises to steer the framework."""
    own_results: tuple[type, ...] = ()
    """The types of result that it handles itself."""
    is_server: bool = False


def whole_context(context: Any, _marker: Any) -> Any:
    return context


class Bridge:
    """One tool, ready to be defined and called in one framework."""

    def __init__(self, tool: Tool, inject: Inject, conventions: Conventions, *, resolved: Iterable[str] = ()) -> None:
        """`resolved` names the injected parameters that the adapter fills by other means."""
        self.tool = tool
        self.provider, self.definition = _first_definition(tool, conventions.providers)
        self._context_parameters = dict(_context_parameters(tool, conventions))
        self._refusals: dict[str, Result] = {}
        self._request = Request(
            inject=inject,
            supplied=dict.fromkeys([*self._context_parameters, *resolved]),
            reraise=conventions.control_flow,
            untouched=conventions.own_results,
            is_served=conventions.is_server,
        )
        tool.runner.require_ready(self._request, is_awaited=True)

    def __deepcopy__(self, _memo: object) -> Self:
        """Frameworks copy their tools, and the copies must share the function and what is injected."""
        return self

    @property
    def hints(self) -> dict[str, Any]:
        """The hints that the author gave, under MCP's names."""
        given = {key: getattr(self.tool, option) for option, key in HINT_KEYS.items()}
        return {key: hint for key, hint in given.items() if hint is not None}

    def request(self, context: Any) -> Request:
        """Describe one call, for which the framework has given this context."""
        supplied = {}
        for name, supply in self._context_parameters.items():
            with contextlib.suppress(KeyError):  # The parameter then keeps its default.
                supplied[name] = supply(context)
        return self._request._replace(context=context, supplied=supplied)

    async def check(self, arguments: Any) -> dict[str, Any] | Result:
        """The function's keyword arguments, or the result that refuses the call."""
        return await self.tool.runner.acheck(arguments, self.provider, self._request)

    async def refuses(self, arguments: Any, call_id: str) -> bool:
        """Whether a call is invalid, so that nobody need be asked to approve it.

        The refusal is kept for `call`. A validator might answer otherwise then, and let the call run unapproved.
        """
        checked = await self.check(arguments)
        if not isinstance(checked, Result):
            return False
        self._refusals[call_id] = checked
        return True

    async def call(self, arguments: Any, request: Request, *, call_id: str = "") -> Result:
        """Validate a call and run it."""
        checked = self._refusals.pop(call_id, None) or await self.check(arguments)
        return await self.tool.runner.arun(checked, request)


def bridges(tools: Tools, inject: Inject, conventions: Conventions) -> list[Bridge]:
    """A bridge for each tool. Raises `DefinitionError` for unfit tools, and `TypeError` if `inject` lacks a value."""
    return [Bridge(tool, inject, conventions) for tool in as_toolset(tools)]


def as_toolset(tools: Tools) -> Toolset:
    if isinstance(tools, Toolset):
        return tools
    return Toolset(tools)


def settings_of(original: object, *names: str) -> dict[str, Any]:
    """The named attributes that are set on a framework's own tool, which its replacement must keep."""
    values = {name: getattr(original, name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def _first_definition(tool: Tool, providers: tuple[str, ...]) -> tuple[str, Any]:
    *preferred, last = providers
    for provider in preferred:
        with contextlib.suppress(DefinitionError):
            return provider, checked_definitions([tool.reading.spec], provider)[0]
    return last, checked_definitions([tool.reading.spec], last)[0]


def _context_parameters(tool: Tool, conventions: Conventions) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    """Each parameter that the framework fills, with a function from the context to its value."""
    assert tool.reading.invocation
    for parameter, markers in tool.reading.invocation.injected_markers.items():
        if parameter in conventions.suppliers_by_name and InjectedMarker not in markers:
            yield parameter, _with_marker(conventions.suppliers_by_name[parameter], None)
        for marker in markers:
            if supplier := _supplier_for(marker, conventions):
                yield parameter, _with_marker(supplier, marker)


def _with_marker(supplier: Supplier, marker: Any) -> Callable[[Any], Any]:
    return lambda context: supplier(context, marker)


def _supplier_for(marker: Any, conventions: Conventions) -> Supplier | None:
    if isinstance(marker, Unknown):
        return conventions.suppliers.get(marker.__name__.partition("[")[0].rpartition(".")[2])
    kind = marker
    if not isinstance(marker, type):
        kind = type(marker)
    for base in kind.__mro__:
        if base.__module__.partition(".")[0] in conventions.packages and base.__name__ in conventions.suppliers:
            return conventions.suppliers[base.__name__]
    return None
