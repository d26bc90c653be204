"""Give a tool a prefix, and keep the text that names it true."""

import re
from collections.abc import Collection
from dataclasses import replace

from schemagen._util.text import name_words
from schemagen.json_schema.walk import transform
from schemagen.model import Example, Passage, Schema, ToolSpec

_NAME = re.compile(r"(?<![\w./-])\w(?:[\w-]|\.(?=\w))*")
_BEFORE_A_TOOL = re.compile(r"(?:`|\b(?:use|using|call|try|prefer|see) )\Z", re.IGNORECASE)
_AFTER_A_TOOL = re.compile(r"\(|['\"*]* tool\b")


def with_prefix(spec: ToolSpec, prefix: str) -> ToolSpec:
    """Put a prefix before a tool's name, as a server that mounts another does. Its examples take the new name."""
    if not prefix:
        return spec

    def outdate(part: str | Example) -> str | Example:
        return part._replace(is_verbatim=False) if isinstance(part, Example) else part

    passages = tuple(passage._replace(parts=tuple(map(outdate, passage.parts))) for passage in spec.description)
    return replace(spec, name=prefix + spec.name, prefix=prefix + spec.prefix, description=passages)


def with_prefixed_text(spec: ToolSpec, prefix: str, names: Collection[str]) -> ToolSpec:
    """Put a prefix before a tool's name, and before each of the tools `names` wherever its text speaks of one."""
    parameters = spec.input_schema["properties"]

    def rename_match(match: re.Match[str]) -> str:
        name = match[0]
        is_a_tool = name in names and _speaks_of_a_tool(match, is_also_a_parameter=name in parameters)
        return prefix + name if is_a_tool else name

    def rename(text: str) -> str:
        return _NAME.sub(rename_match, text)

    def rename_in_node(node: Schema) -> Schema:
        if isinstance(node.get("description"), str):
            node["description"] = rename(node["description"])
        return node

    def rename_in_part(part: str | Example) -> str | Example:
        if isinstance(part, str):
            return rename(part)
        # The request and the arguments are data, which stays as it is.
        call = prefix + part.call if part.call.startswith(f"{spec.name}(") else part.call
        return part._replace(call=call, after=rename(part.after))

    texts = tuple(
        Passage(role, rename(heading), tuple(map(rename_in_part, parts))) for role, heading, parts in spec.description
    )
    schema = transform(spec.input_schema, rename_in_node)
    return replace(spec, name=prefix + spec.name, prefix=prefix + spec.prefix, description=texts, input_schema=schema)


def _speaks_of_a_tool(match: re.Match[str], *, is_also_a_parameter: bool) -> bool:
    """Whether a tool's name means the tool here. One such as `search` is an ordinary word too."""
    if _AFTER_A_TOOL.match(match.string, match.end()):
        return True
    if is_also_a_parameter:
        return False
    before = match.string[max(match.start() - 10, 0) : match.start()]
    return len(name_words(match[0])) > 1 or _BEFORE_A_TOOL.search(before) is not None
