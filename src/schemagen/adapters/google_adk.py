"""Tools for Google's Agent Development Kit: `Agent(name="shop", model=model, tools=adapt(tools))`."""

import contextlib
import inspect
from collections.abc import AsyncIterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from schemagen._util.extras import importing
from schemagen.adapters._bridge import Attempt, Bridge, Conventions, Tools, bridges, copy_as, needs_approval
from schemagen.adapters._replies import error_text, reply_of
from schemagen.calls.injection import Inject
from schemagen.calls.runner import Checked
from schemagen.frameworks._objects import guards_on, own_method
from schemagen.frameworks.google_adk import FRAMEWORK
from schemagen.json_schema.walk import copy_data
from schemagen.providers import checked_definitions
from schemagen.results.media import Media
from schemagen.results.result import Result

with importing("google-adk", oldest="2.14", extra="google-adk"):
    from google.adk.events import Event, RequestInput
    from google.adk.tools.function_tool import FunctionTool
    from google.adk.tools.long_running_tool import LongRunningFunctionTool
    from google.adk.tools.tool_context import ToolContext
    from google.adk.utils.variant_utils import GoogleLLMVariant, get_google_llm_variant
    from google.genai import types


def _shown(result: Any) -> Any:
    file = result.inline_data if isinstance(result, types.Part) else None
    if file and file.data and file.mime_type:
        return Media(file.data, file.mime_type)
    return result.content if isinstance(result, Event) else result


# Its interrupts are no `Exception`, so they pass without being listed.
_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, FunctionTool),
    providers=("gemini",),
    packages=("google",),
    context_types=FRAMEWORK.injected_types,
    own_results=(types.Part, types.Content, Event, RequestInput),
    shown=_shown,
    steering_results=(Event, RequestInput),
)


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make ADK's `BaseTool`s, for `Agent(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `ToolContext` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> Any:
    stand_in = _stand_in(bridge)
    original = bridge.own or FunctionTool(stand_in)
    if bridge.own:
        bridge.take_over_conversion()  # ADK builds models, and checks nothing else.
    # An `inject` function runs after the question, so a confirmation function cannot judge what it gives.
    is_judged_blind = (
        callable(bridge.request.inject)
        and len(bridge.hidden) < len(bridge.injected)
        and "require_confirmation" in guards_on(original, FRAMEWORK)
    )
    checked_calls: WeakKeyDictionary[ToolContext, tuple[Any, Checked]] = WeakKeyDictionary()

    async def checked(args: dict[str, Any], tool_context: ToolContext) -> Checked:
        """Check a call once, so that one that nobody was asked about cannot turn valid and run."""
        if tool_context not in checked_calls or checked_calls[tool_context][0] != args:
            checked_calls[tool_context] = copy_data(args), await bridge.acheck(args)
        return checked_calls[tool_context][1]

    class Adapted(type(original)):  # type: ignore[misc]
        require_confirmation = is_judged_blind
        """Whether ADK asks the user before it runs any valid call."""

        # This is ADK's extension point, despite the underscore.
        def _get_declaration(self) -> types.FunctionDeclaration | None:
            hides = own_method(original, "_get_declaration", ["google.adk"])
            return None if hides and hides() is None else _declaration(bridge, self)

        async def check_require_confirmation(self, args: dict[str, Any], tool_context: ToolContext) -> Any:
            if bridge.attempt.context is not tool_context:  # Within `run_async` they are converted already.
                values = await checked(args, tool_context)
                if isinstance(values, Result):
                    return False
                args = _as_args(bridge, values)
            ask = super().check_require_confirmation
            given = {name: args[name] for name in args if name not in bridge.injected} if bridge.own else {}
            return self.require_confirmation or await needs_approval(lambda form: ask(args | form, tool_context), given)

        async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
            values = await checked(args, tool_context)
            del checked_calls[tool_context]
            if isinstance(values, Result):
                return _response(bridge, bridge.refuse(values))
            with bridge.making(Attempt(tool_context)) as attempt:
                response = await super().run_async(args=_as_args(bridge, values), tool_context=tool_context)
            if attempt.result and not attempt.result.ok:  # A generator may fail after it has given a result.
                return _response(bridge, attempt.result)
            return None if self.is_long_running and response == {"result": None} else response

    adapted = copy_as(original, Adapted)
    adapted.name, adapted.description, adapted.func = bridge.tool.name, bridge.tool.description, stand_in
    if title := bridge.spec.options.title:
        adapted.title = title
    adapted.custom_metadata = (adapted.custom_metadata or {}) | bridge.hints or adapted.custom_metadata
    return adapted


def _as_args(bridge: Bridge, values: dict[str, Any]) -> dict[str, Any]:
    """The values as ADK's path takes them. A plain function's travel as one, so that they may have any names."""
    if not bridge.own:
        return {"values": values}
    inject = bridge.request.inject if isinstance(bridge.request.inject, Mapping) else {}
    return values | {name: inject.get(name) for name in bridge.injected if name not in bridge.hidden}


def _stand_in(bridge: Bridge) -> Any:
    """What ADK calls in place of the function. It is a generator if the function is one."""
    function = bridge.tool.function

    def keywords_of(values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        given = dict(zip(signature.parameters, values, strict=False)) | named
        ours = [name for name in bridge.injected if name not in bridge.hidden]
        return {name: given[name] for name in given if name not in ours} if bridge.own else given["values"]

    async def call(*values: Any, **named: Any) -> Any:
        attempt = bridge.attempt
        attempt.result = await bridge.arun(keywords_of(values, named), attempt.context)
        return _response(bridge, attempt.result)

    async def generate(*values: Any, **named: Any) -> AsyncIterator[Any]:
        attempt = bridge.attempt
        context = attempt.context or named.get("tool_context")
        async with contextlib.aclosing(bridge.stream(keywords_of(values, named), context, function)) as items:
            async for item in items:
                result = item if isinstance(item, Result) else bridge.sendable_item(item)
                if not result.ok:
                    attempt.result = result
                    if attempt.context is None:  # In a live session, `run_async` has returned by now.
                        yield _response(bridge, result)
                    return
                if result.data is not None:
                    yield _response(bridge, result)

    yields = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    stand_in: Any = generate if yields else call
    signature = inspect.signature(bridge.own.func if bridge.own else lambda values, tool_context: None)
    stand_in.__signature__, stand_in.__annotations__ = signature, {}
    return stand_in


def _declaration(bridge: Bridge, tool: Any) -> types.FunctionDeclaration:
    (definition,) = copy_data(bridge.definition["functionDeclarations"])
    declaration = types.FunctionDeclaration.model_validate(definition | {"name": tool.name})
    if isinstance(tool, LongRunningFunctionTool):  # Its note keeps the model from repeating the call.
        note = LongRunningFunctionTool(lambda: None)._get_declaration()
        declaration.description = f"{declaration.description or ''}\n\n{note and note.description}".lstrip()
    # As for ADK's own tools, whose source says that only Vertex AI accepts an output schema.
    if get_google_llm_variant() is GoogleLLMVariant.VERTEX_AI:
        (listed,) = checked_definitions([bridge.spec], "mcp")
        declaration.response_json_schema = listed.get("outputSchema")
    return declaration


def _response(bridge: Bridge, result: Result) -> Any:
    if not result.ok:
        return {"error": error_text(result)}
    if bridge.is_left_to_framework(result):
        return result.data
    reply = reply_of(result, lambda media: types.Part.from_bytes(data=media.data, mime_type=media.media_type))
    output_schema = bridge.spec.output.schema
    is_object = isinstance(reply.data, dict) and (not output_schema or output_schema.get("type") == "object")
    # ADK moves these entries out of the response, into its parts.
    parts = {f"schemagen_media_{number}": part for number, part in enumerate(reply.media)}
    return (reply.data if is_object else {"result": reply.data}) | parts
