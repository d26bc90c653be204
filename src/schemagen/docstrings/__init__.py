"""Text to sections, parameter entries and examples, each with its line.

Most patterns here stay text until `re` first needs them, since compiling is much of the time of a first definition.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from schemagen.docstrings.conventions import NO_CONVENTIONS, SectionConventions, team_section_name
from schemagen.docstrings.entries import lines_of, read_entries
from schemagen.docstrings.guidance import OwnNames, guidance_in_sentences, headed_parts
from schemagen.docstrings.headings import Markup, Titles
from schemagen.docstrings.lines import clean_lines, fenced_lines
from schemagen.docstrings.sections import split_sections
from schemagen.docstrings.tables import read_table
from schemagen.docstrings.tags import without_tags
from schemagen.model import ARGS, Docstring, Entry, Section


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
    titles = Titles(conventions, omit)
    sections = split_sections(lines, fenced, names, titles)
    entries = [entry for each in sections if each.role in entry_roles for entry in read_entries(lines, each, names)]
    sent = [section for section in sections if not (omit and titles.is_omitted(section.title))]
    parts, placeholders = headed_parts(lines, sent, sections, conventions)
    docstring = Docstring(tuple(lines), tuple(sent), tuple(entries), parts, placeholders)
    unheaded = guidance_in_sentences(docstring, fenced, OwnNames(tool_names, names), conventions)
    return docstring._replace(parts=parts | unheaded) if unheaded else docstring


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
        body = "".join([lines[index] for index in kept if index >= section.body])
        has_body = without_tags(body).strip() if section.markup == Markup.TAG else body
        if has_body or (section.inline and section.start in kept):
            yield section, "\n".join([lines[index] for index in kept])


def _headers_of_emptied_tables(lines: Sequence[str], section: Section, gone: set[int]) -> list[int]:
    above_gone_rows = [index for index in range(section.body, section.end) if index not in gone and index + 2 in gone]
    tables = filter(None, (read_table(lines, index, section.end) for index in above_gone_rows))
    emptied = [table for table in tables if gone.issuperset(range(table.first_row, table.end))]
    return [index for table in emptied for index in range(table.start, table.first_row)]
