"""What the readers of claims share: the sentence around a match, and numbers as people write them."""

import re

MAX_JUDGED_CHARACTERS = 4000
"""Past this, a parameter's text is a manual of its own, and says little about the parameter itself."""
MAX_SENTENCE_CHARACTERS = 300
_GROUP_SEPARATOR = r"[,'’ \xa0\u2009\u202f]"
# "10.000" is ten in one country and ten thousand in another, so it is not read as a whole number.
NUMBER = (
    rf"-?(?:\d{{1,3}}(?:{_GROUP_SEPARATOR}\d{{3}}(?!\d))++|\d{{1,18}}(?:_\d{{3}})*)"
    r"(?:\.(?!000\b)\d{1,18})?(?:e[-+]?\d{1,2})?"
)

_LIST_START = r"""\n *+(?:[-*•] |\d+[.)] |(?!Default|Range|Max|Min)["'`]?\w+["'`]?(?: \(\w+\))?: )"""
_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)[.!?]\s|[。！？]|\n\s*\n|\n\s*(?=[-*•]\s|\d+[.)]\s|[A-Z][a-z]*\b)"


def words_before(match: re.Match[str]) -> str:
    """The start of the match's sentence."""
    text, start = match.string, match.start()
    sentence_start = max(0, start - MAX_SENTENCE_CHARACTERS)
    # A line break ends a sentence only if a bullet or a capital follows, so the search sees a little of the match.
    for end in re.compile(_SENTENCE_END).finditer(text, sentence_start, start + 2):
        if end.end() <= start:
            sentence_start = end.end()
    return text[sentence_start:start]


def words_after(match: re.Match[str]) -> str:
    """The rest of the match's sentence."""
    after = match.string[match.end() : match.end() + MAX_SENTENCE_CHARACTERS]
    return re.split(_SENTENCE_END, after, maxsplit=1)[0]


def sentence_of(match: re.Match[str]) -> str:
    return words_before(match) + match[0] + words_after(match)


def before_any_list(text: str) -> str:
    """A parameter's text up to its first list, whose items are about its values or keys and not about itself."""
    return re.split(_LIST_START, text[:MAX_JUDGED_CHARACTERS], maxsplit=1)[0]


def parse_number(written: str) -> float:
    return float(re.sub(_GROUP_SEPARATOR, "", written))
