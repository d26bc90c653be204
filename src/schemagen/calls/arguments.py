"""A model's arguments, which are untrusted, to the Python values that a function declared."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NotRequired

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from schemagen.limits import MAX_ARGUMENT_CHARACTERS, MAX_ARGUMENT_DEPTH
from schemagen.model import ToolSpec
from schemagen.providers import get_provider
from schemagen.providers.kit.codec import Codec, UndecodableError
from schemagen.schema.fields import alias_field, annotate
from schemagen.schema.records import typed_dict
from schemagen.schema.walk import is_untyped, nodes, types_of
from schemagen.text import clip

_TOO_LONG = f"the arguments are longer than the limit of {MAX_ARGUMENT_CHARACTERS:,} characters. Send less."
_TOO_DEEP = f"the arguments are nested more than {MAX_ARGUMENT_DEPTH} levels deep. Send a flatter value."
_NOT_FINITE = "the arguments hold NaN or a number too large to represent. Send finite numbers."
_MAY_BE_INFINITE = re.compile(r"NaN|Infinity|\d[eE]\+?\d|\d{300}")
_MOST_ERRORS = 5


class InvalidArgumentsError(Exception):
    """The message tells the model how to repair the call."""


class ArgumentReader:
    """Neither of pydantic's modes agrees with the schema: lax takes `true` for an int, strict refuses `3.0`.

    So arguments are validated strictly from JSON text, and only when that fails does the schema decide.
    """

    def __init__(self, spec: ToolSpec) -> None:
        self._schema = spec.schema
        self._exported_keys = {key: parameter.key for parameter in spec.parameters for key in parameter.keys}
        self._defaults = [(item.name, item.make_default) for item in spec.parameters if item.make_default]
        self._codecs: dict[str, Codec] = {}
        fields = {}
        for parameter in spec.parameters:
            annotation = annotate(parameter.annotation, alias_field(parameter.name, parameter.keys))
            fields[parameter.name] = annotation if parameter.required else NotRequired[annotation]
        arguments = typed_dict("Arguments", fields, {"allow_inf_nan": False})
        self._validate = TypeAdapter(arguments).validator.validate_json

        inner = list(nodes(spec.schema))[1:]
        # Even strictly, pydantic takes true for 1 and 1 for true in an enum.
        self._has_loose_enum = any("enum" in node and node.get("type") != "string" for node in inner)
        # `allow_inf_nan` does not reach into a model, or into a value of any type.
        self._may_pass_nan = any(is_untyped(node) or "object" in types_of(node) for node in inner)

    def read(self, arguments: Any, provider: str | None) -> dict[str, Any]:
        """The keyword arguments. Raises `InvalidArgumentsError`, or whatever a user's validator raises."""
        codec = None if provider is None else self._codec(provider)
        values = None
        if (
            type(arguments) is str
            and len(arguments) <= MAX_ARGUMENT_CHARACTERS
            and not (self._has_loose_enum or (codec and codec.changes_arguments))
            and not (self._may_pass_nan and _MAY_BE_INFINITE.search(arguments))
        ):
            try:
                values = self._validate(arguments, strict=True, extra="forbid")
            except ValidationError:
                values = self._judge_by_schema(_parse(arguments))
        else:
            values = self._read_with_care(arguments, codec)
        for name, make_default in self._defaults:
            if name not in values:
                values[name] = make_default(values)
        return values  # type: ignore[no-any-return]

    def _codec(self, provider: str) -> Codec:
        if provider not in self._codecs:
            self._codecs[provider] = Codec(self._schema, get_provider(provider).reencodings)
        return self._codecs[provider]

    def _read_with_care(self, arguments: Any, codec: Codec | None) -> Any:
        data = _parse(arguments)
        try:
            data = codec.decode(data) if codec else data
        except UndecodableError as error:
            from schemagen.schema.validation import Misfit

            raise _refusal([Misfit(error.path, error.message)]) from None
        except RecursionError:
            raise InvalidArgumentsError(_TOO_DEEP) from None
        try:
            values = self._validate(_finite_json(data), strict=True, extra="forbid")
        except ValidationError:
            return self._judge_by_schema(data)
        if self._has_loose_enum and (faults := _enum_confusions(data, self._schema)):
            raise _refusal(faults)
        return values

    def _judge_by_schema(self, data: dict[str, Any]) -> Any:
        from schemagen.schema.validation import Misfit, misfits

        renamed = {self._exported_keys.get(key, key): value for key, value in data.items()}
        if len(renamed) < len(data):
            raise InvalidArgumentsError("one parameter is given under two of its names. Use one.")
        text = _finite_json(_whole_numbers(renamed))
        try:
            faults = misfits(renamed, self._schema)
        except RecursionError:
            raise InvalidArgumentsError("the arguments are invalid and nested too deeply to say where.") from None
        if faults:
            raise _refusal(faults)
        try:
            return self._validate(text, strict=False)
        except ValidationError as error:
            details = error.errors(include_url=False, include_context=False, include_input=False)[:_MOST_ERRORS]
            sentences = (Misfit(_path_in(renamed, item["loc"]), clip(item["msg"], 300) + ".") for item in details)
            raise _refusal(sentences) from None


def _refusal(faults: Iterable[object]) -> InvalidArgumentsError:
    return InvalidArgumentsError(" ".join(dict.fromkeys(map(str, faults))))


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


def _whole_numbers(data: Any) -> Any:
    """JSON Schema takes 3.0 for the integer 3; an enum or a strict field does not."""
    if isinstance(data, dict):
        return {key: _whole_numbers(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_whole_numbers, data))
    return int(data) if isinstance(data, float) and data.is_integer() else data


def _enum_confusions(data: Any, schema: Any) -> list[Any]:
    from schemagen.schema.validation import misfits

    try:
        return [fault for fault in misfits(data, schema) if isinstance(fault.value, int)]
    except RecursionError:
        raise InvalidArgumentsError(_TOO_DEEP) from None


def _path_in(data: Any, location: Iterable[str | int]) -> tuple[str | int, ...]:
    """The steps of pydantic's location that are in the data. The others name union branches and validators."""
    path = []
    for step in location:
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and step in range(len(data))):
            path.append(step)
            data = data[step]  # type: ignore[index]
    return tuple(path)
