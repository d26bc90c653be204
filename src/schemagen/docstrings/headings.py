"""Recognise one heading, in any markup."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from schemagen.docstrings.conventions import SectionConventions, spellings_of
from schemagen.docstrings.lines import is_list_item
from schemagen.docstrings.roles import GUIDANCE, REFERENCE, REMARK
from schemagen.docstrings.vocabulary import match_opening, normal_title, role_of_title
from schemagen.model import ARGS, DO_NOT_USE, REQUIRABLE, USE_FOR

MAX_TITLE_LENGTH = 120
MAX_UNKNOWN_TITLE_WORDS = 8
MAX_BARE_TITLE_LENGTH = 40
MAX_BARE_TITLE_WORDS = 4

_MARKDOWN = r"(?P<signs>#{1,6}) +(?P<title>.*)"
_BOLD = r"[^\w*\-]{0,4}(?P<mark>\*\*|__)(?P<title>.{1,120}?)(?P=mark) ?(?P<colon>[:：]?)(?P<inline>.*)"
_COLON = r"(?P<title>[^:：]{1,120})[:：]+(?P<inline>.*)"
_FIELD = r"[:@](?P<title>\w+)(?: [^:]{0,200})?:(?P<inline>.*)"
_PARAMETER_FIELDS = frozenset({"param", "parameter", "arg", "argument", "key", "keyword", "type", "ivar", "var"})


class Markup(StrEnum):
    """How the start of a section is written."""

    PROSE = "prose"
    """No heading."""
    COLON = "colon"
    """`Args:`, or the word alone on its line."""
    MARKDOWN = "markdown"
    BOLD = "bold"
    UNDERLINE = "underline"
    FIELD = "field"
    """Sphinx's `:param x:` and Epydoc's `@param x:`."""
    TAG = "tag"
    """`<examples>`, up to its closing tag."""
    TABLE = "table"
    """A table of parameters under no heading of its own."""


class Heading(NamedTuple):
    role: str | None
    title: str
    markup: Markup
    inline: str = ""
    """The text after the heading on its own line."""
    level: int = 0
    """The number of `#` signs of a Markdown heading."""


class Titles(NamedTuple):
    """The headings that settings add to the standard ones."""

    conventions: SectionConventions
    omitted: frozenset[str]

    def named_role(self, title: str) -> str | None:
        """The role of a standard heading or of one of the team's. A team's own section is read as Notes is."""
        part = self.conventions.part_of(title)
        if part is None:
            return role_of_title(title)
        return part if part in REQUIRABLE else role_of_title(title) or REMARK

    def role_of(self, title: str) -> str | None:
        """The role of any heading. One that is to be omitted has a role too, so that it ends the section above."""
        if len(title) > MAX_TITLE_LENGTH:
            return None
        if role := self.named_role(title):
            return role
        return REFERENCE if self.omitted and normal_title(title) in self.omitted else None

    def is_omitted(self, title: str) -> bool:
        return bool(title) and not self.omitted.isdisjoint({normal_title(title), *spellings_of(title)})


def is_underline(text: str) -> bool:
    return len(text) >= 3 and text[0] in "-=" and not text.strip(text[0])


def is_sentence(text: str) -> bool:
    """Whether a line is plainly no heading. This keeps such lines, which never recur, out of the cache below."""
    return text.endswith(".") and text[0].isalnum() and ":" not in text and "：" not in text


@lru_cache(maxsize=1024)
def read_heading(text: str, titles: Titles, *, is_underlined: bool) -> Heading | None:
    """The heading that a line is, if any. `text` is the line without its indent."""
    if is_list_item(text):
        return None
    if text.startswith((":", "@")) and (match := re.fullmatch(_FIELD, text)):
        role = ARGS if match["title"] in _PARAMETER_FIELDS else titles.named_role(match["title"]) or REFERENCE
        return Heading(role, match["title"], Markup.FIELD, match["inline"].strip())
    if text.startswith("#") and (match := re.fullmatch(_MARKDOWN, text)):
        title = match["title"].rstrip("# ")
        level = len(match["signs"])
        if inner := read_heading(title, titles, is_underlined=False):
            return inner._replace(markup=Markup.MARKDOWN, level=level)
        return Heading(titles.role_of(title), title, Markup.MARKDOWN, level=level)
    if is_underlined and len(text) <= MAX_TITLE_LENGTH and not text.endswith("."):
        return Heading(titles.role_of(text), text, Markup.UNDERLINE)
    if ("**" in text or "__" in text) and (match := re.fullmatch(_BOLD, text)):
        has_colon = match["colon"] or match["title"].endswith((":", "："))
        if match["inline"].strip() and not has_colon:
            return None
        return _labelled_heading(match["title"], Markup.BOLD, match["inline"].strip(), titles)
    if match := re.fullmatch(_COLON, text):
        return _labelled_heading(match["title"], Markup.COLON, match["inline"].strip(), titles)
    return _bare_heading(text, titles)


def _bare_heading(text: str, titles: Titles) -> Heading | None:
    """A known title alone on its line, without even a colon."""
    if len(text) > MAX_BARE_TITLE_LENGTH or text[:1].islower() or text.endswith("."):
        return None
    if not text.isupper() and len(text.split()) > MAX_BARE_TITLE_WORDS:
        return None
    role = titles.named_role(text)
    return Heading(role, text, Markup.COLON) if role else None


def _labelled_heading(title: str, markup: Markup, inline: str, titles: Titles) -> Heading | None:
    role = titles.role_of(title)
    if not inline:
        # A heading may be the start of a sentence, such as "Use this tool when you need to:".
        role = role or next((each for each in (DO_NOT_USE, USE_FOR) if match_opening(each, title)), None)
        if role is None and len(title.split()) > MAX_UNKNOWN_TITLE_WORDS:
            return None
        return Heading(role, title, markup)
    if role is None:
        return None
    if title[0].islower() and role not in GUIDANCE:
        return None  # A wrapped sentence that happens to break before "parameters: ...".
    return Heading(role, title, markup, inline)
