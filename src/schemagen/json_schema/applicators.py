"""The keywords that apply subschemas. Each yields the faults that it finds and the checks that are still to make."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from schemagen.json_schema.branches import WRONG_TYPE, distance, has_type_of, required_keys, tag_values
from schemagen.json_schema.patterns import matches
from schemagen.json_schema.walk import Definitions, JsonPath, branches_of
from schemagen.model import Schema


class Fault(NamedTuple):
    """A keyword of a node that a value does not meet. `path` leads to the value, or to the key at fault."""

    keyword: str
    node: Schema
    value: Any
    path: JsonPath = ()
    is_optional: bool = False
    """Whether the value is that of a key which may be left out."""


class Check(NamedTuple):
    """A value that must fit a schema. `path` leads to it from the value whose keyword asks for this."""

    value: Any
    node: Any
    path: JsonPath = ()
    is_optional: bool = False


class Judge(Protocol):
    """What a keyword may ask of the validator."""

    definitions: Definitions

    def faults(self, value: Any, node: Any) -> list[Fault]: ...

    def fits(self, value: Any, node: Any) -> bool: ...

    def target_of(self, pointer: str) -> Any: ...


Steps = Iterator[Fault | Check]


def _reference(judge: Judge, value: Any, node: Schema) -> Steps:
    yield Check(value, judge.target_of(node["$ref"]))


def _properties(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    required = required_keys(node)
    for name, child in node["properties"].items():
        if name in value:
            yield Check(value[name], child, (name,), is_optional=name not in required)


def _required(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    for name in required_keys(node):
        if name not in value:
            yield Fault("required", node, value, (name,))


def _pattern_properties(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    for pattern, child in node["patternProperties"].items():
        for name, member in value.items():
            if matches(pattern, name):
                yield Check(member, child, (name,))


def _additional_properties(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    allowed = node["additionalProperties"]
    if allowed is True:
        return
    known = object_at(node, "properties")
    patterns = object_at(node, "patternProperties")
    for name, member in value.items():
        if name in known or any(matches(pattern, name) for pattern in patterns):
            continue
        if allowed is False:
            yield Fault("additionalProperties", node, member, (name,))
        else:
            yield Check(member, allowed, (name,))


def object_at(node: Schema, keyword: str) -> dict[str, Any]:
    """A keyword's object. It is empty where someone else's schema has none, or something else."""
    found = node.get(keyword)
    return found if isinstance(found, dict) else {}


def _property_names(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    for name in value:
        yield Check(name, node["propertyNames"])


def _dependent_schemas(_judge: Judge, value: dict[str, Any], node: Schema) -> Steps:
    for name, child in node["dependentSchemas"].items():
        if name in value:
            yield Check(value, child)


def _prefix_items(_judge: Judge, value: list[Any], node: Schema) -> Steps:
    for index, (item, child) in enumerate(zip(value, node["prefixItems"], strict=False)):
        yield Check(item, child, (index,))


def _items(_judge: Judge, value: list[Any], node: Schema) -> Steps:
    child = node["items"]
    if child in ({}, True):
        return
    start = len(node["prefixItems"]) if isinstance(node.get("prefixItems"), list) else 0
    for index in range(start, len(value)):
        yield Check(value[index], child, (index,))


def _contains(judge: Judge, value: list[Any], node: Schema) -> Steps:
    found = len([item for item in value if judge.fits(item, node["contains"])])
    least, most = node.get("minContains", 1), node.get("maxContains", found)
    if isinstance(least, int) and isinstance(most, int) and not least <= found <= most:
        yield Fault("contains", node, value)


def _all_of(_judge: Judge, value: Any, node: Schema) -> Steps:
    for child in node["allOf"]:
        yield Check(value, child)


def _one_of(judge: Judge, value: Any, node: Schema) -> Steps:
    fitting = [child for child in node["oneOf"] if judge.fits(value, child)]
    if len(fitting) > 1:
        yield Fault("oneOf", node, value)
    elif not fitting:
        yield Check(value, {"anyOf": node["oneOf"]})


def _not(judge: Judge, value: Any, node: Schema) -> Steps:
    if judge.fits(value, node["not"]):
        yield Fault("not", node, value)


def _if(judge: Judge, value: Any, node: Schema) -> Steps:
    yield Check(value, node.get("then" if judge.fits(value, node["if"]) else "else", True))


def _any_of(judge: Judge, value: Any, node: Schema) -> Steps:
    """Try only the branches nearest to the value, and report the faults of the one that it was meant for."""
    nearest, may_fit = _nearest_branches(value, node["anyOf"], judge.definitions)
    if not may_fit and (tag := _wrong_tag(value, node, judge.definitions)):
        yield tag
        return
    if len(nearest) == 1 and isinstance(value, dict | list):
        yield Check(value, nearest[0])
        return
    failures = []
    for branch in nearest:
        failures.append(judge.faults(value, branch))
        if not failures[-1]:
            return
    # "Expected this or that" says more than that the value is not in one branch's list.
    if all(faults[0].keyword in ("enum", "const", "type") and not faults[0].path for faults in failures):
        yield Fault("anyOf", node, value)
    else:
        yield from min(failures, key=len)


def _nearest_branches(value: Any, branches: list[Any], definitions: Definitions) -> tuple[list[Any], bool]:
    """The branches that the value may be meant for, and whether it may fit one."""
    if not isinstance(value, dict | list):
        typed = [branch for branch in branches if not isinstance(branch, dict) or has_type_of(value, branch)]
        return typed, bool(typed)
    distances = [distance(value, branch, definitions) for branch in branches]
    least = min(distances, default=WRONG_TYPE)
    if least == WRONG_TYPE:
        return [], False
    nearest = [branch for branch, own in zip(branches, distances, strict=True) if own == least]
    return nearest, least == 0


def _wrong_tag(value: Any, union: Schema, definitions: Definitions) -> Fault | None:
    """A fault that lists the tags of all the classes. That of any one class would name only its own."""
    classes = [branch for branch in branches_of(union, definitions) if has_type_of({}, branch)]
    if not isinstance(value, dict) or len(classes) < 2:
        return None
    for name in required_keys(classes[0]):
        tags = _tags_of(classes, name, definitions)
        if tags and name not in value:
            return Fault("missing-tag", {"enum": tags}, value, (name,))
        if tags and value[name] not in tags:
            return Fault("enum", {"enum": tags}, value[name], (name,))
    return None


def _tags_of(classes: list[Schema], name: str, definitions: Definitions) -> list[Any]:
    """The values that the classes list for a key. There are none unless each class requires the key and lists some."""
    tags = []
    for branch in classes:
        own = tag_values(object_at(branch, "properties").get(name, {}), definitions)
        if not own or name not in required_keys(branch):
            return []
        tags += own
    return tags


class Applicator(NamedTuple):
    """A keyword. It is passed over where the value, or the keyword's own argument, is of another type."""

    value_type: type
    argument_type: type | tuple[type, ...]
    steps: Callable[[Judge, Any, Schema], Steps]


_SCHEMA = (dict, bool)
APPLICATORS = {
    "$ref": Applicator(object, str, _reference),
    "properties": Applicator(dict, dict, _properties),
    "required": Applicator(dict, list, _required),
    "patternProperties": Applicator(dict, dict, _pattern_properties),
    "additionalProperties": Applicator(dict, _SCHEMA, _additional_properties),
    "propertyNames": Applicator(dict, _SCHEMA, _property_names),
    "dependentSchemas": Applicator(dict, dict, _dependent_schemas),
    "prefixItems": Applicator(list, list, _prefix_items),
    "items": Applicator(list, _SCHEMA, _items),
    "contains": Applicator(list, _SCHEMA, _contains),
    "allOf": Applicator(object, list, _all_of),
    "anyOf": Applicator(object, list, _any_of),
    "oneOf": Applicator(object, list, _one_of),
    "not": Applicator(object, _SCHEMA, _not),
    "if": Applicator(object, _SCHEMA, _if),
}
