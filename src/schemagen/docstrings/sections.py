"""Split a docstring into sections that together cover every line."""

import re
from collections.abc import Collection, Iterator, Sequence

from schemagen.docstrings.entries import entry_name, opens_described_entry
from schemagen.docstrings.headings import Heading, Markup, Titles, is_sentence, is_underline, read_heading
from schemagen.docstrings.lines import is_list_item
from schemagen.docstrings.roles import ATTRIBUTES, GUIDANCE, REFERENCE, REMARK
from schemagen.docstrings.tables import lists_only_parameters, read_table
from schemagen.docstrings.tags import closed_tag_names, read_tag
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.model import ARGS, EXAMPLES, SUMMARY, Section

_LIST_OR_FENCE = r"[-*+•]\s|\d+[.)、]|```|~~~"
_EXAMPLE_LIKE = r"""[>#{"“'`]|(?:\w+ = )?(?:await )?[\w.]+\(|.*[:：]$"""
_NAME_LIST = r"(?!none\b)`?[a-z]\w*`?(?: \((?:required|optional)\))?(?:, `?\w+`?(?: \((?:required|optional)\))?)*\.?"
_PROSE = Heading(None, "", Markup.PROSE)
_PROSE_ROLES = (None, REMARK, SUMMARY)
_ENTRY_ROLES = (ARGS, ATTRIBUTES)
_DELIMITED = (Markup.TAG, Markup.TABLE)
_HEADING_HEIGHTS = {Markup.PROSE: 0, Markup.TABLE: 0, Markup.UNDERLINE: 2}


def split_sections(
    lines: Sequence[str], fenced: frozenset[int], parameters: Collection[str], titles: Titles
) -> list[Section]:
    """Split the lines. Knowing the parameters keeps an entry such as `examples: How many.` from being a heading."""
    splitter = _Splitter(lines, parameters, titles)
    return [section for section in splitter.split(fenced) if any(lines[section.start : section.end])]


class _Splitter:
    """Decides, line by line, whether the open section goes on or another begins."""

    def __init__(self, lines: Sequence[str], parameters: Collection[str], titles: Titles) -> None:
        self._lines = lines
        self._parameters = parameters
        self._titles = titles
        self._closed_tags = closed_tag_names(lines)
        self._open = _OpenSection(_PROSE, "", start=0, indent=0, ends_at_item=None)

    def split(self, fenced: frozenset[int]) -> Iterator[Section]:
        for index, line in enumerate(self._lines):
            section = self._open
            if not line or index in fenced or index < section.body:
                continue
            text = line.lstrip()
            indent = len(line) - len(text)
            is_in_body = indent > section.indent and section.owns_indented_lines
            if not is_in_body and (heading := self._section_opened_at(index, text, indent)):
                yield section.close(index)
                item = section.enclosing_item(heading, indent) if heading.role == ARGS else None
                section = self._open = _OpenSection(heading, text, start=index, indent=indent, ends_at_item=item)
            if index >= section.body:
                section.take(text, indent)
        yield self._open.close(len(self._lines))

    def _section_opened_at(self, index: int, text: str, indent: int) -> Heading | None:
        """The heading of the section that begins at a line; None if the open section goes on."""
        section = self._open
        is_after_blank = not self._lines[index - 1]
        is_underlined = index + 1 < len(self._lines) and is_underline(self._lines[index + 1].lstrip())
        if section.is_over_at(text, indent, is_after_blank=is_after_blank):
            return self._heading_at(index, text, indent, is_underlined=is_underlined) or _PROSE
        if section.may_yield_at(text, indent, self._parameters) or (is_underlined and indent <= section.indent):
            heading = self._heading_at(index, text, indent, is_underlined=is_underlined)
            if heading is not None and section.yields_to(heading, indent):
                return heading
        return _PROSE if section.runs_out_at(text, indent, is_after_blank=is_after_blank) else None

    def _heading_at(self, index: int, text: str, indent: int, *, is_underlined: bool) -> Heading | None:
        if text.startswith("<") and (heading := self._tag_heading(text)):
            return heading
        if "|" in text and (heading := self._table_heading(index)):
            return heading
        if not is_underlined and is_sentence(text):
            return None
        heading = read_heading(text, self._titles, is_underlined=is_underlined)
        if heading is not None and heading.role == ARGS and self._is_about_an_operation(heading, index, indent):
            return None
        return heading

    def _tag_heading(self, text: str) -> Heading | None:
        tag = read_tag(text)
        if tag is None or tag.name not in self._closed_tags:
            return None
        role = self._titles.role_of(tag.title)
        return Heading(role, tag.title, Markup.TAG, tag.rest.removesuffix(tag.closing).strip()) if role else None

    def _table_heading(self, index: int) -> Heading | None:
        is_inside_table = index > 0 and "|" in self._lines[index - 1]
        if is_inside_table or self._open.heading.role in (*_ENTRY_ROLES, EXAMPLES, REFERENCE):
            return None
        table = read_table(self._lines, index, len(self._lines))
        return Heading(ARGS, "", Markup.TABLE) if table and lists_only_parameters(table, self._parameters) else None

    def _is_about_an_operation(self, heading: Heading, index: int, indent: int) -> bool:
        """Whether a "Params:" line only says what one of the tool's several operations takes."""
        if heading.markup not in (Markup.COLON, Markup.BOLD):
            return False
        if heading.inline and re.fullmatch(_NAME_LIST, heading.inline):
            return True
        if self._open.enclosing_item(heading, indent) is None:
            return False
        first_entry = heading.inline or "".join(self._lines[index + 1 : index + 2]).lstrip()
        return not opens_described_entry(first_entry, self._parameters)


class _OpenSection:
    """The section that is being read."""

    def __init__(self, heading: Heading, first_line: str, *, start: int, indent: int, ends_at_item: int | None) -> None:
        self.heading = heading
        self.start = start
        self.indent = indent
        self.body = start + _HEADING_HEIGHTS.get(heading.markup, 1)
        self._ends_at_item = ends_at_item
        """For a section inside a list item, the indent of that item."""
        self.owns_indented_lines = heading.role not in _PROSE_ROLES and heading.markup not in _DELIMITED
        self._has_content = bool(heading.inline)
        self._is_indented = False
        self._is_only_todo = False
        self._item_indent: int | None = None
        """The indent of the list item that the last line opened or went on with."""
        tag = read_tag(first_line) if heading.markup == Markup.TAG else None
        self._closing_tag = tag.closing if tag else ""
        self._is_closed = tag is not None and tag.closing in tag.rest

    def take(self, text: str, indent: int) -> None:
        """Add a line to the body."""
        self._is_only_todo = not self._has_content and "TODO" in text and is_placeholder(text)
        if not self._has_content:
            self._has_content = True
            self._is_indented = indent > self.indent
        if self._closing_tag and self._closing_tag in text:
            self._is_closed = True
        if self._item_indent is not None and indent <= self._item_indent:
            self._item_indent = None
        if self._item_indent is None and is_list_item(text):
            self._item_indent = indent

    def close(self, end: int) -> Section:
        heading = self.heading
        return Section(heading.role, heading.title, heading.markup, self.start, self.body, end, heading.inline)

    def enclosing_item(self, heading: Heading, indent: int) -> int | None:
        """The indent of the list item inside which a heading stands, if it stands in one."""
        if self._item_indent is None or self.heading.role in _ENTRY_ROLES:
            return None
        is_inside = indent > self._item_indent or (indent == self._item_indent and heading.inline)
        return self._item_indent if is_inside else None

    def is_over_at(self, text: str, indent: int, *, is_after_blank: bool) -> bool:
        """Whether the section has ended before a line, whatever that line is."""
        if self.heading.markup == Markup.TAG:
            return self._is_closed
        if self.heading.markup == Markup.TABLE:
            return is_after_blank or "|" not in text
        if self._ends_at_item is not None and indent <= self._ends_at_item and is_list_item(text):
            return True
        # Whatever follows a placeholder does not fill it in.
        return self._is_only_todo and is_after_blank and indent <= self.indent

    def may_yield_at(self, text: str, indent: int, parameters: Collection[str]) -> bool:
        """Whether a line could be a heading at all, and is not part of an entry or of another body."""
        own = self.heading
        if own.markup == Markup.TAG:
            return own.role not in (*_ENTRY_ROLES, EXAMPLES)
        if indent > self.indent:
            return own.role in _PROSE_ROLES
        if own.role in _ENTRY_ROLES and not self._is_indented and own.markup != Markup.FIELD:
            return entry_name(text) not in parameters
        return True

    def yields_to(self, heading: Heading, indent: int) -> bool:
        """Whether a heading ends this section, and is not a label inside it."""
        own = self.heading
        if own.markup == Markup.PROSE:
            return True
        if indent > self.indent or own.markup == Markup.TAG:
            return heading.role in (*GUIDANCE, ARGS)
        if own.role in GUIDANCE and not (self._has_content or heading.role) and heading.level > 2:
            return False  # The section's first item has a heading of its own.
        if heading.role or self._is_indented or own.markup == Markup.FIELD or heading.markup == Markup.UNDERLINE:
            return True
        # In a body that is not indented, an unknown heading may be only a label.
        if heading.markup == Markup.MARKDOWN and own.level:
            return heading.level <= own.level
        if heading.markup == Markup.MARKDOWN:
            return own.role != EXAMPLES or heading.level > 1  # Among examples, one `#` opens a comment.
        if own.role == ARGS:
            return not heading.title[0].islower()
        if own.role == EXAMPLES:
            return False
        return own.role == REFERENCE or own.markup in (Markup.COLON, heading.markup)

    def runs_out_at(self, text: str, indent: int, *, is_after_blank: bool) -> bool:
        """Whether a line that is no heading is prose again."""
        own = self.heading
        if indent > self.indent:
            return False
        if own.markup not in (Markup.COLON, Markup.BOLD):
            return own.markup == Markup.FIELD
        if self._is_indented:
            return is_after_blank or not re.match(_LIST_OR_FENCE, text)
        if not is_after_blank or not self._has_content or re.match(_LIST_OR_FENCE, text):
            return False
        if own.role == EXAMPLES:
            return not re.match(_EXAMPLE_LIKE, text)
        return own.role not in _ENTRY_ROLES or entry_name(text) is None
