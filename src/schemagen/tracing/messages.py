"""The events in one message, in each format that logs have. A format's reader may raise at one that is malformed."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said, text_of

MALFORMED = (AttributeError, KeyError, TypeError, ValueError)
_CHAT_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_GEMINI_ROLES = {"model": "assistant", "system": "system"}
_LANGCHAIN_ROLES = {"system": "system", "human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}
_PYDANTIC_AI_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}


def events_of(message: dict[str, Any]) -> list[Event] | None:
    """What happens in a message, or None for an object that is no message."""
    try:
        if "parts" in message:
            return _pydantic_ai_events(message) if "kind" in message else _gemini_events(message)
        if "role" in message:
            return (isinstance(message.get("content"), list) and _anthropic_events(message)) or _chat_events(message)
        if "type" in message:
            return _responses_events(message) or _langchain_events(message)
    except MALFORMED:
        pass
    return None


def _chat_events(message: dict[str, Any]) -> list[Event] | None:
    """OpenAI's Chat Completions. A plain message of Responses or of Anthropic has the same form."""
    role = message["role"]
    if role == "tool":
        call_id, name = message.get("tool_call_id") or "", message.get("name") or message.get("tool_name") or ""
        return [Returned(str(call_id), message.get("content"), False, str(name))]
    if not (calls := message.get("tool_calls")):
        return [Said(_CHAT_ROLES[role], text_of(message["content"]))]
    events: list[Event] = [Said("assistant", text_of(message["content"]))] if message.get("content") else []
    for call in calls:
        if function := call.get("function"):
            events.append(Called(str(call.get("id") or ""), str(function["name"]), function.get("arguments") or {}))
    return events


def _anthropic_events(message: dict[str, Any]) -> list[Event] | None:
    """None for a message without a call or a result, which has the form of Chat Completions."""
    events: list[Event] = []
    for block in message["content"]:
        kind = block.get("type")
        if kind == "tool_use":
            events.append(Called(str(block["id"]), str(block["name"]), block.get("input") or {}))
        elif kind == "tool_result":
            is_error = bool(block.get("is_error")) or block.get("status") == "error"
            events.append(Returned(str(block["tool_use_id"]), block.get("content"), is_error))
        elif kind == "text":
            events.append(Said("user" if message["role"] == "user" else "assistant", str(block["text"])))
    return None if all(isinstance(event, Said) for event in events) else events


def _responses_events(item: dict[str, Any]) -> list[Event] | None:
    """An item of OpenAI's Responses, as the Agents SDK saves it too."""
    kind = item["type"]
    if kind == "function_call":
        return [_responses_call(item, item.get("call_id"), item.get("namespace"))]
    if kind == "function_call_output":
        return [Returned(str(item["call_id"]), item.get("output"))]
    if kind == "mcp_call":
        call, error = _responses_call(item, item["id"], item.get("server_label")), item.get("error")
        return [call, Returned(call.id, error or item.get("output"), bool(error))]
    return None


def _responses_call(item: dict[str, Any], call_id: Any, namespace: Any) -> Called:
    name = str(item["name"])
    whole_name = f"{namespace}.{name}" if namespace and namespace != name else name
    return Called(str(call_id or ""), whole_name, item.get("arguments") or {})


def _gemini_events(content: dict[str, Any]) -> list[Event] | None:
    """Gemini's contents, as the REST API and the SDK spell them."""
    events: list[Event] = []
    for part in content["parts"]:
        if call := part.get("functionCall") or part.get("function_call"):
            events.append(Called(str(call.get("id") or ""), str(call["name"]), call.get("args") or {}))
        elif result := part.get("functionResponse") or part.get("function_response"):
            response = result.get("response") or {}
            is_error = bool(response.get("error"))
            events.append(Returned(str(result.get("id") or ""), response, is_error, str(result["name"])))
        elif part.get("text") and not part.get("thought"):
            events.append(Said(_GEMINI_ROLES.get(content.get("role") or "", "user"), str(part["text"])))
    return events or None


def _langchain_events(saved: dict[str, Any]) -> list[Event] | None:
    """A message as `model_dump`, `messages_to_dict` and `dumpd` save it."""
    message = saved.get("kwargs") or saved.get("data") or saved
    kind = message.get("type") or saved["type"]
    if kind == "tool":
        is_error = message.get("status") == "error"
        return [Returned(str(message["tool_call_id"]), message["content"], is_error, str(message.get("name") or ""))]
    if kind not in _LANGCHAIN_ROLES:
        return None
    calls = [*(message.get("tool_calls") or ()), *(message.get("invalid_tool_calls") or ())]
    return [
        Said(_LANGCHAIN_ROLES[kind], text_of(message["content"])),
        *(Called(str(call.get("id") or ""), str(call["name"]), call.get("args") or {}) for call in calls),
    ]


def _pydantic_ai_events(message: dict[str, Any]) -> list[Event]:
    """A message as `all_messages_json` saves it."""
    events: list[Event] = [Said("system", str(message["instructions"]))] if message.get("instructions") else []
    for part in message["parts"]:
        kind, call_id = part["part_kind"], str(part.get("tool_call_id") or "")
        if kind == "tool-call":
            events.append(Called(call_id, str(part["tool_name"]), part.get("args") or {}))
        elif kind in ("tool-return", "retry-prompt") and part.get("tool_name"):
            is_error = kind == "retry-prompt" or part.get("outcome", "success") != "success"
            events.append(Returned(call_id, part.get("content"), is_error, str(part["tool_name"])))
        elif kind in _PYDANTIC_AI_ROLES:
            events.append(Said(_PYDANTIC_AI_ROLES[kind], text_of(part["content"])))
    return events
