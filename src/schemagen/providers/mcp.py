"""The Model Context Protocol, in the form that revisions 2025-11-25 and 2026-07-28 both accept."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from schemagen._util.text import to_json
from schemagen.json_schema.canonical import in_order
from schemagen.json_schema.walk import JsonPath, copy_data, nodes_with_paths, property_at, transform, without
from schemagen.model import Schema, ToolSpec
from schemagen.providers._base import Definition, Envelope, Layout, Provider
from schemagen.providers._content import Block, content_of, file_name, kind_of
from schemagen.providers._messages import Answer, RawCall, Turn, has_part, part
from schemagen.providers.dialects import checks, limits
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Rendered
from schemagen.results.media import Media
from schemagen.results.result import INTERNAL_ERROR, RESULT_TOO_LARGE, UNKNOWN_TOOL, Result, failure

INVALID_PARAMS = -32602
HINT_KEYS = {
    "read_only": "readOnlyHint",
    "destructive": "destructiveHint",
    "idempotent": "idempotentHint",
    "open_world": "openWorldHint",
}
HINT_DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
"""What a client assumes of a tool that gives no hint, which is also the more dangerous reading."""
_HEADER_KEYWORD = "x-mcp-header"
_HEADER_NAME = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


def _define(tool: Rendered) -> Definition:
    options = tool.spec.options
    definition: Definition = {"name": tool.spec.name}
    if options.title:
        definition["title"] = options.title
    definition |= tool.head()
    definition["inputSchema"] = tool.schema
    if output := _output_schema(tool.spec):
        definition["outputSchema"] = copy_data(output)
    for option, key in HINT_KEYS.items():
        if getattr(options, option) is not None:
            definition.setdefault("annotations", {})[key] = getattr(options, option)
    return definition


def _output_schema(spec: ToolSpec) -> Schema | None:
    """The schema of structured content. Before 2026-07-28 that is always an object, so anything else is wrapped."""
    schema = spec.output.schema
    if schema is None or schema.get("type") == "object":
        return schema
    wrapper = {"type": "object", "properties": {"result": without(schema, "$defs")}, "required": ["result"]}
    return wrapper | {"$defs": schema["$defs"]} if "$defs" in schema else wrapper


def _claims(entry: Definition) -> bool:
    # Bedrock has this key too, with the schema under `json`.
    return "inputSchema" in entry and not has_part(entry["inputSchema"], "json")


def _stated_options(definition: Definition) -> dict[str, Any]:
    annotations = definition.get("annotations")
    options: dict[str, Any] = {}
    if isinstance(title := part(definition, "title") or part(annotations or {}, "title"), str):
        options["title"] = title
    for option, key in HINT_KEYS.items():
        if isinstance(hint := part(annotations, key, f"{option}_hint"), bool):
            options[option] = hint
    return options


def call_result(spec: ToolSpec | None, result: Result, *, bare_text: bool = False) -> dict[str, Any]:
    """The `result` of a `tools/call` request, as JSON data.

    Args:
        spec: The tool that was called.
        result: What came of the call, as `held_to_output_schema` gives it.
        bare_text: Whether a success's text repeats the structured content, as the protocol advises for a server.
            Otherwise it is the `{"ok": ...}` object that every other provider gets.
    """
    content = content_of(result, _media_block)
    texts, structured = [content.text], {}
    if spec is not None and result.ok:
        data, declared = content.data["data"], spec.output.schema
        is_object = isinstance(data, dict) and (declared is None or declared.get("type") == "object")
        structured["structuredContent"] = data if is_object else {"result": data}  # As `_output_schema` wraps it.
        if bare_text:
            texts = [to_json(structured["structuredContent"]), *filter(None, [result.hint])]
    blocks = [{"type": "text", "text": text} for text in texts] + content.blocks
    return {"resultType": "complete", "content": blocks, "isError": not result.ok} | structured


def held_to_output_schema(spec: ToolSpec | None, result: Result) -> Result:
    """The result, or a failure if a client would reject its data. The reason is logged for the programmer."""
    if spec is None or spec.output.schema is None or not result.ok:
        return result
    import logging

    from schemagen.json_schema.validation import early_misfit

    data = result.to_dict()["data"]
    misfit = early_misfit(data, spec.output.schema)
    if misfit is None:
        return result
    if result.hint:
        return failure(RESULT_TOO_LARGE, f"{spec.name} ran, but its result is too long, and its type allows no cut.")
    logging.getLogger("schemagen").error("%s broke its return type: %s", spec.name, misfit)
    for step in misfit.path:
        data = data.get(step, ...) if isinstance(data, dict) else data[step]
    cause = f" {misfit} JSON has null in place of NaN and infinity." if data is None else ""
    hint = f"{spec.name} ran, but its result does not fit its declared type.{cause} Tell the user; do not retry."
    return failure(INTERNAL_ERROR, hint)


def _media_block(media: Media) -> Block:
    if kind_of(media) in ("image", "audio"):
        return {"type": kind_of(media), "data": media.to_base64(), "mimeType": media.media_type}
    from urllib.parse import quote

    uri = f"attachment:///{quote(file_name(media), errors='replace')}"
    resource = {"uri": uri, "mimeType": media.media_type}
    if kind_of(media) == "text":  # Clients do not show a blob to the model.
        with contextlib.suppress(UnicodeDecodeError):
            return {"type": "resource", "resource": resource | {"text": media.data.decode()}}
    return {"type": "resource", "resource": resource | {"blob": media.to_base64()}}


def _read_turn(request: Any) -> Turn | None:
    if not has_part(request, "method", "jsonrpc"):
        return None
    if part(request, "method") != "tools/call":
        return Turn([])
    params = part(request, "params")
    return Turn([RawCall(id=part(request, "id"), name=part(params, "name"), arguments=part(params, "arguments"))])


def _response(answer: Answer) -> Block:
    call, result, spec = answer
    head = {"jsonrpc": "2.0", "id": call.id}
    if spec is None and result.error == UNKNOWN_TOOL:
        return head | {"error": {"code": INVALID_PARAMS, "message": result.hint, "data": result.to_dict()}}
    return head | {"result": call_result(spec, held_to_output_schema(spec, result))}


def _tuples_with_items(schema: Schema) -> Schema:
    """VS Code refuses an array without `items`, even one whose `prefixItems` describe every member."""
    return transform(schema, lambda node: in_order({"items": {}} | node) if "prefixItems" in node else node)


def _misused_headers(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    """Clients drop a tool that breaks the rules for `x-mcp-header`, which the protocol's `server/tools.mdx` gives."""
    for tool in tools:
        taken: set[str] = set()
        for path, node in nodes_with_paths(tool.schema):
            if _HEADER_KEYWORD in node and (fault := _header_fault(node, path, taken)):
                hint = "Mend it or take it out, since clients drop such a tool."
                yield LimitViolation(tool.spec, f"its {_HEADER_KEYWORD} {fault}", hint, key=property_at(path))


def _header_fault(node: Schema, path: JsonPath, taken: set[str]) -> str | None:
    name = node[_HEADER_KEYWORD]
    if set(path[::2]) != {"properties"}:
        return "must stand on a property that is in no array, union or definition"
    if not isinstance(name, str) or not re.fullmatch(_HEADER_NAME, name):
        return "must be the name of an HTTP header"
    if node.get("type") not in ("string", "integer", "boolean"):
        return "needs the one type string, integer or boolean"
    if name.lower() in taken:
        return f'repeats the name "{name}"'
    taken.add(name.lower())
    return None


PROVIDER = Provider(
    name="mcp",
    envelope=Envelope(
        define=_define,
        read_turn=_read_turn,
        write_results=lambda answers: list(map(_response, answers)),
        how_to_get_reply="Pass one whole JSON-RPC request, with its method and params.",
        layout=Layout(claims=_claims, schema=("inputSchema",), output_schema="outputSchema", options=_stated_options),
        limits=(limits.tool_names(r"[A-Za-z0-9_.-]{1,128}"), _misused_headers),
        sends_output_schema=True,
    ),
    dialect=Dialect(root_rewrites=(_tuples_with_items,), root_checks=(checks.object_root,)),
)
