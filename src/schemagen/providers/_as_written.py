"""Judge a definition that goes to its own provider as someone wrote it, without our rewrites."""

from collections.abc import Iterable, Iterator
from typing import Any

from schemagen.json_schema.walk import nodes, without
from schemagen.model import Schema, ToolSpec
from schemagen.providers._base import Provider
from schemagen.providers._parsing import WrittenTool
from schemagen.providers._render import reference_violations
from schemagen.providers.dialects.dialect import LimitViolation, NodeCheck, Refusal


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
    root = _given_keywords(tool.schema)
    for refusal in _refusals([root], (*dialect.root_checks, *dialect.node_checks)):
        yield LimitViolation(spec, key=refusal.property_name, problem=refusal.problem, hint=refusal.hint)
    for key, node in root.get("properties", {}).items():
        for refusal in _refusals(_written_nodes(node), dialect.node_checks):
            yield LimitViolation(spec, key=key, problem=refusal.problem, hint=refusal.hint)
    _, *elsewhere = _written_nodes(without(root, "properties"))
    for refusal in _refusals(elsewhere, dialect.node_checks):
        yield LimitViolation(spec, problem=refusal.problem, hint=refusal.hint)


def _refusals(written: Iterable[Schema], checks: Iterable[NodeCheck]) -> Iterator[Refusal]:
    for node in written:
        for check in checks:
            yield from check(node)


def _written_nodes(schema: Any) -> Iterator[Schema]:
    """Every node of a schema in any draft."""
    if not isinstance(schema, dict):
        return
    for node in map(_given_keywords, nodes(schema)):
        yield node
        for body in [*node.get("definitions", {}).values(), *node.get("any_of", ())]:
            yield from _written_nodes(body)


def _given_keywords(node: Any) -> Schema:
    """The node without the nulls that an SDK's dump has for the keywords that were not given."""
    if not isinstance(node, dict):
        return {}
    return {keyword: value for keyword, value in node.items() if value is not None}
