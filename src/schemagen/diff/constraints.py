"""Compare the keywords of two schema branches that hold no further schema."""

import enum
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from schemagen._util.text import clip, to_json
from schemagen.diff.reading import STATED_RULES
from schemagen.json_schema.assertions import json_identity
from schemagen.json_schema.keyword_text import in_words
from schemagen.model import Schema

UNDECIDED = "; cannot decide whether calls still fit, so it counts as breaking"
_MAX_LISTED_CHARACTERS = 300


class Effect(enum.Enum):
    """What a difference does to the values that fit a schema."""

    NARROWED = enum.auto()
    """Some value that fitted no longer does."""
    WIDENED = enum.auto()
    BROKEN = enum.auto()
    """Breaking in either direction."""
    ADDED = enum.auto()
    REWORDED = enum.auto()


class Difference(NamedTuple):
    """One way in which two schemas differ."""

    effect: Effect
    message: str
    path: str = ""
    """Where it is, below the nodes that are being compared."""


class _Bound(NamedTuple):
    """One side of a range, with the types for which it holds."""

    types: tuple[str, ...]
    keyword: str
    is_lower: bool
    exclusive_keyword: str | None = None


_NUMBERS = ("integer", "number")
_BOUNDS = (
    _Bound(_NUMBERS, "minimum", is_lower=True, exclusive_keyword="exclusiveMinimum"),
    _Bound(_NUMBERS, "maximum", is_lower=False, exclusive_keyword="exclusiveMaximum"),
    _Bound(("string",), "minLength", is_lower=True),
    _Bound(("string",), "maxLength", is_lower=False),
    _Bound(("array",), "minItems", is_lower=True),
    _Bound(("array",), "maxItems", is_lower=False),
    _Bound(("object",), "minProperties", is_lower=True),
    _Bound(("object",), "maxProperties", is_lower=False),
)
_OTHER_CONSTRAINTS = {"multipleOf": _NUMBERS, "pattern": ("string",), "format": ("string",), "uniqueItems": ("array",)}
KNOWN_KEYWORDS = frozenset(
    {"enum", STATED_RULES, "exclusiveMinimum", "exclusiveMaximum", *_OTHER_CONSTRAINTS}
    | {bound.keyword for bound in _BOUNDS}
)


def constraint_changes(old: Schema, new: Schema) -> Iterator[Difference]:
    kind = old.get("type") or new.get("type")
    yield from _enum_changes(old.get("enum"), new.get("enum"))
    if added := _rules_only_in(new, other=old):
        yield Difference(Effect.NARROWED, f"constraint added: {added}")
    if removed := _rules_only_in(old, other=new):
        yield Difference(Effect.WIDENED, f"constraint removed: {removed}")
    for bound in _BOUNDS:
        if kind is None or kind in bound.types:
            yield from _bound_changes(bound, old, new)
    for keyword, types in _OTHER_CONSTRAINTS.items():
        before, after = old.get(keyword) or None, new.get(keyword) or None
        if before != after and (kind is None or kind in types):
            yield _replacement(keyword, before, after)


def _rules_only_in(node: Schema, *, other: Schema) -> str:
    return " ".join(rule for rule in node.get(STATED_RULES, ()) if rule not in other.get(STATED_RULES, ()))


def _bound_changes(bound: _Bound, old: Schema, new: Schema) -> Iterator[Difference]:
    before, after = _stated_bounds(bound, old), _stated_bounds(bound, new)
    change = f"{before[max(before)]} is now {after[max(after)]}"
    if max(after) > max(before):
        yield Difference(Effect.NARROWED, f"bound tightened: {change}")
    elif max(after) < max(before):
        yield Difference(Effect.WIDENED, f"bound loosened: {change}")


def _stated_bounds(bound: _Bound, node: Schema) -> dict[tuple[float, bool], str]:
    """What a node says of one side of a range, each in words, under a key that is greater for a tighter bound."""
    stated = {(-math.inf, False): f"no {bound.keyword}"}
    for keyword in (bound.keyword, bound.exclusive_keyword):
        if keyword is None or keyword not in node:
            continue
        value = node[keyword]
        if bound.is_lower and bound.types != _NUMBERS and value == 0:
            continue  # No size is below zero.
        tightness = (value if bound.is_lower else -value, keyword == bound.exclusive_keyword)
        stated[tightness] = f"{keyword} {value}"
    return stated


def _enum_changes(old: list[Any] | None, new: list[Any] | None) -> Iterator[Difference]:
    if old is not None and new is not None:
        if removed := _values_only_in(old, other=new):
            yield Difference(Effect.NARROWED, f"enum values removed: {_listed(removed)}")
        if added := _values_only_in(new, other=old):
            yield Difference(Effect.WIDENED, f"enum values added: {_listed(added)}")
    elif new is not None:
        yield Difference(Effect.NARROWED, f"now limited to {_listed(new)}")
    elif old is not None:
        yield Difference(Effect.WIDENED, f"no longer limited to {_listed(old)}")


def _values_only_in(values: list[Any], *, other: list[Any]) -> list[Any]:
    known = set(map(json_identity, other))
    return [value for value in values if json_identity(value) not in known]


def _listed(values: list[Any]) -> str:
    return clip(", ".join(map(to_json, values)), _MAX_LISTED_CHARACTERS)


def _replacement(keyword: str, old: Any, new: Any) -> Difference:
    if old is None:
        return Difference(Effect.NARROWED, f"constraint added: {in_words(keyword, new)}")
    if new is None:
        return Difference(Effect.WIDENED, f"constraint removed: {in_words(keyword, old)}")
    message = f"{keyword} changed from {to_json(old)} to {to_json(new)}"
    if keyword == "multipleOf" and Fraction(str(old)) % Fraction(str(new)) == 0:
        return Difference(Effect.WIDENED, message)
    if keyword == "pattern":
        message += UNDECIDED
    return Difference(Effect.BROKEN, message)
