"""Rank the tools of a set for a query."""

import heapq
from collections.abc import Sequence

from schemagen.calls.tool import Tool
from schemagen.search.documents import document_of
from schemagen.search.keywords import KeywordIndex
from schemagen.search.vectors import Embed, similarities, tool_vectors

MAX_QUERY_CHARACTERS = 10_000
"""The rest of a longer query is not read."""

MEANING_SHARE = 0.7
"""How much of a fused score comes from the embedding model. The rest comes from shared words."""


class SearchIndex:
    """The searchable text of some tools. Threads may share it."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._positions = {tool.name: position for position, tool in enumerate(tools)}
        self._documents = {tool: document_of(tool._reading.brief_spec) for tool in tools}
        self._keywords = KeywordIndex(list(self._documents.values()))

    def best(self, query: str, *, limit: int, embed: Embed | None) -> list[Tool]:
        """At most `limit` tools, best first. Equal scores keep the order of the set."""
        if not isinstance(query, str):
            raise TypeError(f"search takes the request as text, not {type(query).__name__}")
        if not isinstance(limit, int) or limit < 0:
            raise ValueError(f"limit is the most tools to return, so it cannot be {limit!r}")
        query = query.strip()[:MAX_QUERY_CHARACTERS]
        if not query or not self._tools:
            return []

        scores = self._keywords.scores(query)
        if embed is not None:
            scores = _fused(scores, similarities(query, tool_vectors(self._documents, embed), embed))
        if query in self._positions:
            # A model that asks for a tool by its name knows what it wants.
            scores[self._positions[query]] = float("inf")
        best_positions = heapq.nlargest(limit, sorted(scores), key=scores.__getitem__)
        return [self._tools[position] for position in best_positions]


def _fused(keyword_scores: dict[int, float], cosines: list[float]) -> dict[int, float]:
    """A weighted mean of both scores, each scaled to lie between 0 and 1.

    Unlike a fusion of ranks, this keeps how far ahead a tool is, so one shared word cannot outvote a clear meaning.
    """
    top_keyword_score = max(keyword_scores.values(), default=1.0)
    lowest_cosine = min(cosines)
    cosine_range = (max(cosines) - lowest_cosine) or 1.0
    fused = {}
    for position, cosine in enumerate(cosines):
        by_meaning = (cosine - lowest_cosine) / cosine_range
        by_words = keyword_scores.get(position, 0.0) / top_keyword_score
        fused[position] = MEANING_SHARE * by_meaning + (1 - MEANING_SHARE) * by_words
    return fused
