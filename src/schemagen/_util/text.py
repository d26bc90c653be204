"""Small helpers for the sentences, paths and lines that we compare and show."""

import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

# Large classes of characters are slow to compile, so their patterns stay text until `re` first needs them.
CJK = r"\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_FIRST_CJK = "\u2e80"
# Chinese has no spaces between words, so each of its characters counts as one.
_WORD = rf"[{CJK}]|[^\W_{CJK}]+"
_ASCII_WORD = re.compile("[a-z0-9]+")
_SIGN = re.compile(r"[<>≤≥]|-(?<!\w-)(?=\d)")  # Punctuation that changes the meaning.
_MAX_COMPARED = 20
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def words(text: str) -> list[str]:
    """The words of a text, case and punctuation aside."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    if max(text) < _FIRST_CJK:
        return re.findall(r"[^\W_]+", text.casefold())
    return re.findall(_WORD, text.casefold())


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of a name in any case convention."""
    return tuple(word.lower() for word in _NAME_WORD.findall(name))


def identifiers(text: str) -> set[str]:
    """The words of a text, each with the underscores and hyphens inside it."""
    return set(re.findall(r"\w+(?:-\w+)*", text, re.ASCII))


def merge_texts(texts: Iterable[str | None]) -> str:
    """Join descriptions of one thing, leaving out any that another contains."""
    present = list(filter(None, texts))
    if len(present) <= 1:
        return "".join(present)
    if len(present) > _MAX_COMPARED:
        return "\n".join(dict.fromkeys(present))
    kept: dict[str, str] = {}
    for text in present:
        wording = _wording_of(text)
        if any(wording in other for other in kept):
            continue
        kept = {other: other_text for other, other_text in kept.items() if other not in wording}
        kept[wording] = text
    return "\n".join(kept.values())


def _wording_of(text: str) -> str:
    """A text's words between spaces, so that one wording is a substring of another only word for word."""
    plain = " ".join(words(_SIGN.sub(lambda sign: f" sign{ord(sign[0])} ", text)))
    return f" {plain or text} "


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that a misspelt name most likely meant."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(name[:200].casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest candidate; empty when none is near."""
    match = nearest(name, candidates)
    return "" if match is None else f' Did you mean "{match}"?'


def clip(text: str, length: int) -> str:
    """A text of at most this length, which ends in three dots if it was cut."""
    return text if len(text) <= length else text[: length - 3] + "..."


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor or start a CI command."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 tool" and "2 tools"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def to_json(value: Any) -> str:
    """JSON on one line, as a person or a model reads it."""
    return json.dumps(value, ensure_ascii=False)


def shown_path(path: os.PathLike[str] | str) -> str:
    """The path relative to the current folder if it lies inside it, with forward slashes."""
    here = os.path.join(os.getcwd(), "")  # noqa: PTH109, PTH118
    return str(path).removeprefix(here).replace(os.sep, "/")


def inert_line(text: str) -> str:
    """One line that can neither move a terminal's cursor nor be taken for a command by a CI service.

    GitHub obeys a line that opens with `::`, and `##[...]` anywhere in it; Azure Pipelines obeys `##vso[...]`.
    """
    line = printable(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return line.replace("::", "\\::", 1) if line.lstrip().startswith("::") else line
