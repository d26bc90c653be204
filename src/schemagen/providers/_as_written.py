"""Judge a definition that goes to a provider as someone wrote it, without our rewrites."""

from collections.abc import Iterator
from typing import Any

from schemagen.json_schema.walk import JsonPath, nodes_with_paths, property_at
from schemagen.model import ToolSpec
from schemagen.providers._base import Provider
from schemagen.providers._parsing import WrittenTool
from schemagen.providers._render import reference_violations
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Refusal


def written_tool(spec: ToolSpec, provider: Provider) -> WrittenTool | None:
    """The tool's own definition, if it was written for this provider and has not been renamed since."""
    definition = spec.origin.written_definition
    if definition is None or spec.origin.provider != provider.name:
        return None
    tool = WrittenTool(provider, is_whole=True, definition=definition, path=())
    if tool.name != spec.name:
        return None
    return tool


def written_violations(spec: ToolSpec, tool: WrittenTool) -> Iterator[LimitViolation]:
    """What the provider refuses in the schema as it stands."""
    dialect = tool.provider.dialect
    if tool.provider.is_strict and not dialect.has_recursion:
        yield from reference_violations(spec, spec.input_schema, dialect)
    if tool.schema is None or tool.schema == {}:
        return
    for path, refusal in refusals_of(tool.schema, dialect):
        key = property_at(path) if path else refusal.property_name
        yield LimitViolation(spec, key=key, problem=refusal.problem, hint=refusal.hint)


def refusals_of(schema: Any, dialect: Dialect) -> Iterator[tuple[JsonPath, Refusal]]:
    """What a dialect refuses in a valid schema of any draft, each with its place."""
    for path, written in nodes_with_paths({} if schema is True else schema):
        node = {keyword: value for keyword, value in written.items() if value is not None}
        for check in dialect.node_checks if path else (*dialect.root_checks, *dialect.node_checks):
            yield from ((path, refusal) for refusal in check(node))
