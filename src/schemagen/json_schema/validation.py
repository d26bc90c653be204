"""Check a value against a JSON Schema 2020-12, in bounded time and memory.

The jsonschema package is slow to load, can take exponential time on a recursive union, and cannot stop a pattern that
backtracks. So it judges only `unevaluatedProperties` and `unevaluatedItems`, and is the oracle of this module's tests.
A schema may be someone else's: what is malformed in it refuses nothing, and no reference is ever fetched.
"""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple, Self

from schemagen._util.limits import MAX_CHECK_STEPS
from schemagen._util.text import to_json
from schemagen.json_schema import walk
from schemagen.json_schema.assertions import holds
from schemagen.json_schema.branches import has_type_of, nearest_branches, object_at, required_keys, shared_tags
from schemagen.json_schema.explanations import Fault, Misfit, explain
from schemagen.json_schema.patterns import TooCostlyError, matches, shared_time_limit
from schemagen.model import Schema

_MAX_EARLY_STEPS = 100_000
_MAX_FAULTS = 5
_MAX_OPEN_CHECKS = 5_000
_MIN_REPAIR_STEPS = 50_000
_PLAIN_KEYWORDS = walk.ANNOTATIONS | {"type"}
_BARE_KEYWORDS = _PLAIN_KEYWORDS | {"enum"}
_OBJECT_KEYWORDS = walk.NAMED_KEYWORDS | {"required", "additionalProperties", "propertyNames"}
_APPLICATORS = walk.SINGLE_KEYWORDS | walk.LISTED_KEYWORDS | {"$ref"}
_TOO_DEEP = "it is nested too deeply to check. Send a flatter value."


def misfits(value: Any, schema: Schema, *, with_advice: bool = False) -> list[Misfit]:
    """The first few ways in which a value does not fit. `schema` holds its own definitions."""
    validator = Validator(schema)
    try:
        with shared_time_limit():
            faults = validator.faults(value, schema)
        return [explain(fault, validator.definitions, with_advice=with_advice) for fault in faults]
    except TooCostlyError as error:
        return [Misfit((), str(error))]
    except RecursionError:
        return [Misfit((), _TOO_DEEP)]


def early_misfit(value: Any, schema: Schema) -> Misfit | None:
    """The first misfit that a short search finds. It is for a trusted value, whose size is no fault."""
    validator = Validator(schema, max_steps=_MAX_EARLY_STEPS)
    try:
        with shared_time_limit():
            faults = validator.faults(value, schema, limit=1)
    except (TooCostlyError, RecursionError):
        return None
    return explain(faults[0], validator.definitions, with_advice=False) if faults else None


def fits(value: Any, node: Schema, definitions: walk.Definitions) -> bool:
    """Whether a value fits a part of a schema that has these `$defs`."""
    try:
        with shared_time_limit():
            return Validator({"$defs": dict(definitions)}).fits(value, node)
    except (TooCostlyError, RecursionError):
        return False


class Check(NamedTuple):
    """A value that must fit a schema. `path` leads to it from the value whose keyword asks for this."""

    value: Any
    node: Any
    path: walk.JsonPath = ()
    is_optional: bool = False


Steps = Iterator[Fault | Check]
"""The faults that a keyword finds, and the checks that are still to make."""


class Validator:
    """Checks values against the parts of one schema. All its checks share a limit, and raise `TooCostlyError` at it."""

    def __init__(self, root: Any, *, max_steps: int = MAX_CHECK_STEPS) -> None:
        self._root = root
        self._steps_left = max_steps
        self.definitions: walk.Definitions = object_at(root, "$defs") if isinstance(root, dict) else {}

    @classmethod
    def for_repairs(cls, root: Any, value: Any) -> Self:
        """A validator for trying many changes to one value. Its limit grows with the value, so a small one is quick."""
        return cls(root, max_steps=min(MAX_CHECK_STEPS, _MIN_REPAIR_STEPS + 4 * len(to_json(value))))

    def fits(self, value: Any, node: Any) -> bool:
        return not self.faults(value, node, limit=1)

    def faults(self, value: Any, node: Any, limit: int = _MAX_FAULTS) -> list[Fault]:
        """The first faults, in the schema's order. The stack is our own, since Python's is too shallow."""
        found: list[Fault] = []
        stack: list[tuple[Check, Steps]] = [(Check(value, node), iter([Check(value, node)]))]
        while stack and len(found) < limit:
            step = next(stack[-1][1], None)
            if step is None:
                stack.pop()
            elif isinstance(step, Fault):
                found.append(_placed(step, [check for check, _ in stack]))
            elif self._steps_left <= 0:
                raise TooCostlyError("it has too many parts or alternatives to check. Send less.")
            elif len(stack) > _MAX_OPEN_CHECKS:
                raise TooCostlyError(_TOO_DEEP)
            else:
                self._steps_left -= 1
                if not _is_bare_value_of(step.value, step.node):
                    stack.append((step, self._steps(step.value, step.node)))
        return found

    def _target_of(self, pointer: str) -> Any:
        """The schema that a reference names. One that leads nowhere in the root takes any value."""
        path = walk.pointer_path(self._root, pointer) if pointer == "#" or pointer.startswith("#/") else None
        return True if path is None else reduce(getitem, path, self._root)

    def _steps(self, value: Any, node: Any) -> Steps:
        if node is False:
            yield Fault("false", {}, value)
        if not isinstance(node, dict):
            return
        if not has_type_of(value, node):
            yield Fault("type", node, value)
            return
        for keyword, argument in node.items():
            if keyword in _PLAIN_KEYWORDS:
                continue
            if keyword in _OBJECT_KEYWORDS:
                yield from _object_steps(keyword, value, node) if isinstance(value, dict) else ()
            elif keyword in _APPLICATORS:
                yield from self._applied_steps(keyword, value, node)
            elif not holds(keyword, argument, value):
                yield Fault(keyword, node, value)

    def _applied_steps(self, keyword: str, value: Any, node: Schema) -> Steps:
        argument = node[keyword]
        match keyword, argument, value:
            case "$ref", str(), _:
                yield Check(value, self._target_of(argument))
            case "anyOf", list(), _:
                yield from self._union_steps(value, node)
            case "items", dict() | False, list() if argument != {}:
                start = len(node["prefixItems"]) if isinstance(node.get("prefixItems"), list) else 0
                yield from (Check(value[index], argument, (index,)) for index in range(start, len(value)))
            case "prefixItems", list(), list():
                yield from (Check(value[index], child, (index,)) for index, child in enumerate(argument[: len(value)]))
            case "contains", dict() | bool(), list():
                found = len([item for item in value if self.fits(item, argument)])
                least, most = node.get("minContains", 1), node.get("maxContains", found)
                if isinstance(least, int) and isinstance(most, int) and not least <= found <= most:
                    yield Fault(keyword, node, value)
            case "allOf", list(), _:
                yield from (Check(value, child) for child in argument)
            case "oneOf", list(), _ if (found := sum(self.fits(value, child) for child in argument)) != 1:
                yield Fault(keyword, node, value) if found else Check(value, {"anyOf": argument})
            case "not", dict() | bool(), _ if self.fits(value, argument):
                yield Fault(keyword, node, value)
            case "if", dict() | bool(), _:
                yield Check(value, node.get("then" if self.fits(value, argument) else "else", True))
            case "unevaluatedProperties" | "unevaluatedItems", _, _ if self._has_unevaluated(keyword, value, node):
                yield Fault(keyword, node, value)

    def _union_steps(self, value: Any, node: Schema) -> Steps:
        """Try only the branches nearest to the value, and report the faults of the one that it was meant for."""
        nearest, may_fit = nearest_branches(value, node["anyOf"], self.definitions)
        if not may_fit and (tag := _wrong_tag(value, node, self.definitions)):
            yield tag
            return
        if len(nearest) == 1 and isinstance(value, dict | list):
            yield Check(value, nearest[0])
            return
        failures = []
        for branch in nearest:
            failures.append(self.faults(value, branch))
            if not failures[-1]:
                return
        # "Expected this or that" says more than that the value is not in one branch's list.
        if all(faults[0].keyword in ("enum", "const", "type") and not faults[0].path for faults in failures):
            yield Fault("anyOf", node, value)
        else:
            yield from min(failures, key=len)

    def _has_unevaluated(self, keyword: str, value: Any, node: Schema) -> bool:
        import jsonschema
        import referencing

        def check_pattern(_validator: Any, pattern: str, text: Any, _node: Schema) -> Iterator[Exception]:
            if isinstance(text, str) and not matches(pattern, text):
                yield jsonschema.ValidationError("no match")

        standard = jsonschema.Draft202012Validator
        extended = jsonschema.validators.extend(standard, {"pattern": check_pattern})  # type: ignore[no-untyped-call]
        try:
            validator = extended(self._root, registry=referencing.Registry())
            return any(standard.VALIDATORS[keyword](validator, node[keyword], value, node))
        except TooCostlyError:
            raise
        except Exception:  # It raises all kinds for a malformed schema.
            return False


def _object_steps(keyword: str, value: dict[str, Any], node: Schema) -> Steps:
    argument = node[keyword]
    match keyword, argument:
        case "properties", dict():
            required = required_keys(node)
            for name, child in argument.items():
                if name in value:
                    yield Check(value[name], child, (name,), is_optional=name not in required)
        case "required", _:
            yield from (Fault(keyword, node, value, (name,)) for name in required_keys(node) if name not in value)
        case "additionalProperties", dict() | False:
            known, patterns = object_at(node, "properties"), object_at(node, "patternProperties")
            for name, member in value.items():
                if name not in known and not any(matches(pattern, name) for pattern in patterns):
                    path = (name,)
                    yield Fault(keyword, node, member, path) if argument is False else Check(member, argument, path)
        case "patternProperties", dict():
            for pattern, child in argument.items():
                yield from (Check(value[name], child, (name,)) for name in value if matches(pattern, name))
        case "propertyNames", _:
            yield from (Check(name, argument) for name in value)
        case "dependentSchemas", dict():
            yield from (Check(value, child) for name, child in argument.items() if name in value)


def _wrong_tag(value: Any, union: Schema, definitions: walk.Definitions) -> Fault | None:
    """A fault that lists the tags of all the classes. That of any one class would name only its own."""
    classes = [branch for branch in walk.branches_of(union, definitions) if has_type_of({}, branch)]
    if not isinstance(value, dict) or len(classes) < 2:
        return None
    for name in required_keys(classes[0]):
        tags = shared_tags(classes, name, definitions)
        if tags and name not in value:
            return Fault("missing-tag", {"enum": tags}, value, (name,))
        if tags and value[name] not in tags:
            return Fault("enum", {"enum": tags}, value[name], (name,))
    return None


def _is_bare_value_of(value: Any, node: Any) -> bool:
    """Whether a node asks only for a value's own type, or lists this text. Most do, and need no further look."""
    if not isinstance(node, dict) or not _BARE_KEYWORDS.issuperset(node):
        return False
    if type(value) not in walk.JSON_TYPES or node.get("type") != walk.JSON_TYPES[type(value)]:
        return False
    if "enum" not in node:
        return True
    return isinstance(value, str) and isinstance(node["enum"], list) and value in node["enum"]


def _placed(fault: Fault, checks: list[Check]) -> Fault:
    """The fault with its whole path."""
    path: walk.JsonPath = ()
    is_optional = fault.is_optional
    for check in checks:
        path += check.path
        if check.path and not fault.path:
            is_optional = check.is_optional
    return fault._replace(path=path + fault.path, is_optional=is_optional)
