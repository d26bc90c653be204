"""Text to sections, parameter entries and examples, each with its line."""

from collections.abc import Collection, Iterator, Mapping

from schemagen.docstrings.entries import read_entries
from schemagen.docstrings.guidance import OwnNames, find_parts
from schemagen.docstrings.sections import clean_lines, fenced_lines, split_sections
from schemagen.docstrings.vocabulary import normal_title
from schemagen.model import ARGS, Docstring, Entry, Section


def parse_docstring(
    text: str,
    names: Mapping[str, object],
    *,
    tool_names: Collection[str] = (),
    omit: frozenset[str] = frozenset(),
    entry_roles: Collection[str] = (ARGS,),
) -> Docstring:
    """Read the docstring of something whose parameters or attributes are `names`, with their annotations.

    `omit` holds normal titles.
    """
    lines = clean_lines(text)
    fenced = fenced_lines(lines)
    sections = split_sections(lines, fenced, names, omit)
    entries = [
        entry for section in sections if section.role in entry_roles for entry in read_entries(lines, section, names)
    ]
    if omit:
        sections = [section for section in sections if not _is_omitted(section, omit)]
    hidden = fenced.union(*(range(entry.start, entry.end) for entry in entries))
    parts, placeholders = find_parts(lines, sections, hidden, OwnNames(tool_names, names))
    return Docstring(tuple(lines), fenced, tuple(sections), tuple(entries), parts, placeholders)


def _is_omitted(section: Section, omit: frozenset[str]) -> bool:
    title = normal_title(section.title)
    # "Returns" also means `Return:` and Sphinx's `:rtype:`.
    return bool(title) and not omit.isdisjoint((title, title + "s", "returns" if title == "rtype" else title))


def remaining_text(docstring: Docstring, moved: Collection[Entry]) -> Iterator[tuple[Section, str]]:
    """Each section's text without the entries that went elsewhere; a section that they filled is left out."""
    gone = {index for entry in moved for index in range(entry.start, entry.end)}
    for section in docstring.sections:
        if gone.isdisjoint(range(section.start, section.end)):
            yield section, "\n".join(docstring.lines[section.start : section.end])
            continue
        kept = [index for index in range(section.start, section.end) if index not in gone]
        has_body = any(docstring.lines[index] for index in kept if index >= section.body)
        if has_body or (section.inline and section.start in kept):
            yield section, "\n".join([docstring.lines[index] for index in kept])
