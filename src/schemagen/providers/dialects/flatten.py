"""Whole schemas as an outline in words, for a dialect that has no nesting."""

from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import add_words, types_of, without
from schemagen.model import Schema

# The keywords that an outline shows by its items, and not as sentences.
_STRUCTURE = frozenset(
    {"type", "description", "anyOf", "properties", "required", "additionalProperties", "prefixItems"}
)
_ANY_VALUE = "any value"
_REQUIRED = ", required"
_OPTIONAL = ", optional"
# What `_item` writes as its first line, which `diff` reads back. The opening is its label and type.
OUTLINE_ITEM = (
    rf"(?P<opening> *- .{{1,200}}? \((?:{_ANY_VALUE}|[a-z ]*?(?:string|integer|number|boolean|array|object|null))"
    rf"(?:{_REQUIRED}|{_OPTIONAL})?\))(?:: (?P<remark>.*))?"
)


def flat_properties(root: Schema) -> Schema:
    """Each parameter keeps only `type`, `description`, `enum` and `items`, and the rest becomes words."""
    return root | {"properties": {name: _flat(node) for name, node in root["properties"].items()}}


def tuples_in_words(node: Schema) -> Schema:
    if "prefixItems" in node:
        add_words(node, "\n".join(_details({"prefixItems": node.pop("prefixItems")})))
    return node


def _flat(node: Schema) -> Schema:
    branches = node.get("anyOf", [node])
    not_null = [branch for branch in branches if branch.get("type") != "null"]
    arrays = [branch for branch in branches if branch.get("type") == "array"]
    flat: Schema = {}
    said = ["items"] if len(arrays) == 1 else []
    if all(map(types_of, branches)):
        names = _type_names(node)
        flat["type"] = names[0] if len(names) == 1 else names
    if "description" in node:
        flat["description"] = node["description"]
    if not_null and all("enum" in branch for branch in not_null):
        flat["enum"] = [value for branch in branches for value in branch.get("enum", [None])]
        said.append("enum")
    if arrays:
        flat["items"] = arrays[0].get("items", {}) if len(arrays) == 1 else {}

    lines = _details(without(node, "anyOf") if "anyOf" in node else without(node, *said))
    if "anyOf" in node:
        unsaid = [without(branch, *said) for branch in not_null]
        lines += _details(unsaid[0]) if len(unsaid) == 1 else _alternatives(unsaid)
    return add_words(flat, "\n".join(lines)) if lines else flat


def _type_names(node: Schema) -> list[str]:
    return list(dict.fromkeys(name for branch in node.get("anyOf", [node]) for name in types_of(branch)))


def _details(node: Schema) -> list[str]:
    """The lines for everything but a node's type and description."""
    lines = []
    for keyword, value in node.items():
        if keyword in _STRUCTURE or (keyword == "default" and value is None):
            continue
        if keyword != "items":
            lines.append(in_words(keyword, value))
        elif value:
            lines += _item("Each item", value)
    for name, child in node.get("properties", {}).items():
        lines += _item(name, child, need=_REQUIRED if name in node.get("required", ()) else _OPTIONAL)
    if isinstance(node.get("additionalProperties"), dict):
        lines += _item("Each value", node["additionalProperties"])
    for position, child in enumerate(node.get("prefixItems", ()), 1):
        lines += _item(f"Item {position}", child)
    return lines + _alternatives(node.get("anyOf", []))


def _alternatives(branches: list[Schema]) -> list[str]:
    """An item for each branch that has more to it than its type."""
    return [line for branch in branches if len(branch) > 1 for line in _item("As", branch)]


def _item(label: str, node: Schema, *, need: str = "") -> list[str]:
    opening = f"- {label} ({' or '.join(_type_names(node)) or _ANY_VALUE}{need})"
    lines = [*node.get("description", "").splitlines(), *_details(node)]
    if lines and not lines[0].startswith("- "):
        opening += f": {lines.pop(0)}"
    return [opening, *(f"  {line}" for line in lines)]
