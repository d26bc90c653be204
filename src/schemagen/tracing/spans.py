"""Spans as OTLP JSON, with the attributes of OpenTelemetry's GenAI conventions or of OpenInference."""

import json
from collections.abc import Iterator
from typing import Any

from schemagen.tracing.events import Called, Event, Offered, Ran, Returned, Said, Transcript, text_of
from schemagen.tracing.messages import MALFORMED, events_of

_ERROR_CODES = (2, "STATUS_CODE_ERROR")
Attributes = dict[str, Any]


def read(export: dict[str, Any]) -> Iterator[Transcript]:
    scopes = (scope for resource in export["resourceSpans"] for scope in resource.get("scopeSpans", ()))
    spans = [span for scope in scopes for span in scope.get("spans", ())]
    names = {span.get("spanId") or "no id": span.get("name") for span in spans}
    for span in sorted(spans, key=lambda span: int(span.get("startTimeUnixNano", 0))):
        try:
            events = _events_in(span, _attributes_of(span))
        except MALFORMED:  # As where an exporter cut a long attribute short.
            continue
        # MCP's client and server each have a span for one call, and ADK adds one for calls that ran together.
        is_extra = span.get("name") in (names.get(span.get("parentSpanId"), ""), "execute_tool (merged)")
        if events and not (is_extra and isinstance(events[0], Ran)):
            is_history = any(isinstance(event, Said) and event.role == "user" for event in events)
            yield Transcript(events, is_history, str(span.get("traceId")))


def _attributes_of(holder: dict[str, Any]) -> Attributes:
    return {pair["key"]: _value_of(pair.get("value", {})) for pair in holder.get("attributes", ())}


def _value_of(typed: dict[str, Any]) -> Any:
    match typed:
        case {"arrayValue": array}:
            return [_value_of(item) for item in array.get("values", ())]
        case {"kvlistValue": pairs}:
            return _attributes_of({"attributes": pairs.get("values", ())})
        case {"intValue": number}:
            return int(number)
    return next(iter(typed.values()), None)


def _data(value: Any) -> Any:
    """An attribute is structured, or else JSON text."""
    return json.loads(value) if isinstance(value, str) else value


def _events_in(span: dict[str, Any], attributes: Attributes) -> list[Event]:
    kind = attributes.get("gen_ai.operation.name") or attributes.get("openinference.span.kind")
    if kind in ("execute_tool", "TOOL"):
        return [_tool_run(span, attributes)]
    if "gen_ai.input.messages" in attributes or "gen_ai.output.messages" in attributes:
        return [] if kind == "invoke_agent" else list(_gen_ai_events(attributes))  # An agent's span repeats them.
    return list(_open_inference_events(attributes)) if attributes.get("openinference.span.kind") == "LLM" else []


def _tool_run(span: dict[str, Any], attributes: Attributes) -> Ran:
    def first(*keys: str) -> Any:
        return next((attributes[key] for key in keys if key in attributes), None)

    # ADK has keys of its own, which hold an empty object when it is told to keep no content.
    arguments, result = (attributes.get(f"gcp.vertex.agent.tool_{key}", "{}") for key in ("call_args", "response"))
    call_id = str(first("gen_ai.tool.call.id", "tool.id") or "")
    name = str(first("gen_ai.tool.name", "tool.name") or span["name"].removeprefix("execute_tool "))
    call = Called(call_id, name, first("gen_ai.tool.call.arguments", "input.value") if arguments == "{}" else arguments)
    content = first("gen_ai.tool.call.result", "output.value") if result == "{}" else result
    status = span.get("status", {})
    if status.get("code") in _ERROR_CODES or "error.type" in attributes:
        raised = (_attributes_of(event).get("exception.message") for event in span.get("events", ()))
        reason = content or next(filter(None, raised), None) or status.get("message") or first("error.type")
        return Ran(call, Returned(call_id, reason, True, name))
    # LangChain's span holds its whole message, and is OK even if that is an error.
    if isinstance(content, str) and content.startswith("{") and '"tool_call_id"' in content:
        match events_of(_data(content)):
            case [Returned() as result]:
                return Ran(call, result)
    return Ran(call, Returned(call_id, content, False, name))


def _gen_ai_events(attributes: Attributes) -> Iterator[Event]:
    if definitions := attributes.get("gen_ai.tool.definitions"):
        yield Offered(list(_data(definitions)))
    system = {"role": "system", "parts": _data(attributes.get("gen_ai.system_instructions", []))}
    sent, received = (_data(attributes.get(f"gen_ai.{side}.messages", [])) for side in ("input", "output"))
    for message in (system, *sent, *received):
        for part in message["parts"]:
            kind, call_id = part.get("type"), str(part.get("id") or "")
            if kind == "tool_call":
                yield Called(call_id, str(part["name"]), part.get("arguments") or {})
            elif kind == "tool_call_response":
                yield Returned(call_id, part.get("response", part.get("result")), False, str(part.get("name") or ""))
            elif kind == "text" and message["role"] in ("system", "user", "assistant"):
                yield Said(message["role"], text_of(part.get("content")))


def _open_inference_events(attributes: Attributes) -> Iterator[Event]:
    """OpenInference flattens messages that are nearly those of Chat Completions."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(("llm.input_messages.", "llm.output_messages.", "llm.tools.")):
            _, *steps, last = key.split(".")
            branch = tree
            for step in steps:
                branch = branch.setdefault(step, {})
            branch[last] = value
    if tools := _items(tree, "tools", "tool"):
        yield Offered([_data(tool["json_schema"]) for tool in tools])
    for message in _items(tree, "input_messages", "message") + _items(tree, "output_messages", "message"):
        texts = (part.get("text", "") for part in _items(message, "contents", "message_content"))
        content = message.get("content") or "\n".join(texts)
        role = "tool" if "tool_call_id" in message else message.get("role")
        calls = _items(message, "tool_calls", "tool_call")
        yield from events_of(message | {"role": role, "content": content, "tool_calls": calls}) or ()


def _items(branch: dict[str, Any], key: str, item_key: str) -> list[Any]:
    by_index = branch.get(key, {})
    return [by_index[index][item_key] for index in sorted(by_index, key=int)]
