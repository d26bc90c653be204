"""Check a value against a JSON Schema 2020-12, in bounded time and memory.

The jsonschema package is slow to load, can take exponential time on a recursive union, and cannot stop a pattern that
backtracks. So it judges only `unevaluatedProperties` and `unevaluatedItems`, and is the oracle of this module's tests.
A schema may be someone else's: what is malformed in it refuses nothing, and no reference is ever fetched.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from schemagen._util.limits import MAX_CHECK_STEPS
from schemagen._util.text import to_json
from schemagen.json_schema.applicators import APPLICATORS, Check, Fault, Steps, object_at
from schemagen.json_schema.assertions import ASSERTIONS
from schemagen.json_schema.branches import has_type_of
from schemagen.json_schema.explanations import Misfit, explain
from schemagen.json_schema.patterns import TooCostlyError, matches, shared_time_limit
from schemagen.json_schema.walk import ANNOTATIONS, Definitions, JsonPath
from schemagen.model import Schema

__all__ = ["Misfit", "Validator", "early_misfit", "fits", "misfits"]

_MAX_EARLY_STEPS = 100_000
_MAX_FAULTS = 5
_MAX_OPEN_CHECKS = 5_000
_MIN_REPAIR_STEPS = 50_000
_UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
_BARE_KEYWORDS = ANNOTATIONS | {"type", "enum"}
_SCALAR_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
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


def fits(value: Any, node: Schema, definitions: Definitions) -> bool:
    """Whether a value fits a part of a schema that has these `$defs`."""
    try:
        with shared_time_limit():
            return Validator({"$defs": dict(definitions)}).fits(value, node)
    except (TooCostlyError, RecursionError):
        return False


class _OpenCheck(NamedTuple):
    check: Check
    steps: Steps


class Validator:
    """Checks values against the parts of one schema. All its checks share a limit, and raise `TooCostlyError` at it."""

    def __init__(self, root: Any, *, max_steps: int = MAX_CHECK_STEPS) -> None:
        self._root = root
        self._steps_left = max_steps
        self.definitions: Definitions = object_at(root, "$defs") if isinstance(root, dict) else {}

    @classmethod
    def for_repairs(cls, root: Any, value: Any) -> Self:
        """A validator for trying many changes to one value. Its limit grows with the value, so a small one is quick."""
        return cls(root, max_steps=min(MAX_CHECK_STEPS, _MIN_REPAIR_STEPS + 4 * len(to_json(value))))

    def fits(self, value: Any, node: Any) -> bool:
        return not self.faults(value, node, limit=1)

    def faults(self, value: Any, node: Any, limit: int = _MAX_FAULTS) -> list[Fault]:
        """The first faults, in the schema's order. The stack is our own, since Python's is too shallow."""
        found: list[Fault] = []
        stack = [self._open(Check(value, node))]
        while stack and len(found) < limit:
            step = next(stack[-1].steps, None)
            if step is None:
                stack.pop()
            elif isinstance(step, Fault):
                found.append(_placed(step, stack))
            elif _is_bare_scalar_of(step.value, step.node):
                self._count_step()
            elif len(stack) < _MAX_OPEN_CHECKS:
                stack.append(self._open(step))
            else:
                raise TooCostlyError(_TOO_DEEP)
        return found

    def target_of(self, pointer: str) -> Any:
        """The schema that a reference names. One that leads nowhere in the root takes any value."""
        if pointer != "#" and not pointer.startswith("#/"):
            return True
        if "%" in pointer:
            from urllib.parse import unquote

            pointer = unquote(pointer)
        target = self._root
        for step in pointer.split("/")[1:]:
            if isinstance(target, list):
                target = {str(index): item for index, item in enumerate(target)}
            if not isinstance(target, dict):
                return True
            target = target.get(step.replace("~1", "/").replace("~0", "~"))
        return target

    def _count_step(self) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TooCostlyError("it has too many parts or alternatives to check. Send less.")

    def _open(self, check: Check) -> _OpenCheck:
        self._count_step()
        return _OpenCheck(check, self._steps(check.value, check.node))

    def _steps(self, value: Any, node: Any) -> Steps:
        if node is False:
            yield Fault("false", {}, value)
        if not isinstance(node, dict):
            return
        if not has_type_of(value, node):
            yield Fault("type", node, value)
            return
        for keyword, argument in node.items():
            if assertion := ASSERTIONS.get(keyword):
                if assertion.refuses(value, argument):
                    yield Fault(keyword, node, value)
            elif applicator := APPLICATORS.get(keyword):
                if isinstance(value, applicator.value_type) and isinstance(argument, applicator.argument_type):
                    yield from applicator.steps(self, value, node)
            elif keyword in _UNEVALUATED and self._has_unevaluated(keyword, value, node):
                yield Fault(keyword, node, value)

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


def _is_bare_scalar_of(value: Any, node: Any) -> bool:
    """Whether a node asks only for a scalar's own type, or lists this text. Most do, and need no further look."""
    if not isinstance(node, dict) or not _BARE_KEYWORDS.issuperset(node):
        return False
    if type(value) not in _SCALAR_TYPES or node.get("type") != _SCALAR_TYPES[type(value)]:
        return False
    if "enum" not in node:
        return True
    return isinstance(value, str) and isinstance(node["enum"], list) and value in node["enum"]


def _placed(fault: Fault, stack: list[_OpenCheck]) -> Fault:
    """The fault with its whole path."""
    path: JsonPath = ()
    is_optional = fault.is_optional
    for check, _ in stack:
        path += check.path
        if check.path and not fault.path:
            is_optional = check.is_optional
    return fault._replace(path=path + fault.path, is_optional=is_optional)
