"""What every adapter does: define a tool in a framework's dialect, and put our guards around the framework's own.

A framework's own tool is copied. We hold a call to our schema, the framework converts it and runs it with all that the
author set, and only the function is wrapped. A plain function has no such path, so we convert its arguments ourselves.
"""

import asyncio
import contextlib
import copy
import inspect
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from pydantic_core import ValidationError, to_jsonable_python

from schemagen._util.limits import MAX_HINT_CHARACTERS
from schemagen.adapters._replies import is_sent_as_returned
from schemagen.annotations.forms import is_field_info
from schemagen.annotations.names import Unknown, signature_of
from schemagen.calls.converter import refusal_of
from schemagen.calls.injection import Inject, Request
from schemagen.calls.runner import Checked, Runner
from schemagen.calls.tool import Tool
from schemagen.decorator import InjectedMarker
from schemagen.frameworks._base import is_in
from schemagen.frameworks._objects import awaited
from schemagen.model import DefinitionError
from schemagen.providers import checked_definitions
from schemagen.providers.mcp import HINT_KEYS
from schemagen.results.result import RESULT_TOO_LARGE, Result, ToolError
from schemagen.results.serialise import UnsendableResultError
from schemagen.toolset import Toolset

Tools = Toolset | Iterable[object]
"""A set, or whatever `Toolset` takes."""
_END = object()


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """What is particular to one framework's tools."""

    is_own: Callable[[Any], bool]
    """Whether what the author declared is its tool."""
    providers: tuple[str, ...] = ("mcp",)
    """Whose definitions suit it. A tool gets the first that can express it. "mcp" is plain JSON Schema."""
    packages: tuple[str, ...] = ()
    """The top-level packages that define its context types."""
    context_types: tuple[str, ...] = ()
    """The names of those types. A name is all there is of a type that is imported only for type checking."""
    context_parts: Mapping[str, Callable[[Any, Any], Any]] = field(default_factory=dict)
    """By the name of a marker, what gives a value from that marker and the context, or raises `KeyError`."""
    control_flow: tuple[type[BaseException], ...] = ()
    """The exceptions that a tool raises to steer the framework."""
    own_results: tuple[Any, ...] = ()
    """The types of result that it handles itself."""
    shown: Callable[[Any], Any] = lambda item: item
    """What the model gets of one of those, as data and `Media`."""
    steering_results: tuple[type, ...] = ()
    """Those that also tell the framework what to do, so that their text cannot go in their place."""
    is_server: bool = False

    def is_own_result(self, data: Any) -> bool:
        """Whether a tool returned one of the framework's objects, alone or in a list."""
        return any(isinstance(item, self.own_results) for item in (data if isinstance(data, list) else [data]))

    def context_parameters(self, injected: Mapping[str, tuple[Any, ...]]) -> dict[str, Callable[[Any], Any]]:
        """For each injected parameter that has a marker of the framework, the way from the context to its value."""
        suppliers = {**dict.fromkeys(self.context_types, lambda _marker, context: context), **self.context_parts}
        return {
            name: partial(suppliers[type_name], marker)
            for name, markers in injected.items()
            for marker in markers
            for type_name in self.type_names(marker)
            if type_name in suppliers
        }

    def type_names(self, marker: Any) -> list[str]:
        """The names of a marker's classes in the framework, with the nearest last."""
        if isinstance(marker, Unknown):
            return [marker.__name__.partition("[")[0].rpartition(".")[2]]
        kind = marker if isinstance(marker, type) else type(marker)
        return [base.__name__ for base in reversed(kind.__mro__) if is_in(base, self.packages)]


@dataclass
class Attempt:
    """One call on its way through the framework, which carries nothing of ours from one end to the other."""

    context: Any = None
    checked: Any = None
    result: Result | None = None
    """What came of the function, once it has been reached."""


class Bridge:
    """One tool, ready to be defined and called in one framework.

    Attributes:
        own: The framework's own tool. None for any other, which is refused if it has another framework's guards.
        converts: Whether we convert the arguments. The framework cannot where it would ask for an `Injected` one.
        hidden: The injected parameters that the framework fills.
    """

    def __init__(self, tool: Tool, inject: Inject, conventions: Conventions, *, resolved: Iterable[str] = ()) -> None:
        """`resolved` names the injected parameters of a plain function that the adapter fills by other means."""
        if len(registered := tool._registered_as) == 1 and conventions.is_own(registered[0]):
            tool = tool._as_one_of(registered)
        self.tool, self.conventions = tool, conventions
        self.spec = tool._reading.spec
        self.provider, self.definition = _first_definition(tool, conventions.providers)
        self.own: Any = tool._declared if conventions.is_own(tool._declared) else None
        self.injected = markers = tool._invocation.injected_markers
        self.hidden = [name for name in markers if InjectedMarker not in markers[name]] if self.own else list(resolved)
        self.context_parameters = conventions.context_parameters(markers)
        self.runner = Runner(tool._reading, tool._settings) if self.own else tool._runner
        self.converts = not self.own
        if self.own and len(self.hidden) < len(markers):
            self.take_over_conversion()
        self._attempt: ContextVar[Attempt] = ContextVar("attempt")
        self.request = Request(
            inject=inject,
            supplied=dict.fromkeys([*self.context_parameters, *self.hidden]),
            reraise=conventions.control_flow,
            own_result=self.own_result,
            is_served=conventions.is_server,
        )
        self.runner.require_ready(self.request, is_awaited=True)

    def __deepcopy__(self, _memo: object) -> Self:
        """Return this bridge, since a framework's copies of a tool must share the function and what is injected."""
        return self

    def take_over_conversion(self) -> None:
        """Convert the arguments of the framework's own tool here, with its validators."""
        self.runner = Runner(self.tool._reading, self.tool._settings, convert=self.tool._own_converter())
        self.converts = True

    @property
    def hints(self) -> dict[str, Any]:
        """The hints that the author gave, under MCP's names."""
        given = {key: getattr(self.tool, option) for option, key in HINT_KEYS.items()}
        return {key: hint for key, hint in given.items() if hint is not None}

    def fit(self, arguments: Any) -> Checked:
        """The arguments as JSON data that fits the plain schema, or the result that refuses them."""
        return self.runner.check(arguments, self.provider, self.request, converts=False)

    def check(self, arguments: Any) -> Checked:
        """The values that the function would get, defaults included, or the result that refuses them."""
        return self._with_defaults(self.runner.check(arguments, self.provider, self.request))

    async def acheck(self, arguments: Any) -> Checked:
        return self._with_defaults(await self.runner.acheck(arguments, self.provider, self.request))

    def _with_defaults(self, checked: Checked) -> Checked:
        if isinstance(checked, Result):
            return checked
        parameters = signature_of(self.tool.function).parameters
        left_out = [parameters[item.name] for item in self.spec.parameters if item.name in parameters.keys() - checked]
        defaults = {item.name: item.default for item in left_out if item.default is not item.empty}
        return checked | {name: default for name, default in defaults.items() if not is_field_info(default)}

    async def admit(self, arguments: Any) -> Checked:
        """What goes on into the framework's path: our values, or JSON data for it to convert."""
        return await self.acheck(arguments) if self.converts else self.fit(arguments)

    def refuse(self, refusal: Result) -> Result:
        """Log a call that does not reach the function."""
        return self.runner.run(refusal, self.request)

    def failure(self, error: BaseException, arguments: Any) -> Result:
        """The result for an exception from the framework's path, as from a validator or a dependency."""
        cause = refusal_of(error, arguments) if isinstance(error, ValidationError) else error
        return self.refuse(self.runner.failure(cause, self.request))

    @contextlib.contextmanager
    def making(self, attempt: Attempt) -> Iterator[Attempt]:
        """Let what stands in for the function find this call."""
        token = self._attempt.set(attempt)
        try:
            yield attempt
        finally:
            self._attempt.reset(token)

    @property
    def attempt(self) -> Attempt:
        return self._attempt.get(Attempt())

    def run(self, keywords: Checked, context: Any, function: Callable[..., Any] | None = None) -> Result:
        """Call the function, or this one in its place, within our guards and in this thread."""
        return self.runner.run(keywords, self._request_for(keywords, context, function))

    async def arun(self, keywords: Checked, context: Any, function: Callable[..., Any] | None = None) -> Result:
        """As `run`, within the timeout."""
        return await self.runner.arun(keywords, self._request_for(keywords, context, function))

    async def run_path(self, path: Callable[[], Any], context: Any) -> Result:
        """Await the framework's whole way to the function within our guards."""
        return await self.arun(dict.fromkeys(self.hidden), context, lambda *_values, **_keywords: path())

    async def stream(self, keywords: dict[str, Any], context: Any, generate: Callable[..., Any]) -> AsyncGenerator[Any]:
        """Run a generator within our guards, one item at a time, and end with a `Result` that says how it ended."""
        items: asyncio.Queue[Any] = asyncio.Queue()

        async def relay(*values: Any, **named: Any) -> None:
            async with contextlib.aclosing(_items_of(generate(*values, **named))) as generated:
                async for item in generated:
                    items.put_nowait(item)
                    await items.join()  # The framework acts on an event before the generator goes on.

        running = asyncio.ensure_future(self.arun(keywords, context, relay))
        running.add_done_callback(lambda _: items.put_nowait(_END))
        try:
            while (item := await items.get()) is not _END:
                yield item
                items.task_done()
            yield await running
        finally:
            running.cancel()

    def own_result(self, returned: Any) -> Result | None:
        """The result for the framework's own objects. They pass as they are, unless they are over the set's limit."""
        conventions, limit = self.conventions, self.tool._settings.max_result_size
        if not conventions.is_own_result(returned):
            return None
        whole = Result(True, self.held_to_type(returned))
        if limit is None:
            return whole
        items = returned if isinstance(returned, list) else [returned]
        try:
            shown = list(map(conventions.shown, items))
            measured = self.runner.returns.result_of(shown if items is returned else shown[0], is_sent=True)
            if measured.hint and any(isinstance(item, conventions.steering_results) for item in items):
                raise self.runner.returns.too_large(is_sent=True)
        except ToolError as error:
            is_over = error.code == RESULT_TOO_LARGE or len(error.hint) > max(limit, MAX_HINT_CHARACTERS)
            return self.runner.failure(error, self.request) if is_over else whole
        except UnsendableResultError:  # The framework may know how to write it.
            return whole
        return measured if measured.hint else whole

    def held_to_type(self, item: Any) -> Any:
        """Data within or beside the framework's own objects, with only what the return type declares."""
        if isinstance(item, list):
            return list(map(self.held_to_type, item))
        return item if self.conventions.is_own_result(item) else self.runner.returns.declared_part(item)

    def is_left_to_framework(self, result: Result) -> bool:
        """Whether the framework writes a result: one of its own objects, or what its own tool returned, unchanged."""
        return self.conventions.is_own_result(result.data) or bool(self.own and is_sent_as_returned(result))

    def sendable_item(self, item: Any) -> Result:
        """One item of a generator, held to the rules for a result."""
        if own := self.own_result(item):
            return own
        listed = self.runner.made_sendable(Result(ok=True, data=[item]))  # The return type is that of all items.
        if not listed.ok or listed.hint:
            return listed
        if listed._sendable_data() is listed.data:
            return Result(ok=True, data=listed.data[0])
        return listed if listed.media else Result(ok=True, data=listed.to_dict()["data"][0])

    def _request_for(self, keywords: Checked, context: Any, function: Callable[..., Any] | None) -> Request:
        given = {} if isinstance(keywords, Result) else keywords
        supplied = {name: given[name] for name in self.request.supplied if name in given}
        for name in self.context_parameters.keys() - supplied.keys():
            with contextlib.suppress(KeyError):  # The parameter then keeps its default.
                supplied[name] = self.context_parameters[name](context)
        return self.request._replace(context=context, supplied=supplied, function=function)


def as_toolset(tools: Tools) -> Toolset:
    return tools if isinstance(tools, Toolset) else Toolset(tools)


def bridges(tools: Tools, inject: Inject, conventions: Conventions) -> list[Bridge]:
    """A bridge for each tool. Raises `DefinitionError` for unfit tools, and `TypeError` for those that cannot run."""
    return [Bridge(tool, inject, conventions) for tool in as_toolset(tools)]


def copy_as(original: Any, subclass: type) -> Any:
    """A copy with every field of the original, known to us or not, and the methods of this subclass of its class."""
    copied = copy.copy(original)
    object.__setattr__(copied, "__class__", subclass)
    return copied


async def needs_approval(decide: Callable[[dict[str, Any]], Any], values: dict[str, Any]) -> bool:
    """Ask an author's function about a call. It may have been written for JSON data, and so compare a path with text.

    It is asked in both forms where they differ. One yes is enough, and it may fail on one of them.
    """
    data = to_jsonable_python(values, fallback=str)
    forms = [values] if data == values else [values, data]
    answers = await asyncio.gather(*(awaited(decide, form) for form in forms), return_exceptions=True)
    if isinstance(answers[0], BaseException) and isinstance(answers[-1], BaseException):
        raise answers[0]
    return any(answer for answer in answers if not isinstance(answer, BaseException))


async def _items_of(generator: Any) -> Any:
    """The items of either kind of generator. The frameworks too step through a sync one on the event loop."""
    if inspect.isasyncgen(generator):
        async with contextlib.aclosing(generator):
            async for item in generator:
                yield item
    else:
        with contextlib.closing(generator):
            for item in generator:
                yield item


def _first_definition(tool: Tool, providers: tuple[str, ...]) -> tuple[str, Any]:
    *preferred, last = providers
    for provider in preferred:
        with contextlib.suppress(DefinitionError):
            return provider, checked_definitions([tool._reading.spec], provider)[0]
    return last, checked_definitions([tool._reading.spec], last)[0]
