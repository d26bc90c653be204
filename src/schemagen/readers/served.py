"""A tool as the framework that registers it passes it on."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

from schemagen._util.text import to_json
from schemagen.docstrings import Markup, parse_docstring
from schemagen.docstrings.entries import marked_up_entries
from schemagen.frameworks import all_frameworks
from schemagen.frameworks._unnamed import CUSTOM
from schemagen.json_schema.walk import transform, without
from schemagen.model import ARGS, Docstring, Entry, Passage, Schema, Section, ToolSpec

_PARSED_MARKUPS = (Markup.COLON, Markup.UNDERLINE, Markup.FIELD)
_NAME_OF_A_NUMBER = re.compile(r"\n-?[\d.]+: [A-Z][A-Z\d_]*(?=\n)")


def as_served(spec: ToolSpec) -> ToolSpec:
    """The tool with the text that its framework sends, as one passage. The types in its schema stay as we write them.

    A tool whose definition schemagen makes, or that was written as JSON, is returned as it is.
    """
    origin = spec.origin
    if origin.framework in ("", CUSTOM.name) or not origin.is_python:
        return spec
    if "description" in origin.unsent_options:
        return as_served(_with_own_docstring(spec))
    docstring = spec.docstring
    parsed = _parsed_sections(docstring) if origin.cuts_docstrings else []
    unsent = origin.dropped_lines | _lines_of(parsed)
    text = "\n".join(line for index, line in enumerate(docstring.lines) if index not in unsent).strip()
    unparsed = _entries_outside(parsed, docstring)
    if replaced := spec.replaced_docstring:
        unparsed += _entries_outside(_parsed_sections(replaced) if origin.reads_entries else [], replaced)
    return replace(
        spec,
        name=spec.prefix + spec.function_name if "name" in origin.unsent_options else spec.name,
        description=(Passage(None, "", (text,)),),
        input_schema=_with_sent_texts(spec, unparsed),
    )


def dropped_text(spec: ToolSpec) -> list[str]:
    """The lines of a docstring that its framework sends neither in the description nor in the schema."""
    lines = spec.docstring.lines
    dropped = spec.origin.dropped_lines - _lines_of(_parsed_sections(spec.docstring))
    return [lines[index] for index in sorted(dropped) if lines[index]]


def _with_own_docstring(spec: ToolSpec) -> ToolSpec:
    """The tool without the `description=` of our `@tool`, which its framework does not see."""
    docstring = spec.replaced_docstring or parse_docstring("", {})
    delivery = next((each.delivery for each in all_frameworks() if each.name == spec.origin.framework), None)
    dropped = delivery.dropped_lines(docstring.lines) if delivery and spec.origin.may_cut_docstrings else ()
    origin = spec.origin._replace(
        unsent_options=tuple(option for option in spec.origin.unsent_options if option != "description"),
        dropped_lines=frozenset(dropped),
        cuts_docstrings=spec.origin.may_cut_docstrings,
    )
    return replace(spec, docstring=docstring, replaced_docstring=None, origin=origin)


def _parsed_sections(docstring: Docstring) -> list[Section]:
    """The sections that a framework's parser turns into descriptions of parameters."""
    return [section for section in docstring.sections if section.role == ARGS and section.markup in _PARSED_MARKUPS]


def _lines_of(sections: Iterable[Section]) -> set[int]:
    return {index for section in sections for index in range(section.start, section.end)}


def _entries_outside(sections: Iterable[Section], docstring: Docstring) -> list[Entry]:
    lines = _lines_of(sections)
    return [entry for entry in docstring.entries if entry.start not in lines] + marked_up_entries(docstring)


def _with_sent_texts(spec: ToolSpec, unparsed: Collection[Entry]) -> Schema:
    """A tool's schema, less the `unparsed` entries. Of an entry and a parameter's own text, a framework sends one."""
    prefers_entries = any(each.prefers_entries for each in all_frameworks() if each.name == spec.origin.framework)
    entries = spec.docstring.entries + (spec.replaced_docstring.entries if spec.replaced_docstring else ())
    properties = dict(spec.input_schema["properties"])
    for parameter in spec.parameters:
        if not isinstance(properties[parameter.key], dict):
            continue
        unsent = spec.origin.unsent_texts.get(parameter.name, ())
        node = transform(properties[parameter.key], partial(_without_texts, unsent))
        has_own_text = parameter.has_own_text and not _text_of(properties[parameter.key]).strip().startswith((*unsent,))
        text = _text_of(node)
        for entry in [each for each in entries if each.name in (parameter.name, *parameter.keys)]:
            # A parameter's own text stands before its entry, and that of its class after it.
            own, found, rest = text.partition(f"\n{entry.text}\n")
            if not found or (has_own_text and not own):  # The two say the same, and were merged.
                continue
            if entry not in unparsed and prefers_entries:
                text = found + rest
            elif entry in unparsed or own:
                text = f"{own}\n{rest}"
        properties[parameter.key] = _described(node, text)
    in_classes = [text for texts in spec.origin.unsent_texts.values() for text in texts]
    schema = transform(spec.input_schema | {"properties": {}}, partial(_without_texts, in_classes))
    return schema | {"properties": properties}


def _without_texts(unsent: Collection[str], node: Schema) -> Schema:
    """A node less the `unsent` texts. An enum loses their lines, and the names that we give to its numbers."""
    text = _text_of(node)
    for each in sorted(unsent, key=len, reverse=True):
        text = text.replace(f"\n{each}\n", "\n")
    labels = (f"\n{value if isinstance(value, str) else to_json(value)}: " for value in node.get("enum", ()))
    if any(each in text for each in unsent) and (first := next((label for label in labels if label in text), None)):
        return _described(node, text.rpartition(first)[0])
    return _described(node, _NAME_OF_A_NUMBER.sub("", text) if "enum" in node else text)


def _text_of(node: Schema) -> str:
    """A description in which every line stands between two line breaks."""
    return f"\n{node.get('description', '')}\n"


def _described(node: Schema, text: str) -> Schema:
    return node | {"description": text.strip()} if text.strip() else without(node, "description")
