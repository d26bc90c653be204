"""Compare two schemas at any depth and through `$ref`. In doubt, a difference is breaking."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from schemagen.diff.constraints import KNOWN_KEYWORDS, UNDECIDED, Effect, canonical, constraint_changes
from schemagen.diff.reading import read_node
from schemagen.diff.wording import word_diff
from schemagen.json_schema.keyword_text import NULL_FOR_DEFAULT
from schemagen.json_schema.walk import ANNOTATIONS
from schemagen.model import Schema
from schemagen.text import clip, to_json

__all__ = ["Comparison", "Effect"]

_STRUCTURE = frozenset(
    {"type", "properties", "required", "additionalProperties", "propertyNames", "items", "prefixItems"}
)
_MAX_STEPS = 200_000
# A type that is used twice at every level would otherwise be reported at exponentially many paths.
_MAX_DIFFERENCES = 200
_ANY: Schema = {}


class Difference(NamedTuple):
    path: str
    effect: Effect
    message: str


class _TooComplexError(Exception):
    pass


class Comparison:
    def __init__(self, old: Schema, new: Schema, *, is_output: bool = False) -> None:
        self._old, self._new = old, new
        self._definitions = old.get("$defs", {}), new.get("$defs", {})
        self._is_output = is_output
        self._harmful = (Effect.BROKEN, Effect.WIDENED if is_output else Effect.NARROWED)
        self._known: dict[tuple[int, int], list[Difference]] = {}
        self._assumed: dict[tuple[int, int], bool] = {}
        self._steps = 0

    def differences(self) -> list[Difference]:
        try:
            return self._nodes(self._old, self._new)
        except (_TooComplexError, RecursionError):
            return [Difference("", Effect.BROKEN, "the schemas are too complex to compare" + UNDECIDED)]

    def _nodes(self, old: Any, new: Any) -> list[Difference]:
        """A pair that is met again inside itself is assumed to be equal, as recursive types need."""
        key = id(old), id(new)
        if key in self._assumed:
            self._assumed[key] = True
            return []
        if key not in self._known:
            self._assumed[key] = False
            earlier = len(self._known)
            found = list(dict.fromkeys(self._compare(old, new)))
            if self._assumed.pop(key) and self._harm(found):  # What relied on the assumption is void.
                self._known = dict(list(self._known.items())[:earlier])
            if len(found) > _MAX_DIFFERENCES:
                found = sorted(found, key=lambda item: item.effect not in self._harmful)[:_MAX_DIFFERENCES]
            self._known[key] = found
        return self._known[key]

    def _harm(self, differences: Iterable[Difference]) -> int:
        return sum(item.effect in self._harmful for item in differences)

    def _compare(self, old: Any, new: Any) -> Iterator[Difference]:
        before, after = read_node(old, self._definitions[0]), read_node(new, self._definitions[1])
        yield from _wording_changes(before.annotations, after.annotations)
        # Every old argument must find a new branch; every new result must have had an old one.
        needy, offered = (after.branches, before.branches) if self._is_output else (before.branches, after.branches)
        used: list[Schema] = []
        lost = []
        for branch in needy:
            pairs = [
                (other, branch) if self._is_output else (branch, other) for other in offered if _may_hold(other, branch)
            ]
            trials = [(list(self._branches(*pair)), pair[not self._is_output]) for pair in pairs]
            if trials:
                found, other = min(trials, key=lambda trial: (self._harm(trial[0]), len(trial[0])))
                used.append(other)
                yield from found
            else:
                lost.append(branch)
        gained = [branch for branch in offered if not any(branch is other for other in used)]
        if lost or gained:
            harmless = Effect.NARROWED if self._is_output else Effect.WIDENED
            message = f"type changed from {_types(before.branches)} to {_types(after.branches)}"
            yield Difference("", self._harmful[1] if lost else harmless, message)

    def _branches(self, old: Schema, new: Schema) -> Iterator[Difference]:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise _TooComplexError
        if old.get("type") != new.get("type"):
            effect = Effect.NARROWED if self._is_output else Effect.WIDENED
            yield Difference("", effect, f"type changed from {_types([old])} to {_types([new])}")
        yield from _wording_changes(old, new)
        yield from (Difference("", *change) for change in constraint_changes(old, new))
        kinds = {old.get("type"), new.get("type")}
        if kinds <= {"object", None} and not _STRUCTURE.isdisjoint({*old, *new} - {"type"}):
            yield from self._objects(old, new)
        if kinds <= {"array", None} and not {"items", "prefixItems"}.isdisjoint({*old, *new}):
            yield from self._arrays(old, new)
        for keyword in sorted({*old, *new} - _STRUCTURE - KNOWN_KEYWORDS - ANNOTATIONS):
            before, after = canonical(old.get(keyword)), canonical(new.get(keyword))
            if before != after or ("$ref" in before + keyword and self._definitions[0] != self._definitions[1]):
                what = "the structure that its description spells out" if keyword in ("outline", "keys") else keyword
                yield Difference("", Effect.BROKEN, f"{what} changed{UNDECIDED}")

    def _objects(self, old: Schema, new: Schema) -> Iterator[Difference]:
        before, after = old.get("properties", {}), new.get("properties", {})
        was_required, is_required = set(old.get("required", ())), set(new.get("required", ()))
        for name in dict.fromkeys([*before, *after, *sorted(was_required | is_required)]):
            path = f".{name}"
            if name in before and name not in after:
                yield Difference(path, Effect.BROKEN, "removed")
                continue
            if name in before:
                yield from _under(path, self._nodes(before[name], after[name]))
                if name not in was_required | is_required:
                    yield from self._default_changes(path, before[name], after[name])
            elif name in after and old.get("additionalProperties", not before and "properties" not in old) is not False:
                yield from _under(path, self._nodes(old.get("additionalProperties", _ANY), after[name]))
            if name in is_required - was_required:
                yield Difference(path, Effect.NARROWED, "now required" if name in before else "added, and required")
            elif name in was_required - is_required:
                yield Difference(path, Effect.WIDENED, "no longer required")
            elif name not in before:
                yield Difference(path, Effect.ADDED, "added")
            elif name in is_required:
                yield from self._null_changes(path, before[name], after[name])
        others = old.get("additionalProperties", True), new.get("additionalProperties", True)
        if (others[0] is False) != (others[1] is False):
            effect, verb = (Effect.NARROWED, "no longer") if others[1] is False else (Effect.WIDENED, "now")
            yield Difference("", effect, f"other keys are {verb} allowed")
        elif others[0] is not False:
            yield from _under(".*", self._nodes(*others))
        yield from _under(".<key>", self._nodes(old.get("propertyNames", _ANY), new.get("propertyNames", _ANY)))

    def _null_changes(self, path: str, old: Any, new: Any) -> Iterator[Difference]:
        """In OpenAI strict every parameter is required, and null may stand for its default."""
        readings = read_node(old, self._definitions[0]), read_node(new, self._definitions[1])
        if all({"type": "null"} in reading.branches for reading in readings):
            yield from self._default_changes(path, old, new)
            if len({NULL_FOR_DEFAULT in reading.annotations.get("description", "") for reading in readings}) > 1:
                yield Difference(path, Effect.BROKEN, "null means the default in one version and None in the other")

    def _default_changes(self, path: str, old: Any, new: Any) -> Iterator[Difference]:
        readings = read_node(old, self._definitions[0]), read_node(new, self._definitions[1])
        stated = [{key: item.annotations[key] for key in ("default",) if key in item.annotations} for item in readings]
        if not self._is_output and [canonical(value) for value in stated[0].values()] != [
            canonical(value) for value in stated[1].values()
        ]:
            before, after = (clip(to_json(item["default"]), 100) if item else "none stated" for item in stated)
            yield Difference(path, Effect.BROKEN, f"default changed from {before} to {after}")

    def _arrays(self, old: Schema, new: Schema) -> Iterator[Difference]:
        rest = old.get("items", _ANY), new.get("items", _ANY)
        for index, (before, after) in enumerate(zip_longest(old.get("prefixItems", ()), new.get("prefixItems", ()))):
            if index < min(old.get("maxItems", index + 1), new.get("maxItems", index + 1)):
                yield from _under(
                    f"[{index}]",
                    self._nodes(rest[0] if before is None else before, rest[1] if after is None else after),
                )
        yield from _under("[]", self._nodes(*rest))


def _under(step: str, differences: Iterable[Difference]) -> Iterator[Difference]:
    return (item._replace(path=step + item.path) for item in differences)


def _may_hold(wider: Schema, narrower: Schema) -> bool:
    kind = wider.get("type")
    return kind in (None, narrower.get("type")) or (kind, narrower.get("type")) == ("number", "integer")


def _types(branches: list[Schema]) -> str:
    names = (
        f"{branch.get('type', 'any')}" + (f" ({branch['format']})" if "format" in branch else "") for branch in branches
    )
    return " | ".join(names) or "nothing"


def _wording_changes(old: Schema, new: Schema) -> Iterator[Difference]:
    for keyword in ("title", "description", "examples", "deprecated"):
        before, after = (
            value if isinstance(value := node.get(keyword, ""), str) else to_json(value) for node in (old, new)
        )
        if before != after:
            yield Difference("", Effect.REWORDED, f"{keyword}: {word_diff(before, after)}")
