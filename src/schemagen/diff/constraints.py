"""Compare the keywords of two schema branches that hold no further schema."""

import enum
import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from schemagen.json_schema.keyword_text import in_words
from schemagen.model import Schema
from schemagen.text import clip, to_json


class Effect(enum.Enum):
    NARROWED = enum.auto()
    """Some value that fitted no longer does."""
    WIDENED = enum.auto()
    BROKEN = enum.auto()
    """Breaking in either direction."""
    ADDED = enum.auto()
    REWORDED = enum.auto()


UNDECIDED = "; cannot decide whether calls still fit, so it counts as breaking"
# By the types that they hold for: the inclusive keyword, the exclusive one, and 1 where higher is tighter.
_BOUNDS = {
    ("integer", "number"): (("minimum", "exclusiveMinimum", 1), ("maximum", "exclusiveMaximum", -1)),
    ("string",): (("minLength", "", 1), ("maxLength", "", -1)),
    ("array",): (("minItems", "", 1), ("maxItems", "", -1)),
    ("object",): (("minProperties", "", 1), ("maxProperties", "", -1)),
}
_OTHER_TYPES = {
    "multipleOf": ("integer", "number"),
    "pattern": ("string",),
    "format": ("string",),
    "uniqueItems": ("array",),
}
KNOWN_KEYWORDS = frozenset(
    {
        "enum",
        "rules",
        *_OTHER_TYPES,
        *(keyword for bounds in _BOUNDS.values() for bound in bounds for keyword in bound[:2]),
    }
)


def constraint_changes(old: Schema, new: Schema) -> Iterator[tuple[Effect, str]]:
    kind = old.get("type") or new.get("type")
    yield from _enum_changes(old.get("enum"), new.get("enum"))
    for ours, theirs, effect, verb in ((new, old, Effect.NARROWED, "added"), (old, new, Effect.WIDENED, "removed")):
        if rules := [rule for rule in _rules_of(ours) if rule not in _rules_of(theirs)]:
            yield effect, f"constraint {verb}: {' '.join(rules)}"
    for kinds, bounds in _BOUNDS.items():
        for inclusive, exclusive, sign in bounds if kind in (*kinds, None) else ():
            before, after = (_bound(node, inclusive, exclusive, sign) for node in (old, new))
            if before[:2] != after[:2]:
                is_tighter = after[:2] > before[:2]
                verb = "tightened" if is_tighter else "loosened"
                yield Effect.NARROWED if is_tighter else Effect.WIDENED, f"bound {verb}: {before[2]} is now {after[2]}"
    for keyword, kinds in _OTHER_TYPES.items():
        was, now = old.get(keyword) or None, new.get(keyword) or None
        if was != now and kind in (*kinds, None):
            yield _replacement(keyword, was, now)


def _rules_of(node: Schema) -> list[str]:
    rules = node.get("rules")
    return list(map(str, rules)) if isinstance(rules, list) else []


def _bound(node: Schema, inclusive: str, exclusive: str, sign: int) -> tuple[float, bool, str]:
    """Sorts by tightness."""
    present = [keyword for keyword in (inclusive, exclusive) if keyword in node]
    # No size is below zero, so such a minimum is none.
    found = [
        (sign * node[key], key == exclusive, f"{key} {node[key]}")
        for key in present
        if exclusive or sign < 0 or node[key]
    ]
    return max(found, default=(-float("inf"), False, f"no {inclusive}"))


def _enum_changes(old: list[Any] | None, new: list[Any] | None) -> Iterator[tuple[Effect, str]]:
    if old is None and new is not None:
        yield Effect.NARROWED, f"now limited to {_listed(new)}"
    elif new is None and old is not None:
        yield Effect.WIDENED, f"no longer limited to {_listed(old)}"
    elif old is not None and new is not None:
        for ours, theirs, effect, verb in ((old, new, Effect.NARROWED, "removed"), (new, old, Effect.WIDENED, "added")):
            known = set(map(canonical, theirs))
            if values := [value for value in ours if canonical(value) not in known]:
                yield effect, f"enum values {verb}: {_listed(values)}"


def canonical(value: Any) -> str:
    """Equal for equal JSON values: 1 is 1.0, and is not true."""
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, sort_keys=True)


def _listed(values: list[Any]) -> str:
    return clip(", ".join(map(to_json, values)), 300)


def _replacement(keyword: str, old: Any, new: Any) -> tuple[Effect, str]:
    if old is None:
        return Effect.NARROWED, f"constraint added: {in_words(keyword, new)}"
    if new is None:
        return Effect.WIDENED, f"constraint removed: {in_words(keyword, old)}"
    message = f"{keyword} changed from {to_json(old)} to {to_json(new)}"
    if keyword == "multipleOf" and Fraction(str(old)) % Fraction(str(new)) == 0:
        return Effect.WIDENED, message
    return Effect.BROKEN, message + UNDECIDED * (keyword == "pattern")
