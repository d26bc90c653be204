"""Schemas that reach a provider as someone else wrote them, and make it refuse the whole request."""

from collections.abc import Iterator
from typing import Any

from schemagen.json_schema.walk import JsonPath, dotted, property_at, transform, without
from schemagen.lint.rule import RuleContext, set_rule, tool_rule
from schemagen.model import Schema, ToolSpec
from schemagen.model.problems import ToolProblem


@tool_rule("error", needs=[])
def invalid_schema(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A schema that was written by hand or read from JSON is no JSON Schema.

    Providers refuse every request that holds it. The tool's parameters are not checked until it is mended.

    Bad:
        from mcp.types import Tool

        ORDER = Tool(name="get_order", inputSchema={"type": "object", "properties": {"id": {"type": "int"}}})

    Good:
        from mcp.types import Tool

        ORDER = Tool(name="get_order", inputSchema={"type": "object", "properties": {"id": {"type": "integer"}}})
    """
    for fault in tool.origin.schema_faults[:1]:
        keys = [key for key in tool.places.parameters if fault.startswith(f"at properties.{key}")]
        hint = "Mend the schema. Any draft of JSON Schema will do."
        yield ToolProblem(tool, f"has an invalid schema: {fault}", hint, parameter=max(keys, key=len, default=None))


@set_rule("warning", needs=[])
def schema_refused(context: RuleContext) -> Iterator[ToolProblem]:
    """A provider chosen with `--provider` would refuse an MCP server's schema as it is listed.

    Many hosts forward it unconverted, so every request fails. The samples are for `--provider openai`.

    Bad:
        from mcp.types import Tool

        TAG = Tool(name="set_tags", inputSchema={"type": "object", "properties": {"tags": {"type": "array"}}})

    Good:
        from mcp.types import Tool

        TAGS = {"type": "array", "items": {"type": "string"}}
        TAG = Tool(name="set_tags", inputSchema={"type": "object", "properties": {"tags": TAGS}})
    """
    for tool in context.tools if context.providers else ():
        if tool.origin.is_served_over_mcp and not tool.origin.schema_faults and not tool.unresolved:
            yield from _refusal_problems(tool, context)


def _refusal_problems(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """One problem for each refusal, which names all the providers that share it."""
    from schemagen.providers import get_provider, refusals_of  # A cached check needs no provider.

    schema = _as_listed(tool)
    refusers: dict[tuple[JsonPath, Any], list[str]] = {}
    # A host that asks for strict mode converts the schema first, so only the plain twin's refusals count.
    for name in dict.fromkeys(get_provider(name).api for name in context.providers if name != "mcp"):
        dialect = get_provider(name).dialect
        dialect = dialect._replace(root_checks=dialect.root_checks + dialect.reported_root_checks)
        for found in refusals_of(schema, dialect):
            refusers.setdefault(found, []).append(name)
    names = {parameter.key: parameter.name for parameter in tool.parameters}
    for (path, refusal), providers in refusers.items():
        where = f"at {dotted(path)}, " if path else ""
        yield ToolProblem(
            tool,
            f"would be refused by {', '.join(providers)} as it is listed: {where}{refusal.problem}",
            refusal.hint,
            parameter=names.get(property_at(path)),
            subject=dotted(path),
        )


def _as_listed(tool: ToolSpec) -> Any:
    """The written schema. For a function it is ours, less what a framework would not write."""
    if tool.origin.written_schema is not None:
        return tool.origin.written_schema
    return transform(tool.input_schema, _without_our_additions)


def _without_our_additions(node: Schema) -> Schema:
    return without(node, "additionalProperties") if node.get("additionalProperties") is False else node
