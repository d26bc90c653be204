"""The Model Context Protocol, in the form that revisions 2025-11-25 and 2026-07-28 both accept."""

import logging
from collections.abc import Sequence
from typing import Any

from schemagen.json_schema.walk import copy_data
from schemagen.model import Schema, ToolSpec
from schemagen.providers._base import Answer, Call, Provider, Rendered
from schemagen.providers._messages import part, result_text
from schemagen.providers.dialects import limits
from schemagen.results import INTERNAL_ERROR, UNKNOWN_TOOL, Result, failure

INVALID_PARAMS = -32602
HINT_KEYS = {
    "read_only": "readOnlyHint",
    "destructive": "destructiveHint",
    "idempotent": "idempotentHint",
    "open_world": "openWorldHint",
}


def _define(tool: Rendered) -> dict[str, Any]:
    options = tool.spec.options
    definition = {"name": tool.spec.name} | ({"title": options.title} if options.title else {}) | tool.head()
    definition["inputSchema"] = tool.schema
    if output := _output_schema(tool.spec):
        definition["outputSchema"] = copy_data(output)
    if hints := {key: getattr(options, name) for name, key in HINT_KEYS.items() if getattr(options, name) is not None}:
        definition["annotations"] = hints
    return definition


def _output_schema(spec: ToolSpec) -> Schema | None:
    """Before 2026-07-28, structured content is always an object, so anything else is wrapped."""
    schema = spec.output.schema
    if schema is None or schema.get("type") == "object":
        return schema
    inner = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
    wrapper = {"type": "object", "properties": {"result": inner}, "required": ["result"]}
    return wrapper | ({"$defs": schema["$defs"]} if "$defs" in schema else {})


def structured_content(spec: ToolSpec | None, result: Result) -> tuple[Result, dict[str, Any] | None]:
    """The result and its structured content. One that breaks the tool's own `outputSchema` becomes a failure."""
    if spec is None or not result.ok:
        return result, None
    data = result.to_dict()["data"]
    declared = spec.output.schema
    is_object = isinstance(data, dict) if declared is None else declared.get("type") == "object"
    if declared is not None:
        from schemagen.json_schema.validation import misfits

        if faults := misfits(data, declared):
            logging.getLogger("schemagen").error("%s broke its return type: %s", spec.name, faults[0])
            hint = f"{spec.name} ran, but its result does not fit its declared type. Tell the user; do not retry."
            return failure(INTERNAL_ERROR, hint), None
    return result, data if is_object else {"result": data}


def _read_calls(request: Any) -> list[Call]:
    if part(request, "method") != "tools/call":
        return []
    params = part(request, "params")
    return [Call(part(request, "id"), part(params, "name"), part(params, "arguments"))]


def _write_results(answers: Sequence[Answer]) -> list[Any]:
    return [{"jsonrpc": "2.0", "id": answer.call.id} | _outcome(answer) for answer in answers]


def _outcome(answer: Answer) -> dict[str, Any]:
    if answer.spec is None and answer.result.error == UNKNOWN_TOOL:
        return {"error": {"code": INVALID_PARAMS, "message": answer.result.hint, "data": answer.result.to_dict()}}
    result, structured = structured_content(answer.spec, answer.result)
    content = [{"type": "text", "text": result_text(answer._replace(result=result))}]
    outcome = {"resultType": "complete", "content": content, "isError": not result.ok}
    return {"result": outcome if structured is None else outcome | {"structuredContent": structured}}


PROVIDER = Provider(
    name="mcp",
    define=_define,
    read_calls=_read_calls,
    write_results=_write_results,
    sends_output_schema=True,
    limits=(limits.tool_names(r"[A-Za-z0-9_.-]{1,128}"),),
)
