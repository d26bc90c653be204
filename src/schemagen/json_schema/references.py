"""Decide which definitions stay behind `$ref`, and inline the rest."""

import json
import re
from collections import Counter
from collections.abc import Collection

from schemagen.json_schema.canonical import sort_branches
from schemagen.json_schema.walk import (
    REF_PREFIX,
    Definitions,
    map_children,
    nodes,
    overlay,
    reachable,
    recursive_definitions,
    reference,
    transform,
)
from schemagen.model import Schema

_REFERENCE_COST = len('{"$ref": "#/$defs/Example"}')
# A model reads an inline schema better than a reference, so a reference must save more than a few characters.
_WORTHWHILE_SAVING = 200


def compact(root: Schema, definitions: Definitions) -> Schema:
    """One schema that keeps a definition only for recursion, or where repeating it would cost more."""
    uses = Counter(reference(node) for node in reachable(root, definitions))
    used = {name: body for name, body in definitions.items() if uses[name]}
    kept = recursive_definitions(used)
    sizes: dict[str, int] = {}

    def size(name: str) -> int:
        """Its length once inlined, or that of a reference if it is to be kept. Inner definitions are decided first."""
        if name not in sizes and name not in kept:
            inner = [reference(node) for node in nodes(used[name]) if reference(node) in used]
            own = transform(used[name], lambda node: {key: node[key] for key in node if key != "$ref"})
            sizes[name] = len(json.dumps(own, default=str)) + sum(map(size, inner))
            if (uses[name] - 1) * sizes[name] > uses[name] * _REFERENCE_COST + _WORTHWHILE_SAVING:
                kept.add(name)
        return _REFERENCE_COST if name in kept else sizes[name]

    for name in used:
        size(name)
    return _with_short_names(inline(root | {"$defs": used}, keep=kept))


def inline(schema: Schema, keep: Collection[str] = ()) -> Schema:
    """Replace every reference, except to the definitions in `keep`, which must include the recursive ones."""
    definitions = schema.get("$defs", {})

    def visit(node: Schema) -> Schema:
        copy = map_children(node, visit)
        name = reference(node)
        return overlay(visit(definitions[name]), copy) if name in definitions and name not in keep else copy

    result = visit({keyword: value for keyword, value in schema.items() if keyword != "$defs"})
    if kept := {name: visit(body) for name, body in definitions.items() if name in keep}:
        result["$defs"] = kept
    return result


def inlined_size(schema: Schema, keep: Collection[str] = ()) -> int:
    """How many nodes `inline` would make, found without making them."""
    definitions = schema.get("$defs", {})
    sizes = dict.fromkeys(keep, 1)

    def size(body: Schema) -> int:
        total = 0
        for node in nodes(body):
            name = reference(node)
            if name in definitions and name not in sizes:
                sizes[name] = size(definitions[name])
            total += sizes.get(name, 1)
        return total

    return size(schema)


def _with_short_names(schema: Schema) -> Schema:
    """Name definitions after their classes alone: pydantic adds module paths, which depend on how a file was loaded."""
    definitions = schema.pop("$defs", {})
    if not definitions:
        return schema
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for node in reachable(schema, definitions):
        if (name := reference(node)) in definitions and name not in names:
            short = _short_name(name)
            taken[short] += 1
            names[name] = short if taken[short] == 1 else f"{short}_{taken[short]}"

    def rename(node: Schema) -> Schema:
        if reference(node) in names:
            node["$ref"] = REF_PREFIX + names[reference(node)]
        if "anyOf" in node:
            node["anyOf"] = sort_branches(node["anyOf"])
        return node

    return transform(schema | {"$defs": {short: definitions[name] for name, short in names.items()}}, rename)


def _short_name(name: str) -> str:
    name = re.sub(r"(-Input|-Output)?(__\d+)?$", "", name).rstrip("_")
    return re.sub(r"\W", "_", name.rpartition("__")[2].strip("_"), flags=re.ASCII) or "Type"
