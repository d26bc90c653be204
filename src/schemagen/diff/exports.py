"""Read an export of any provider, recognising its format from its content."""

from typing import Any, NamedTuple

from schemagen.json_schema.walk import transform
from schemagen.model import Schema

# The key that holds the schema tells the formats apart.
_FORMATS = {
    "input_schema": "anthropic",
    "inputSchema": "mcp",
    "parametersJsonSchema": "gemini",
    "parameters": "openai-responses",
}
_NO_PARAMETERS: Schema = {"type": "object", "properties": {}}


class NotAnExportError(Exception):
    """The message completes "cannot compare: ..."."""


class ExportedTool(NamedTuple):
    name: str
    description: str
    schema: Schema
    output: Schema | None
    others: dict[str, Any]


class Export(NamedTuple):
    format: str | None
    """None for an export without tools, which could be any provider's."""
    tools: dict[str, ExportedTool]


def read_export(data: Any) -> Export:
    if not isinstance(data, list) or not all(isinstance(entry, dict) for entry in data):
        raise NotAnExportError("it is not a list of tool definitions")
    formats = set()
    tools: dict[str, ExportedTool] = {}
    for number, entry in enumerate(data, 1):
        for family, body in _bodies(entry):
            if not isinstance(body, dict) or not isinstance(body.get("name"), str) or family is None:
                raise NotAnExportError(f"entry {number} is no provider's tool definition")
            if body["name"] in tools:
                raise NotAnExportError(f'it has two tools named "{body["name"]}"')
            formats.add(family + "-strict" * (body.get("strict") is True))
            tools[body["name"]] = _tool(body, family)
    if len(formats) > 1:
        raise NotAnExportError(f"it mixes the formats {' and '.join(sorted(formats))}")
    return Export(next(iter(formats), None), tools)


def _bodies(entry: dict[str, Any]) -> list[tuple[str | None, Any]]:
    if isinstance(declarations := entry.get("functionDeclarations"), list):
        has_json_schema = any(isinstance(body, dict) and "parametersJsonSchema" in body for body in declarations)
        return [("gemini" if has_json_schema else "gemini-openapi", body) for body in declarations]
    if "toolSpec" in entry:
        return [("bedrock", entry["toolSpec"])]
    if "function" in entry:  # Mistral, Cohere, Ollama and Hugging Face use this shape too.
        return [("openai", entry["function"])]
    return [(next((family for key, family in _FORMATS.items() if key in entry), None), entry)]


def _tool(body: dict[str, Any], family: str) -> ExportedTool:
    others = dict(body)
    name, description, output = (
        others.pop("name"),
        others.pop("description", None) or "",
        others.pop("outputSchema", None),
    )
    schema = next((others.pop(key) for key in _FORMATS if key in others), None) or _NO_PARAMETERS
    if family == "bedrock" and isinstance(schema, dict):
        schema = schema.get("json")
    if not (isinstance(schema, dict) and isinstance(description, str) and isinstance(output, dict | None)):
        raise NotAnExportError(f'the tool "{name}" has no valid description and schema')
    hints = others.pop("annotations") if isinstance(others.get("annotations"), dict) else {}
    return ExportedTool(name, description, schema, output, hints | others)


def require_schemas(tool: ExportedTool) -> None:
    from jsonschema import Draft202012Validator, FormatChecker, SchemaError

    try:
        for schema in filter(None, (tool.schema, tool.output)):
            Draft202012Validator.check_schema(transform(schema, lower_case_type), format_checker=FormatChecker(()))
    except SchemaError as error:
        raise NotAnExportError(f'the tool "{tool.name}" has an invalid schema: {error.message[:200]}') from None
    except RecursionError:
        raise NotAnExportError(f'the schema of the tool "{tool.name}" is nested too deeply') from None


def lower_case_type(node: Schema) -> Schema:
    """Gemini's SDK writes types in capitals."""
    return node | {"type": node["type"].lower()} if isinstance(node.get("type"), str) else node
