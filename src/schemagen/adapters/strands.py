"""Tools for a Strands agent: `Agent(model=model, tools=adapt(tools))`."""

import contextlib
import inspect
from collections.abc import AsyncIterator
from functools import wraps
from typing import Any

from schemagen._util.extras import importing
from schemagen.adapters._bridge import Attempt, Bridge, Conventions, Tools, bridges, copy_as
from schemagen.adapters._replies import error_text, is_sent_as_returned, reply_of
from schemagen.calls.injection import Inject
from schemagen.json_schema.walk import is_untyped
from schemagen.providers import bedrock
from schemagen.providers._content import kind_of
from schemagen.readers.guards import has_validator
from schemagen.readers.injection import markers_of
from schemagen.results.media import Media
from schemagen.results.result import Result

with importing("strands-agents", oldest="1.30", extra="strands"):
    import strands
    from strands.interrupt import InterruptException
    from strands.tools import PythonAgentTool
    from strands.tools.decorator import DecoratedFunctionTool
    from strands.types.tools import ToolSpec, ToolUse

_CONVENTIONS = Conventions(
    is_own=lambda declared: isinstance(declared, DecoratedFunctionTool),
    providers=("bedrock", "mcp"),
    packages=("strands",),
    context_types=("ToolContext",),
    control_flow=(InterruptException,),
)
_JSON_TYPES = ("string", "number", "boolean", "object", "array", "null")


# The agent takes a list of a union, and to a type checker a list of one member is no such list.
def adapt(tools: Tools, *, inject: Inject = None) -> list[Any]:
    """Make Strands' `AgentTool`s, for `Agent(tools=...)`.

    Args:
        tools: A `Toolset`, or whatever it takes.
        inject: Values for injected parameters, or a function of each call's `invocation_state` that gives them.
    """
    return [_adapted(bridge) for bridge in bridges(tools, inject, _CONVENTIONS)]


def _adapted(bridge: Bridge) -> Any:
    # Where we convert the arguments, Strands has only the context to supply.
    no_arguments: Any = (lambda tool_context: None) if bridge.injected else (lambda: None)
    blank: Any = strands.tool(context=True)(no_arguments)
    original: Any = bridge.own or blank
    # Strands drops a validator in `Annotated`, so we convert the parameters that have one.
    validated = [slot.name for slot in bridge.tool._reading.fields if has_validator(markers_of(slot.annotation))]

    class Adapted(type(original)):  # type: ignore[misc]
        supports_hot_reload = False  # Or Strands would let a second tool of this name replace it without a word.

        async def stream(self, tool_use: ToolUse, invocation_state: dict[str, Any], **options: Any) -> Any:
            admitted = bridge.fit(tool_use.get("input"))
            checked = await bridge.acheck(tool_use.get("input")) if bridge.converts or validated else admitted
            attempt = Attempt((tool_use["toolUseId"], invocation_state), checked)
            if isinstance(checked, Result):
                refusal = _tool_result(bridge, bridge.refuse(checked), tool_use["toolUseId"])
                events = PythonAgentTool(self.tool_name, self.tool_spec, lambda _: refusal).stream(tool_use, {})
            else:
                events = super().stream({**tool_use, "input": admitted}, invocation_state, **options)
            async with contextlib.aclosing(events):
                while True:
                    try:
                        with bridge.making(attempt):
                            event: Any = await anext(events, None)
                    except Exception as raised:  # It comes from a subclass, and Strands would send its text.
                        raise RuntimeError(error_text(bridge.failure(raised, admitted))) from raised
                    if event is None:
                        return
                    if error := getattr(event, "exception", None):  # Hooks get it, and the model must not.
                        failed = attempt.result or bridge.failure(error.__cause__ or error, admitted)
                        event.tool_result["content"] = [{"text": error_text(failed)}]
                    if attempt.result is None or "tool_stream_event" not in event:  # The last item is not sent twice.
                        yield event

    adapted = copy_as(original, Adapted)
    # Only the constructor takes a function, and the validation that it needs has no public name.
    validation = (blank if bridge.converts else original)._metadata
    spec = _tool_spec(bridge, original.tool_spec)
    DecoratedFunctionTool.__init__(adapted, bridge.tool.name, spec, _stand_in(bridge, validated), validation)
    if original.is_dynamic:
        adapted.mark_dynamic()
    return adapted


def _stand_in(bridge: Bridge, validated: list[str]) -> Any:
    """What Strands calls in place of the function. It streams if the function is an async generator."""
    function = bridge.tool.function

    def keywords_of(given: dict[str, Any]) -> dict[str, Any]:
        checked: dict[str, Any] = bridge.attempt.checked
        if not bridge.converts:
            return given | {name: checked[name] for name in validated if name in checked}
        context: Any = given.get("tool_context")
        named = {name: context.agent if name == "agent" and bridge.own else context for name in bridge.request.supplied}
        return checked | named

    def finished(result: Result) -> Any:
        attempt = bridge.attempt
        attempt.result = result
        if isinstance(result.exception, Exception):
            raise result.exception
        return _tool_result(bridge, result, attempt.context[0])

    async def call(**given: Any) -> Any:
        return finished(await bridge.arun(keywords_of(given), bridge.attempt.context[1], function))

    async def generate(**given: Any) -> AsyncIterator[Any]:
        last = None
        async with contextlib.aclosing(bridge.stream(keywords_of(given), bridge.attempt.context[1], function)) as items:
            async for item in items:
                if isinstance(item, Result):
                    yield finished(bridge.sendable_item(last) if item.ok else item)
                else:
                    yield (last := item)

    return wraps(function)(generate if inspect.isasyncgenfunction(function) else call)


def _tool_result(bridge: Bridge, result: Result, call_id: str) -> Any:
    if not result.ok:
        return {"toolUseId": call_id, "status": "error", "content": [{"text": error_text(result)}]}
    is_own = _is_tool_result(result.data)
    if (is_own and not result.hint) or (bridge.own and is_sent_as_returned(result)):
        return result.data
    reply = reply_of(result, _content_block)
    bedrock.make_names_distinct(reply.media, call_id)
    status = result.data["status"] if is_own else "success"
    return {"toolUseId": call_id, "status": status, "content": [{"text": reply.text}, *reply.media]}


def _tool_spec(bridge: Bridge, given: ToolSpec) -> Any:
    defined = bridge.definition
    schema = defined["toolSpec"]["inputSchema"]["json"] if bridge.provider == "bedrock" else defined["inputSchema"]
    for parameter in filter(is_untyped, schema.get("properties", {}).values()):  # Strands would make it a string.
        parameter["anyOf"] = [{"type": name} for name in _JSON_TYPES]
    spec: Any = {**given, "name": bridge.tool.name, "description": bridge.tool.description}
    spec["inputSchema"] = {"json": schema}
    if output_schema := bridge.tool.output_schema:
        spec.setdefault("outputSchema", {"json": output_schema})
    if bridge.hints:
        spec["annotations"] = spec.get("annotations", {}) | bridge.hints
    return spec


def _is_tool_result(data: Any) -> bool:
    """Whether the tool wrote Strands' own result, which is a plain dict."""
    if not isinstance(data, dict) or not isinstance(data.get("content"), list):
        return False
    return data.get("status") in ("success", "error") and all(isinstance(block, dict) for block in data["content"])


def _content_block(media: Media) -> dict[str, Any] | None:
    """Bedrock's block for the media, except for video, which Strands does not take."""
    return None if kind_of(media) == "video" else bedrock.media_block(media)
