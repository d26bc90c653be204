"""Whether a parameter's text says that it may be left out."""

import re

from schemagen.lint.claims.sentences import MAX_JUDGED_CHARACTERS, sentence_of, words_after, words_before

_OPTIONAL = (
    r"(?i)[(\[（]optional(?:[)\]）]|, default)|\A\W{0,2}(?:an )?optional\b(?!\[)|(?<=[.,;] )optional(?=[.;]|\Z)"
    r"|\bis optional\b|\A\W{0,2}(?:opcional|optionnel|facultatif|необязательн\w+|可选(?![值项范])|任意[:：。、]|省略可)"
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


def says_it_may_be_left_out(text: str) -> str | None:
    """The words with which a text calls its parameter optional, or gives it a default."""
    text = text[:MAX_JUDGED_CHARACTERS]
    for pattern in (_OPTIONAL, _GIVES_DEFAULT, _WHEN_LEFT_OUT):
        for match in re.finditer(pattern, text):
            if _is_about_the_parameter(match) and not re.search(_ABOUT_AN_EMPTY_VALUE, sentence_of(match)):
                return _clause_of(match)
    return None


def opens_as_optional(text: str) -> str | None:
    """The words with which a text opens by calling its parameter optional."""
    if match := re.match(_OPTIONAL, text):
        return _clause_of(match)
    return None


def _is_about_the_parameter(match: re.Match[str]) -> bool:
    """A remark in the middle of a later sentence, or of a list of parts, is about whatever stands before it."""
    before = words_before(match)
    if match[0].lower() == "is optional":
        return before.strip().lower() in ("it", "this", "this parameter", "this argument", "this field")
    if not before.strip(" ("):
        return True
    is_first_sentence = len(before) == match.start()
    return is_first_sentence and not re.search(r":|\b(?:with|and|plus|including|containing)\b|\{", before)


def _clause_of(match: re.Match[str]) -> str:
    if match[0].endswith((")", "]", "）")):
        return match[0].strip()
    rest = re.split(r"[;()\n]", words_after(match), maxsplit=1)[0]
    return (match[0] + rest).strip().rstrip(".")
