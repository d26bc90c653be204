"""Decide which definitions stay behind `$ref`, and inline the rest."""

import json
import re
from collections import Counter
from collections.abc import Collection

from schemagen.json_schema import walk
from schemagen.json_schema.canonical import sort_branches
from schemagen.model import Schema

_REFERENCE_COST = len('{"$ref": "#/$defs/Example"}')
# A model reads an inline schema better than a reference, so a reference must save more than a few characters.
_WORTHWHILE_SAVING = 200


def compact(root: Schema, definitions: walk.Definitions) -> Schema:
    """One schema that keeps a definition only for recursion, or where repeating it would cost more."""
    uses = Counter(map(walk.reference, walk.reachable(root, definitions)))
    used = {name: body for name, body in definitions.items() if uses[name]}
    return _with_short_names(inline(root | {"$defs": used}, keep=_worth_keeping(used, uses)))


def _worth_keeping(definitions: walk.Definitions, uses: Counter[str]) -> set[str]:
    repeated = [name for name in definitions if uses[name] > 1]
    if not repeated:  # Then nothing is recursive either.
        return set()
    kept = walk.recursive_definitions(definitions)
    sizes: dict[str, int] = {}

    def size(name: str) -> int:
        """Give its length once inlined, or that of a reference if it is kept. Inner definitions are decided first."""
        if name not in sizes and name not in kept:
            inner = [each for each in map(walk.reference, walk.nodes(definitions[name])) if each in definitions]
            own = walk.transform(definitions[name], lambda node: walk.without(node, "$ref"))
            sizes[name] = len(json.dumps(own, default=str)) + sum(map(size, inner))
            saving = (uses[name] - 1) * sizes[name] - uses[name] * _REFERENCE_COST
            if saving > _WORTHWHILE_SAVING:
                kept.add(name)
        return _REFERENCE_COST if name in kept else sizes[name]

    for name in repeated:
        size(name)
    return kept


def inline(schema: Schema, keep: Collection[str] = ()) -> Schema:
    """Replace every reference, except to the definitions in `keep`, which must include the recursive ones."""
    definitions = walk.definitions_of(schema)

    def visit(node: Schema) -> Schema:
        copy = walk.map_children(node, visit)
        name = walk.reference(node)
        return copy if name not in definitions or name in keep else walk.overlay(visit(definitions[name]), copy)

    result = visit(walk.without(schema, "$defs"))
    if kept := {name: visit(body) for name, body in definitions.items() if name in keep}:
        result["$defs"] = kept
    return result


def inlined_size(schema: Schema, definitions: walk.Definitions, keep: Collection[str]) -> int:
    """How many nodes `inline` would make of one part of a schema and the kept definitions, without making them."""
    sizes = dict.fromkeys(keep, 1)

    def size(body: Schema) -> int:
        total = 0
        for node in walk.nodes(body):
            name = walk.reference(node)
            if name in definitions and name not in sizes:
                sizes[name] = size(definitions[name])
            total += sizes.get(name, 1)
        return total

    return size(schema) + sum(size(definitions[name]) for name in keep)


def _with_short_names(schema: Schema) -> Schema:
    """Name definitions after their classes alone: pydantic adds module paths, which depend on how a file was loaded."""
    definitions = schema.pop("$defs", {})
    if not definitions:
        return schema
    short_names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for name in dict.fromkeys(map(walk.reference, walk.reachable(schema, definitions))):  # In the order of first use.
        if name in definitions:
            class_name = _class_name(name)
            taken[class_name] += 1
            short_names[name] = class_name if taken[class_name] == 1 else f"{class_name}_{taken[class_name]}"

    def rename(node: Schema) -> Schema:
        if walk.reference(node) in short_names:
            node["$ref"] = walk.REF_PREFIX + short_names[walk.reference(node)]
        if "anyOf" in node:
            node["anyOf"] = sort_branches(node["anyOf"])
        return node

    renamed = {short_name: definitions[name] for name, short_name in short_names.items()}
    return walk.transform(schema | {"$defs": renamed}, rename)


def _class_name(definition_name: str) -> str:
    without_suffix = re.sub(r"(-Input|-Output)?(__\d+)?$", "", definition_name).rstrip("_")
    last_part = without_suffix.rpartition("__")[2].strip("_")
    return re.sub(r"\W", "_", last_part, flags=re.ASCII) or "Type"
