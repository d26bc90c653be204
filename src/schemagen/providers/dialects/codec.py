"""Apply re-encodings to a schema, and carry arguments between the two forms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from schemagen.json_schema.branches import WRONG_TYPE, distance, tag_values
from schemagen.json_schema.walk import alternatives, map_children, reachable, resolve, types_of
from schemagen.model import Schema

Path = tuple[str | int, ...]


class UndecodableError(Exception):
    """A value is not in the form that the provider's schema asks for."""

    def __init__(self, message: str, path: Path = ()) -> None:
        super().__init__(message)
        self.message = message
        self.path = path


@dataclass(frozen=True)
class Reencoding:
    """A form that a dialect lacks, what stands in for it, and the way there and back for one value.

    Each function handles one node. The node that `encode` and `decode` get is in the original form.
    """

    applies: Callable[[Schema], bool]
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

    @property
    def changes_arguments(self) -> bool:
        return bool(self._stages)

    def encode(self, arguments: Any) -> Any:
        for stage in self._stages:
            arguments = stage.encode(arguments, stage.before)
        return arguments

    def decode(self, arguments: Any) -> Any:
        """Raises `UndecodableError`. Other faults are left in place for validation to report."""
        for stage in reversed(self._stages):
            arguments = stage.decode(arguments, stage.before, ())
        return arguments


class Stage:
    """One re-encoding over one schema."""

    def __init__(self, before: Schema, reencoding: Reencoding) -> None:
        self.before = before
        self.definitions = before.get("$defs", {})
        self._form = reencoding
        self._rewritten: dict[int, Schema] = {}
        self._labels: dict[int, dict[int, str]] = {}

    @property
    def after(self) -> Schema:
        return self._rewrite(self.before)

    def touches(self, node: Schema) -> bool:
        return any(map(self._form.applies, reachable(node, self.definitions)))

    def _rewrite(self, node: Schema) -> Schema:
        if id(node) in self._rewritten:
            return self._rewritten[id(node)]
        result = map_children(node, self._rewrite)
        # These describe keys or the inside of a string, which no re-encoding reaches.
        result |= {keyword: node[keyword] for keyword in ("propertyNames", "contentSchema") if keyword in node}
        for index, label in self._labels_of(node).items():
            properties = {label: result["anyOf"][index]}
            result["anyOf"][index] = closed_object(properties)
        if "default" in node:
            result["default"] = self.encode(node["default"], node)
        if isinstance(node.get("examples"), list):
            result["examples"] = [self.encode(example, node) for example in node["examples"]]
        result = self._rewritten[id(node)] = self._form.rewrite(result, self) if self._form.applies(node) else result
        return result

    def _labels_of(self, node: Schema) -> dict[int, str]:
        """The union branches that could be mistaken for another once re-encoded, and the key that sets each apart.

        Without it, `[]` could be the empty map or the empty list of `dict[str, int] | list[str]`.
        """
        if "anyOf" not in node:
            return {}
        if id(node) not in self._labels:
            shapes = [self._shapes(branch) for branch in node["anyOf"]]
            labels: dict[int, str] = {}
            for index, branch in enumerate(node["anyOf"]):
                others = [shape for other, listed in enumerate(shapes) if other != index for shape in listed]
                if any(self._overlap(own, other) for own in shapes[index] for other in others) and self.touches(branch):
                    label = "_".join(["as", *types_of(resolve(branch, self.definitions))])
                    labels[index] = f"{label}_{index + 1}" if label in labels.values() else label
            self._labels[id(node)] = labels
        return self._labels[id(node)]

    def _shapes(self, branch: Schema) -> list[Schema]:
        leaves = alternatives(branch, self.definitions)
        return [self._form.rewrite(leaf.copy(), self) if self._form.applies(leaf) else leaf for leaf in leaves]

    def _overlap(self, first: Schema, second: Schema) -> bool:
        if first.get("type") != second.get("type"):
            return False
        ours, theirs = first.get("properties", {}), second.get("properties", {})
        if set(first.get("required", ())) - theirs.keys() or set(second.get("required", ())) - ours.keys():
            return False
        for name in first.get("required", ()):
            tags = [tag_values(properties[name], self.definitions) for properties in (ours, theirs)]
            if tags[0] is not None and tags[1] is not None and not any(tag in tags[1] for tag in tags[0]):
                return False
        return True

    def encode(self, value: Any, node: Schema) -> Any:
        node = resolve(node, self.definitions)
        if "anyOf" in node:
            index = _branch_for(value, node["anyOf"], self.definitions)
            if index is None:
                return value
            encoded = self.encode(value, node["anyOf"][index])
            label = self._labels_of(node).get(index)
            return {label: encoded} if label else encoded
        value = _map_members(value, node, lambda member, child, _step: self.encode(member, child))
        return self._form.encode(value, node, self) if self._form.applies(node) else value

    def decode(self, value: Any, node: Schema, path: Path) -> Any:
        node = resolve(node, self.definitions)
        if "anyOf" in node:
            index = _branch_for(value, self._rewrite(node)["anyOf"], self.after.get("$defs", {}))
            if index is None:
                return value
            label = self._labels_of(node).get(index)
            inner = value[label] if label and value.keys() == {label} else value
            return self._still_of_branch(self.decode(inner, node["anyOf"][index], path), node["anyOf"], index)
        if self._form.applies(node):
            try:
                value = self._form.decode(value, node, self)
            except UndecodableError as error:
                raise UndecodableError(error.message, path) from None
        return _map_members(value, node, lambda member, child, step: self.decode(member, child, (*path, step)))

    def _still_of_branch(self, value: Any, branches: list[Schema], index: int) -> Any:
        """Without its nulls, an object may fit a second class too. Its own class's defaults keep it apart."""
        if not isinstance(value, dict) or sum(distance(value, item, self.definitions) == 0 for item in branches) < 2:
            return value
        properties = resolve(branches[index], self.definitions).get("properties", {})
        return {name: child["default"] for name, child in properties.items() if "default" in child} | value


def closed_object(properties: dict[str, Schema], required: Sequence[str] | None = None) -> Schema:
    names = list(properties if required is None else required)
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}


def _branch_for(value: Any, branches: list[Schema], definitions: Any) -> int | None:
    """The branch that a value belongs to, or None for a value that is plain null or of no branch's type."""
    if value is None and any(branch.get("type") == "null" for branch in branches):
        return None
    distances = [distance(value, branch, definitions) for branch in branches]
    nearest = [index for index, far in enumerate(distances) if far == min(distances) < WRONG_TYPE]
    if len(nearest) > 1 and isinstance(value, dict | list):
        from schemagen.json_schema.validation import fits

        # Of several that fit, the one to which encoding adds the fewest defaults keeps the value as it is.
        nearest.sort(key=lambda index: len(resolve(branches[index], definitions).get("properties", ())))
        return next((index for index in nearest if fits(value, branches[index], definitions)), nearest[0])
    return nearest[0] if nearest else None


def _map_members(value: Any, node: Schema, change: Callable[[Any, Schema, str | int], Any]) -> Any:
    def changed(member: Any, child: Any, step: str | int) -> Any:
        return change(member, child, step) if isinstance(child, dict) else member

    if isinstance(value, dict):
        properties, others = node.get("properties", {}), node.get("additionalProperties")
        return {key: changed(member, properties.get(key, others), key) for key, member in value.items()}
    if isinstance(value, list):
        leading, others = node.get("prefixItems", ()), node.get("items")
        return [
            changed(item, leading[index] if index < len(leading) else others, index) for index, item in enumerate(value)
        ]
    return value
