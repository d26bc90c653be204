"""Score tools by the words that they share with a query, with SQLite's BM25."""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Sequence

from schemagen.search.documents import Document
from schemagen.search.terms import name_terms, prefixes_of, prose_terms

# What a tool is counts most, then single cases of its use, then what it mentions in passing.
_FIELD_WEIGHTS = {"name": 1.5, "summary": 1.0, "use_for": 0.5, "other_text": 0.25}
_COLUMNS = ", ".join(Document._fields)
_WEIGHTS = ", ".join(str(_FIELD_WEIGHTS[field]) for field in Document._fields)
_PLACEHOLDERS = ", ".join("?" for _ in Document._fields)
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
            self._insert("stems", position, fields)
            self._insert("prefixes", position, [prefixes_of(terms) for terms in fields])
        self._database.commit()

    def __del__(self) -> None:
        self._database.close()

    def scores(self, query: str) -> dict[int, float]:
        """The positive score of each document that has a word of the query, by its position."""
        terms = name_terms(query)
        if not terms:
            return {}
        scores: dict[int, float] = defaultdict(float)
        for position, score in self._match("stems", terms) + self._match("prefixes", prefixes_of(terms)):
            scores[position] += score
        return scores

    def _insert(self, table: str, position: int, fields: list[list[str]]) -> None:
        texts = [" ".join(terms) for terms in fields]
        self._database.execute(
            f"INSERT INTO {table}(rowid, {_COLUMNS}) VALUES (?, {_PLACEHOLDERS})", [position, *texts]
        )

    def _match(self, table: str, terms: list[str]) -> list[tuple[int, float]]:
        # A term holds no quotation mark, so within quotes it is never read as an operator.
        any_term = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms))
        statement = f"SELECT rowid, -bm25({table}, {_WEIGHTS}) FROM {table} WHERE {table} MATCH ?"
        with self._lock:
            return self._database.execute(statement, [any_term]).fetchall()
