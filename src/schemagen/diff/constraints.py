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


_NUMBERS = ("integer", "number")
_BOUNDS = {"minimum": _NUMBERS, "maximum": _NUMBERS, "minLength": ("string",), "maxLength": ("string",)}
_BOUNDS |= {"minItems": ("array",), "maxItems": ("array",), "minProperties": ("object",), "maxProperties": ("object",)}
_EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_OTHER_CONSTRAINTS = {"multipleOf": _NUMBERS, "pattern": ("string",), "format": ("string",), "uniqueItems": ("array",)}
KNOWN_KEYWORDS = frozenset({"enum", STATED_RULES, *_BOUNDS, *_EXCLUSIVE.values(), *_OTHER_CONSTRAINTS})


def constraint_changes(old: Schema, new: Schema) -> Iterator[Difference]:
    kind = old.get("type") or new.get("type")
    yield from _enum_changes(old.get("enum"), new.get("enum"))
    old_rules, new_rules = old.get(STATED_RULES, []), new.get(STATED_RULES, [])
    if added := _values_only_in(new_rules, other=old_rules):
        yield Difference(Effect.NARROWED, f"constraint added: {' '.join(added)}")
    if removed := _values_only_in(old_rules, other=new_rules):
        yield Difference(Effect.WIDENED, f"constraint removed: {' '.join(removed)}")
    for keyword in [keyword for keyword, types in _BOUNDS.items() if kind is None or kind in types]:
        (was, old_text), (now, new_text) = _tightest_bound(keyword, old), _tightest_bound(keyword, new)
        if now > was:
            yield Difference(Effect.NARROWED, f"bound tightened: {old_text} is now {new_text}")
        elif now < was:
            yield Difference(Effect.WIDENED, f"bound loosened: {old_text} is now {new_text}")
    for keyword, types in _OTHER_CONSTRAINTS.items():
        before, after = old.get(keyword) or None, new.get(keyword) or None
        if before != after and (kind is None or kind in types):
            yield _replacement(keyword, before, after)


def _tightest_bound(side: str, node: Schema) -> tuple[tuple[float, bool], str]:
    """What a node says of one side of a range: a key that is greater for a tighter bound, and its words."""
    stated = [((-math.inf, False), f"no {side}")]
    for keyword in node.keys() & {side, _EXCLUSIVE.get(side, side)}:
        value = node[keyword]
        if side.startswith("max"):
            stated.append(((-value, keyword != side), f"{keyword} {value}"))
        elif value or side == "minimum":  # No size is below zero.
            stated.append(((value, keyword != side), f"{keyword} {value}"))
    return max(stated)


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
