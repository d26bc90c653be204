"""The items of OpenAI's Responses, as the Agents SDK saves them too."""

from typing import Any

from schemagen.tracing.events import Called, Event, Returned


def read(item: dict[str, Any]) -> list[Event] | None:
    kind = item["type"]
    if kind == "function_call":
        return [_call(item, item.get("call_id"), item.get("namespace"))]
    if kind == "function_call_output":
        return [Returned(str(item["call_id"]), item.get("output"))]
    if kind == "mcp_call":
        call, error = _call(item, item["id"], item.get("server_label")), item.get("error")
        return [call, Returned(call.id, error or item.get("output"), bool(error))]
    return None


def _call(item: dict[str, Any], call_id: Any, namespace: Any) -> Called:
    name = str(item["name"])
    whole_name = f"{namespace}.{name}" if namespace and namespace != name else name
    return Called(str(call_id or ""), whole_name, item.get("arguments") or {})
