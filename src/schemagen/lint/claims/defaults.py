"""What a parameter's text says of leaving it out: that one may, and which default it then has."""

import math
import re
from collections.abc import Collection, Iterator

from schemagen._util.text import words
from schemagen.lint.claims import sentences

_DEFAULT_IS = (
    r"\bdefault(?:s|ed|ing)?(?: value)?(?:\s+(?:to|is|of)\b:?|\s*[:=]|(?= [-\d\"'`]| true| false))|(?<=\()default(?= )"
    r"|(?:默认|預設|デフォルト|既定|기본)(?:值|値|값)?\s?[为是は은:：]?"
    r"|\b(?:por defecto|predeterminado|padrão|par défaut|standard(?:wert)?|по умолчанию|mặc định) ?:"
    r"|\b(?:por defecto|padrão|par défaut|по умолчанию)(?= \d)"
)
_VALUE = (
    r"""(?:(?P<quote>["']|`+)["']?(?P<quoted>[^"'`\n]{0,80})["']?(?P=quote)"""
    rf"|(?P<number>{sentences.NUMBER})(?![\d_]|[-.,:/x*^]\d)"
    r"|(?P<word>(?a:[^\W_](?:[\w./:+-]{0,60}\w)?(?![\w-]|,\d))))"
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
_TIME_RATIOS = (7, 12, 24, 30, 60, 168, 365, 1440, 3600, 60_000, 86_400, 604_800, 3_600_000)
_SIZE_RATIOS = (100, 1000, 10_000, 1_000_000, 2**10, 2**20, 2**30)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "enabled"), True),
    **dict.fromkeys(("false", "no", "off", "disabled"), False),
}

_OPTIONAL = (
    r"(?i)[(\[（]optional(?:[)\]）]|, default)|\A\W{0,2}(?:an )?optional\b(?!\[)|(?<=[.,;] )optional(?=[.;]|\Z)"
    r"|\A\W{0,2}(?:opcional|optionnel|facultatif|необязательн\w+|可选(?![值项范])|任意[:：。、]|省略可)"
    r"|[(（](?:opcional|optionnel|facultatif|необязательно|可选|任意|省略可|선택)[)）]"
)
_WHEN_LEFT_OUT = (
    r"(?i)(?:\A|(?<=[.;(\n])|(?<=[.;,] )|(?<=\.  ))"
    r"(?:if (?:it is )?(?:omitted|not (?:provided|specified|given|supplied))\b"
    r"|omit (?:it |this )?(?:to|for)\b)"
)
_GIVES_DEFAULT = (
    r"(?i)(?:\A|(?<=[.;(（，\n])|(?<=[.;,] )|(?<=\.  ))(?:default(?:s(?: to\b|:)| is\b|:|=| (?=\d))|默认|デフォルト)"
    r"\s*[^\n.;()（）。]{1,60}"
)
_ABOUT_AN_EMPTY_VALUE = r"""(?i)\b(?:empty|blank|null|zero)\b|["']{2}|为空"""


def is_stand_in(default: object) -> bool:
    """Whether a default only marks the absence of a value, so that text may say what that comes to mean."""
    return not isinstance(default, bool) and default in (None, "", 0, -1)


def contradicted_default(text: str, default: object, *, choices: Collection[str]) -> str | None:
    """The words in which a text states a default that is plainly not `default`. `choices` are an enum's values."""
    contradictions = []
    for stated, following in _stated_defaults(text[: sentences.MAX_JUDGED_CHARACTERS]):
        is_same = _compare(stated, following, default, choices)
        if is_same:
            return None
        is_about_another = re.search(_OTHER_OWNER, sentences.words_before(stated)) or re.match(_CONDITION, following)
        if is_same is False and not is_about_another:
            contradictions.append(stated[0].rstrip(",;"))
    return next(iter(contradictions), None)


def _stated_defaults(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each statement of a default, with the rest of its sentence where that may bear on the value."""
    for match in re.finditer(_VALUE_AFTER, text):
        yield match, sentences.words_after(match)
    if "default" not in text:
        return
    for match in re.finditer(_VALUE_BEFORE, text):
        # In "as a child of the target (default)", the last word is no value.
        if not match["word"] or re.search(_LEADS_TO_A_VALUE, sentences.words_before(match)):
            yield match, ""


def _compare(stated: re.Match[str], following: str, default: object, choices: Collection[str]) -> bool | None:
    """Whether a stated default is the real one; None where the words are no value of its type."""
    value = (stated["quoted"] or stated["number"] or stated["word"] or "").casefold()
    if isinstance(default, str | bool) and not stated["quote"] and not re.match(_END_OF_CLAIM, following):
        return None
    if isinstance(default, str):
        return _compare_texts(stated, value, default, choices)
    if isinstance(default, bool):
        return _BOOLEANS[value] == default if value in _BOOLEANS else None
    if not isinstance(default, int | float) or not re.fullmatch(sentences.NUMBER, value):
        return None
    amount = sentences.parse_number(value)
    # With a unit, "5 minutes" may well be 300.
    ratios = (1, *_TIME_RATIOS, *_SIZE_RATIOS) if re.match(_UNIT, following) else (1,)
    return any(math.isclose(amount * ratio, default) or math.isclose(amount, default * ratio) for ratio in ratios)


def _compare_texts(stated: re.Match[str], value: str, default: str, choices: Collection[str]) -> bool | None:
    if value == default:
        return True
    if not words(default):
        return None  # Text explains a default such as "*" or "." by what it means.
    member = value.rpartition(".")[2]  # `Speed.FAST` is a way to write "fast".
    if words(default) in (words(value), words(member)):
        return True
    if stated["quote"] or value in map(str.casefold, choices):
        return False
    text = stated.string.casefold()
    if default.casefold() in text and len(re.findall(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text)) > 1:
        return False  # The text lists both among the values.
    # A bare word, as in "defaults to English", may be what "en" means. Two names with digits are two values.
    have_digits = re.search(r"\d", value) and re.search(r"\d", default)
    return False if have_digits and value not in default.casefold() else None


def says_it_may_be_left_out(text: str) -> str | None:
    """The words with which a text calls its parameter optional, or gives it a default."""
    text = sentences.before_any_list(text)
    for pattern in (_OPTIONAL, _GIVES_DEFAULT, _WHEN_LEFT_OUT):
        for match in re.finditer(pattern, text):
            if _is_about_the_parameter(match) and not re.search(_ABOUT_AN_EMPTY_VALUE, sentences.sentence_of(match)):
                return _clause_of(match)
    return None


def opens_as_optional(text: str) -> str | None:
    """The words with which a text opens by calling its parameter optional."""
    match = re.match(_OPTIONAL, text)
    return _clause_of(match) if match else None


def _is_about_the_parameter(match: re.Match[str]) -> bool:
    """A remark in the middle of a later sentence, or of a list of parts, is about whatever stands before it."""
    before = sentences.words_before(match)
    if not before.strip(" ("):
        return True
    is_first_sentence = len(before) == match.start()
    return is_first_sentence and not re.search(r":|\b(?:with|and|plus|including|containing)\b|\{", before)


def _clause_of(match: re.Match[str]) -> str:
    if match[0].endswith((")", "]", "）")):
        return match[0].strip()
    rest = re.split(r"[;()\n]", sentences.words_after(match), maxsplit=1)[0]
    return (match[0] + rest).strip().rstrip(".")
