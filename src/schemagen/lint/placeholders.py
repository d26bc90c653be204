"""What `--fix` adds to one docstring, and after which of its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from schemagen.docstrings import Markup, SectionConventions, parse_docstring, team_section_name
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import REFERENCE, TITLES
from schemagen.docstrings.tags import Tag, read_tag
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Docstring, Entry, Section, ToolSpec

BEFORE_FIRST_LINE = -1
_TODO = "TODO"
_WRITABLE_MARKUPS = (Markup.COLON, Markup.FIELD, Markup.UNDERLINE, Markup.MARKDOWN, Markup.BOLD)
_MARGIN_AND_BULLET = re.compile(r"\s*(?:[-*+•] +)?")


class Addition(NamedTuple):
    """Lines to put after the docstring line with this index."""

    after: int
    lines: list[str]


@dataclass
class Missing:
    """What one tool's docstring lacks."""

    tool: ToolSpec
    parts: set[str] = field(default_factory=set)
    parameters: list[str] = field(default_factory=list)


def additions_for(missing: Missing, *, indent_step: str) -> list[Addition]:
    """The placeholders for what is missing, in the docstring's own markup and in the order of their lines."""
    return list(_Planner(missing, indent_step).additions())


def holds_places(missing: Missing, *, before: str, after: str, conventions: SectionConventions) -> bool:
    """Whether a fixed docstring has a placeholder for all that was missing, and still says all that it said."""
    tool = missing.tool
    names = dict.fromkeys([*missing.parameters, *(entry.name for entry in tool.docstring.entries)])
    old = parse_docstring(before, names, tool_names=[tool.name], conventions=conventions)
    new = parse_docstring(after, names, tool_names=[tool.name], conventions=conventions)
    wanted_parts = (missing.parts | _parts_with_placeholders(old)) - {ARGS}
    wanted_entries = {(entry.name, entry.text) for entry in old.entries if entry.text}
    wanted_entries |= {(name, _TODO) for name in missing.parameters}
    return (
        old.parts.keys() <= new.parts.keys()
        and wanted_parts <= _parts_with_placeholders(new)
        and wanted_entries <= {(entry.name, entry.text) for entry in new.entries}
    )


def margin_of(line: str) -> str:
    """The white space with which a line opens."""
    return line[: len(line) - len(line.lstrip())]


def _parts_with_placeholders(docstring: Docstring) -> set[str]:
    return {part for part, section in docstring.placeholders.items() if body_of(section, docstring.lines).strip()}


class _Planner:
    def __init__(self, missing: Missing, indent_step: str) -> None:
        self._missing = missing
        self._docstring = missing.tool.docstring
        self._lines = self._docstring.lines
        self._origin = missing.tool.origin
        self._step = indent_step
        self._end = self._last_text_before(len(self._lines))
        # A framework that cuts docstrings at "Args:" still sends the Markdown headings above it.
        self._may_be_cut = self._origin.may_cut_docstrings
        self._section_markup = self._entry_markup = _markup_of(self._docstring)
        if self._may_be_cut:
            self._section_markup = Markup.MARKDOWN
            if self._entry_markup == Markup.MARKDOWN:
                self._entry_markup = Markup.COLON

    def additions(self) -> Iterator[Addition]:
        parts = self._missing.parts
        if SUMMARY in parts:
            yield Addition(BEFORE_FIRST_LINE, [f"{_TODO}: say what the tool does."])
        # What goes under an existing heading comes first, or a new section at the same line would take it.
        for part, section in self._docstring.placeholders.items():
            if part in parts and part != SUMMARY:
                yield Addition(section.body - 1, [self._body_margin(section) + _TODO])
        args_section = self._last_args_section()
        if args_section:
            yield from self._entries_in(args_section)

        new_parts = parts.difference(self._docstring.placeholders)
        guidance_place = self._place_for_guidance()
        for part in (USE_FOR, DO_NOT_USE, *sorted(filter(team_section_name, new_parts))):
            if part in new_parts:
                yield Addition(guidance_place, self._new_section(part))
        if EXAMPLES in new_parts and self._may_be_cut:
            yield Addition(guidance_place, self._new_section(EXAMPLES))
        if not args_section and self._missing.parameters:
            yield Addition(self._end, self._new_args_section())
        if EXAMPLES in new_parts and not self._may_be_cut:
            yield Addition(self._end, self._new_section(EXAMPLES))

    def _last_args_section(self) -> Section | None:
        return next((section for section in reversed(self._docstring.sections) if section.role == ARGS), None)

    def _place_for_guidance(self) -> int:
        """The line after which guidance goes: above the entries, the examples, and all that a framework drops."""
        limits = [section.start for section in self._docstring.sections if section.role in (ARGS, EXAMPLES, REFERENCE)]
        if self._may_be_cut:
            limits += self._origin.dropped_lines
        return self._last_text_before(self._top_level_near(min(limits, default=len(self._lines))))

    def _top_level_near(self, index: int) -> int:
        """The line near `index` before which a section can stand without taking in an indented block."""
        if index == len(self._lines) or self._is_top_level(index):
            return index
        starts = [section.start for section in self._docstring.sections[1:] if self._is_top_level(section.start)]
        if earlier := [start for start in starts if start < index]:
            return earlier[-1]
        return min(starts, default=len(self._lines))

    def _is_top_level(self, index: int) -> bool:
        return bool(self._lines[index][:1].strip())

    def _last_text_before(self, index: int) -> int:
        return next((earlier for earlier in reversed(range(index)) if self._lines[earlier]), BEFORE_FIRST_LINE)

    def _body_margin(self, section: Section) -> str:
        margin = margin_of(self._lines[section.start])
        if section.markup == Markup.COLON:
            return margin + self._step
        return margin

    def _new_section(self, part: str) -> list[str]:
        heading = _heading(team_section_name(part) or TITLES[part], self._section_markup)
        if self._section_markup in (Markup.COLON, Markup.FIELD):
            return ["", *heading, self._step + _TODO]
        return ["", *heading, _TODO]

    def _new_args_section(self) -> list[str]:
        markup = self._entry_markup
        match markup:
            case Markup.FIELD:
                heading, opening = [], ""
            case Markup.UNDERLINE:
                heading, opening = _heading("Parameters", markup), ""
            case Markup.COLON:
                heading, opening = _heading(TITLES[ARGS], markup), self._step
            case _:
                heading, opening = _heading(TITLES[ARGS], markup), "- "
        return ["", *heading, *self._entry_lines(self._missing.parameters, markup, opening)]

    def _entries_in(self, section: Section) -> Iterator[Addition]:
        """A placeholder under each entry that has no text, and new entries after the section's last."""
        entries = {entry.name: entry for entry in self._docstring.entries}
        unlisted = []
        for name in self._missing.parameters:
            entry = entries.get(name)
            if entry is None or self._lines[entry.start].lstrip().startswith((":", "@")):  # Such as `:type name:`.
                unlisted.append(name)
            else:
                yield Addition(entry.start, [margin_of(self._lines[entry.start]) + self._step + _TODO])
        if unlisted:
            yield self._after_last_entry(section, unlisted)

    def _after_last_entry(self, section: Section, names: Sequence[str]) -> Addition:
        own = [entry for entry in self._docstring.entries if section.start <= entry.start < section.end]
        opening = self._body_margin(section)
        if not own:
            return Addition(section.body - 1, self._entry_lines(names, section.markup, opening))
        last = own[-1]
        after = self._last_text_before(last.end)
        last_line = self._lines[last.start]
        if last_line.lstrip().startswith("|"):
            return Addition(after, [_row_like(last_line, last, name) for name in names])
        if tag := read_tag(last_line.lstrip()):
            return Addition(after, [margin_of(last_line) + _element_like(tag, last, name) for name in names])
        shares_heading_line = last.start == section.start and section.markup != Markup.FIELD
        if not shares_heading_line and (match := _MARGIN_AND_BULLET.match(last_line)):
            opening = match[0]
        return Addition(after, self._entry_lines(names, section.markup, opening))

    def _entry_lines(self, names: Sequence[str], markup: str, opening: str) -> list[str]:
        """An entry for each name. `opening` is the margin and bullet that stand before it."""
        lines = []
        for name in names:
            if markup == Markup.UNDERLINE:
                lines += [opening + name, margin_of(opening) + self._step + _TODO]
            elif markup == Markup.FIELD:
                lines.append(f"{opening}:param {name}: {_TODO}")
            else:
                lines.append(f"{opening}{name}: {_TODO}")
        return lines


def _row_like(row: str, entry: Entry, name: str) -> str:
    """A table row for `name`, with the columns of an entry's row. Its longest other cell is taken for its text."""
    cells = [cell.strip() for cell in row.strip().strip("|").split("|")]
    name_column = next((index for index, cell in enumerate(cells) if entry.name in cell), 0)
    other_columns = [index for index in range(len(cells)) if index != name_column]
    text_column = max(other_columns, key=lambda index: len(cells[index]), default=None)
    filled = {name_column: name, text_column: _TODO}
    return f"{margin_of(row)}| {' | '.join(filled.get(index, '') for index in range(len(cells)))} |"


def _element_like(tag: Tag, entry: Entry, name: str) -> str:
    """An element for `name`, in the form of an entry's own."""
    if tag.name == entry.name:
        return f"<{name}>{_TODO}</{name}>"
    return f'<{tag.name} name="{name}">{_TODO}{tag.closing}'


def _markup_of(docstring: Docstring) -> Markup:
    """The markup of the section of parameters, else that of the first standard heading."""
    headed = [section for section in docstring.sections if section.role and section.markup in _WRITABLE_MARKUPS]
    if not headed:
        return Markup.COLON
    model = next((section for section in headed if section.role == ARGS), headed[0])
    return Markup(model.markup)


def _heading(title: str, markup: Markup) -> list[str]:
    match markup:
        case Markup.UNDERLINE:
            return [title, "-" * len(title)]
        case Markup.MARKDOWN:
            return [f"## {title}"]
        case Markup.BOLD:
            return [f"**{title}:**"]
    return [f"{title}:"]
