"""What providers refuse and no rewrite can mend."""

import re
from collections.abc import Callable, Iterator, Sequence

from schemagen.json_schema.walk import (
    Definitions,
    definitions_of,
    depth_measure,
    may_hold_objects,
    nodes,
    reachable,
    reference,
)
from schemagen.model import Schema, ToolSpec
from schemagen.providers.dialects.dialect import Limit, LimitViolation, Rendered

Measure = Callable[[Schema], int]
_SPLIT_THE_SET = "Split the tools into smaller sets, and send only the set that a request needs."


def tool_names(pattern: str) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            if not re.fullmatch(pattern, tool.spec.name):
                rename = "Rename it with @tool(name=...)" if tool.spec.origin.is_python else "Rename it"
                hint = f"{rename}: up to 64 letters, digits and underscores suit every provider."
                yield LimitViolation(tool.spec, problem=f"its name must match {pattern}", hint=hint)

    return check


def parameters_of(tools: Sequence[Rendered]) -> Iterator[tuple[ToolSpec, str, Schema, Definitions]]:
    """Each parameter of each tool: its key, its schema, and the definitions to which that refers."""
    for tool in tools:
        for key, node in tool.schema["properties"].items():
            yield tool.spec, key, node, definitions_of(tool.schema)


def property_names(pattern: str) -> Limit:
    """A rule for the names of parameters, and of their fields at any depth."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        allowed = re.compile(pattern)
        for spec, key, node, definitions in parameters_of(tools):
            inner_nodes = reachable(node, definitions) if may_hold_objects(node) else ()
            for name in [key, *(name for inner in inner_nodes for name in inner.get("properties", ()))]:
                if not allowed.fullmatch(name):
                    alias = ', or give it an alias with Field(alias="...")' if spec.origin.is_python else ""
                    problem = f'the property name "{name}" must match {pattern}'
                    yield LimitViolation(spec, key=key, problem=problem, hint=f"Rename it{alias}.")

    return check


def tool_count(limit: int, *, hint: str = _SPLIT_THE_SET) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        if len(tools) > limit:
            problem = f"the set has {len(tools)} tools and the limit is {limit}"
            yield LimitViolation(tools[limit].spec, problem=problem, hint=hint)

    return check


def nesting(limit: int, *, is_level: Callable[[Schema], bool], follows_references: bool) -> Limit:
    """A limit on depth, in which the root is one level. Without `follows_references`, each definition starts anew."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for spec, key, node, definitions in parameters_of(tools):
            depth_of = depth_measure(definitions if follows_references else {}, is_level)
            apart = () if follows_references else definitions.keys() & map(reference, reachable(node, definitions))
            depth = max([1 + depth_of(node), *(depth_of(definitions[name]) for name in apart)])
            if depth > limit:
                problem = f"it nests {depth} levels deep and the limit is {limit}"
                hint = "Flatten the type, or pass its deepest part as text."
                yield LimitViolation(spec, key=key, problem=problem, hint=hint)

    return check


def schema_budget(limit: int, noun: str, measure: Measure, *, hint: str, apart: bool = False) -> Limit:
    """A limit on the sum of `measure` over a tool's schema. With `apart`, each definition has a sum of its own."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            parts = [tool.schema | {"$defs": {}}, *definitions_of(tool.schema).values()] if apart else [tool.schema]
            total = max(sum(map(measure, nodes(part))) for part in parts)
            if total > limit:
                problem = f"the schema has {total:,} {noun} and the limit is {limit:,}"
                shares = {key: sum(map(measure, reachable(node, defs))) for _, key, node, defs in parameters_of([tool])}
                largest = max(shares, key=shares.__getitem__, default="")
                yield LimitViolation(tool.spec, key=largest, problem=problem, hint=hint)

    return check


def request_budget(limit: int, noun: str, measure: Measure, *, hint: str) -> Limit:
    """A limit on the sum of `measure` over all tools, reported at the parameter that passes it.

    References are not followed, as pydantic-ai's `models/_anthropic_schema_limits.py` records of the service.
    """

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        total = 0
        first_over = None
        for tool in tools:
            for key, node in tool.schema["properties"].items():
                alone = {"properties": {key: node}, "required": tool.schema.get("required", ())}
                total += sum(map(measure, nodes(alone)))
                if total > limit and first_over is None:
                    first_over = LimitViolation(tool.spec, key=key, problem="", hint=hint)
        if first_over is not None:
            yield first_over._replace(problem=f"the set has {total} {noun} in all and the limit is {limit} a request")

    return check


def recursion_can_end(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    """A type may contain itself only if some value of it is finite."""
    for tool in tools:
        definitions = definitions_of(tool.schema)
        endless = set(definitions)
        while ended := {name for name in endless if _can_end(definitions[name], endless)}:
            endless -= ended
        for key, node in tool.schema["properties"].items():
            if endless and any(reference(inner) in endless for inner in reachable(node, definitions)):
                problem = "its type contains itself with no way to end"
                hint = "Make the field that leads back optional, or a list that may be empty."
                yield LimitViolation(tool.spec, key=key, problem=problem, hint=hint)


def _can_end(node: Schema, endless: set[str]) -> bool:
    if reference(node):
        return reference(node) not in endless
    if "anyOf" in node:
        return any(_can_end(branch, endless) for branch in node["anyOf"])
    required = node.get("required", ())
    needed = [child for name, child in node.get("properties", {}).items() if name in required]
    needed += node.get("prefixItems", [])
    if node.get("minItems") and isinstance(node.get("items"), dict):
        needed.append(node["items"])
    return all(_can_end(child, endless) for child in needed)
