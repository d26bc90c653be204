"""Rank the tools of a set for a query: by the words that they share with it, with SQLite's BM25, and by meaning."""

import heapq
import math
import sqlite3
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import SupportsFloat
from weakref import WeakKeyDictionary

from schemagen.calls.tool import Tool
from schemagen.search.documents import Document, document_of
from schemagen.search.terms import name_terms, prose_terms, split_name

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

Embed = Callable[[list[str]], Iterable[Iterable[SupportsFloat]]]
"""A function from a list of texts to their vectors."""
Vector = tuple[float, ...]

MAX_VECTORS_PER_TOOL = 4
"""A program that makes a new `embed` function for each search must not fill the memory."""

# Kept by tool and not by set, so that a set made from another one embeds nothing again.
_embeddings: WeakKeyDictionary[Tool, deque[tuple[Embed, Vector]]] = WeakKeyDictionary()
_embedding_tools = threading.RLock()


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


def tool_vectors(documents: Mapping[Tool, Document], embed: Embed) -> list[Vector]:
    """The vector of each tool. Those that `embed` has not seen are embedded in one call."""
    with _embedding_tools:
        vectors = {tool: vector for tool in documents for maker, vector in _embeddings.get(tool, ()) if maker == embed}
        if new := {tool: document for tool, document in documents.items() if tool not in vectors}:
            # The fields are in order of importance, since a model cuts a long text short.
            texts = [f"{split_name(name)}: " + "\n".join(filter(None, prose)) for name, *prose in new.values()]
            for tool, vector in zip(new, _unit_vectors(texts, embed), strict=True):
                vectors[tool] = vector
                _embeddings.setdefault(tool, deque(maxlen=MAX_VECTORS_PER_TOOL)).append((embed, vector))
        return [vectors[tool] for tool in documents]


def similarities(query: str, vectors: list[Vector], embed: Embed) -> list[float]:
    """The cosine of the query's vector with each of these."""
    (query_vector,) = _unit_vectors([query], embed)
    if any(len(vector) != len(query_vector) for vector in vectors):
        raise ValueError("embed returned vectors of different lengths; it must use one model for every text")
    # For unit vectors the distance gives the cosine, and `math.dist` is far quicker than a sum in Python.
    return [1 - math.dist(query_vector, each) ** 2 / 2 if any(query_vector) and any(each) else 0.0 for each in vectors]


def _unit_vectors(texts: list[str], embed: Embed) -> list[Vector]:
    returned = embed(texts)
    try:
        vectors = [tuple(map(float, vector)) for vector in returned]
    except (TypeError, ValueError) as error:
        raise TypeError(f"embed must return a list of numbers for each text: {error}") from error
    if len(vectors) != len(texts):
        raise ValueError(f"embed must return one vector for each text, but gave {len(vectors)} for {len(texts)}")
    return [_unit(vector) for vector in vectors]


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    if not vector or not math.isfinite(length):
        raise ValueError("embed returned a vector that is empty, or holds NaN or infinity")
    return tuple(part / length for part in vector) if length else vector
