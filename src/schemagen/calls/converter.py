"""Convert arguments that fit the schema to the Python values that a function declared. pydantic runs once."""

from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Literal, NotRequired

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, ValidationError

from schemagen._util.limits import MAX_UNION_TRIALS
from schemagen._util.text import clip
from schemagen.annotations.fields import Slot, alias_field, annotate
from schemagen.annotations.records import typed_dict
from schemagen.calls.core_schemas import RAW_VALIDATORS, Adjuster
from schemagen.calls.parsing import InvalidArgumentsError, WrittenNumber, finite_json, refusal
from schemagen.json_schema import walk
from schemagen.json_schema.branches import branches_for, declared_types, distance, members_of
from schemagen.json_schema.explanations import Misfit
from schemagen.json_schema.validation import Validator
from schemagen.model import Schema

_MAX_ERRORS = 5

validation_context: ContextVar[Any] = ContextVar("validation_context", default=None)
"""What validators get as `info.context`. An adapter sets it to what its framework would give."""


class ArgumentConverter:
    """Converts the arguments of one tool.

    Attributes:
        core_schema: pydantic's own schema for the arguments.
        adjusted_schema: Our copy of it, which does the converting.
        schema: The JSON Schema that judges them: the exported one, with the flags that its patterns cannot show.
        has_raw_validators: Whether some function, perhaps a user's, reads a value before pydantic checks it.
    """

    def __init__(self, schema: Schema, slots: Sequence[Slot]) -> None:
        fields = {}
        for slot in slots:
            annotation = annotate(slot.annotation, alias_field(slot.name, slot.keys))
            fields[slot.name] = annotation if slot.required else NotRequired[annotation]
        self.core_schema: Mapping[str, Any] = TypeAdapter(typed_dict("Arguments", fields, {})).core_schema
        adjuster = Adjuster()
        self.adjusted_schema = adjuster.adjust(self.core_schema, {})
        self._validator = SchemaValidator(self.adjusted_schema)
        self.schema = walk.transform(schema, adjuster.with_pattern_flags)
        self.has_raw_validators = not RAW_VALIDATORS.isdisjoint(adjuster.node_types)
        has_union = "union" in adjuster.node_types
        self._branches_per_level = _most_recursive_branches(schema) if has_union else 1
        # Otherwise a class could win a union by dropping the keys that it does not know.
        self._extra: Literal["forbid"] | None = "forbid" if has_union and not adjuster.may_have_other_keys else None

    def require_affordable(self, data: Any) -> None:
        """Refuse a value for which pydantic would try too many branches of a recursive union."""
        if self._branches_per_level > 1 and _trials(data, self._branches_per_level) > MAX_UNION_TRIALS:
            raise InvalidArgumentsError("the arguments nest too many alternatives to check. Send a flatter value.")

    def convert(self, data: dict[str, Any], *, strict: bool = False) -> dict[str, Any]:
        """The keyword arguments. Raises `ValidationError`, or whatever a user's validator raises."""
        extra = "forbid" if strict else self._extra
        # From JSON, a union prefers the branch for which a string is the proper form. From Python it would not.
        values: dict[str, Any] = self._validator.validate_json(
            finite_json(data), strict=strict, extra=extra, by_alias=True, context=validation_context.get()
        )
        return values

    def with_exact_numbers(self, data: dict[str, Any]) -> Any:
        """Write 3.0 as 3 where only an integer will do, and a decimal as the text that holds all its digits."""
        return _with_exact_numbers(data, self.schema, Validator(self.schema)) if _holds_float(data) else data


def _holds_float(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_float, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float)


def _with_exact_numbers(value: Any, node: Any, validator: Validator) -> Any:
    if isinstance(value, float):
        return _exact_number(value, walk.branches_of(node, validator.definitions))
    if not isinstance(value, dict | list):
        return value
    branches = branches_for(value, node, validator.definitions)
    if len(branches) > 1:
        near = [branch for branch in branches if distance(value, branch, validator.definitions) == 0]
        branches = [branch for branch in near if len(near) == 1 or validator.fits(value, branch)]
    if not branches:
        return value
    exact = value.copy()
    for step, member, child in members_of(value, branches[0]):
        exact[step] = _with_exact_numbers(member, child, validator)
    return exact


def _exact_number(number: float, branches: list[Schema]) -> Any:
    text_formats = [each.get("format") for each in branches if each.get("type") == "string" and "enum" not in each]
    if isinstance(number, WrittenNumber) and "decimal" in text_formats and None not in text_formats:
        return number.text
    kinds = [declared_types(branch) for branch in branches]
    if number.is_integer() and ["integer"] in kinds and ["number"] not in kinds:
        return int(number)
    return number


def refusal_of(error: ValidationError, data: Any) -> InvalidArgumentsError:
    """What the model is told when pydantic refuses these arguments."""
    details = error.errors(include_url=False, include_context=False, include_input=False)
    return refusal(Misfit(_path_in(data, item["loc"]), f"{clip(item['msg'], 300)}.") for item in details[:_MAX_ERRORS])


def _path_in(data: Any, location: Iterable[Any]) -> walk.JsonPath:
    """The steps of pydantic's location that are in the data. The others name union branches and validators."""
    path = []
    for step in location:
        is_key = isinstance(data, dict) and step in data
        is_index = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if is_key or is_index:
            path.append(step)
            data = data[step]
    return tuple(path)


def _trials(value: Any, branches: int) -> int:
    """How many objects a validator looks at when it tries this many branches for each."""
    if isinstance(value, dict):
        return 1 + branches * sum(_trials(member, branches) for member in value.values())
    if isinstance(value, list):
        return sum(_trials(item, branches) for item in value)
    return 0


def _most_recursive_branches(schema: Schema) -> int:
    """The most branches of one union that are objects and lead back to a recursive definition."""
    definitions = walk.definitions_of(schema)
    recursive = walk.recursive_definitions(definitions)

    def leads_back(branch: Schema) -> bool:
        is_object = definitions.get(walk.reference(branch), branch).get("type") == "object"
        return is_object and any(walk.reference(node) in recursive for node in walk.reachable(branch, definitions))

    unions = [node.get("anyOf", ()) for name in recursive for node in walk.nodes(definitions[name])]
    return max((sum(map(leads_back, branches)) for branches in unions), default=1)
