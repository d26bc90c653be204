"""Score tools by how near their meaning is to a query's, with the caller's embedding model."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import SupportsFloat
from weakref import WeakKeyDictionary

from schemagen.calls.tool import Tool
from schemagen.search.documents import Document
from schemagen.search.terms import split_name

Embed = Callable[[list[str]], Iterable[Iterable[SupportsFloat]]]
"""A function from a list of texts to their vectors."""
Vector = tuple[float, ...]

MAX_VECTORS_PER_TOOL = 4
"""A program that makes a new `embed` function for each search must not fill the memory."""

# Kept by tool and not by set, so that a set made from another one embeds nothing again.
_embeddings: WeakKeyDictionary[Tool, deque[tuple[Embed, Vector]]] = WeakKeyDictionary()
_embedding_tools = threading.RLock()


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
