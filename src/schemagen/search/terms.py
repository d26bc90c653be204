"""Split text in any language into the terms that are indexed and searched for."""

import re
import unicodedata
from itertools import pairwise

_NOT_A_LETTER = re.compile(r"[\W_]")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# What people often leave out: accents, the vowel points of Hebrew and Arabic, and Arabic's stretching stroke.
_OPTIONAL_MARK = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]")
_SPECIAL_LATIN = re.compile(r"[\u00c0-\u02af]")
_LATIN_NAME = re.compile(r"LATIN \w+ \w+ (?:DOTLESS |OPEN )?(?P<base>\w\w?|ETH|THORN|SCHWA|ENG)(?: WITH .*)?")
_TYPED_AS = {"ETH": "D", "THORN": "TH", "SCHWA": "E", "ENG": "N"}
# Arabic writes "the" as the first two letters of a word.
_ARABIC_ARTICLE = re.compile(r"\b\u0627\u0644(?=\w{2})")
# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no spaces between words, and Korean none before its particles.
_UNSPACED_RUN = re.compile(
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]+)"
)

# English words that only hold a sentence together. Requests are full of them and descriptions are not, so their
# rarity would pass for meaning.
STOP_WORDS = frozenset(
    """
    a about again also am an and any are as at be because been being both but by can could d did do does doing during
    for from had has have having he hello her here hers hey hi him his how i if into is it its just kindly ll m me
    might mine more most must myself of only or other our ours own please re s same shall she should so some such t
    than thank thanks that the their theirs them then there these they this those through to too us ve very was we
    were what when where whether which while who whom whose why will with would you your yours
    """.split()
)
# These say little in a sentence, but much in a name: `turn_on`, `list_all`, `like_post`.
NAME_ONLY_WORDS = frozenset(
    """
    able all between down each every give help in know let like looking need no not now off on out over possible
    tell under up want wondering
    """.split()
)


def split_name(name: str) -> str:
    """A name in any case convention, as words with spaces between them."""
    return _CASE_CHANGE.sub(" ", name).replace("_", " ")


def name_terms(text: str) -> list[str]:
    """The words that carry meaning in a name or a query. A script without spaces gives its characters and pairs."""
    unmarked = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", text))
    plain = _ARABIC_ARTICLE.sub("", unicodedata.normalize("NFC", _SPECIAL_LATIN.sub(_as_typed, unmarked)))
    terms = []
    for word in _UNSPACED_RUN.sub(r" \1 ", _NOT_A_LETTER.sub(_space_unless_mark, plain)).split():
        if _UNSPACED_RUN.match(word):
            terms += [*word, *(first + second for first, second in pairwise(word))]
        else:  # A word such as "GitHub" or "getOrder" gives its parts too.
            parts = _CASE_CHANGE.split(word)
            terms += map(str.casefold, [*parts, word] if len(parts) > 1 else parts)
    return [term for term in terms if term not in STOP_WORDS]


def prose_terms(text: str) -> list[str]:
    """The terms of some sentences that carry meaning."""
    return [term for term in name_terms(text) if term not in NAME_ONLY_WORDS]


def _as_typed(letter: re.Match[str]) -> str:
    """What people type for a letter such as ł, đ, ı or æ, which Unicode does not split into a base and a mark."""
    named = _LATIN_NAME.fullmatch(unicodedata.name(letter[0], ""))
    if named is None:
        return letter[0]
    base = _TYPED_AS.get(named["base"], named["base"])
    return base if letter[0].isupper() else base.lower()


def _space_unless_mark(character: re.Match[str]) -> str:
    """Keep the vowel signs of scripts such as Devanagari, which `re` does not count as letters."""
    return character[0] if unicodedata.category(character[0]).startswith("M") else " "
