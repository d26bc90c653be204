"""Bring a schema that someone else wrote, in any draft, to the form that the rest of this package reads.

In that form every subschema is an object with at most one type, unions are `anyOf`, and each `$ref` points to an entry
of the root's `$defs`. The same values fit it, but for two things that become sentences: a reference to another
document, and the "only one" of a `oneOf`.
"""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import islice
from operator import getitem
from typing import Any

from schemagen._util.limits import MAX_SCHEMA_NODES
from schemagen._util.text import clip, merge_texts, to_json
from schemagen.json_schema import walk
from schemagen.json_schema.drafts import NOTHING, InvalidSchemaError, checked_keywords, respell, with_one_type
from schemagen.json_schema.keyword_text import StatedRule
from schemagen.model import Schema

MAX_SCHEMA_DEPTH = 130
"""In nodes, through references. A level of a type takes two where it is optional or referred to."""
_CONTAINERS = ("$defs", "definitions")
_FOR_SAME_VALUE = ("anyOf", "oneOf", "allOf", "not", "if", "then", "else")
_MAY_STAY_BOOLEAN = ("additionalProperties", "unevaluatedProperties", "unevaluatedItems")
# These look at their sibling keywords, so an `allOf` that has one means something else once it is merged.
_SEES_SIBLINGS = (*_MAY_STAY_BOOLEAN, "patternProperties", "prefixItems", "if", "then", "else")


class SchemaTooLargeError(Exception):
    """A schema is past a limit of size or depth."""


def canonicalise(schema: Any) -> Schema:
    """The schema in the canonical form. Raises `InvalidSchemaError` or `SchemaTooLargeError`."""
    too_deep = SchemaTooLargeError(f"it nests more than {MAX_SCHEMA_DEPTH} schemas deep")
    try:
        root, definitions = _Converter(schema).convert()
        used = list(islice(walk.reachable(root, definitions), MAX_SCHEMA_NODES + 1))
        if len(used) > MAX_SCHEMA_NODES:
            raise SchemaTooLargeError(f"it has more than {MAX_SCHEMA_NODES:,} parts")
        if walk.depth_measure(definitions, is_level=lambda _node: True)(root) > MAX_SCHEMA_DEPTH:
            raise too_deep
    except RecursionError:
        raise too_deep from None
    used_names = set(map(walk.reference, used))
    kept = {name: body for name, body in definitions.items() if name in used_names}
    # No value could ever be checked against a definition that is one of its own alternatives.
    if circular := walk.recursive_definitions(kept, within=_nodes_for_same_value):
        first = next(name for name in kept if name in circular)
        raise InvalidSchemaError(f'the definition "{first}" is defined only by itself')
    return root | {"$defs": kept} if kept else root


class _Converter:
    """Converts one schema, and gives a definition to each place in it that a reference points to."""

    def __init__(self, written: Any) -> None:
        self._written = written
        self._names: dict[walk.JsonPath, str] = {}
        self._paths: dict[str, walk.JsonPath] = {}
        self._definitions: dict[str, Schema] = {}
        self._unconverted: list[str] = []
        self._in_progress: set[str] = set()

    def convert(self) -> tuple[Schema, walk.Definitions]:
        root = self._node(self._written, ())
        while self._unconverted:
            self._definition(self._unconverted.pop())
        return root, {name: self._definitions[name] for name in self._paths}

    def _node(self, written: Any, path: walk.JsonPath) -> Schema:
        if isinstance(written, bool):
            return {} if written else dict(NOTHING)
        if not isinstance(written, dict):
            raise InvalidSchemaError(f"a schema must be an object, not {clip(to_json(written), 60)}", path=path)
        node = checked_keywords(written, path)
        for container in _CONTAINERS:
            for name in node.pop(container, {}):
                self._name_for((*path, container, name))
        respell(node)
        self._convert_children(node, path)
        if "$ref" in node:
            self._convert_reference(node, path)
        node = with_one_type(_with_plain_union(node))
        return self._with_all_merged(node) if "allOf" in node else node

    def _convert_children(self, node: Schema, path: walk.JsonPath) -> None:
        for keyword, value in node.items():
            if keyword in _MAY_STAY_BOOLEAN and isinstance(value, bool):
                continue
            if keyword in walk.SINGLE_KEYWORDS:
                node[keyword] = self._node(value, (*path, keyword))
            elif keyword in walk.LISTED_KEYWORDS:
                node[keyword] = [self._node(item, (*path, keyword, index)) for index, item in enumerate(value)]
            elif keyword in walk.NAMED_KEYWORDS:
                node[keyword] = {name: self._node(item, (*path, keyword, name)) for name, item in value.items()}

    def _convert_reference(self, node: Schema, path: walk.JsonPath) -> None:
        address = node["$ref"]
        document, _, fragment = address.partition("#")
        start = self._anchors.get(document) if document else ()
        if start is None:  # Nothing is ever fetched.
            del node["$ref"]
            walk.add_words(node, StatedRule.OUTSIDE_SCHEMA.sentence(address))
            return
        if fragment and not fragment.startswith("/"):
            target = self._anchors.get(f"#{fragment}")
        else:
            target = self._follow_pointer(fragment, start, holder=path)
        if target is None:
            raise InvalidSchemaError(f'the reference "{clip(address, 100)}" points to nothing', path=(*path, "$ref"))
        node["$ref"] = walk.REF_PREFIX + self._name_for(target)

    def _follow_pointer(self, pointer: str, start: walk.JsonPath, *, holder: walk.JsonPath) -> walk.JsonPath | None:
        """The place that a JSON pointer names.

        Where it names none, it is tried from each schema around its holder, since people paste one schema into another.
        """
        enclosing = [holder[:length] for length in range(len(holder), 0, -1)]
        places = (walk.pointer_path(self._written, pointer, start=base) for base in [start, *enclosing])
        return next((place for place in places if place is not None), None)

    @cached_property
    def _anchors(self) -> dict[str, walk.JsonPath]:
        return dict(_anchors_in(self._written, ()))

    def _name_for(self, path: walk.JsonPath) -> str:
        if path not in self._names:
            stem = re.sub(r"[^\w.-]", "_", str(path[-1]) if path else "Root", flags=re.ASCII) or "Type"
            name = f"{stem}_{len(self._paths) + 1}" if stem in self._paths else stem
            while name in self._paths:
                name += "_"
            self._names[path] = name
            self._paths[name] = path
            self._unconverted.append(name)
        return self._names[path]

    def _definition(self, name: str) -> Schema | None:
        """The converted definition, or None if this is asked from inside it."""
        if name not in self._definitions and name not in self._in_progress:
            self._in_progress.add(name)
            path = self._paths[name]
            self._definitions[name] = self._node(reduce(getitem, path, self._written), path)
        return self._definitions.get(name)

    def _with_all_merged(self, node: Schema) -> Schema:
        """The node with the members of its `allOf` merged into it, if that keeps their meaning."""
        own = walk.without(node, "allOf")
        members = node["allOf"]
        if len(members) == 1 and own.keys() <= walk.ANNOTATIONS:
            return _merged(own, members[0]) or members[0]
        merged: Schema | None = own
        for member in members:
            merged = _merged(merged, walk.without(member, "$ref"))
            if walk.reference(member):
                merged = _merged(merged, self._definition(walk.reference(member)))
        return node if merged is None else merged


def _anchors_in(value: Any, path: walk.JsonPath) -> Iterator[tuple[str, walk.JsonPath]]:
    """Each name that a schema gives itself, with that schema's place."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _anchors_in(item, (*path, index))
    if not isinstance(value, dict):
        return
    for key, item in value.items():
        if key in ("$id", "id") and isinstance(item, str):
            yield item.removesuffix("#"), path
        elif key in ("$anchor", "$dynamicAnchor") and isinstance(item, str):
            yield f"#{item}", path
        else:
            yield from _anchors_in(item, (*path, key))


def _with_plain_union(node: Schema) -> Schema:
    """The node with `anyOf` in place of `oneOf`, and without branches that nothing fits."""
    is_tagged = node.pop("discriminator", None) is not None
    if "oneOf" in node and "anyOf" not in node:
        node["anyOf"] = node.pop("oneOf")
        if not is_tagged and not _are_plainly_disjoint(node["anyOf"]):
            walk.add_words(node, StatedRule.EXACTLY_ONE.sentence())
    if "anyOf" in node:
        node["anyOf"] = [branch for branch in node["anyOf"] if branch != NOTHING] or [dict(NOTHING)]
    return node


def _are_plainly_disjoint(branches: list[Schema]) -> bool:
    """Whether the branches list different values, or have different types."""
    if all("enum" in branch for branch in branches):
        marks = [to_json(value) for branch in branches for value in branch["enum"]]
    elif all("type" in branch for branch in branches):
        marks = [branch["type"].replace("integer", "number") for branch in branches]
    else:
        return len(branches) == 1
    return len(set(marks)) == len(marks)


def _merged(first: Schema | None, second: Schema | None) -> Schema | None:
    """One node that asks for what both do, or None if they have a keyword that cannot be joined."""
    if first is None or second is None or _sees_the_other(first, second) or _sees_the_other(second, first):
        return None
    merged = second | first
    for keyword in first.keys() & second.keys():
        if keyword == "description":
            merged[keyword] = merge_texts([first[keyword], second[keyword]])
        elif keyword == "required":
            merged[keyword] = list(dict.fromkeys(first[keyword] + second[keyword]))
        elif keyword == "properties":
            merged[keyword] = _merged_properties(first[keyword], second[keyword])
        elif keyword not in walk.ANNOTATIONS and to_json(first[keyword]) != to_json(second[keyword]):
            return None
    return merged


def _sees_the_other(node: Schema, other: Schema) -> bool:
    return bool(node.keys() & _SEES_SIBLINGS and other.keys() & {"properties", "items", *_SEES_SIBLINGS})


def _merged_properties(first: dict[str, Schema], second: dict[str, Schema]) -> dict[str, Schema]:
    merged = first | second
    for name in first.keys() & second.keys():
        both = [first[name], second[name]]
        are_objects = all("properties" in each for each in both)  # Going deeper could double the work at each level.
        merged[name] = (None if are_objects else _merged(*both)) or {"allOf": both}
    return merged


def _nodes_for_same_value(node: Schema) -> Iterator[Schema]:
    """The node, and those below it that judge the value itself and not a member."""
    yield node
    for child in walk.children({keyword: node[keyword] for keyword in _FOR_SAME_VALUE if keyword in node}):
        yield from _nodes_for_same_value(child)
