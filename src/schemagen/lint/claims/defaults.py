"""The defaults that a parameter's text states, and whether they are the real one."""

import math
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from schemagen.lint.claims.sentences import (
    MAX_JUDGED_CHARACTERS,
    NUMBER,
    parse_number,
    words_after,
    words_before,
)
from schemagen.text import words

# The patterns stay text until `re` first needs them, since a cached check loads the rules and runs none.
_DEFAULT_IS = (
    r"\bdefault(?:s|ed|ing)?(?: value)?(?:\s+(?:to|is|of)\b:?|\s*[:=]|(?= [-\d\"'`]| true| false))|(?<=\()default(?= )"
    r"|(?:默认|預設|デフォルト|既定|기본)(?:值|値|값)?\s?[为是は은:：]?"
    r"|\b(?:por defecto|predeterminado|padrão|par défaut|standard(?:wert)?|по умолчанию|mặc định) ?:"
    r"|\b(?:por defecto|padrão|par défaut|по умолчанию)(?= \d)"
)
_VALUE = (
    r"""(?:(?P<quote>["']|`+)["']?(?P<quoted>[^"'`\n]{0,80})["']?(?P=quote)"""
    rf"|(?P<number>{NUMBER})(?![\d_]|[-.:/x*^]\d)"
    r"|(?P<word>(?a:[^\W_](?:[\w./:+-]{0,60}\w)?(?![\w-]))))"
)
_VALUE_AFTER = rf"(?i)(?:{_DEFAULT_IS})\s*\**{_VALUE}"
_VALUE_BEFORE = rf"(?<![\w.-]){_VALUE} (?:\((?:the )?default[),;]|by default\b|is the default\b)"

# "Defaults to 10 for drafts" and "the API's default is 10" are not about what the function does without the value.
_CONDITION = r"[^,;()]{0,20}?\b(?:for|when|if|unless|in|on|with)\b(?! (?:not|omitted|un\w+|no\b|left))"
_OTHER_OWNER = r"(?i)(?:\b(?:server|service|system|api|aws|library|model|its|their)|'s|’s) $"
_LEADS_TO_A_VALUE = r"(?i)(?:^|[:,(|/-]|\b(?:or|if|when|to))\s*$"
_END_OF_CLAIM = r"\s*(?:[).,;(]|$)"
_UNIT = (
    r"(?i) ?(?:%|[kmgt]i?b?\b|ms\b|[smhdw]\b|(?:milli|sec|min|hour|hr|day|week|month|year|percent"
    r"|[kmg]\w+byte|[mb]illion)|[秒分小天万周])"
)
_UNIT_RATIOS = (
    7,
    12,
    24,
    30,
    60,
    100,
    168,
    365,
    1e3,
    1024,
    1440,
    3600,
    1e4,
    6e4,
    86400,
    604800,
    1e6,
    2**20,
    36e5,
    2**30,
)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "enabled"), True),
    **dict.fromkeys(("false", "no", "off", "disabled"), False),
}
_NULLS = ("none", "null")


class StatedDefault(NamedTuple):
    words: str
    """The author's words, such as "default: 25"."""
    value: str
    is_quoted: bool
    following: str
    """The rest of the sentence."""


def is_stand_in(default: object) -> bool:
    """Whether a default only marks the absence of a value, so that text may say what that comes to mean."""
    return not isinstance(default, bool) and default in (None, "", 0, -1)


def names_value(text: str, value: str | float) -> bool:
    """Whether a value stands anywhere in a text."""
    text = text[:MAX_JUDGED_CHARACTERS]
    if isinstance(value, str | bool):
        return set(words(str(value))) <= set(words(text))
    return value in map(parse_number, re.findall(NUMBER, text))


def contradicted_default(text: str, default: object, *, choices: Collection[str]) -> StatedDefault | None:
    """The default that a text states, if it is plainly not `default`. `choices` are the values of an enum."""
    text = text[:MAX_JUDGED_CHARACTERS]
    contradictions = []
    for match in _matches(text):
        stated = _read(match)
        is_same = _compare(stated, default, text, choices)
        if is_same or (is_same is False and _mentions(match, default)):
            return None
        if is_same is False and not _is_conditional(match):
            contradictions.append(stated)
    return contradictions[0] if contradictions else None


def _matches(text: str) -> Iterator[re.Match[str]]:
    yield from re.finditer(_VALUE_AFTER, text)
    if "default" not in text:
        return
    for match in re.finditer(_VALUE_BEFORE, text):
        # In "as a child of the target (default)", the last word is no value.
        if not match["word"] or re.search(_LEADS_TO_A_VALUE, words_before(match)):
            yield match


def _read(match: re.Match[str]) -> StatedDefault:
    is_quoted = match["quoted"] is not None
    value = match["quoted"] if is_quoted else match["number"] or match["word"]
    if match.re.pattern == _VALUE_BEFORE:
        return StatedDefault(match[0].rstrip(",;"), value, is_quoted, following="")
    return StatedDefault(match[0], value, is_quoted, following=words_after(match))


def _is_conditional(match: re.Match[str]) -> bool:
    if re.search(_OTHER_OWNER, words_before(match)):
        return True
    return match.re.pattern != _VALUE_BEFORE and re.match(_CONDITION, words_after(match)) is not None


def _mentions(match: re.Match[str], default: object) -> bool:
    """Whether the real default follows the stated one, as in "defaults to 5 minutes (300)"."""
    if match.re.pattern == _VALUE_BEFORE or isinstance(default, bool):
        return False
    aside = re.match(r"[^,;.()]{0,20}[(=]([^()]*)", words_after(match))
    return aside is not None and str(default).casefold() in aside[1].casefold().replace('"', " ").split()


def _compare(stated: StatedDefault, default: object, text: str, choices: Collection[str]) -> bool | None:
    """Whether a stated default is the real one; None where the words are no value of its type."""
    stands_alone = stated.is_quoted or re.match(_END_OF_CLAIM, stated.following) is not None
    value = stated.value.casefold()
    if isinstance(default, str):
        return _compare_texts(stated, default, text, choices) if stands_alone else None
    if isinstance(default, bool):
        if value not in _BOOLEANS or not stands_alone:
            return None
        return _BOOLEANS[value] == default
    if value in _NULLS and stands_alone:
        return False
    if isinstance(default, int | float) and re.fullmatch(NUMBER, value):
        return _is_same_amount(parse_number(value), default, has_unit=re.match(_UNIT, stated.following) is not None)
    return None


def _is_same_amount(stated: float, default: float, *, has_unit: bool) -> bool:
    """With a unit, "5 minutes" may well be 300."""
    ratios = (1, *_UNIT_RATIOS) if has_unit else (1,)
    return any(math.isclose(stated * ratio, default) or math.isclose(stated, default * ratio) for ratio in ratios)


def _compare_texts(stated: StatedDefault, default: str, text: str, choices: Collection[str]) -> bool | None:
    value = stated.value.casefold()
    # `Speed.FAST` is a way to write "fast".
    if words(default) in (words(value), words(value.rpartition(".")[2])) and (words(default) or value == default):
        return True
    if not words(default):
        return None  # Text explains a default such as "*" or "." by what it means.
    if stated.is_quoted or value in map(str.casefold, choices):
        return False
    is_listed = len(re.findall(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text.casefold())) > 1
    if is_listed and default.casefold() in text.casefold():
        return False
    # A bare word, as in "defaults to English", may be what "en" means. Two names with digits are two values.
    if re.search(r"\d", value) and re.search(r"\d", default) and value not in default.casefold():
        return False
    return None
