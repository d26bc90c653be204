"""Recognise one heading, in any markup."""

import re
from functools import lru_cache
from typing import NamedTuple

from schemagen.docstrings.vocabulary import REFERENCE, normal_title, opening_pattern, role_of_title
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, USE_FOR

_LONGEST_TITLE = 120
_MARKDOWN = re.compile(r"(#{1,6}) +(.*)")
_BOLD = re.compile(r"[^\w*\-]{0,4}(\*\*|__)(.{1,120}?)\1 ?([:：]?)(.*)")
_COLON = re.compile(r"([^:：]{1,120})[:：]+(.*)")
_FIELD = re.compile(r"[:@](\w+)(?: [^:]{0,200})?:(.*)")
_PARAMETER_FIELDS = frozenset({"param", "parameter", "arg", "argument", "key", "keyword", "type", "ivar", "var"})
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) ")


class Heading(NamedTuple):
    role: str | None
    title: str
    markup: str
    inline: str = ""
    level: int = 0
    """The number of `#` signs of a Markdown heading."""


def is_underline(text: str) -> bool:
    return len(text) >= 3 and text[0] in "-=" and not text.strip(text[0])


@lru_cache(maxsize=1024)
def read_heading(text: str, underlined: bool, extra_titles: frozenset[str]) -> Heading | None:
    """The heading that a line is, if any. `extra_titles` count as headings wherever standard ones do."""
    if _BULLET.match(text):
        return None
    if match := _FIELD.fullmatch(text):
        role = ARGS if match[1] in _PARAMETER_FIELDS else role_of_title(match[1]) or REFERENCE
        return Heading(role, match[1], "field", match[2].strip())
    if match := _MARKDOWN.fullmatch(text):
        title = match[2].rstrip("# ")
        inner = read_heading(title, False, extra_titles) or Heading(_role(title, extra_titles), title, "")
        return inner._replace(markup="markdown", level=len(match[1]))
    if underlined and len(text) <= _LONGEST_TITLE and not text.endswith("."):
        return Heading(_role(text, extra_titles), text, "underline")
    return _read_labelled_line(text, extra_titles)


def _read_labelled_line(text: str, extra_titles: frozenset[str]) -> Heading | None:
    if match := _BOLD.fullmatch(text):
        title, markup, inline = match[2], "bold", match[4].strip()
        if inline and not (match[3] or title.endswith((":", "："))):
            return None
    elif match := _COLON.fullmatch(text):
        title, markup, inline = match[1], "colon", match[2].strip()
    else:
        role = role_of_title(text) if len(text) <= 40 and not text[:1].islower() and not text.endswith(".") else None
        return Heading(role, text, "colon") if role and (text.isupper() or len(text.split()) <= 4) else None

    role = _role(title, extra_titles)
    if role is None and not inline:
        role = next((kind for kind in (DO_NOT_USE, USE_FOR) if opening_pattern(kind).match(title)), None)
    if role is None and (inline or len(title.split()) > 8):
        return None
    if inline and title[0].islower() and role not in (USE_FOR, DO_NOT_USE, EXAMPLES):
        return None  # A wrapped sentence that happens to break before "parameters: ...".
    return Heading(role, title, markup, inline)


def _role(title: str, extra_titles: frozenset[str]) -> str | None:
    if len(title) > _LONGEST_TITLE:
        return None
    return role_of_title(title) or (REFERENCE if extra_titles and normal_title(title) in extra_titles else None)
