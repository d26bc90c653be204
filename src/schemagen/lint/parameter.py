"""A parameter as rules see it. However its schema is written, it gives the same simple view."""

from functools import cached_property
from typing import Any

from schemagen._util.text import merge_texts, to_json
from schemagen.json_schema.validation import misfits
from schemagen.json_schema.walk import definitions_of, nodes, reference, without
from schemagen.model import Entry, Parameter, Schema, ToolProblem, ToolSpec

MAX_BRANCH_STEPS = 500
_COMBINERS = ("$ref", "anyOf", "oneOf", "allOf")


class ToolParameter:
    """One parameter of one tool, with its schema and text."""

    def __init__(self, tool: ToolSpec, spec: Parameter) -> None:
        self.tool = tool
        self.spec = spec
        self.name = spec.name
        self.schema = as_schema(tool.input_schema.get("properties", {}).get(spec.key))

    @cached_property
    def branches(self) -> list[Schema]:
        """The kinds of value that it takes, other than null."""
        return [each for each in alternatives_of(self.schema, self.tool.input_schema) if each.get("type") != "null"]

    @property
    def item_branches(self) -> list[Schema]:
        """The kinds of item that it holds, where it is a list."""
        items = [as_schema(branch["items"]) for branch in self.branches if "items" in branch]
        return [branch for item in items for branch in alternatives_of(item, self.tool.input_schema)]

    @property
    def types(self) -> set[str | None]:
        """The JSON types that it takes, other than null. None stands for any type."""
        return {branch.get("type") for branch in self.branches}

    @property
    def is_nullable(self) -> bool:
        return len(self.branches) < len(alternatives_of(self.schema, self.tool.input_schema))

    @cached_property
    def text(self) -> str:
        """Its description. In a tool that is written as JSON, that may be an entry in the tool's own."""
        text: str = self.schema.get("description", "")
        entry = None if self.tool.origin.is_python else self.entry
        return merge_texts([text, entry.text]) if entry else text

    @property
    def entry(self) -> Entry | None:
        """What the docstring says of it."""
        names = (self.name, *self.spec.keys)
        return next((entry for entry in self.tool.docstring.entries if entry.name in names), None)

    @property
    def is_in_an_example(self) -> bool:
        return any(self.spec.key in example.arguments for example in self.tool.examples())

    def takes(self, value: Any) -> bool:
        """Whether its schema allows a value."""
        return not misfits(value, self.schema | {"$defs": definitions_of(self.tool.input_schema)})

    def problem(self, message: str, hint: str, *, quoting: str = "") -> ToolProblem:
        """A problem that stands at the parameter, or at the line of its docstring entry that holds `quoting`."""
        span = range(entry.start, entry.end) if quoting and (entry := self.entry) else ()
        line = next((index for index in span if quoting in self.tool.docstring.lines[index]), None)
        return ToolProblem(self.tool, message, hint, parameter=self.name, docstring_line=line)


def as_schema(node: Any) -> Schema:
    """A subschema as an object: `true` and `false` say nothing that a rule could use."""
    return node if isinstance(node, dict) else {}


def alternatives_of(node: Schema, root: Schema) -> list[Schema]:
    """A schema's alternatives, each with references followed and with at most one type.

    Unlike `walk.branches_of`, it reads schemas that others wrote, and keeps what stands beside a union or a reference.
    """
    found = []
    followed: set[str] = set()
    pending = [node]
    for _ in range(MAX_BRANCH_STEPS):
        if not pending:
            break
        current = pending.pop()
        inner = _one_level_down(current, root, followed)
        if inner is None:
            found.append(current)
        else:
            pending += reversed(inner)
    return found


def _one_level_down(node: Schema, root: Schema, followed: set[str]) -> list[Schema] | None:
    """What a reference, a union or a list of types stands for; None for a schema that is none of these."""
    if isinstance(node.get("type"), list):
        return [node | {"type": name} for name in node["type"]]
    keyword = next(filter(node.__contains__, _COMBINERS), None)
    if keyword is None:
        return None
    beside = without(node, keyword)
    if keyword == "allOf":
        merged: Schema = {}
        for part in node[keyword]:
            merged |= as_schema(part)
        return [merged | beside]
    if keyword != "$ref":
        return [beside | as_schema(part) for part in node[keyword]]
    if node[keyword] in followed:
        return []
    followed.add(node[keyword])
    return [definitions_of(root).get(reference(node), {}) | beside]  # A reference to anything else could be any value.


def names_in(root: Schema) -> set[str]:
    """The names of the properties at any depth, and the enum values that are text."""
    names: set[str] = set()
    for node in nodes(root):
        names.update(node.get("properties", ()))
        names.update(value for value in node.get("enum", ()) if isinstance(value, str))
    return names


def type_text(schema: Any) -> str:
    """A schema's type in a few words, such as `array of string`."""
    match schema:
        case {"enum": list(values)}:
            return " or ".join(map(to_json, values))
        case {"anyOf": list(branches)} | {"oneOf": list(branches)}:
            return " or ".join(dict.fromkeys(map(type_text, branches)))
        case {"$ref": str()}:
            return reference(schema) or "object"
        case {"type": "array", "items": dict(items)}:
            return f"array of {type_text(items)}"
        case {"type": str(name), "format": str(format_name)}:
            return f"{name} ({format_name})"
        case {"type": str(name)}:
            return name
        case {"type": list(names)}:
            return " or ".join(map(str, names))
    return "any"
