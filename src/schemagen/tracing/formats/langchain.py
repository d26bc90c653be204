"""LangChain's messages, as `model_dump`, `messages_to_dict` and `dumpd` save them."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said, text_of

_ROLES = {"system": "system", "human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


def read(saved: dict[str, Any]) -> list[Event] | None:
    message = saved.get("kwargs") or saved.get("data") or saved
    kind = message.get("type") or saved["type"]
    if kind == "tool":
        is_error = message.get("status") == "error"
        return [Returned(str(message["tool_call_id"]), message["content"], is_error, str(message.get("name") or ""))]
    if kind not in _ROLES:
        return None
    calls = [*(message.get("tool_calls") or ()), *(message.get("invalid_tool_calls") or ())]
    return [
        Said(_ROLES[kind], text_of(message["content"])),
        *(Called(str(call.get("id") or ""), str(call["name"]), call.get("args") or {}) for call in calls),
    ]
