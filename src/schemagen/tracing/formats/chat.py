"""OpenAI's Chat Completions. A plain message of Responses or of Anthropic has the same form."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said, text_of

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


def read(message: dict[str, Any]) -> list[Event] | None:
    role = message["role"]
    if role == "tool":
        call_id, name = message.get("tool_call_id") or "", message.get("name") or message.get("tool_name") or ""
        return [Returned(str(call_id), message.get("content"), False, str(name))]
    if not (calls := message.get("tool_calls")):
        return [Said(_ROLES[role], text_of(message["content"]))]
    events: list[Event] = [Said("assistant", text_of(message["content"]))] if message.get("content") else []
    for call in calls:
        if function := call.get("function"):
            events.append(Called(str(call.get("id") or ""), str(function["name"]), function.get("arguments") or {}))
    return events
