"""What every adapter does: define a tool in a framework's dialect, and run its calls with the framework's context."""

import contextlib
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from schemagen.annotations.names import Unknown
from schemagen.calls.injection import Inject
from schemagen.calls.request import Request
from schemagen.calls.runner import Checked
from schemagen.calls.tool import Tool
from schemagen.decorator import InjectedMarker
from schemagen.json_schema.walk import copy_data
from schemagen.model import DefinitionError
from schemagen.providers import checked_definitions
from schemagen.providers.mcp import HINT_KEYS
from schemagen.results.result import Result
from schemagen.toolset import Toolset

MAX_CALLS_CHECKED_AHEAD = 100
"""A call that is never approved never runs, so the oldest valid ones are forgotten."""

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


class _ContextParameter(NamedTuple):
    """A parameter that the framework fills."""

    supplier: Supplier
    marker: Any


class _ValidCall(NamedTuple):
    arguments: Any
    """As the model sent them."""
    values: dict[str, Any]


class Bridge:
    """One tool, ready to be defined and called in one framework."""

    def __init__(self, tool: Tool, inject: Inject, conventions: Conventions, *, resolved: Iterable[str] = ()) -> None:
        """`resolved` names the injected parameters that the adapter fills by other means."""
        self.tool = tool
        self.provider, self.definition = _first_definition(tool, conventions.providers)
        self._context_parameters = _context_parameters(tool, conventions)
        self._refusals: dict[str, Result] = {}
        self._valid_calls: OrderedDict[str, _ValidCall] = OrderedDict()
        self._request = Request(
            inject=inject,
            supplied=dict.fromkeys([*self._context_parameters, *resolved]),
            reraise=conventions.control_flow,
            passthrough_types=conventions.own_results,
            is_served=conventions.is_server,
        )
        tool.runner.require_ready(self._request, is_awaited=True)

    def __deepcopy__(self, _memo: object) -> Self:
        """Return this bridge, since a framework's copies of a tool must share the function and what is injected."""
        return self

    @property
    def hints(self) -> dict[str, Any]:
        """The hints that the author gave, under MCP's names."""
        given = {key: getattr(self.tool, option) for option, key in HINT_KEYS.items()}
        return {key: hint for key, hint in given.items() if hint is not None}

    def request(self, context: Any) -> Request:
        """Describe one call, for which the framework has given this context."""
        supplied = {}
        for name, parameter in self._context_parameters.items():
            with contextlib.suppress(KeyError):  # The parameter then keeps its default.
                supplied[name] = parameter.supplier(context, parameter.marker)
        return self._request._replace(context=context, supplied=supplied)

    async def check(self, arguments: Any) -> Checked:
        """The function's keyword arguments, or the result that refuses the call."""
        return await self.tool.runner.acheck(arguments, self.provider, self._request)

    async def check_ahead(self, arguments: Any, call_id: str) -> Checked:
        """Check a call before it is approved, and keep the outcome for `call`, so that validators run once."""
        checked = await self.check(arguments)
        if isinstance(checked, Result):
            # If it were checked again, a validator might let it run although nobody was asked.
            self._refusals[call_id] = checked
            return checked
        self._valid_calls[call_id] = _ValidCall(copy_data(arguments), checked)
        if len(self._valid_calls) > MAX_CALLS_CHECKED_AHEAD:
            self._valid_calls.popitem(last=False)
        return checked

    async def refuses(self, arguments: Any, call_id: str) -> bool:
        """Whether a call is invalid, so that nobody need be asked to approve it."""
        return isinstance(await self.check_ahead(arguments, call_id), Result)

    async def call(self, arguments: Any, request: Request, *, call_id: str = "") -> Result:
        """Run a call. It is checked first, unless that was done ahead and no hook has changed it since."""
        valid_call = self._valid_calls.pop(call_id, None)
        checked: Checked
        if call_id in self._refusals:
            checked = self._refusals.pop(call_id)
        elif valid_call is not None and valid_call.arguments == arguments:
            checked = valid_call.values
        else:
            checked = await self.check(arguments)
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


def _context_parameters(tool: Tool, conventions: Conventions) -> dict[str, _ContextParameter]:
    assert tool.reading.invocation
    parameters = {}
    for name, markers in tool.reading.invocation.injected_markers.items():
        if name in conventions.suppliers_by_name and InjectedMarker not in markers:
            parameters[name] = _ContextParameter(conventions.suppliers_by_name[name], marker=None)
        for marker in markers:
            if supplier := _supplier_for(marker, conventions):
                parameters[name] = _ContextParameter(supplier, marker)
    return parameters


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
