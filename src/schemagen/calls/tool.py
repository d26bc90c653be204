"""One tool of a set, as its users see it."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from schemagen.calls.settings import CallSettings
from schemagen.json_schema.walk import copy_data
from schemagen.model import Schema
from schemagen.providers import get_provider, render_plain
from schemagen.readers.declaration import Invocation, Policy, Reading
from schemagen.readers.live import declare_callable
from schemagen.readers.live_source import function_node
from schemagen.readers.spec import read_declaration
from schemagen.readers.wrappers import unwrap
from schemagen.syntax import dotted_name, uncalled

if TYPE_CHECKING:
    from schemagen.calls.arguments import Convert
    from schemagen.calls.runner import Runner

_NO_POLICY = Policy(frozenset())
_NO_SETTINGS = CallSettings()
_LEAVING_NO_MARK = ("pydantic_ai", "mcp")


@dataclass(frozen=True, eq=False, repr=False)
class Tool:
    """One tool: its definition and its function. A `Toolset` makes them, and they never change.

    The hints `read_only`, `destructive`, `idempotent` and `open_world` are None where the author gave none.
    """

    _reading: Reading
    _declared: object = None
    """What the author gave to the `Toolset`: the function, or another framework's wrapper of it."""
    _policy: Policy = _NO_POLICY
    """What the set that first read it asked of it."""
    _settings: CallSettings = _NO_SETTINGS

    @property
    def name(self) -> str:
        return self._reading.brief_spec.name

    @property
    def description(self) -> str:
        """The text that a model receives, examples included."""
        return render_plain(self._reading.brief_spec).description

    @property
    def input_schema(self) -> Schema:
        """A copy of the JSON Schema of the arguments, before any provider's rewrites."""
        return render_plain(self._reading.brief_spec).schema

    @property
    def output_schema(self) -> Schema | None:
        """A copy of the JSON Schema of the return type, if that says anything."""
        schema: Schema | None = copy_data(self._reading.spec.output.schema)
        return schema

    @property
    def read_only(self) -> bool | None:
        return self._reading.brief_spec.options.read_only

    @property
    def destructive(self) -> bool | None:
        return self._reading.brief_spec.options.destructive

    @property
    def idempotent(self) -> bool | None:
        return self._reading.brief_spec.options.idempotent

    @property
    def open_world(self) -> bool | None:
        return self._reading.brief_spec.options.open_world

    @property
    def function(self) -> Callable[..., Any]:
        return self._invocation.function

    @property
    def is_async(self) -> bool:
        return self._invocation.is_async

    def validate(self, arguments: Mapping[str, Any] | str | None, *, provider: str | None = None) -> dict[str, Any]:
        """Check a model's arguments, and return them as the keyword arguments that the function would get.

        Args:
            arguments: A dict or JSON text.
            provider: The provider whose schema the arguments were written against.

        Raises:
            ToolError: With the code "INVALID_ARGUMENTS", and a hint for the model.
        """
        from schemagen.calls.parsing import InvalidArgumentsError
        from schemagen.results.result import INVALID_ARGUMENTS, ToolError

        if provider is not None:
            get_provider(provider)
        try:
            return self._runner.read_arguments(arguments, provider)
        except InvalidArgumentsError as error:
            raise ToolError(INVALID_ARGUMENTS, hint=str(error)) from None

    @property
    def _invocation(self) -> Invocation:
        assert self._reading.invocation
        return self._reading.invocation

    def _read_again(self, policy: Policy) -> "Tool":
        """The same tool under another policy, such as a command's."""
        if policy == self._policy:
            return self
        reading = read_declaration(declare_callable(self._declared, policy), policy)
        for prefixing in self._reading.prefixings:
            reading = reading.prefixed(prefixing)
        return replace(self, _reading=reading, _policy=policy)

    def _as_one_of(self, objects: list[Any]) -> "Tool":
        """The same tool as a framework's, if one of these objects calls its function as it would."""
        invocation = self._invocation
        own = next((each for each in objects if unwrap(each).callee == invocation.function), None)
        if own is None or invocation.framework_layer is not None:
            return self
        reading = replace(self._reading, invocation=invocation._replace(framework_layer=own))
        return replace(self, _reading=reading, _declared=own)

    @cached_property
    def _registered_as(self) -> list[Any]:
        """The tools that a decorator such as `@agent.tool` made of its function, which it returned without a mark."""
        if self._invocation.framework_layer is not None or sys.modules.keys().isdisjoint(_LEAVING_NO_MARK):
            return []
        found = unwrap(self.function)
        node = function_node(found.function)
        names = [dotted_name(uncalled(each)) for each in node.decorator_list] if node else []
        # Under whatever name, a decorator that left neither a wrapper nor our mark is there to register the function.
        has_unmarked = len(set(names) - {"staticmethod", "classmethod"}) > found.wrappers + bool(found.marker_options)
        if not (has_unmarked or any(name.endswith((".tool", ".tool_plain")) for name in {*names} - {"schemagen.tool"})):
            return []
        from schemagen.readers.guards import RunningProgram

        return RunningProgram(_LEAVING_NO_MARK).tool_objects_of(self.function)

    @cached_property
    def _runner(self) -> "Runner":
        """What validates and runs its calls. It is built at the first one."""
        from schemagen.calls.runner import Runner

        invocation = self._invocation
        if invocation.framework_layer is None and not self._registered_as:
            return Runner(self._reading, self._settings)
        from schemagen.readers.guards import RunningProgram

        refusal = RunningProgram().refusal(self.name, invocation, self._registered_as or [invocation.framework_layer])
        if self._registered_as:
            return Runner(self._reading, self._settings, refusal=refusal)
        found = unwrap(invocation.framework_layer)
        assert found.framework
        assert found.tool_object
        read, async_function = found.framework.read_result, found.tool_object.async_function
        return Runner(
            replace(self._reading, invocation=invocation._replace(function=_followed_by(read, invocation.function))),
            self._settings,
            refusal=refusal,
            convert=self._own_converter(),
            async_function=async_function and _followed_by(read, async_function),
        )

    def _own_converter(self) -> "Convert | None":
        """The way from JSON data to keyword arguments that keeps the validators of a framework's tool, if any."""
        from schemagen.calls.arguments import ArgumentReader
        from schemagen.readers.guards import own_converter

        invocation = self._invocation
        found = unwrap(invocation.framework_layer)
        has_schema = found.tool_object and found.tool_object.schema
        if not (has_schema and found.framework and found.framework.checks_signature):
            return own_converter(self.name, invocation)
        declaration = declare_callable(invocation.function, self._policy, hidden=invocation.injected)
        plain = read_declaration(declaration, self._policy)
        reader = ArgumentReader(plain.brief_spec, plain.fields, coerce=True)
        named = {parameter.key for parameter in plain.brief_spec.parameters}

        def convert(data: dict[str, Any]) -> dict[str, Any]:
            for_kwargs = {key: data[key] for key in data if key not in named}
            return for_kwargs | reader.read({key: data[key] for key in data if key in named}, None)

        return convert

    def __repr__(self) -> str:
        return f"Tool({self.name})"


def _followed_by(read: Callable[[Any], Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, sync or async, with `read` applied to its result."""

    async def finish(pending: Any) -> Any:
        return read(await pending)

    def call(*values: Any, **keywords: Any) -> Any:
        returned = function(*values, **keywords)
        return finish(returned) if inspect.isawaitable(returned) else read(returned)

    return call
