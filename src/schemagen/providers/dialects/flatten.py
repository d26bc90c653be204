"""Whole schemas as words, for a dialect that has no nesting."""

from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import add_words, types_of
from schemagen.model import Schema

_SHAPE = frozenset({"type", "description", "anyOf", "properties", "required", "additionalProperties", "prefixItems"})


def flat_properties(root: Schema) -> Schema:
    """Each parameter keeps only `type`, `description`, `enum` and `items`."""
    return root | {"properties": {name: _flat(node) for name, node in root["properties"].items()}}


def _flat(node: Schema) -> Schema:
    branches = node.get("anyOf", [node])
    others = [branch for branch in branches if branch.get("type") != "null"]
    kinds = list(dict.fromkeys(kind for branch in branches for kind in types_of(branch)))
    flat: Schema = {"type": kinds[0] if len(kinds) == 1 else kinds} if all(map(types_of, branches)) else {}
    if "description" in node:
        flat["description"] = node["description"]
    if others and all("enum" in branch for branch in others):
        flat["enum"] = [value for branch in branches for value in branch.get("enum", [None])]
    arrays = [branch for branch in others if branch.get("type") == "array"]
    if arrays:
        flat["items"] = arrays[0].get("items", {}) if len(arrays) == 1 else {}

    def unsaid(branch: Schema) -> Schema:
        said = {"enum"} & flat.keys() | ({"items"} if len(arrays) == 1 else set())
        return {keyword: value for keyword, value in branch.items() if keyword not in said}

    if "anyOf" not in node:
        lines = _details(unsaid(node))
    else:
        lines = _details({keyword: value for keyword, value in node.items() if keyword != "anyOf"})
        for branch in map(unsaid, others):
            if len(others) == 1:
                lines += _details(branch)
            elif len(branch) > 1:
                lines += _item("As", branch)
    return add_words(flat, "\n".join(lines)) if lines else flat


def tuples_in_words(node: Schema) -> Schema:
    if "prefixItems" in node:
        add_words(node, "\n".join(_details({"prefixItems": node.pop("prefixItems")})))
    return node


def _details(node: Schema) -> list[str]:
    """Lines for everything but the node's type and description."""
    lines = []
    for keyword, value in node.items():
        if keyword == "items":
            lines += _item("Each item", value) if value else []
        elif keyword not in _SHAPE and (keyword, value) != ("default", None):
            lines.append(in_words(keyword, value))
    for name, child in node.get("properties", {}).items():
        lines += _item(name, child, ", required" if name in node.get("required", ()) else ", optional")
    if isinstance(node.get("additionalProperties"), dict):
        lines += _item("Each value", node["additionalProperties"])
    for position, child in enumerate(node.get("prefixItems", ()), 1):
        lines += _item(f"Item {position}", child)
    for branch in node.get("anyOf", ()):
        lines += _item("As", branch) if len(branch) > 1 else []
    return lines


def _item(label: str, node: Schema, remark: str = "") -> list[str]:
    kinds = " or ".join(dict.fromkeys(kind for branch in node.get("anyOf", [node]) for kind in types_of(branch)))
    opening = f"- {label} ({kinds or 'any value'}{remark})"
    lines = [*node.get("description", "").splitlines(), *_details(node)]
    if lines and not lines[0].startswith("- "):
        opening += f": {lines.pop(0)}"
    return [opening, *(f"  {line}" for line in lines)]
