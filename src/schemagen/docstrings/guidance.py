"""Find the summary and the guidance, under a heading or as the opening of a sentence."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from schemagen.docstrings.vocabulary import (
    REFERENCE,
    REMARK,
    is_placeholder,
    opening_pattern,
    redirection_patterns,
)
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, Section

GUIDANCE = (USE_FOR, DO_NOT_USE, EXAMPLES)
_SENTENCE_END = re.compile(r"(?<=[.!?;:])\s+|(?<=[。！？；：])|\n(?= *+[^\sa-zа-яіїєґà-ỹ`])|\s[-–—]\s")
_DECORATION = re.compile(r"^(?:\d+[.)]|[^\w`])+")


class OwnNames(NamedTuple):
    tool: Collection[str]
    parameters: Collection[str]


def body_of(section: Section, lines: Sequence[str]) -> str:
    return "\n".join([section.inline, *lines[section.body : section.end]])


def find_parts(
    lines: Sequence[str], sections: Sequence[Section], hidden: Collection[int], own_names: OwnNames
) -> tuple[dict[str, tuple[int, ...]], dict[str, Section]]:
    """Where each part begins, and the sections that only hold a place for one.

    `hidden` lines, in fences and entries, satisfy nothing.
    """
    parts: dict[str, tuple[int, ...]] = {}
    placeholders: dict[str, Section] = {}
    for section in sections:
        role = SUMMARY if section is sections[0] and section.role is None else section.role
        if role is None or (role != SUMMARY and role not in GUIDANCE):
            continue
        is_title = section.markup in ("markdown", "bold", "underline") and section.role is None
        if is_placeholder(body_of(section, lines)) and not is_title:
            placeholders.setdefault(role, section)
        else:
            parts[role] = (*parts.get(role, ()), _first_text_line(lines, section))

    if missing := [role for role in GUIDANCE if role not in parts]:
        for line, role in _guiding_sentences(lines, sections, hidden, own_names, missing):
            parts[role] = (*parts.get(role, ()), line)
    return parts, placeholders


def _first_text_line(lines: Sequence[str], section: Section) -> int:
    return next(index for index in range(section.start, section.end) if lines[index])


def _guiding_sentences(
    lines: Sequence[str], sections: Sequence[Section], hidden: Collection[int], own: OwnNames, roles: list[str]
) -> Iterator[tuple[int, str]]:
    for section in sections:
        first = section.start if section.role in (None, REMARK, SUMMARY) or section.inline else section.body
        if section.role in (EXAMPLES, REFERENCE):
            first = _closing_prose(lines, section)
        elif section.role == ARGS and section.markup == "field":
            continue
        shown = ["" if index in hidden else lines[index] for index in range(first, section.end)]
        for offset, sentence, rest in _sentences("\n".join(shown)):
            for role in roles:
                if _opens_as(role, _as_it(sentence, own.tool), rest) or (
                    role == DO_NOT_USE and _redirects(sentence, own)
                ):
                    yield first + offset, role


def _closing_prose(lines: Sequence[str], section: Section) -> int:
    """Where paragraphs of their own begin in a section that only another heading could end."""
    later = range(section.body + 2, section.end) if section.markup in ("markdown", "underline") else ()
    return next((index for index in later if not lines[index - 1] and lines[index][:1].isupper()), section.end)


def _sentences(text: str) -> Iterator[tuple[int, str, str]]:
    """Each sentence on one line without its markup, with its line's offset and a little of what follows."""
    start = line = 0
    for end, following in [*(match.span() for match in _SENTENCE_END.finditer(text)), (len(text), len(text))]:
        raw = text[start:end]
        if raw.strip():
            sentence = unicodedata.normalize("NFC", " ".join(raw.replace("**", "").split()))
            blank_lines = raw[: len(raw) - len(raw.lstrip())].count("\n")
            yield line + blank_lines, _DECORATION.sub("", sentence), text[following : following + 80]
        line += text.count("\n", start, following)
        start = following


def _as_it(sentence: str, tool_names: Collection[str]) -> str:
    """A sentence such as "Use get_order to ..." says when to use this tool only if that is its name."""
    for name in (name for name in tool_names if name in sentence):
        sentence = re.sub(rf"(?<= )(?:the )?`*{re.escape(name)}(?:\(\))?`*(?: tool)?(?= )", "it", sentence, count=1)
    return sentence


def _opens_as(role: str, sentence: str, rest: str) -> bool:
    match = opening_pattern(role).match(sentence)
    if match is None:
        return False
    said = sentence[match.end() :]
    return not is_placeholder(said + rest.partition("\n\n")[0] if sentence.endswith((":", "：")) else said)


def _redirects(sentence: str, own: OwnNames) -> bool:
    matches = (pattern.match(sentence) for pattern in redirection_patterns())
    return any(match and match["tool"].strip("`'\"()") not in (*own.tool, *own.parameters, "this") for match in matches)
