"""A model's arguments to the Python values that a function declared: the schema decides, then pydantic converts."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import ValidationError

from schemagen._util.limits import MAX_ARGUMENT_CHARACTERS
from schemagen.annotations.fields import Slot
from schemagen.calls.coercion import CaseCoercer, Coercer, without_client_keys
from schemagen.calls.converter import ArgumentConverter, refusal_of
from schemagen.calls.fast_path import find_fast_path
from schemagen.calls.parsing import InvalidArgumentsError, arguments_text, parse, refusal
from schemagen.calls.records import Records, is_read_by_validator
from schemagen.json_schema.explanations import Misfit, shown
from schemagen.json_schema.patterns import TooCostlyError, shared_time_limit
from schemagen.json_schema.validation import Validator, misfits
from schemagen.model import Schema, ToolSpec
from schemagen.providers import argument_codec, get_provider
from schemagen.providers.dialects.codec import Codec, UndecodableError

Convert = Callable[[dict[str, Any]], dict[str, Any]]

_MAX_MENDED_VALUES = 1_000


class _Sender(NamedTuple):
    """What is known of how one provider's model writes a tool's arguments."""

    codec: Codec | None = None
    """None where it writes them as the plain schema has them."""
    may_change_enum_case: bool = False


class _Accepted(NamedTuple):
    data: dict[str, Any]
    values: dict[str, Any] | None = None
    """The keyword arguments, if judging had to make them."""


class ArgumentReader:
    """Reads the arguments of one tool.

    Args:
        spec: The tool.
        slots: Its parameters.
        hidden_slots: The parameters that the model never sees, which only get their defaults.
        coerce: Whether to undo what clients do to arguments.
        convert: A framework's own way from JSON data to keyword arguments, in place of ours and of the defaults.
    """

    def __init__(
        self,
        spec: ToolSpec,
        slots: Sequence[Slot],
        *,
        hidden_slots: Sequence[Slot] = (),
        coerce: bool = False,
        convert: Convert | None = None,
    ) -> None:
        self._slots = slots
        makers = {slot.name: _default_maker(slot) for slot in slots}
        makers |= {slot.name: slot.make_default for slot in hidden_slots}
        self._default_makers = {} if convert else {name: make for name, make in makers.items() if make}
        self._converter = ArgumentConverter(spec.input_schema, slots)
        self._schema = self._converter.schema
        self._spec = replace(spec, input_schema=self._schema)
        self._fast_path = None if convert else find_fast_path(self._converter)
        self._convert = convert
        self._coerce = coerce
        self._senders: dict[str | None, _Sender] = {None: _Sender()}

    @property
    def may_run_user_code(self) -> bool:
        return self._fast_path is None or bool(self._default_makers)

    def read(self, arguments: Any, provider: str | None) -> dict[str, Any]:
        """The keyword arguments. Raises `InvalidArgumentsError`, or whatever a user's validator raises."""
        if type(arguments) is not str or len(arguments) > MAX_ARGUMENT_CHARACTERS:
            arguments = arguments_text(arguments)  # Ordinary text is spared this call, for the fast path's sake.
        values = None
        if self._fast_path is not None and (provider is None or self._sender(provider).codec is None):
            try:  # noqa: SIM105 - `suppress` would take as long as the fast path does.
                values = self._fast_path(arguments)
            except ValidationError:
                pass
        if values is None:
            values = self._judge(arguments, provider, converts=True)
        if self._default_makers:
            for name, make_default in self._default_makers.items():
                if name not in values:
                    values[name] = make_default(values)
        return values

    def fit(self, arguments: Any, provider: str | None) -> dict[str, Any]:
        """The arguments as JSON data under the exported keys, for a framework to convert. Raises as `read` does."""
        return self._judge(arguments, provider, converts=False)

    def _sender(self, provider: str | None) -> _Sender:
        if provider is None or provider in self._senders:
            return self._senders[provider]
        codec = argument_codec(self._spec, provider)
        dialect = get_provider(provider).for_tool(self._spec).dialect
        self._senders[provider] = _Sender(codec if codec.changes_arguments else None, dialect.may_change_enum_case)
        return self._senders[provider]

    @cached_property
    def _records(self) -> Records:
        return Records(self._schema, self._slots, self._converter.core_schema)

    def _judge(self, arguments: Any, provider: str | None, *, converts: bool) -> dict[str, Any]:
        try:
            with shared_time_limit():
                data, values = self._accepted(parse(arguments_text(arguments)), self._sender(provider))
                if not converts:
                    return data
                if self._convert is not None:
                    return _converted_by(self._convert, data)
                return self._converter.convert(data) if values is None else values
        except TooCostlyError as error:
            raise refusal([Misfit((), str(error))]) from None

    def _accepted(self, data: Any, sender: _Sender) -> _Accepted:
        try:
            fitted = self._fitted(data, sender)
            self._records.require_nothing_hidden(fitted)
        except RecursionError:
            raise InvalidArgumentsError("the arguments are nested too deeply to check. Send a flatter value.") from None
        except InvalidArgumentsError:
            if mended := self._mended_by_validators(data, sender):
                return mended
            raise
        return _Accepted(self._converter.with_exact_numbers(fitted))

    def _mended_by_validators(self, data: Any, sender: _Sender) -> _Accepted | None:
        """Accept a refused call after all, if a user's validator reads and mends each refused value."""
        # A validator could unpack a hidden field from text, where nothing would see it.
        if not self._converter.has_raw_validators or self._records.has_hidden_keys:
            return None
        try:
            data = decoded(data, sender.codec)
            self._converter.require_affordable(data)
            data = self._records.as_exported(data)
            faults = Validator(self._schema).faults(data, self._schema, limit=_MAX_MENDED_VALUES + 1)
        except (InvalidArgumentsError, RecursionError):
            return None
        if len(faults) > _MAX_MENDED_VALUES:
            return None
        if not all(is_read_by_validator(self._converter.core_schema, fault.path) for fault in faults):
            return None
        data = self._converter.with_exact_numbers(data)
        values = self._converter.convert_strictly(data)
        return None if values is None else _Accepted(data, values)

    def _fitted(self, data: Any, sender: _Sender) -> dict[str, Any]:
        """The arguments as the plain schema has them. Coercion is tried only on a call that is refused without it."""
        try:
            return self._require_fit(decoded(data, sender.codec))
        except InvalidArgumentsError:
            if not self._coerce and not sender.may_change_enum_case:
                raise
        if self._coerce:
            data = without_client_keys(data, self._schema)
        if sender.codec is not None:
            data = self._coerced(data, sender.codec.schema)
        elif not isinstance(data, dict):
            data = self._coerced(data, self._schema)
        data = decoded(data, sender.codec)
        self._converter.require_affordable(data)
        return self._require_fit(self._coerced(self._records.as_exported(data), self._schema))

    def _coerced(self, data: Any, schema: Schema) -> Any:
        coercer = Coercer if self._coerce else CaseCoercer
        return coercer(Validator.for_repairs(schema, data)).coerce(data, schema)

    def _require_fit(self, data: dict[str, Any]) -> dict[str, Any]:
        self._converter.require_affordable(data)
        faults = misfits(data, self._schema, with_advice=True)
        if faults and (renamed := self._records.as_exported(data)) != data:
            data = renamed
            faults = misfits(data, self._schema, with_advice=True)
        if faults:
            raise refusal(faults)
        return data


def _default_maker(slot: Slot) -> Callable[[dict[str, Any]], Any] | None:
    """What makes a default that Python cannot supply, or would share between callers. pydantic too goes by its hash."""
    try:
        hash(slot.default)
    except TypeError:
        return slot.make_default or (lambda _values: copy.deepcopy(slot.default))
    return slot.make_default


def _converted_by(convert: Convert, data: dict[str, Any]) -> dict[str, Any]:
    try:
        return convert(data)
    except ValidationError as error:
        raise refusal_of(error, data) from None


def decoded(data: Any, codec: Codec | None) -> dict[str, Any]:
    """The arguments as an object, with a provider's re-encodings undone. Raises `InvalidArgumentsError`."""
    if isinstance(data, str) and data.lstrip().startswith("{"):
        raise InvalidArgumentsError(
            "the arguments were encoded twice, as JSON text in a string. Send the object itself."
        )
    if not isinstance(data, dict):
        raise InvalidArgumentsError(f"the arguments must be a JSON object, not {shown(data)}.")
    if codec is None:
        return data
    try:
        plain: dict[str, Any] = codec.decode(data)
    except UndecodableError as error:
        raise refusal([Misfit(error.path, str(error))]) from None
    return plain
