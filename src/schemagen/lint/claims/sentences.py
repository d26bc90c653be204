"""Find the sentence around a match."""

import re

MAX_JUDGED_CHARACTERS = 4000
"""Past this, a parameter's text is a manual of its own, and says little about the parameter itself."""
NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+|\d{1,18}(?:_\d{3})*)(?:\.\d{1,18})?(?:e[-+]?\d{1,2})?"

_MAX_SENTENCE = 300
_LIST_START = re.compile(r"""\n *+(?:[-*•] |\d+[.)] |(?!Default|Range|Max|Min)["'`]?\w+["'`]?(?: \(\w+\))?: )""")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s|[。！？]|\n\s*\n|\n\s*(?=[-*•]\s|\d+[.)]\s|[A-Z][a-z]*\b)")


def words_before(match: re.Match[str]) -> str:
    """The start of the match's sentence."""
    before = match.string[max(0, match.start() - _MAX_SENTENCE) : match.start() + 2]
    limit = len(before) - len(match.string[match.start() : match.start() + 2])
    ends = [end.end() for end in _SENTENCE_END.finditer(before) if end.end() <= limit]
    return before[max(ends, default=0) : limit]


def words_after(match: re.Match[str]) -> str:
    """The rest of the match's sentence."""
    after = match.string[match.end() : match.end() + _MAX_SENTENCE]
    end = _SENTENCE_END.search(after)
    return after[: end.start()] if end else after


def sentence_of(match: re.Match[str]) -> str:
    return words_before(match) + match[0] + words_after(match)


def before_any_list(text: str) -> str:
    """A parameter's text up to its first list, whose items are about its values or keys and not about itself."""
    return _LIST_START.split(text, maxsplit=1)[0]


def parse_number(written: str) -> float:
    return float(written.replace(",", ""))


def format_number(number: float) -> str:
    """A number as a person would write it: 100, not 100.0."""
    if isinstance(number, float) and number.is_integer():
        return str(int(number))
    return str(number)
