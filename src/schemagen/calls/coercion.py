"""Undo what clients do to arguments. A value changes only if the schema refuses it and it has one other reading."""

import ast
import contextlib
import json
from collections.abc import Iterator
from typing import Any

from schemagen.calls.parsing import InvalidArgumentsError, parse
from schemagen.json_schema.assertions import json_identity
from schemagen.json_schema.branches import branches_for, members_of, required_keys
from schemagen.json_schema.validation import Validator
from schemagen.json_schema.walk import branches_of
from schemagen.model import Schema

_WORDS = {"true": True, "false": False, "null": None, "none": None, "": None}
_MAX_PYTHON_CHARACTERS = 100_000
# n8n adds these to every call: https://github.com/n8n-io/n8n/issues/21500
_CALL_ID_KEYS = frozenset({"toolCallId", "tool_call_id"})
_CLIENT_KEYS = _CALL_ID_KEYS | {"sessionId", "action", "chatInput", "tool"}


class Coercer:
    """Restores the letter case of enum values and, unless `only_case`, mends quoted, unlisted and empty values."""

    def __init__(self, validator: Validator, *, only_case: bool) -> None:
        self._validator = validator
        self._only_case = only_case
        self._definitions = self._validator.definitions

    def coerce(self, value: Any, node: Any) -> Any:
        """The value with all that can be mended. What cannot be is left as it is, for validation to report."""
        branches = branches_for(value, node, self._definitions)
        if isinstance(value, dict | list) and len(branches) == 1:
            return self._coerce_members(value, branches[0])
        if self._validator.fits(value, node):
            return value
        readings = self._readings(value, node)
        fitting = {json_identity(reading): reading for reading in readings if self._validator.fits(reading, node)}
        if len(fitting) == 1:
            return next(iter(fitting.values()))
        if not fitting and len(readings) == 1 and isinstance(readings[0], dict | list):
            return readings[0]  # The hint can then name what is wrong within it.
        return value

    def _readings(self, value: Any, node: Any) -> list[Any]:
        """What a refused value may have meant."""
        readings: list[Any] = []
        if isinstance(value, dict | list):
            readings += [self._coerce_members(value, each) for each in branches_for(value, node, self._definitions)]
        elif isinstance(value, str):
            readings += self._in_other_case(value, node)
            readings += () if self._only_case else self._read_as_text(value, node)
        if self._only_case or any(self._validator.fits(reading, node) for reading in readings):
            return readings
        return [*readings, *self._in_a_list(value, node)]

    def _read_as_text(self, value: str, node: Any) -> Iterator[Any]:
        if value.lower() in _WORDS:
            yield _WORDS[value.lower()]
            return
        try:
            decoded = _parse_either(value)
        except InvalidArgumentsError:
            return
        if isinstance(decoded, str) or branches_for(decoded, node, self._definitions):
            yield self.coerce(decoded, node)

    def _in_a_list(self, value: Any, node: Any) -> Iterator[list[Any]]:
        if isinstance(value, list) or value is None or (isinstance(value, str) and _may_not_be_one_item(value)):
            return
        for branch in branches_for([value], node, self._definitions):
            # The item is not put in a list of its own, or a recursive type would nest it for ever.
            takes_lists = branches_for([], branch.get("items", {}), self._definitions)
            if not takes_lists or self._validator.fits([value], branch):
                wrapped = self._coerce_members([value], branch)
                if self._validator.fits(wrapped, branch):
                    yield wrapped

    def _stands_for_absence(self, key: str, member: Any, node: Schema) -> bool:
        child = node.get("properties", {}).get(key)
        if child is None or key in required_keys(node) or member not in (None, "", "null", "None"):
            return False
        if self._validator.fits(member, child):
            return False
        return not member or not any(self._validator.fits(reading, child) for reading in self._readings(member, child))

    def _in_other_case(self, text: str, node: Any) -> list[str]:
        folded = text.casefold()
        choices = [choice for branch in branches_of(node, self._definitions) for choice in branch.get("enum", ())]
        return [choice for choice in choices if isinstance(choice, str) and choice.casefold() == folded]

    def _coerce_members(self, value: dict[str, Any] | list[Any], node: Schema) -> Any:
        if isinstance(value, list):
            return [self.coerce(item, child) for _, item, child in members_of(value, node)]
        mended = {}
        for key, member, child in members_of(value, node):
            if self._only_case or not self._stands_for_absence(key, member, node):
                mended[self._coerce_key(key, value, node)] = self.coerce(member, child)
        return mended

    def _coerce_key(self, key: str, value: dict[str, Any], node: Schema) -> str:
        """The key of a map whose keys are an enum, unless another key could have meant the same."""
        if "propertyNames" not in node or self._validator.fits(key, node["propertyNames"]):
            return key
        choices = self._in_other_case(key, node["propertyNames"])
        if len(choices) != 1 or any(other != key and other.casefold() == key.casefold() for other in value):
            return key
        return choices[0]


def coerced(data: Any, schema: Schema, *, only_case: bool) -> Any:
    return Coercer(Validator.for_repairs(schema, data), only_case=only_case).coerce(data, schema)


def without_client_keys(data: Any, schema: Schema) -> Any:
    """Drop what a client added to the model's arguments. Any other unknown key may be a misspelt `dry_run`."""
    if not isinstance(data, dict) or data.keys().isdisjoint(_CALL_ID_KEYS):
        return data
    return {key: value for key, value in data.items() if key not in _CLIENT_KEYS or key in schema["properties"]}


def _may_not_be_one_item(text: str) -> bool:
    """Whether text may stand for no item, for several, or for a list that is broken."""
    is_object = text.lstrip().startswith("{")
    return text.lower() in ("", "null", "none") or text.lstrip().startswith("[") or ("," in text and not is_object)


def _parse_either(text: str) -> Any:
    """Read JSON, or else a list or dict in Python's spelling. Raises `InvalidArgumentsError`."""
    try:
        return parse(text)
    except InvalidArgumentsError:
        if text.lstrip().startswith(("[", "{")) and len(text) <= _MAX_PYTHON_CHARACTERS:
            with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                return parse(json.dumps(ast.literal_eval(text.strip())))
        raise
