"""Which lines a tool's text gains, in its own markup, and which placeholders they replace."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from schemagen.docstrings import Markup, team_section_name
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import REFERENCE, TITLES
from schemagen.docstrings.tags import Tag, read_tag
from schemagen.docstrings.vocabulary import is_placeholder, only_names_a_section
from schemagen.lint.edits import margin_of
from schemagen.lint.lexicon import is_stock_phrase
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Docstring, Entry, Section, ToolSpec

BEFORE_FIRST_LINE = -1
_HEADINGS = {
    Markup.COLON: "{title}:",
    Markup.FIELD: "{title}:",
    Markup.UNDERLINE: "{title}\n{underline}",
    Markup.MARKDOWN: "## {title}",
    Markup.BOLD: "**{title}:**",
}
_MARGIN_AND_BULLET = re.compile(r"\s*(?:[-*+•] +)?")


class NewText(NamedTuple):
    """What is to be written for one tool: the lines of each part, and a line for each parameter."""

    tool: ToolSpec
    parts: Mapping[str, Sequence[str]]
    parameters: Mapping[str, str]
    is_placeholders: bool = False


class Addition(NamedTuple):
    """Lines to put after the line with this index."""

    after: int
    lines: list[str]


class Replacement(NamedTuple):
    """Text to put in place of `old` in a line. Without `old`, the line goes."""

    line: int
    old: str | None = None
    new: str = ""


Change = Addition | Replacement


def is_replaceable(text: str, tool: ToolSpec) -> bool:
    """Whether a text has none of its author's own words."""
    own_names = [name for name in (tool.name, tool.own_name, tool.function_name) if name in text]
    return is_placeholder(text) or is_stock_phrase(text, own_names=own_names)


class Planner:
    """Finds the changes that bring new text into a docstring or a description, where its framework will send it."""

    def __init__(self, new: NewText, docstring: Docstring, indent_step: str) -> None:
        self._tool, self._parts, self._parameters, self._is_placeholders = new
        self._docstring = docstring
        self._lines = docstring.lines
        self._origin = new.tool.origin
        self._step = indent_step
        self._end = self._last_text_before(len(self._lines))
        # A framework that cuts docstrings at "Args:" still sends the Markdown headings above it.
        self._may_be_cut = self._origin.may_cut_docstrings
        markup = _markup_of(docstring)
        self._section_markup = Markup.MARKDOWN if self._may_be_cut else markup
        self._entry_markup = Markup.COLON if self._may_be_cut and markup == Markup.MARKDOWN else markup

    def changes(self) -> Iterator[Change]:
        if SUMMARY in self._parts:
            yield from self._summary(self._parts[SUMMARY][0])
        # What goes under an existing heading comes first, or a new section at the same line would take it.
        new_parts = set(self._parts) - {SUMMARY}
        for part in sorted(new_parts):
            own = (section for section in self._docstring.sections if section.role == part)
            section = self._docstring.placeholders.get(part) or next(own, None)
            if section is None:
                continue
            is_sent = section.start not in self._origin.dropped_lines or self._is_placeholders
            yield from self._clear(section, keeps_heading=is_sent)
            if is_sent:
                lines = [self._body_margin(section) + line for line in self._parts[part]]
                yield Addition(self._last_text_before(section.end), lines)
                new_parts.remove(part)
        args_section = next((section for section in reversed(self._docstring.sections) if section.role == ARGS), None)
        if args_section:
            yield from self._entries_in(args_section)

        guidance_place = self._place_for_guidance()
        early_examples = [EXAMPLES] if self._may_be_cut else []
        for part in (USE_FOR, DO_NOT_USE, *sorted(filter(team_section_name, new_parts)), *early_examples):
            if part in new_parts:
                yield Addition(guidance_place, self._new_section(part))
        if not args_section and self._parameters:
            yield Addition(self._end, self._new_args_section())
        if EXAMPLES in new_parts and not self._may_be_cut:
            yield Addition(self._end, self._new_section(EXAMPLES))

    def _summary(self, text: str) -> Iterator[Change]:
        section = self._docstring.placeholders.get(SUMMARY)
        if section is None or section.markup != Markup.PROSE:
            yield Addition(BEFORE_FIRST_LINE, [text])
            return
        first, *others = [index for index in range(section.start, section.end) if self._lines[index]]
        yield Replacement(first, self._lines[first].strip(), text)
        yield from map(Replacement, others)

    def _clear(self, section: Section, *, keeps_heading: bool) -> Iterator[Replacement]:
        """Take out the body of a section that has none of its author's words."""
        if not is_replaceable(body_of(section, self._lines), self._tool):
            return
        first = section.body
        if not keeps_heading and only_names_a_section(section.title):
            first = self._last_text_before(section.start) + 1
        elif section.inline:
            yield Replacement(section.start, f" {section.inline}")
        yield from map(Replacement, range(first, self._last_text_before(section.end) + 1))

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
        earlier = [start for start in starts if start < index]
        return earlier[-1] if earlier else min(starts, default=len(self._lines))

    def _is_top_level(self, index: int) -> bool:
        return bool(self._lines[index][:1].strip())

    def _last_text_before(self, index: int) -> int:
        return next((earlier for earlier in reversed(range(index)) if self._lines[earlier]), BEFORE_FIRST_LINE)

    def _body_margin(self, section: Section) -> str:
        margin = margin_of(self._lines[section.start])
        return margin + self._step if section.markup == Markup.COLON else margin

    def _new_section(self, part: str) -> list[str]:
        heading = _heading(team_section_name(part) or TITLES[part], self._section_markup)
        margin = self._step if self._section_markup in (Markup.COLON, Markup.FIELD) else ""
        return ["", *heading, *(margin + line for line in self._parts[part])]

    def _new_args_section(self) -> list[str]:
        markup = self._entry_markup
        title = "Parameters" if markup == Markup.UNDERLINE else TITLES[ARGS]
        heading = [] if markup == Markup.FIELD else _heading(title, markup)
        opening = {Markup.COLON: self._step, Markup.MARKDOWN: "- ", Markup.BOLD: "- "}.get(markup, "")
        return ["", *heading, *self._entry_lines(list(self._parameters), markup, opening)]

    def _entries_in(self, section: Section) -> Iterator[Change]:
        """Text for each entry that has none, and new entries after the section's last."""
        entries = {entry.name: entry for entry in self._docstring.entries}
        unlisted = []
        for name, text in self._parameters.items():
            entry = entries.get(name)
            if entry and (replacement := self._for_placeholder(entry, text)):
                yield replacement
            elif entry is None or self._lines[entry.start].lstrip().startswith((":", "@")):  # Such as `:type name:`.
                unlisted.append(name)
            else:
                yield Addition(entry.start, [margin_of(self._lines[entry.start]) + self._step + text])
        if unlisted:
            yield self._after_last_entry(section, unlisted)

    def _for_placeholder(self, entry: Entry, text: str) -> Replacement | None:
        old = entry.text.partition("\n")[0]
        lines = [index for index in range(entry.start, entry.end) if old and old in self._lines[index]]
        return Replacement(lines[0], old, text) if lines and is_placeholder(old) else None

    def _after_last_entry(self, section: Section, names: Sequence[str]) -> Addition:
        own = [entry for entry in self._docstring.entries if section.start <= entry.start < section.end]
        opening = self._body_margin(section)
        if not own:
            return Addition(section.body - 1, self._entry_lines(names, section.markup, opening))
        last = own[-1]
        after = self._last_text_before(last.end)
        last_line = self._lines[last.start]
        if last_line.lstrip().startswith("|"):
            return Addition(after, [_row_like(last_line, last, name, self._parameters[name]) for name in names])
        if tag := read_tag(last_line.lstrip()):
            elements = [_element_like(tag, last, name, self._parameters[name]) for name in names]
            return Addition(after, [margin_of(last_line) + element for element in elements])
        shares_heading_line = last.start == section.start and section.markup != Markup.FIELD
        if not shares_heading_line and (match := _MARGIN_AND_BULLET.match(last_line)):
            opening = match[0]
        return Addition(after, self._entry_lines(names, section.markup, opening))

    def _entry_lines(self, names: Sequence[str], markup: str, opening: str) -> list[str]:
        """An entry for each name. `opening` is the margin and bullet that stand before it."""
        lines = []
        for name in names:
            text = self._parameters[name]
            if markup == Markup.UNDERLINE:
                lines += [opening + name, margin_of(opening) + self._step + text]
            elif markup == Markup.FIELD:
                lines.append(f"{opening}:param {name}: {text}")
            else:
                lines.append(f"{opening}{name}: {text}")
        return lines


def _row_like(row: str, entry: Entry, name: str, text: str) -> str:
    """A table row for `name`, with the columns of an entry's row. Its longest other cell is taken for its text."""
    cells = [cell.strip() for cell in row.strip().strip("|").split("|")]
    name_column = next((index for index, cell in enumerate(cells) if entry.name in cell), 0)
    other_columns = [index for index in range(len(cells)) if index != name_column]
    text_column = max(other_columns, key=lambda index: len(cells[index]), default=None)
    filled = {name_column: name, text_column: text}
    return f"{margin_of(row)}| {' | '.join(filled.get(index, '') for index in range(len(cells)))} |"


def _element_like(tag: Tag, entry: Entry, name: str, text: str) -> str:
    """An element for `name`, in the form of an entry's own."""
    return f"<{name}>{text}</{name}>" if tag.name == entry.name else f'<{tag.name} name="{name}">{text}{tag.closing}'


def _markup_of(docstring: Docstring) -> Markup:
    """The markup of the section of parameters, else that of the first standard heading."""
    headed = [section for section in docstring.sections if section.role and section.markup in _HEADINGS]
    models = [section for section in headed if section.role == ARGS] or headed
    return Markup(models[0].markup) if models else Markup.COLON


def _heading(title: str, markup: Markup) -> list[str]:
    return _HEADINGS[markup].format(title=title, underline="-" * len(title)).split("\n")
