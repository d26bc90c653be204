"""A model's arguments, which are untrusted, to the Python values that a function declared."""

import contextlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NotRequired

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from schemagen.annotations.fields import Slot, alias_field, annotate
from schemagen.annotations.records import typed_dict
from schemagen.calls.quirks import find_quirks
from schemagen.calls.repairs import path_in, repair, repair_keys
from schemagen.limits import MAX_ARGUMENT_CHARACTERS, MAX_ARGUMENT_DEPTH, MAX_UNION_TRIALS
from schemagen.model import Schema
from schemagen.providers import get_provider
from schemagen.providers.dialects.codec import Codec, UndecodableError
from schemagen.text import clip

_TOO_LONG = f"the arguments are longer than the limit of {MAX_ARGUMENT_CHARACTERS:,} characters. Send less."
_TOO_DEEP = f"the arguments are nested more than {MAX_ARGUMENT_DEPTH} levels deep. Send a flatter value."
_NOT_FINITE = "the arguments hold NaN or a number too large to represent. Send finite numbers."
_MAX_ERRORS = 5


class InvalidArgumentsError(Exception):
    """The message tells the model how to repair the call."""


class ArgumentReader:
    """Neither of pydantic's modes agrees with the schema: lax takes `true` for an int, strict refuses `3.0`.

    So arguments are validated strictly from JSON text, and only when that fails does the schema decide.
    """

    def __init__(self, schema: Schema, slots: Sequence[Slot]) -> None:
        self._schema = schema
        self._exported_keys = {key: parameter.keys[0] for parameter in slots for key in parameter.keys}
        self._defaults = [(item.name, item.make_default) for item in slots if item.make_default]
        self._codecs: dict[str, Codec] = {}
        fields = {}
        for parameter in slots:
            annotation = annotate(parameter.annotation, alias_field(parameter.name, parameter.keys))
            fields[parameter.name] = annotation if parameter.required else NotRequired[annotation]
        arguments = typed_dict("Arguments", fields, {"allow_inf_nan": False})
        adapter = TypeAdapter(arguments)
        self._validator = adapter.validator
        self._validate = adapter.validator.validate_json
        self._quirks = find_quirks(adapter.core_schema, schema)
        self._is_plain = not self._quirks.takes_too_much and self._quirks.trials_a_level == 1

    @classmethod
    def of(cls, reading: Any, *, coerce: bool) -> "ArgumentReader":
        return cls(reading.brief_spec.input_schema, reading.fields)

    def read(self, arguments: Any, provider: str | None) -> dict[str, Any]:
        """The keyword arguments. Raises `InvalidArgumentsError`, or whatever a user's validator raises."""
        codec = None if provider is None else self._codec(provider)
        if (
            type(arguments) is str
            and self._is_plain
            and len(arguments) <= MAX_ARGUMENT_CHARACTERS
            and not (codec and codec.changes_arguments)
            and not ((suspect := self._quirks.suspect_text) and suspect.search(arguments))
        ):
            try:
                values: dict[str, Any] = self._validate(arguments, strict=True, extra="forbid")
            except ValidationError as error:
                values = self._after_refusal(_parse(arguments), error)
        else:
            values = self._read_with_care(arguments, codec)
        for name, make_default in self._defaults:
            if name not in values:
                values[name] = make_default(values)
        return values

    def _codec(self, provider: str) -> Codec:
        if provider not in self._codecs:
            self._codecs[provider] = Codec(self._schema, get_provider(provider).dialect.reencodings)
        return self._codecs[provider]

    def _read_with_care(self, arguments: Any, codec: Codec | None) -> Any:
        data = _parse(arguments)
        if self._quirks.trials_a_level > 1 and _trials(data, self._quirks.trials_a_level) > MAX_UNION_TRIALS:
            raise InvalidArgumentsError("the arguments nest too many alternatives to check. Send a flatter value.")
        try:
            data = codec.decode(data) if codec else data
        except UndecodableError as error:
            from schemagen.json_schema.validation import Misfit

            raise _refusal([Misfit(error.path, error.message)]) from None
        except RecursionError:
            raise InvalidArgumentsError(_TOO_DEEP) from None
        text = _finite_json(data)
        if not self._is_plain or ((suspect := self._quirks.suspect_text) and suspect.search(text)):
            self._require_fit(data)
        try:
            return self._validate(text, strict=True, extra="forbid")
        except ValidationError as error:
            return self._after_refusal(data, error)

    def _after_refusal(self, data: dict[str, Any], error: ValidationError) -> Any:
        is_repaired = repair(data, error)
        text = _finite_json(data)
        with contextlib.suppress(ValidationError):
            if is_repaired:
                return self._validate(text, strict=True, extra="forbid")
        self._require_fit(data)
        attempt = partial(self._validate, text)
        while True:
            try:
                # A field whose alias is a path into nested data is exported under its name.
                return attempt(strict=False, by_alias=True, by_name=True)
            except ValidationError as refusal:
                members = self._quirks.literal_members
                if not (repair(data, refusal, members) or repair_keys(data, refusal, members)):
                    raise _refusal(_explained(data, refusal)) from None
            attempt = partial(self._validator.validate_python, data)

    def _require_fit(self, data: dict[str, Any]) -> None:
        from schemagen.json_schema.validation import misfits

        renamed = {self._exported_keys.get(key, key): value for key, value in data.items()}
        if len(renamed) < len(data):
            raise InvalidArgumentsError("one parameter is given under two of its names. Use one.")
        try:
            faults = misfits(_renamed(renamed, self._quirks.aliases) if self._quirks.aliases else renamed, self._schema)
        except RecursionError:
            raise InvalidArgumentsError("the arguments are nested too deeply to check. Send a flatter value.") from None
        if faults:
            raise _refusal(faults)


def _explained(data: dict[str, Any], error: ValidationError) -> list[object]:
    from schemagen.json_schema.validation import Misfit

    details = error.errors(include_url=False, include_context=False, include_input=False)[:_MAX_ERRORS]
    return [Misfit(path_in(data, item["loc"]), clip(item["msg"], 300) + ".") for item in details]


def _renamed(value: Any, aliases: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {aliases.get(key, key): _renamed(member, aliases) for key, member in value.items()}
    return [_renamed(item, aliases) for item in value] if isinstance(value, list) else value


def _trials(value: Any, branches: int) -> int:
    """How many objects a validator looks at when it tries this many branches for each."""
    if isinstance(value, dict):
        return 1 + branches * sum(_trials(member, branches) for member in value.values())
    return sum(_trials(item, branches) for item in value) if isinstance(value, list) else 0


def _refusal(faults: Iterable[object]) -> InvalidArgumentsError:
    return InvalidArgumentsError(clip(" ".join(dict.fromkeys(map(str, faults))), 1000))


def _parse(arguments: Any) -> dict[str, Any]:
    if arguments is None:
        return {}
    if not isinstance(arguments, str | bytes):
        try:
            arguments = to_json(dict(arguments) if isinstance(arguments, Mapping) else arguments).decode()
        except ValueError:
            raise InvalidArgumentsError(
                f"the arguments are not JSON data, or {_TOO_DEEP.removeprefix('the arguments ')}"
            ) from None
    if len(arguments) > MAX_ARGUMENT_CHARACTERS:
        raise InvalidArgumentsError(_TOO_LONG)
    try:
        data = from_json(arguments) if arguments.strip() else {}
    except (ValueError, TypeError) as error:
        raise InvalidArgumentsError(
            f"the arguments are not valid JSON ({error}). Send one whole JSON object."
        ) from None
    if not isinstance(data, dict):
        raise InvalidArgumentsError(f"the arguments must be a JSON object, not {clip(json.dumps(data), 60)}.")
    return data


def _finite_json(data: Any) -> str:
    try:
        return json.dumps(data, allow_nan=False)
    except ValueError:
        raise InvalidArgumentsError(_NOT_FINITE) from None
