"""Rank the tools of a set for a query: by the words that they share with it, with SQLite's BM25, and by meaning."""

import heapq
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Sequence

from schemagen.calls.tool import Tool
from schemagen.search.documents import Document, document_of
from schemagen.search.terms import name_terms, prose_terms
from schemagen.search.vectors import Embed, similarities, tool_vectors

MAX_QUERY_CHARACTERS = 10_000
"""The rest of a longer query is not read."""

MEANING_SHARE = 0.7
"""How much of a fused score comes from the embedding model. The rest comes from shared words."""


# What a tool is counts most, then single cases of its use, then what it mentions in passing.
_FIELD_WEIGHTS = {"name": 1.5, "summary": 1.0, "use_for": 0.5, "other_text": 0.25}
_COLUMNS = ", ".join(Document._fields)
_WEIGHTS = ", ".join(str(_FIELD_WEIGHTS[field]) for field in Document._fields)
_PLACEHOLDERS = ", ".join("?" for _ in Document._fields)
# The forms of a word meet in its first letters, in a language that has no stemmer.
_TERM_LENGTHS = {"stems": None, "prefixes": 5}
_TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* M*'"


class KeywordIndex:
    """Two full-text tables in memory: one of English stems, and one of the words' first letters."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        for table, tokenizer in {"stems": f"porter {_TOKENIZER}", "prefixes": _TOKENIZER}.items():
            self._database.execute(f'CREATE VIRTUAL TABLE {table} USING fts5({_COLUMNS}, tokenize="{tokenizer}")')
        for position, document in enumerate(documents):
            name, *prose = document
            fields = [name_terms(name), *map(prose_terms, prose)]
            for table, length in _TERM_LENGTHS.items():
                row = [position, *(" ".join(term[:length] for term in terms) for terms in fields)]
                self._database.execute(f"INSERT INTO {table}(rowid, {_COLUMNS}) VALUES (?, {_PLACEHOLDERS})", row)
        self._database.commit()

    def __del__(self) -> None:
        self._database.close()

    def scores(self, query: str) -> dict[int, float]:
        """The positive score of each document that has a word of the query, by its position."""
        terms = name_terms(query)
        if not terms:
            return {}
        scores: dict[int, float] = defaultdict(float)
        for table, length in _TERM_LENGTHS.items():
            # A term holds no quotation mark, so within quotes it is never read as an operator.
            any_term = " OR ".join(dict.fromkeys(f'"{term[:length]}"' for term in terms))
            statement = f"SELECT rowid, -bm25({table}, {_WEIGHTS}) FROM {table} WHERE {table} MATCH ?"
            with self._lock:
                for position, score in self._database.execute(statement, [any_term]):
                    scores[position] += score
        return scores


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
