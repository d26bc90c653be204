"""Anthropic's Messages."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said


def read(message: dict[str, Any]) -> list[Event] | None:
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
