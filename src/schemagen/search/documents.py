"""Collect the text by which a tool is found."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from schemagen.docstrings.guidance import OwnNames, says_when_not_to_use
from schemagen.json_schema.walk import nodes
from schemagen.model import DO_NOT_USE, EXAMPLES, USE_FOR, Passage, Schema, ToolSpec

# A sentence ends at its stop, at a blank line, or before an item of a list.
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d+[.)])\s)")
_LIST_MARKER = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s")
_LABEL_OR_MARKUP = re.compile(r"^\W*(?:\w+\W{0,2}:\W+)?")


class Document(NamedTuple):
    """A tool's text, in the fields that a search weighs differently."""

    name: str
    summary: str
    use_for: str
    """With the requests of its examples."""
    other_text: str
    """With the names, descriptions and values of its parameters."""


def document_of(spec: ToolSpec) -> Document:
    """Everything that a tool says of itself, except when not to use it."""
    use_for = []
    prose = []
    around_examples: list[str] = []
    for passage in spec.description:
        if passage.role == USE_FOR:
            use_for.append(_without_heading(passage))
        elif passage.role == EXAMPLES:
            around_examples += [part for part in passage.parts if isinstance(part, str)]
        elif passage.role != DO_NOT_USE:
            prose.append(passage.text)
    summary, _, other_text = "\n\n".join(prose).partition("\n\n")
    requests = [example.request for example in spec.examples() if example.request]
    rest: list[Iterable[str]] = [[other_text, *around_examples], _schema_texts(spec.input_schema)]
    return Document(
        name=f"{spec.name} {spec.options.title or ''}".strip(),
        summary=_without_warnings(summary, spec),
        use_for="\n".join([_without_warnings("\n\n".join(use_for), spec), *requests]).strip(),
        other_text="\n".join(_without_warnings("\n\n".join(texts), spec) for texts in rest).strip(),
    )


def _without_heading(passage: Passage) -> str:
    """A section's text without a first line such as "Use for:", which every tool has."""
    first_line, _, body = passage.text.partition("\n")
    is_heading = first_line.startswith("#") or first_line.rstrip("*_ ").endswith((":", "："))
    return body if is_heading else passage.text


def _schema_texts(schema: Schema) -> Iterator[str]:
    """The names, descriptions and allowed values of the parameters, at any depth."""
    for node in nodes(schema):
        yield from node.get("properties", {})
        yield node.get("description", "")
        yield from (value for value in node.get("enum", ()) if isinstance(value, str))


def _without_warnings(text: str, spec: ToolSpec) -> str:
    """Drop each sentence that says when not to use the tool, with the list that it introduces."""
    own_names = OwnNames(tool=[spec.name], parameters=[parameter.key for parameter in spec.parameters])
    kept = []
    in_dropped_list = False
    for sentence in filter(str.strip, _SENTENCE_END.split(text)):
        if in_dropped_list and _LIST_MARKER.match(sentence):
            continue
        line = " ".join(sentence.split())
        is_warning = any(says_when_not_to_use(form, own_names) for form in (line, _LABEL_OR_MARKUP.sub("", line)))
        in_dropped_list = is_warning and sentence.rstrip().endswith((":", "："))
        if not is_warning:
            kept += _LIST_MARKER.sub("", sentence).split()
    return " ".join(kept)
