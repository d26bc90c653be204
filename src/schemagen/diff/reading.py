"""One node of a canonical schema as the comparison sees it: a list of branches, with our sentences read back."""

import re
from typing import NamedTuple

from schemagen.json_schema.drafts import NOTHING
from schemagen.json_schema.keyword_text import JSON_TEXT, from_words, is_stated_rule
from schemagen.json_schema.walk import ANNOTATIONS, Definitions, annotations_of, json_type, overlay, reference, without
from schemagen.model import Schema
from schemagen.providers.dialects.flatten import OUTLINE_ITEM

NULL: Schema = {"type": "null"}
# What was read from a description stands under these keys, which no schema has.
STATED_RULES = "stated rules"
OUTLINE = "stated outline"
_NOT_CONSTRAINTS = (*ANNOTATIONS, "$defs", "readOnly", "writeOnly")


class NodeReading(NamedTuple):
    """What a node says, and the alternatives that it allows."""

    annotations: Schema
    branches: list[Schema]
    """Each has one type or none, and every constraint that holds for it."""


def read_node(node: Schema | bool, definitions: Definitions) -> NodeReading:
    if isinstance(node, bool) or node == NOTHING:
        return NodeReading({}, [{}] if node is True else [])
    node = _with_words_read(_with_reference_as_branch(node, definitions))
    annotations = annotations_of(node)
    constraints = without(node, "anyOf", *_NOT_CONSTRAINTS)
    if "anyOf" not in node:
        return NodeReading(annotations, _one_type_each(constraints))

    readings = [read_node(branch, definitions) for branch in node["anyOf"]]
    not_null = [reading for reading in readings if reading.branches != [NULL]]
    if len(not_null) == 1:  # What is said of an optional value's only other branch is said of the value.
        annotations = overlay(not_null[0].annotations, annotations)
        not_null[0].annotations.clear()
    joined = [_both(constraints, branch) | reading.annotations for reading in readings for branch in reading.branches]
    return NodeReading(annotations, [typed for branch in joined for typed in _one_type_each(branch)])


def _with_reference_as_branch(node: Schema, definitions: Definitions) -> Schema:
    if not reference(node):
        return node
    if "anyOf" in node:
        return without(node, "$ref") | {"allOf": [{"$ref": node["$ref"]}]}
    return without(node, "$ref") | {"anyOf": [definitions[reference(node)]]}


def _both(outer: Schema, branch: Schema) -> Schema:
    """A branch with what stands beside its union. Where both constrain one keyword, neither is lost."""
    if branch.get("type") == "null" and "type" not in outer:
        return branch
    clashes = {keyword: value for keyword, value in outer.items() if branch.get(keyword, value) != value}
    return outer | branch | {"allOf": [clashes]} if clashes else outer | branch


def _one_type_each(branch: Schema) -> list[Schema]:
    """Split an enum that has no type by the types of its values."""
    if "type" in branch or not branch.get("enum"):
        return [branch]
    branches = []
    for kind in dict.fromkeys(map(json_type, branch["enum"])):
        values = [value for value in branch["enum"] if json_type(value) == kind]
        branches.append(NULL if kind == "null" else branch | {"type": kind, "enum": values})
    return branches


def _with_words_read(node: Schema) -> Schema:
    """Move out of a description the sentences that stand for keywords, since a change there is not mere wording."""
    if not node.get("description"):
        return node
    stated: Schema = {}
    prose = []
    for line in node["description"].split("\n"):
        keyword = from_words(line)
        if item := re.fullmatch(OUTLINE_ITEM, line):
            prose += _add_to_outline(stated, opening=item["opening"], remark=item["remark"] or "")
        elif OUTLINE in stated and line.startswith("  ") and from_words(line.strip()):
            prose += _add_to_outline(stated, opening="", remark=line.strip())
        elif is_stated_rule(line):
            stated.setdefault(STATED_RULES, []).append(line)
        elif line == JSON_TEXT:
            stated["encoding"] = "JSON text"
        elif keyword and keyword.keys().isdisjoint(node):
            stated |= keyword
        else:
            prose.append(line)
    return node | stated | {"description": "\n".join(prose)}


def _add_to_outline(stated: Schema, *, opening: str, remark: str) -> list[str]:
    """Record a line of a structure that was written as words, and return what is only prose in it."""
    outline = stated.setdefault(OUTLINE, [])
    if not remark or from_words(remark) or is_stated_rule(remark):
        outline.append(opening + remark)
        return []
    outline.append(opening)
    return [remark]
