"""Text to sections, parameter entries and examples, each with its line.

Most patterns here stay text until `re` first needs them, since compiling is much of the time of a first definition.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from schemagen.docstrings.conventions import (
    NO_CONVENTIONS,
    SectionConventions,
    read_section_conventions,
    spellings_of,
    team_section_name,
)
from schemagen.docstrings.entries import lines_of, read_entries
from schemagen.docstrings.guidance import OwnNames, find_parts
from schemagen.docstrings.headings import Markup, Titles
from schemagen.docstrings.lines import clean_lines, fenced_lines
from schemagen.docstrings.sections import split_sections
from schemagen.docstrings.tables import read_table
from schemagen.docstrings.tags import without_tags
from schemagen.docstrings.vocabulary import normal_title
from schemagen.model import ARGS, Docstring, Entry, Section

__all__ = [
    "NO_CONVENTIONS",
    "Markup",
    "SectionConventions",
    "parse_docstring",
    "read_section_conventions",
    "remaining_text",
    "team_section_name",
]


def parse_docstring(
    text: str,
    names: Mapping[str, object],
    *,
    tool_names: Collection[str] = (),
    omit: frozenset[str] = frozenset(),
    conventions: SectionConventions = NO_CONVENTIONS,
    entry_roles: Collection[str] = (ARGS,),
) -> Docstring:
    """Read a docstring.

    Args:
        text: The docstring.
        names: The parameters or attributes that it may describe, with their annotations.
        tool_names: What its sentences may call the tool itself.
        omit: The headings, in normal form, whose sections are left out.
        conventions: The team's own sections and headings.
        entry_roles: The roles of the sections that hold entries.
    """
    lines = clean_lines(text)
    fenced = fenced_lines(lines)
    sections = split_sections(lines, fenced, names, Titles(conventions, omit))
    entries: list[Entry] = []
    for section in sections:
        if section.role in entry_roles:
            entries += read_entries(lines, section, names)

    omitted = _omitted_sections(sections, omit)
    sent = [section for section in sections if section not in omitted]
    parts = find_parts(
        lines,
        sent,
        omitted=omitted,
        hidden_lines=fenced | lines_of(entries),
        own_names=OwnNames(tool=tool_names, parameters=names),
        conventions=conventions,
    )
    return Docstring(
        lines=tuple(lines),
        sections=tuple(sent),
        entries=tuple(entries),
        parts=parts.lines,
        placeholders=parts.placeholders,
    )


def _omitted_sections(sections: Sequence[Section], omit: frozenset[str]) -> list[Section]:
    if not omit:
        return []
    titled = [section for section in sections if section.title]
    return [section for section in titled if omit & {normal_title(section.title), *spellings_of(section.title)}]


def remaining_text(docstring: Docstring, moved: Collection[Entry]) -> Iterator[tuple[Section, str]]:
    """Each section's text without the entries that went elsewhere. A section that they filled is left out."""
    lines = docstring.lines
    gone = lines_of(moved)
    for section in docstring.sections:
        span = range(section.start, section.end)
        if gone.isdisjoint(span):
            yield section, "\n".join(lines[section.start : section.end])
            continue
        if gone.issuperset(range(section.body, section.end)) and not section.inline:
            continue
        gone.update(_headers_of_emptied_tables(lines, section, gone))
        kept = [index for index in span if index not in gone]
        if _has_text_left(section, lines, kept):
            yield section, "\n".join([lines[index] for index in kept])


def _headers_of_emptied_tables(lines: Sequence[str], section: Section, gone: set[int]) -> list[int]:
    headers: list[int] = []
    for index in range(section.body, section.end):
        if index in gone or index + 2 not in gone:
            continue
        table = read_table(lines, index, section.end)
        if table and gone.issuperset(range(table.first_row, table.end)):
            headers += range(table.start, table.first_row)
    return headers


def _has_text_left(section: Section, lines: Sequence[str], kept: Sequence[int]) -> bool:
    if section.inline and section.start in kept:
        return True
    body = "".join([lines[index] for index in kept if index >= section.body])
    return bool(without_tags(body).strip() if section.markup == Markup.TAG else body)
