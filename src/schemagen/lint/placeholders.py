"""What `--fix` adds to one docstring, and after which of its lines."""

import re
from collections.abc import Collection, Iterator, Sequence

from schemagen.docstrings import parse_docstring
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.vocabulary import REFERENCE
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Docstring, Section, ToolSpec

START = -1
"""The line index that stands for "before the first line"."""
_TITLES = {USE_FOR: "Use for", DO_NOT_USE: "Do not use", EXAMPLES: "Examples", ARGS: "Args"}
_TODO = "TODO"

Addition = tuple[int, list[str]]


def additions(
    docstring: Docstring, parts: Collection[str], parameters: Sequence[str], dropped: Collection[int] | None, step: str
) -> Iterator[Addition]:
    """In the order in which they are to stand.

    Args:
        docstring: The docstring as it is.
        parts: The parts that it lacks.
        parameters: The parameters that it does not describe.
        dropped: For a framework that may cut docstrings, the lines that it is known to drop.
        step: One level of indentation.
    """
    lines = docstring.lines
    end = _last_text_before(lines, len(lines))
    markup = _markup_of(docstring)
    later = [item.start for item in docstring.sections if item.role in (ARGS, EXAMPLES, REFERENCE)]
    above = _last_text_before(lines, _at_top_level(docstring, min([*later, *(dropped or ())], default=len(lines))))

    if SUMMARY in parts:
        yield START, [f"{_TODO}: say what the tool does."]
    # What goes under a heading that is already there comes first, or a new section at the same line would take it.
    empty = {role: section for role, section in docstring.placeholders.items() if role in parts and role != SUMMARY}
    for section in empty.values():
        yield section.body - 1, [_margin(lines[section.start]) + step * (section.markup == "colon") + _TODO]
    entry_markup = markup if dropped is None or markup != "markdown" else "colon"
    has_entries = any(section.role == ARGS for section in docstring.sections)
    if has_entries:
        yield from _entries(docstring, parameters, end, entry_markup, step)
    roles = [role for role in (USE_FOR, DO_NOT_USE, EXAMPLES) if role in parts and role not in empty]
    for role in roles:
        if role != EXAMPLES or dropped is not None:
            yield above, _section(role, markup if dropped is None else "markdown", step)
    if not has_entries:
        yield from _entries(docstring, parameters, end, entry_markup, step)
    if EXAMPLES in roles and dropped is None:
        yield end, _section(EXAMPLES, markup, step)


def reads_as_meant(
    tool: ToolSpec, before: str, after: str, parts: Collection[str], parameters: Collection[str]
) -> bool:
    """Whether a fixed docstring has a place for each of these, and still says all that it said."""
    names = dict.fromkeys([*parameters, *(entry.name for entry in tool.docstring.entries)])
    old, new = (parse_docstring(item, names, tool_names=[tool.name]) for item in (before, after))
    said = {(entry.name, entry.text) for entry in new.entries}
    return (
        old.parts.keys() <= new.parts.keys()
        and {*parts, *_held(old)} - {ARGS} <= _held(new)
        and all((entry.name, entry.text) in said for entry in old.entries if entry.text)
        and all((name, _TODO) in said for name in parameters)
    )


def _held(docstring: Docstring) -> set[str]:
    return {role for role, section in docstring.placeholders.items() if body_of(section, docstring.lines).strip()}


def _last_text_before(lines: Sequence[str], index: int) -> int:
    return next((earlier for earlier in reversed(range(index)) if lines[earlier]), START)


def _at_top_level(docstring: Docstring, index: int) -> int:
    """The line near `index` before which a section can stand without taking in an indented block."""
    lines = docstring.lines
    if index == len(lines) or lines[index][:1].strip():
        return index
    starts = [section.start for section in docstring.sections[1:] if lines[section.start][:1].strip()]
    earlier = [start for start in starts if start < index]
    return earlier[-1] if earlier else min(starts, default=len(lines))


def _markup_of(docstring: Docstring) -> str:
    headed = [section for section in docstring.sections if section.role and section.markup != "prose"]
    return next((section.markup for section in headed if section.role == ARGS), headed[0].markup if headed else "colon")


def _heading(title: str, markup: str) -> list[str]:
    forms = {"underline": [title, "-" * len(title)], "markdown": [f"## {title}"], "bold": [f"**{title}:**"]}
    return forms.get(markup, [f"{title}:"])


def _section(role: str, markup: str, step: str) -> list[str]:
    return ["", *_heading(_TITLES[role], markup), step * (markup in ("colon", "field")) + _TODO]


def _entries(docstring: Docstring, names: Sequence[str], end: int, markup: str, step: str) -> Iterator[Addition]:
    lines = docstring.lines
    blank = {entry.name: entry for entry in docstring.entries if not lines[entry.start].lstrip().startswith((":", "@"))}
    for entry in (blank[name] for name in names if name in blank):
        yield entry.start, [_margin(lines[entry.start]) + step + _TODO]
    names = [name for name in names if name not in blank]
    if not names:
        return
    section = next((item for item in reversed(docstring.sections) if item.role == ARGS), None)
    if section is None:
        title = "Parameters" if markup == "underline" else _TITLES[ARGS]
        heading = [] if markup == "field" else _heading(title, markup)
        opening = {"colon": step, "markdown": "- ", "bold": "- "}.get(markup, "")
        yield end, ["", *heading, *_entry_lines(names, markup, opening, step)]
    else:
        last, opening = _end_of_entries(docstring, section, step)
        yield last, _entry_lines(names, section.markup, opening, step)


def _end_of_entries(docstring: Docstring, section: Section, step: str) -> tuple[int, str]:
    """The line after which entries go, and what stands before each one's name."""
    lines = docstring.lines
    own = [entry for entry in docstring.entries if section.start <= entry.start < section.end]
    if not own or (own[-1].start == section.start and section.markup != "field"):
        last = _last_text_before(lines, own[-1].end) if own else section.body - 1
        return last, _margin(lines[section.start]) + step * (section.markup == "colon")
    opening = re.match(r"\s*(?:[-*+•] +)?", lines[own[-1].start])
    return _last_text_before(lines, own[-1].end), opening[0] if opening else ""


def _entry_lines(names: Sequence[str], markup: str, opening: str, step: str) -> list[str]:
    if markup == "underline":
        return [line for name in names for line in (opening + name, _margin(opening) + step + _TODO)]
    return [f"{opening}:param {name}: {_TODO}" if markup == "field" else f"{opening}{name}: {_TODO}" for name in names]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
