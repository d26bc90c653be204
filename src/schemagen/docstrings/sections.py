"""Split a docstring into sections that together cover every line."""

import re
from collections.abc import Collection, Sequence

from schemagen.docstrings.entries import entry_name
from schemagen.docstrings.headings import Heading, is_underline, read_heading
from schemagen.docstrings.vocabulary import ATTRIBUTES, REFERENCE, REMARK, is_placeholder
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Section

_FENCE = re.compile(r"(`{3,}|~{3,})[^`]*")
_LIST_ITEM = re.compile(r"[-*+•]\s|\d+[.)、]|```|~~~")
_EXAMPLE_LIKE = re.compile(r"""[>#{"“'`]|(?:\w+ = )?(?:await )?[\w.]+\(|.*[:：]$""")
_PROSE = Heading(None, "", "prose")


def clean_lines(text: str) -> list[str]:
    """The lines up to any form feed, without their common margin. Blank ones stay, so indexes match the source."""
    text = text.partition("\f")[0].replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    first, *rest = [line.rstrip() for line in text.expandtabs().split("\n")]
    margin = min((len(line) - len(line.lstrip()) for line in rest if line), default=0)
    return [first.lstrip(), *(line[margin:] for line in rest)]


def fenced_lines(lines: Sequence[str]) -> frozenset[int]:
    """The lines after the opening of a code fence, up to its close. A fence that never closes hides nothing."""
    fenced: list[int] = []
    opened: tuple[int, str] | None = None
    for index, line in enumerate(lines):
        if ("```" in line or "~~~" in line) and (match := _FENCE.fullmatch(line.lstrip())):
            if opened is None:
                opened = index, match[1]
            elif match[0].startswith(opened[1]):
                fenced.extend(range(opened[0] + 1, index + 1))
                opened = None
    return frozenset(fenced)


def split_sections(
    lines: Sequence[str], fenced: frozenset[int], names: Collection[str], extra_titles: frozenset[str]
) -> list[Section]:
    """`names` are the parameters, so that an entry such as `examples: How many.` is not taken for a heading."""
    sections = []
    current = _OpenSection(_PROSE, 0, 0)
    for index, line in enumerate(lines):
        if not line or index in fenced or index < current.body:
            continue
        text = line.lstrip()
        indent = len(line) - len(text)
        underlined = index + 1 < len(lines) and is_underline(lines[index + 1].lstrip())
        heading = None
        if current.may_end_at(text, indent, names) or (underlined and indent <= current.indent):
            heading = read_heading(text, underlined, extra_titles)
        after_blank = not lines[index - 1]
        if current.is_only_todo and after_blank and indent <= current.indent:
            heading = heading or _PROSE  # Whatever follows a placeholder does not fill it in.
        elif heading is None or not current.yields_to(heading, indent):
            heading = _PROSE if current.runs_out_at(text, indent, after_blank=after_blank) else None
        if heading is None:
            current.take(text, indent)
        else:
            sections.append(current.close(index))
            current = _OpenSection(heading, index, indent)
            if heading is _PROSE:
                current.take(text, indent)
    sections.append(current.close(len(lines)))
    return [section for section in sections if any(lines[section.start : section.end])]


class _OpenSection:
    def __init__(self, heading: Heading, start: int, indent: int) -> None:
        self.heading = heading
        self.start = start
        self.indent = indent
        self.body = start + {"prose": 0, "underline": 2}.get(heading.markup, 1)
        self.has_content = bool(heading.inline)
        self.is_indented = False
        self.is_only_todo = False

    def take(self, text: str, indent: int) -> None:
        self.is_only_todo = not self.has_content and "TODO" in text and is_placeholder(text)
        if not self.has_content:
            self.has_content = True
            self.is_indented = indent > self.indent

    def close(self, end: int) -> Section:
        heading = self.heading
        return Section(heading.role, heading.title, heading.markup, self.start, self.body, end, heading.inline)

    def may_end_at(self, text: str, indent: int, names: Collection[str]) -> bool:
        """Whether the line could be a heading at all, rather than part of an entry or of another body."""
        role = self.heading.role
        if indent > self.indent:
            return role in (None, REMARK, SUMMARY)
        if role in (ARGS, ATTRIBUTES) and not self.is_indented and self.heading.markup != "field":
            return entry_name(text) not in names
        return True

    def yields_to(self, heading: Heading, indent: int) -> bool:
        own = self.heading
        if own.markup == "prose":
            return True
        if indent > self.indent:
            return heading.role in (USE_FOR, DO_NOT_USE, EXAMPLES, ARGS)
        if heading.role or self.is_indented or own.markup == "field" or heading.markup == "underline":
            return True
        # What is left is an unknown heading in an unindented body, where it may be only a label.
        if heading.markup == "markdown":
            return heading.level <= own.level if own.level else own.role != EXAMPLES or heading.level > 1
        if own.role == ARGS:
            return not heading.title[0].islower()
        return own.role != EXAMPLES and (own.role == REFERENCE or own.markup in ("colon", heading.markup))

    def runs_out_at(self, text: str, indent: int, *, after_blank: bool) -> bool:
        """Whether a line that is no heading is prose again."""
        own = self.heading
        if own.markup == "prose" or indent > self.indent:
            return False
        if own.markup == "field":
            return True
        if own.markup in ("markdown", "underline"):
            return False
        if self.is_indented:
            return after_blank or not _LIST_ITEM.match(text)
        if not (after_blank and self.has_content) or _LIST_ITEM.match(text):
            return False
        if own.role == EXAMPLES:
            return not _EXAMPLE_LIKE.match(text)
        return own.role not in (ARGS, ATTRIBUTES) or entry_name(text) is None
