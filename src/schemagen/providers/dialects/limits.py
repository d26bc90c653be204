"""What providers refuse and no rewrite can mend."""

import re
from collections.abc import Callable, Iterator, Sequence

from schemagen.json_schema.walk import folding, may_hold_objects, nodes, reachable, reference
from schemagen.model import Schema
from schemagen.providers._base import Limit, LimitViolation, Rendered

Measure = Callable[[Schema], int]
SPLIT_THE_SET = "Split the tools into smaller sets, and send only the set that a request needs."


def tool_names(pattern: str) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            if not re.fullmatch(pattern, tool.spec.name):
                hint = "Rename it with @tool(name=...): up to 64 letters, digits and underscores suit every provider."
                yield LimitViolation(tool.spec, "", f"its name must match {pattern}", hint)

    return check


def property_names(pattern: str) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        allows = re.compile(pattern).fullmatch
        for tool in tools:
            definitions = tool.schema.get("$defs", {})
            for key, node in tool.schema["properties"].items():
                inner = reachable(node, definitions) if may_hold_objects(node) else ()
                for name in [key, *(name for part in inner for name in part.get("properties", ()))]:
                    if not allows(name):
                        hint = 'Rename it, or give it an alias with Field(alias="...").'
                        yield LimitViolation(tool.spec, key, f'the property name "{name}" must match {pattern}', hint)

    return check


def tool_count(most: int) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        if len(tools) > most:
            yield LimitViolation(
                tools[most].spec, "", f"the set has {len(tools)} tools and the limit is {most}", SPLIT_THE_SET
            )

    return check


def nesting(most: int, *, counts: Callable[[Schema], bool]) -> Limit:
    """`counts` says which nodes are a level. The root is one."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            depth_of = folding(tool.schema.get("$defs", {}), lambda node, inner: counts(node) + max(inner, default=0))
            for key, node in tool.schema["properties"].items():
                if (depth := 1 + depth_of(node)) > most:
                    problem = f"it nests {depth} levels deep and the limit is {most}"
                    yield LimitViolation(tool.spec, key, problem, "Flatten the type, or pass its deepest part as text.")

    return check


def schema_budget(most: int, noun: str, measure: Measure, hint: str) -> Limit:
    """A limit on the sum of `measure` over the nodes of one tool's schema."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            if (total := sum(map(measure, nodes(tool.schema)))) > most:
                definitions = tool.schema.get("$defs", {})
                shares = {
                    key: sum(map(measure, reachable(node, definitions)))
                    for key, node in tool.schema["properties"].items()
                }
                largest = max(shares, key=shares.__getitem__)
                yield LimitViolation(
                    tool.spec, largest, f"the schema has {total:,} {noun} and the limit is {most:,}", hint
                )

    return check


def request_budget(most: int, noun: str, measure: Measure, hint: str) -> Limit:
    """A limit on the sum of `measure` over all tools, reported at the parameter that passes it."""

    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        total = 0
        first_over = None
        for tool in tools:
            cost = folding(tool.schema.get("$defs", {}), lambda node, inner: measure(node) + sum(inner))
            for key, node in tool.schema["properties"].items():
                total += cost({"properties": {key: node}, "required": tool.schema.get("required", ())})
                if total > most and first_over is None:
                    first_over = tool.spec, key
        if first_over:
            yield LimitViolation(
                *first_over, f"the set has {total} {noun} in all and the limit is {most} a request", hint
            )

    return check


def each_node(problem_of: Callable[[Schema], str | None], hint: str) -> Limit:
    def check(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
        for tool in tools:
            for key, node in tool.schema["properties"].items():
                for problem in filter(None, map(problem_of, reachable(node, tool.schema.get("$defs", {})))):
                    yield LimitViolation(tool.spec, key, problem, hint)

    return check


def recursion_can_end(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    for tool in tools:
        definitions = tool.schema.get("$defs", {})
        endless = set(definitions)
        while ended := {name for name in endless if _can_end(definitions[name], endless)}:
            endless -= ended
        for key, node in tool.schema["properties"].items() if endless else ():
            if any(reference(inner) in endless for inner in reachable(node, definitions)):
                hint = "Make the field that leads back optional, or a list that may be empty."
                yield LimitViolation(tool.spec, key, "its type contains itself with no way to end", hint)


def _can_end(node: Schema, endless: set[str]) -> bool:
    if reference(node):
        return reference(node) not in endless
    if "anyOf" in node:
        return any(_can_end(branch, endless) for branch in node["anyOf"])
    needed = [node["properties"][name] for name in node.get("required", ())] + node.get("prefixItems", [])
    if node.get("minItems") and "items" in node:
        needed.append(node["items"])
    return all(_can_end(child, endless) for child in needed)
