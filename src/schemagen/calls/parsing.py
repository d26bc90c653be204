"""A model's arguments, which are untrusted, as JSON text and as JSON data."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from pydantic_core import from_json, to_json

from schemagen._util.limits import MAX_ARGUMENT_CHARACTERS, MAX_ARGUMENT_DEPTH, MAX_HINT_CHARACTERS
from schemagen._util.text import clip

_TOO_LONG = f"the arguments are longer than the limit of {MAX_ARGUMENT_CHARACTERS:,} characters. Send less."
_NOT_DATA = f"the arguments are not JSON data, or are nested more than {MAX_ARGUMENT_DEPTH} levels deep."
_NOT_FINITE = "the arguments hold NaN or a number too large to represent. Send finite numbers."


class InvalidArgumentsError(Exception):
    """A call's arguments are refused. The message tells the model how to repair them."""


def refusal(reasons: Iterable[object]) -> InvalidArgumentsError:
    return InvalidArgumentsError(clip(" ".join(dict.fromkeys(map(str, reasons))), MAX_HINT_CHARACTERS))


class WrittenNumber(float):
    """A number that keeps its text, since a `Decimal` needs the digits that a float loses."""

    text: str


def arguments_text(arguments: Any) -> str:
    """The JSON text of arguments that came as text, bytes, a mapping or None. Raises `InvalidArgumentsError`."""
    if isinstance(arguments, Mapping):
        arguments = dict(arguments)
    try:
        if not isinstance(arguments, str | bytes):
            arguments = to_json(arguments)
        if isinstance(arguments, bytes):
            arguments = arguments.decode()
    except ValueError:
        raise InvalidArgumentsError(f"{_NOT_DATA} Send a flatter value.") from None
    if len(arguments) > MAX_ARGUMENT_CHARACTERS:
        raise InvalidArgumentsError(_TOO_LONG)
    # Providers spell "no arguments" in all these ways.
    return "{}" if arguments.strip() in ("", "null") else str(arguments)


def parse(text: str) -> Any:
    """Read JSON text. Raises `InvalidArgumentsError`."""
    try:
        from_json(text)  # Unlike `json`, this refuses deep nesting and lone surrogates.
        return _DECODER.decode(text)
    except (ValueError, TypeError) as error:
        reason = clip(str(error), 200)
        raise InvalidArgumentsError(
            f"the arguments are not valid JSON ({reason}). Send one whole JSON object."
        ) from None


def finite_json(data: Any) -> str:
    """Write JSON data as text. Raises `InvalidArgumentsError`."""
    try:
        return json.dumps(data, allow_nan=False)
    except ValueError:
        raise InvalidArgumentsError(_NOT_FINITE) from None


def _read_number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        _refuse_constant(text)
    if repr(number) == text:
        return number
    written = WrittenNumber(number)
    written.text = text
    return written


def _refuse_constant(_text: str) -> NoReturn:
    raise InvalidArgumentsError(_NOT_FINITE)


_DECODER = json.JSONDecoder(parse_float=_read_number, parse_constant=_refuse_constant)
