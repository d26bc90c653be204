"""Tell what a heading or a sentence introduces, in any of the known languages."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import product

from schemagen.docstrings.languages import TOOL_CLUE
from schemagen.docstrings.languages.cyrillic import RUSSIAN, UKRAINIAN
from schemagen.docstrings.languages.east_asian import CHINESE, JAPANESE, KOREAN
from schemagen.docstrings.languages.english import ENGLISH, THIS_TOOL
from schemagen.docstrings.languages.latin import FRENCH, GERMAN, PORTUGUESE, SPANISH, VIETNAMESE
from schemagen.docstrings.roles import REFERENCE, TITLES
from schemagen.model import EXAMPLES

# The usual headings need no pattern, and each group of languages is compiled when a text first needs it.
_USUAL_TITLES = {title: role for role, title in TITLES.items()} | {"Returns": REFERENCE, "Raises": REFERENCE}
_LANGUAGE_GROUPS = {
    "english": (ENGLISH,),
    "may be ascii": (SPANISH, PORTUGUESE, FRENCH, GERMAN),
    "never ascii": (VIETNAMESE, RUSSIAN, UKRAINIAN, CHINESE, JAPANESE, KOREAN),
}
_GROUPS_IF_ASCII = {True: ("english", "may be ascii"), False: tuple(_LANGUAGE_GROUPS)}

_PLACEHOLDER = (
    r" *(?:`{3,}|~{3,})\w*|"  # The edge of a fence, with its language.
    r"[\W\d_]*+(?:(?i:todo|tbd|fixme|xxx)\W*"
    r"|(?:TODO|TBD|FIXME)(?:\s*[:：(\-–—]|\s+(?i:add|describe|document|explain|fill|say|write)\b).*)"
)
_EXAMPLE_SUBTITLE = r"(?i)[\d(\-–—].*[^\W\d]|\w(?<!usage)(?<!code) example"
_HEADING_SUBJECT = rf"(?i)when .*(?:use|call|using) (?!{THIS_TOOL}\W*$)"
_LETTER_OR_DIGIT = r"[^\W_]"
_DECORATION = r"^[\W_]+"


def is_placeholder(text: str) -> bool:
    """Whether a text says nothing yet: it has no word, or each of its lines is a TODO."""
    start = text.lstrip(' \n-"')[:3]
    if start[:1].isalpha() and start.lower() not in ("tod", "tbd", "fix", "xxx"):
        return False  # Most texts end here.
    lines_with_words = (line for line in text.split("\n") if re.search(_LETTER_OR_DIGIT, line))
    return all(re.fullmatch(_PLACEHOLDER, line) for line in lines_with_words)


@lru_cache(maxsize=4096)
def only_names_a_section(title: str) -> bool:
    """Whether a heading says nothing itself, unlike "Example 2 - by date" or "Do not use it twice"."""
    if not title or title in _USUAL_TITLES:
        return True
    role = role_of_title(title)
    if role == EXAMPLES:
        return re.search(_EXAMPLE_SUBTITLE, title) is None
    return role is not None and re.match(_HEADING_SUBJECT, title) is None


def normal_title(title: str) -> str:
    """A heading in the form in which headings are compared: lower case, single spaces and no markup."""
    return " ".join(unicodedata.normalize("NFC", title).casefold().strip(" :：?？*_#").split())


def undecorated_title(title: str) -> str:
    """The normal form of a heading, less an emoji or brackets around it."""
    return re.sub(_DECORATION, "", normal_title(title)).rstrip("】")


@lru_cache(maxsize=4096)
def role_of_title(title: str) -> str | None:
    """The role of the section that a standard heading opens."""
    if title in _USUAL_TITLES:
        return _USUAL_TITLES[title]
    words = undecorated_title(title)
    pairs = product(_GROUPS_IF_ASCII[words.isascii()], ENGLISH.headings)
    return next((role for group, role in pairs if _heading_pattern(group, role).fullmatch(words)), None)


def match_opening(role: str, sentence: str) -> re.Match[str] | None:
    """The words with which a sentence opens as guidance of this role."""
    return _opening_pattern(_GROUPS_IF_ASCII[sentence.isascii()], role).match(sentence)


def redirection_targets(sentence: str) -> set[str]:
    """The tools that a sentence tells the model to use in place of this one."""
    if not re.search(TOOL_CLUE, sentence):
        return set()
    matches = [pattern.match(sentence) for pattern in _redirection_patterns(_GROUPS_IF_ASCII[sentence.isascii()])]
    return {match["tool"].strip("`'\"()") for match in matches if match}


@cache
def _heading_pattern(group: str, role: str) -> re.Pattern[str]:
    patterns = [language.headings[role] for language in _LANGUAGE_GROUPS[group] if role in language.headings]
    return re.compile("|".join(patterns))


@cache
def _opening_pattern(groups: tuple[str, ...], role: str) -> re.Pattern[str]:
    patterns = [language.openings[role] for group in groups for language in _LANGUAGE_GROUPS[group]]
    return re.compile("|".join(patterns), re.IGNORECASE)


@cache
def _redirection_patterns(groups: tuple[str, ...]) -> list[re.Pattern[str]]:
    languages = [language for group in groups for language in _LANGUAGE_GROUPS[group]]
    return [re.compile(pattern, re.IGNORECASE) for language in languages for pattern in language.redirections]
