"""Compare two canonical schemas at any depth and through `$ref`. In doubt, a difference is breaking."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from schemagen._util.text import clip, to_json
from schemagen.diff.constraints import KNOWN_KEYWORDS, UNDECIDED, Difference, Effect, constraint_changes
from schemagen.diff.reading import NULL, OUTLINE, NodeReading, read_node
from schemagen.diff.wording import word_diff
from schemagen.json_schema.assertions import json_identity
from schemagen.json_schema.branches import item_schema
from schemagen.json_schema.keyword_text import NULL_FOR_DEFAULT
from schemagen.json_schema.patterns import TooCostlyError
from schemagen.json_schema.walk import ANNOTATIONS, definitions_of
from schemagen.model import Schema

_OBJECT_KEYWORDS = frozenset({"properties", "required", "additionalProperties", "propertyNames"})
_ARRAY_KEYWORDS = frozenset({"items", "prefixItems"})
_UNDERSTOOD_KEYWORDS = {"type"} | _OBJECT_KEYWORDS | _ARRAY_KEYWORDS | KNOWN_KEYWORDS | ANNOTATIONS
_MAX_STEPS = 200_000
# A type that is used twice at every level would otherwise be reported at exponentially many paths.
_MAX_DIFFERENCES = 200
_MAX_DEFAULT_CHARACTERS = 100

_Pair = tuple[str, str, str]
"""The last step of the path to two nodes, and each as JSON text."""


class Comparison:
    """The differences between two schemas of a tool's arguments or, with `is_output`, of its result."""

    def __init__(self, old: Schema, new: Schema, *, is_output: bool = False) -> None:
        self._old = old
        self._new = new
        self._read_old = partial(read_node, definitions=definitions_of(old))
        self._read_new = partial(read_node, definitions=definitions_of(new))
        self._is_output = is_output
        # A caller is hurt by a tool that takes less, or that returns more kinds of thing.
        self._harmful = Effect.WIDENED if is_output else Effect.NARROWED
        self._harmless = Effect.NARROWED if is_output else Effect.WIDENED
        self._known: dict[_Pair, list[Difference]] = {}
        self._in_progress: set[_Pair] = set()
        self._assumed_equal: set[_Pair] = set()
        self._steps = 0

    def differences(self) -> list[Difference]:
        try:
            return self._compare_nodes("", self._old, self._new)
        except (TooCostlyError, RecursionError):
            return [Difference(Effect.BROKEN, "the schemas are too complex to compare" + UNDECIDED)]

    def is_harmful(self, effect: Effect) -> bool:
        return effect in (Effect.BROKEN, self._harmful)

    def _count_harmful(self, differences: Iterable[Difference]) -> int:
        return len([difference for difference in differences if self.is_harmful(difference.effect)])

    def _compare_nodes(self, step: str, old: Schema | bool, new: Schema | bool) -> list[Difference]:
        """Compare the nodes at one step below. A pair that is met again inside itself is assumed to be equal."""
        pair = (step, to_json(old), to_json(new))
        if pair in self._in_progress:
            self._assumed_equal.add(pair)
            return []
        if pair in self._known:
            return self._known[pair]
        known_before = len(self._known)
        self._in_progress.add(pair)
        found = list(dict.fromkeys(self._compare_unions(self._read_old(old), self._read_new(new))))
        self._in_progress.remove(pair)
        if pair in self._assumed_equal and self._count_harmful(found):  # What relied on the assumption is void.
            self._known = dict(islice(self._known.items(), known_before))
        self._assumed_equal.discard(pair)
        if len(found) > _MAX_DIFFERENCES:
            found = sorted(found, key=lambda difference: not self.is_harmful(difference.effect))[:_MAX_DIFFERENCES]
        self._known[pair] = [difference._replace(path=step + difference.path) for difference in found]
        return self._known[pair]

    def _compare_unions(self, old: NodeReading, new: NodeReading) -> Iterator[Difference]:
        """Match up branches: each old argument must find a new one, and each new result must have had an old one."""
        yield from _wording_changes(old.annotations, new.annotations)
        needed, offered = (new.branches, old.branches) if self._is_output else (old.branches, new.branches)
        matched = set()
        has_lost_a_branch = False
        for branch in needed:
            holding_types = (None, branch.get("type"), "number" if branch.get("type") == "integer" else None)
            candidates = {}
            for index, other in enumerate(offered):
                if other.get("type") in holding_types:
                    before, after = (other, branch) if self._is_output else (branch, other)
                    candidates[index] = list(self._compare_branches(old=before, new=after))
            if not candidates:
                has_lost_a_branch = True
                continue
            best = min(candidates, key=lambda index: (self._count_harmful(candidates[index]), len(candidates[index])))
            matched.add(best)
            yield from candidates[best]
        if has_lost_a_branch:
            yield _type_change(self._harmful, old.branches, new.branches)
        elif len(matched) < len(offered):
            yield _type_change(self._harmless, old.branches, new.branches)

    def _compare_branches(self, *, old: Schema, new: Schema) -> Iterator[Difference]:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooCostlyError
        if old.get("type") != new.get("type"):
            yield _type_change(self._harmless, [old], [new])
        yield from _wording_changes(old, new)
        yield from constraint_changes(old, new)
        types = {old.get("type"), new.get("type")}
        keywords = old.keys() | new.keys()
        if types <= {"object", None} and keywords & _OBJECT_KEYWORDS:
            yield from self._compare_objects(old, new)
        if types <= {"array", None} and keywords & _ARRAY_KEYWORDS:
            yield from self._compare_arrays(old, new)
        for keyword in sorted(keywords - _UNDERSTOOD_KEYWORDS):
            is_equal = json_identity(old.get(keyword)) == json_identity(new.get(keyword))
            has_reference = "$ref" in to_json(old.get(keyword))
            if not is_equal or (has_reference and definitions_of(self._old) != definitions_of(self._new)):
                subject = "the structure that its description spells out" if keyword in (OUTLINE, "keys") else keyword
                yield Difference(Effect.BROKEN, f"{subject} changed{UNDECIDED}")

    def _compare_objects(self, old: Schema, new: Schema) -> Iterator[Difference]:
        required = sorted({*old.get("required", ()), *new.get("required", ())})
        for name in dict.fromkeys([*old.get("properties", ()), *new.get("properties", ()), *required]):
            yield from self._compare_property(name, old, new)
        old_others, new_others = old.get("additionalProperties", True), new.get("additionalProperties", True)
        if old_others is not False and new_others is not False:
            yield from self._compare_nodes(".*", old_others, new_others)
        elif old_others is not False:
            yield Difference(Effect.NARROWED, "other keys are no longer allowed")
        elif new_others is not False:
            yield Difference(Effect.WIDENED, "other keys are now allowed")
        yield from self._compare_nodes(".<key>", old.get("propertyNames", {}), new.get("propertyNames", {}))

    def _compare_property(self, name: str, old: Schema, new: Schema) -> Iterator[Difference]:
        path = f".{name}"
        before, after = old.get("properties", {}).get(name), new.get("properties", {}).get(name)
        was_required, is_required = name in old.get("required", ()), name in new.get("required", ())
        if before is not None and after is None:
            yield Difference(Effect.BROKEN, "removed", path)
            return
        if before is not None:
            yield from self._compare_nodes(path, before, after)
        elif after is not None and old.get("additionalProperties", "properties" not in old) is not False:
            # Callers could already send it. An object that lists its keys counts as closed.
            yield from self._compare_nodes(path, old.get("additionalProperties", {}), after)

        if is_required and not was_required:
            yield Difference(Effect.NARROWED, "added, and required" if before is None else "now required", path)
        elif was_required and not is_required:
            yield Difference(Effect.WIDENED, "no longer required", path)
        elif before is None:
            yield Difference(Effect.ADDED, "added", path)
        else:
            yield from self._default_changes(path, self._read_old(before), self._read_new(after), is_required)

    def _default_changes(self, path: str, old: NodeReading, new: NodeReading, required: bool) -> Iterator[Difference]:
        """In OpenAI strict every parameter is required, and null may stand for its default."""
        if required and (NULL not in old.branches or NULL not in new.branches):
            return
        before, after = old.annotations, new.annotations
        is_same = json_identity(before.get("default", ...)) == json_identity(after.get("default", ...))
        if not is_same and not self._is_output:
            yield Difference(Effect.BROKEN, f"default changed from {_default_text(old)} to {_default_text(new)}", path)
        null_means_default = {NULL_FOR_DEFAULT in stated.get("description", "") for stated in (before, after)}
        if required and len(null_means_default) > 1:
            yield Difference(Effect.BROKEN, "null means the default in one version and None in the other", path)

    def _compare_arrays(self, old: Schema, new: Schema) -> Iterator[Difference]:
        leading = max(len(old.get("prefixItems", ())), len(new.get("prefixItems", ())))
        for index in range(min(leading, old.get("maxItems", leading), new.get("maxItems", leading))):
            yield from self._compare_nodes(f"[{index}]", item_schema(old, index), item_schema(new, index))
        yield from self._compare_nodes("[]", old.get("items", {}), new.get("items", {}))


def _default_text(reading: NodeReading) -> str:
    stated = reading.annotations
    return clip(to_json(stated["default"]), _MAX_DEFAULT_CHARACTERS) if "default" in stated else "none stated"


def _type_change(effect: Effect, old: list[Schema], new: list[Schema]) -> Difference:
    return Difference(effect, f"type changed from {_type_names(old)} to {_type_names(new)}")


def _type_names(branches: list[Schema]) -> str:
    names = [each.get("type", "any") + (f" ({each['format']})" if "format" in each else "") for each in branches]
    return " | ".join(names) or "nothing"


def _wording_changes(old: Schema, new: Schema) -> Iterator[Difference]:
    for keyword in ("title", "description", "examples", "deprecated"):
        values = old.get(keyword, ""), new.get(keyword, "")
        before, after = (value if isinstance(value, str) else to_json(value) for value in values)
        if before != after:
            yield Difference(Effect.REWORDED, f"{keyword}: {word_diff(before, after)}")
