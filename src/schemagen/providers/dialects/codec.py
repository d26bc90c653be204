"""Apply re-encodings to a schema, and carry arguments between the two forms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

from schemagen.json_schema import walk
from schemagen.json_schema.branches import WRONG_TYPE, distance, members_of, tag_values
from schemagen.model import Schema


class UndecodableError(walk.PlacedError):
    """A value is not in the form that the provider's schema asks for."""


class Reencoding(NamedTuple):
    """A form that a dialect lacks, what stands in for it, and the way there and back for one value.

    Each function handles one node. The node that `encode` and `decode` get is in the original form.
    """

    applies: Callable[[Schema], object]
    rewrite: Callable[[Schema, Stage], Schema]
    encode: Callable[[Any, Schema, Stage], Any]
    decode: Callable[[Any, Schema, Stage], Any]


class Codec:
    """A schema under a dialect's re-encodings. `decode(encode(arguments))` means the same as `arguments`."""

    def __init__(self, schema: Schema, reencodings: Sequence[Reencoding]) -> None:
        self._stages: list[Stage] = []
        for reencoding in reencodings:
            stage = Stage(schema, reencoding)
            if stage.touches(schema):
                self._stages.append(stage)
                schema = stage.after
        self.schema = schema
        self.changes_arguments = bool(self._stages)

    def encode(self, arguments: Any) -> Any:
        """Plain arguments as the model must send them."""
        for stage in self._stages:
            arguments = stage.encode(arguments, stage.before)
        return arguments

    def decode(self, arguments: Any) -> Any:
        """What a model sent as plain arguments.

        Raises `UndecodableError`. Other faults are left in place for validation to report.
        """
        for stage in reversed(self._stages):
            arguments = stage.decode(arguments, stage.before, path=())
        return arguments


class Stage:
    """One re-encoding over one schema."""

    def __init__(self, before: Schema, reencoding: Reencoding) -> None:
        self.before = before
        self.definitions = walk.definitions_of(before)
        self._reencoding = reencoding
        # What is known of each union, by the text of its branches.
        self._labels: dict[str, dict[int, str]] = {}
        self._rewritten_branches: dict[str, list[Schema]] = {}

    @cached_property
    def after(self) -> Schema:
        return self._rewrite(self.before)

    def touches(self, node: Schema) -> bool:
        """Whether the re-encoding applies to a node or to any below it."""
        return any(map(self._reencoding.applies, walk.reachable(node, self.definitions)))

    def _rewrite(self, node: Schema) -> Schema:
        result = walk.map_children(node, self._rewrite)
        # These describe keys or the inside of a string, which no re-encoding reaches.
        for keyword in node.keys() & {"propertyNames", "contentSchema"}:
            result[keyword] = node[keyword]
        if "anyOf" in node:
            for index, label in self._labels_of(node["anyOf"]).items():
                result["anyOf"][index] = closed_object({label: result["anyOf"][index]})
        if "default" in node:
            result["default"] = self.encode(node["default"], node)
        if isinstance(node.get("examples"), list):
            result["examples"] = [self.encode(example, node) for example in node["examples"]]
        return self._reencoding.rewrite(result, self) if self._reencoding.applies(node) else result

    def _labels_of(self, branches: list[Schema]) -> dict[int, str]:
        """For each branch that could be mistaken for another once re-encoded, the key that sets it apart.

        Without it, `[]` could be the empty map or the empty list of `dict[str, int] | list[str]`.
        """
        union = repr(branches)
        if union in self._labels:
            return self._labels[union]
        shapes = [self._shapes(branch) for branch in branches]
        labels: dict[int, str] = {}
        for index, branch in enumerate(branches):
            pairs = product(shapes[index], chain(*shapes[:index], *shapes[index + 1 :]))
            if any(_overlap(own, other, self.definitions) for own, other in pairs) and self.touches(branch):
                label = "_".join(["as", *walk.types_of(walk.resolve(branch, self.definitions))])
                labels[index] = f"{label}_{index + 1}" if label in labels.values() else label
        return self._labels.setdefault(union, labels)

    def _shapes(self, branch: Schema) -> list[Schema]:
        """How each alternative within a branch looks at its top, once re-encoded."""
        applies, rewrite = self._reencoding.applies, self._reencoding.rewrite
        shapes = walk.branches_of(branch, self.definitions)
        return [rewrite(shape.copy(), self) if applies(shape) else shape for shape in shapes]

    def encode(self, value: Any, node: Schema) -> Any:
        node = walk.resolve(node, self.definitions)
        if "anyOf" not in node:
            value = _map_members(value, node, lambda member, child, _step: self.encode(member, child))
            return self._reencoding.encode(value, node, self) if self._reencoding.applies(node) else value
        index = _branch_for(value, node["anyOf"], self.definitions)
        if index is None:
            return value
        encoded = self.encode(value, node["anyOf"][index])
        label = self._labels_of(node["anyOf"]).get(index)
        return encoded if label is None else {label: encoded}

    def decode(self, value: Any, node: Schema, path: walk.JsonPath) -> Any:
        node = walk.resolve(node, self.definitions)
        if "anyOf" in node:
            return self._decode_union(value, node["anyOf"], path)
        if self._reencoding.applies(node):
            try:
                value = self._reencoding.decode(value, node, self)
            except UndecodableError as error:
                raise UndecodableError(str(error), path=path) from None
        return _map_members(value, node, lambda member, child, step: self.decode(member, child, (*path, step)))

    def _decode_union(self, value: Any, branches: list[Schema], path: walk.JsonPath) -> Any:
        union = repr(branches)
        if union not in self._rewritten_branches:
            self._rewritten_branches[union] = self._rewrite({"anyOf": branches})["anyOf"]
        index = _branch_for(value, self._rewritten_branches[union], walk.definitions_of(self.after))
        if index is None:
            return value
        label = self._labels[union].get(index)
        if label is not None and value.keys() == {label}:
            value = value[label]
        value = self.decode(value, branches[index], path)
        if not isinstance(value, dict) or sum(distance(value, each, self.definitions) == 0 for each in branches) < 2:
            return value
        # Without its nulls the object would fit a second class too, so it gets the defaults of its own.
        properties = walk.resolve(branches[index], self.definitions).get("properties", {})
        return {name: child["default"] for name, child in properties.items() if "default" in child} | value


def closed_object(properties: dict[str, Schema], required: Sequence[str] | None = None) -> Schema:
    """The schema of an object that takes no other keys. Unless `required` says otherwise, it needs them all."""
    needed = list(properties if required is None else required)
    return {"type": "object", "properties": properties, "required": needed, "additionalProperties": False}


def _overlap(first: Schema, second: Schema, definitions: walk.Definitions) -> bool:
    """Whether one value could look like both, by its type, its keys and its tags."""
    first_properties, second_properties = first.get("properties", {}), second.get("properties", {})
    required = {*first.get("required", ()), *second.get("required", ())}
    if first.get("type") != second.get("type") or not required <= first_properties.keys() & second_properties.keys():
        return False
    for name in first.get("required", ()):
        first_tags = tag_values(first_properties[name], definitions)
        second_tags = tag_values(second_properties[name], definitions)
        if first_tags is not None and second_tags is not None and not any(tag in second_tags for tag in first_tags):
            return False
    return True


def _branch_for(value: Any, branches: list[Schema], definitions: walk.Definitions) -> int | None:
    """The branch that a value belongs to, or None for a value that is plain null or of no branch's type."""
    if value is None and any(branch.get("type") == "null" for branch in branches):
        return None
    distances = [distance(value, branch, definitions) for branch in branches]
    least = min(distances)
    if least >= WRONG_TYPE:
        return None
    nearest = [index for index, own in enumerate(distances) if own == least]
    if len(nearest) == 1 or not isinstance(value, dict | list):
        return nearest[0]
    from schemagen.json_schema.validation import fits

    # Of several that fit, the one to which encoding adds the fewest defaults keeps the value as it is.
    nearest.sort(key=lambda index: len(walk.resolve(branches[index], definitions).get("properties", ())))
    return next((index for index in nearest if fits(value, branches[index], definitions)), nearest[0])


def _map_members(value: Any, node: Schema, change: Callable[[Any, Schema, str | int], Any]) -> Any:
    """A copy of an object or list in which `change` has had each member, with its schema and its key or index."""
    if not isinstance(value, dict | list):
        return value
    changed: Any = value.copy()
    for step, member, child in members_of(value, node):
        if isinstance(child, dict):
            changed[step] = change(member, child, step)
    return changed
