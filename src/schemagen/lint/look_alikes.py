"""Which tools a model may take for one another, by their names, text and parameters.

Each tool is a vector of terms, in which a rare term counts most. `benchmarks/look_alikes.py` measures it.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from schemagen._util.text import name_words, words
from schemagen.lint.lexicon import CHINESE_SYNONYMS, GRAMMAR, meaning_of
from schemagen.lint.parameter import ToolParameter
from schemagen.model import ToolSpec

MAX_TEXT_CHARACTERS = 4000
LEAST_SCORE = 0.04
"""Two tools that only stand in one file are not alike."""

Aspects = Mapping[Callable[[ToolSpec], list[str]], float]
"""What tools are compared by: functions that give a tool's terms, each with its share of the score."""
_Vector = dict[str, float]


class LookAlike(NamedTuple):
    position: int
    score: float
    """From 0 for nothing in common to 1 for the same tool."""


def meanings_in(text: str) -> list[str]:
    """A text's words in their order, with one word for each meaning and none that is only grammar."""
    if not text.isascii():
        for word, meaning in CHINESE_SYNONYMS.items():
            text = text.replace(word, meaning)
    return [meaning_of(word) for word in words(text) if word not in GRAMMAR]


def _all_text(tool: ToolSpec) -> list[str]:
    text = " ".join([tool.text(), *(ToolParameter(tool, parameter).text for parameter in tool.parameters)])
    names = [*name_words(tool.own_name) * 3, *(word for key in _parameters(tool) for word in name_words(key))]
    # Their first letters let "configure" meet "configuration", in any language.
    return [meaning[:5] for meaning in meanings_in(" ".join([*names, text[:MAX_TEXT_CHARACTERS]]))]


def _summary(tool: ToolSpec) -> list[str]:
    return meanings_in(" ".join([*name_words(tool.own_name), tool.summary()[:MAX_TEXT_CHARACTERS]]))


def _letters(tool: ToolSpec) -> list[str]:
    """Runs of a name's letters bring `hget` near `hgetall`, and `delete` near `hdel`."""
    return [word[start : start + 3] for word in name_words(tool.own_name) for start in range(len(word) - 2)]


def _parameters(tool: ToolSpec) -> list[str]:
    return [parameter.key for parameter in tool.parameters]


WHOLE_TOOL: Aspects = {
    _all_text: 0.58,
    _summary: 0.15,
    _letters: 0.2,
    _parameters: 0.04,
    lambda tool: [tool.places.file]: 0.03,
}
SUMMARY_ALONE: Aspects = {_summary: 1}


def look_alikes(
    tools: Sequence[ToolSpec], *, limit: int = 5, by: Aspects = WHOLE_TOOL, encounters: int = 300
) -> list[list[LookAlike]]:
    """For each tool, the others that are most like it, nearest first.

    Each tool meets only so many holders of its terms, the most telling term first. That keeps the work near linear.
    """
    vectors: list[_Vector] = [{} for _ in tools]
    holders: dict[str, list[int]] = {}
    for aspect, (terms_of, share) in enumerate(by.items()):
        counts = [Counter(terms_of(tool)) for tool in tools]
        holder_counts = Counter(term for own in counts for term in own)
        rarity = {term: math.log(1 + len(tools) / number) for term, number in holder_counts.items()}
        for position, own in enumerate(counts):
            weights = {term: number**0.75 * rarity[term] for term, number in own.items()}
            # Each aspect has its own length, so that a long text cannot drown a name.
            scale = math.sqrt(share) / (math.hypot(*weights.values()) or 1)
            for term, weight in weights.items():
                if holder_counts[term] > 1:
                    vectors[position][f"{aspect} {term}"] = weight * scale
                    holders.setdefault(f"{aspect} {term}", []).append(position)
    return [_nearest(position, vectors, holders, limit, encounters) for position in range(len(tools))]


def _nearest(
    position: int, vectors: Sequence[_Vector], holders: Mapping[str, list[int]], limit: int, encounters: int
) -> list[LookAlike]:
    own = vectors[position]
    rough: dict[int, float] = {}
    for term in sorted(own, key=lambda term: len(holders[term]) / own[term]):
        positions = holders[term]
        start = max(0, bisect_left(positions, position) - encounters // 2) if len(positions) > encounters else 0
        for other in positions[start : start + encounters]:
            rough[other] = rough.get(other, 0) + own[term] * vectors[other][term]
        encounters -= len(positions)
        if encounters <= 0:
            break
    rough.pop(position, None)
    if encounters <= 0:
        best = heapq.nlargest(2 * limit, rough, key=rough.__getitem__)
        rough = {other: sum(weight * vectors[other].get(term, 0) for term, weight in own.items()) for other in best}
    scored = [LookAlike(other, round(score, 6)) for other, score in rough.items() if score >= LEAST_SCORE]
    return heapq.nsmallest(limit, scored, key=lambda each: (-each.score, each.position))
