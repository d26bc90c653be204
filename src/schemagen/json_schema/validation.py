"""Check a value against a schema with jsonschema, and say what is wrong in words that let someone repair it."""

import datetime
import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, validators
from pydantic import TypeAdapter
from pydantic_core import SchemaError, SchemaValidator, core_schema

from schemagen.json_schema.branches import WRONG_TYPE, distance, tag_values
from schemagen.json_schema.keyword_text import in_words
from schemagen.json_schema.walk import Definitions, alternatives, is_untyped, reference, types_of
from schemagen.model import Schema
from schemagen.text import clip, did_you_mean, to_json

_MAX_MISFITS = 5
_MAX_CHOICES = 12
_NUMBER = re.compile(r"-?[\d.]+")
_FORMATS: dict[str, tuple[type, str]] = {
    "date": (datetime.date, "2024-01-31"),
    "date-time": (datetime.datetime, "2024-01-31T09:30:00Z"),
    "time": (datetime.time, "09:30:00"),
    "duration": (datetime.timedelta, "PT1H30M"),
    "uuid": (uuid.UUID, "123e4567-e89b-12d3-a456-426614174000"),
}
# jsonschema has no public way to hand a keyword's function the root schema.
_definitions: ContextVar[Definitions] = ContextVar("definitions")


class Misfit(NamedTuple):
    path: tuple[str | int, ...]
    message: str

    def __str__(self) -> str:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{clip(step, 60)}" for step in self.path)
        place = steps.removeprefix(".") if len(steps) < 200 else f"...{steps[-200:]}"
        return f"{place or 'arguments'}: {self.message}"


def misfits(value: Any, schema: Schema) -> list[Misfit]:
    """The first few ways in which a value does not fit. `schema` holds its own `$defs`."""
    definitions = schema.get("$defs", {})
    return [_explain(error, definitions) for error in _errors(value, schema, definitions)]


def fits(value: Any, node: Schema, definitions: Definitions) -> bool:
    return not _errors(value, node, definitions)


def _errors(value: Any, node: Schema, definitions: Definitions) -> list[ValidationError]:
    token = _definitions.set(definitions)
    try:
        return list(islice(_Validator(node).iter_errors(value), _MAX_MISFITS))
    finally:
        _definitions.reset(token)


def shown(value: Any) -> str:
    return clip(to_json(value), 60)


def choices(values: Sequence[Any]) -> str:
    listed = ", ".join(clip(value if isinstance(value, str) else to_json(value), 60) for value in values[:_MAX_CHOICES])
    return f"{listed} and {len(values) - _MAX_CHOICES} more" if len(values) > _MAX_CHOICES else listed


def _explain(error: ValidationError, definitions: Definitions) -> Misfit:
    path, value, keyword = tuple(error.absolute_path), error.instance, str(error.validator)
    node: Any = error.schema
    if keyword in ("required", "additionalProperties", "uniqueItems", "tag"):
        return Misfit(path, error.message)
    if keyword in ("type", "anyOf", "enum"):
        branches = alternatives(node, definitions)
        names = [choice for branch in branches for choice in branch.get("enum", ()) if isinstance(choice, str)]
        suggestion = did_you_mean(value, names) if isinstance(value, str) else ""
        expected = " or ".join(dict.fromkeys(map(_expected, branches)))
        return Misfit(path, f"expected {expected}, got {shown(value)}.{suggestion}")
    if keyword == "format":
        return Misfit(path, f'expected a {node["format"]} such as "{_FORMATS[node["format"]][1]}", got {shown(value)}.')
    return Misfit(path, f"{shown(value)} is not allowed. {clip(in_words(keyword, error.validator_value), 200)}")


def _expected(node: Schema) -> str:
    if "enum" in node:
        return f"one of {choices([to_json(value) for value in node['enum']])}"
    if node.get("properties"):
        return f"object with the keys {choices(list(node['properties']))}"
    return " or ".join(types_of(node)) + (f" ({node['format']})" if "format" in node else "")


def _any_of(validator: Any, branches: list[Schema], value: Any, _node: Schema) -> Iterator[ValidationError]:
    """Report the errors of the branch that the value was meant for, without descending into hopeless ones."""
    if wrong_tag := _wrong_tag(value, branches):
        yield wrong_tag
        return
    distances = [distance(value, branch, _definitions.get()) for branch in branches]
    nearest = min(distances, default=WRONG_TYPE)
    failures = []
    for branch, far in zip(branches, distances, strict=True):
        if far == nearest < WRONG_TYPE:
            failures.append(list(islice(validator.descend(value, branch), _MAX_MISFITS)))
            if not failures[-1]:
                return
    if not failures or all(errors[0].validator == "enum" and not errors[0].path for errors in failures):
        yield ValidationError("no branch fits")
    else:
        yield from min(failures, key=len)


def _wrong_tag(value: Any, branches: list[Schema]) -> ValidationError | None:
    """The errors of any one class would name only that class's tag."""
    definitions = _definitions.get()
    classes = [
        item
        for item in alternatives({"anyOf": branches}, definitions)
        if "object" in types_of(item) or is_untyped(item)
    ]
    for name in classes[0].get("required", ()) if isinstance(value, dict) and len(classes) > 1 else ():
        tags = [
            tag_values(item.get("properties", {}).get(name, {}), definitions)
            if name in item.get("required", ())
            else None
            for item in classes
        ]
        allowed = [tag for own in tags for tag in own or ()]
        if all(tags) and value.get(name, ...) not in allowed:
            suggestion = did_you_mean(str(value.get(name, "")), map(str, allowed))
            got = shown(value[name]) if name in value else "nothing"
            return ValidationError(
                f"expected {_expected({'enum': allowed})}, got {got}.{suggestion}", validator="tag", path=[name]
            )
    return None


def _reference(validator: Any, _target: str, value: Any, node: Schema) -> Iterator[ValidationError]:
    # Only the schema's own definitions count, so nothing is ever fetched.
    yield from validator.descend(value, _definitions.get().get(reference(node), {}))


def _required(_validator: Any, names: list[str], value: Any, node: Schema) -> Iterator[ValidationError]:
    for name in names if isinstance(value, dict) else ():
        if name not in value:
            wanted = node.get("properties", {}).get(name, {})
            expected = f"; expected {_expected(wanted)}" if "type" in wanted else ""
            yield ValidationError(f"required but missing{expected}.", path=[name])


def _additional_properties(validator: Any, allowed: Any, value: Any, node: Schema) -> Iterator[ValidationError]:
    if allowed is not False or not isinstance(value, dict) or "patternProperties" in node:
        yield from Draft202012Validator.VALIDATORS["additionalProperties"](validator, allowed, value, node)
        return
    known = list(node.get("properties", ()))
    for name in value:
        if name not in known:
            listed = f" Allowed: {choices(known)}." if known else " No key is allowed here."
            yield ValidationError(f"unknown key.{did_you_mean(name, known)}{listed}", path=[name])


def _unique_items(_validator: Any, unique: bool, value: Any, _node: Schema) -> Iterator[ValidationError]:
    # jsonschema compares every pair of items that it cannot sort.
    if unique and isinstance(value, list) and len({json.dumps(item, sort_keys=True) for item in value}) < len(value):
        yield ValidationError("the items must be unique.")


def _multiple_of(_validator: Any, step: float, value: Any, _node: Schema) -> Iterator[ValidationError]:
    # As decimals, since in binary 19.99 is no multiple of 0.01.
    if type(value) in (int, float) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("no multiple")


def _pattern(_validator: Any, pattern: str, value: Any, _node: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matcher(pattern)(value):
        yield ValidationError("no match")


@lru_cache(maxsize=256)
def _matcher(pattern: str) -> Callable[[str], Any]:
    """The engine that will judge the call: pydantic's, which takes linear time, unless it refuses the pattern."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError:
        return re.compile(pattern).search


def _format(_validator: Any, name: str, value: Any, _node: Schema) -> Iterator[ValidationError]:
    # pydantic would take digits for a timestamp.
    if (
        isinstance(value, str)
        and name in _FORMATS
        and (not _format_checker(name)(value) or (name != "uuid" and _NUMBER.fullmatch(value)))
    ):
        yield ValidationError("wrong format")


@cache
def _format_checker(name: str) -> Callable[[str], bool]:
    # jsonschema's own checks depend on which optional packages happen to be installed.
    return TypeAdapter(_FORMATS[name][0]).validator.isinstance_python


_Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {
        "$ref": _reference,
        "additionalProperties": _additional_properties,
        "anyOf": _any_of,
        "format": _format,
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "required": _required,
        "uniqueItems": _unique_items,
    },
)
