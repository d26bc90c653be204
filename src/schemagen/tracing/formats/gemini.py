"""Gemini's contents, as the REST API and the SDK spell them."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned, Said

_ROLES = {"model": "assistant", "system": "system"}


def read(content: dict[str, Any]) -> list[Event] | None:
    events: list[Event] = []
    for part in content["parts"]:
        if call := part.get("functionCall") or part.get("function_call"):
            events.append(Called(str(call.get("id") or ""), str(call["name"]), call.get("args") or {}))
        elif result := part.get("functionResponse") or part.get("function_response"):
            response = result.get("response") or {}
            is_error = bool(response.get("error"))
            events.append(Returned(str(result.get("id") or ""), response, is_error, str(result["name"])))
        elif part.get("text") and not part.get("thought"):
            events.append(Said(_ROLES.get(content.get("role") or "", "user"), str(part["text"])))
    return events or None
