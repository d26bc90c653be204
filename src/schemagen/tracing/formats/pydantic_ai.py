"""pydantic-ai's messages, as `all_messages_json` saves them."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said, text_of

_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}


def read(message: dict[str, Any]) -> list[Event]:
    events: list[Event] = [Said("system", str(message["instructions"]))] if message.get("instructions") else []
    for part in message["parts"]:
        kind, call_id = part["part_kind"], str(part.get("tool_call_id") or "")
        if kind == "tool-call":
            events.append(Called(call_id, str(part["tool_name"]), part.get("args") or {}))
        elif kind in ("tool-return", "retry-prompt") and part.get("tool_name"):
            is_error = kind == "retry-prompt" or part.get("outcome", "success") != "success"
            events.append(Returned(call_id, part.get("content"), is_error, str(part["tool_name"])))
        elif kind in _ROLES:
            events.append(Said(_ROLES[kind], text_of(part["content"])))
    return events
