"""One schema node as the comparison sees it, whichever dialect wrote it."""

import re
from typing import Any, NamedTuple

from schemagen.diff.exports import lower_case_type
from schemagen.json_schema.keyword_text import JSON_TEXT, STATED_RULE, from_words
from schemagen.json_schema.walk import ANNOTATIONS, Definitions, json_type, overlay, reference, types_of
from schemagen.model import Schema

_OUTLINE_ITEM = re.compile(
    r"( *- .{1,200}? \((?:any value|[a-z ]*?(?:string|integer|number|boolean|array|object|null))"
    r"(?:, required|, optional)?\))(?:: (.*))?"
)
_NOT_CONSTRAINTS = ANNOTATIONS | {"$defs", "$schema", "$comment", "nullable", "readOnly", "writeOnly"}
_MAX_REFERENCES = 100


class Reading(NamedTuple):
    annotations: Schema
    branches: list[Schema]
    """Each has one type or none, and every constraint that holds for it."""


def read_node(node: Any, definitions: Definitions, depth: int = 0) -> Reading:
    if isinstance(node, bool):
        return Reading({}, [{}] if node else [])
    node = lower_case_type(node)
    if reference(node) in definitions and depth < _MAX_REFERENCES:
        node = {keyword: value for keyword, value in node.items() if keyword != "$ref"} | (
            {"allOf": [{"$ref": node["$ref"]}]} if "anyOf" in node else {"anyOf": [definitions[reference(node)]]}
        )
    node = _with_words_read(node)
    annotations = {keyword: node[keyword] for keyword in node if keyword in ANNOTATIONS}
    own = {keyword: value for keyword, value in node.items() if keyword not in _NOT_CONSTRAINTS and keyword != "anyOf"}
    if "const" in own and "enum" not in own:
        own["enum"] = [own.pop("const")]

    inner = [read_node(branch, definitions, depth + 1) for branch in node["anyOf"]] if "anyOf" in node else []
    if len(typed := [item for item in inner if item.branches != [{"type": "null"}]]) == 1:
        annotations = overlay(typed[0].annotations, annotations)
        typed[0].annotations.clear()
    branches = [_both(own, branch) | item.annotations for item in inner for branch in item.branches] if inner else [own]
    branches = [single for branch in branches for single in _one_type_each(branch)]
    return Reading(annotations, [*branches, {"type": "null"}] if node.get("nullable") is True else branches)


def _both(outer: Schema, branch: Schema) -> Schema:
    """Where both constrain one keyword, neither may be lost."""
    if branch.get("type") == "null" and "type" not in outer:
        return branch
    clashes = {keyword: outer[keyword] for keyword in outer if branch.get(keyword, outer[keyword]) != outer[keyword]}
    return outer | branch | ({"allOf": [clashes]} if clashes else {})


def _one_type_each(branch: Schema) -> list[Schema]:
    kinds = types_of(branch) or list(dict.fromkeys(map(json_type, branch.get("enum", ()))))
    if "enum" not in branch or len(kinds) < 2:
        return [branch | {"type": kind} for kind in kinds] or [branch]
    same = {"number": ("number", "integer")}
    split = (
        (kind, [value for value in branch["enum"] if json_type(value) in same.get(kind, (kind,))]) for kind in kinds
    )
    return [
        {"type": kind} if kind == "null" else branch | {"type": kind, "enum": values}
        for kind, values in split
        if values
    ]


def _with_words_read(node: Schema) -> Schema:
    """A dialect that lacks a keyword has it as a sentence. A change there is no mere change of wording."""
    if not node.get("description"):
        return node
    said: Schema = {}
    prose = []
    for line in node["description"].split("\n"):
        item = _OUTLINE_ITEM.fullmatch(line)
        if item or (line.startswith("  ") and "outline" in said and from_words(line.strip())):
            rest = (item[2] or "") if item else line.strip()
            said.setdefault("outline", []).append(
                (item[1] if item else "") + (rest if from_words(rest) or STATED_RULE.fullmatch(rest) else "")
            )
            prose += [rest] if rest and not from_words(rest) else []
        elif STATED_RULE.fullmatch(line):
            said.setdefault("rules", []).append(line)
        elif line == JSON_TEXT:
            said["encoding"] = "JSON text"
        elif (pair := from_words(line)) and pair[0] not in node:
            said[pair[0]] = pair[1]
        else:
            prose.append(line)
    return node | said | {"description": "\n".join(prose)}
