"""A model's arguments to the Python values that a function declared: the schema decides, then pydantic converts."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from pydantic_core import ValidationError

from schemagen._util.limits import MAX_ARGUMENT_CHARACTERS
from schemagen.annotations.fields import Slot
from schemagen.calls.coercion import coerced, without_client_keys
from schemagen.calls.converter import ArgumentConverter, refusal_of
from schemagen.calls.fast_path import find_fast_path
from schemagen.calls.parsing import InvalidArgumentsError, arguments_text, parse, refusal
from schemagen.calls.records import Records, is_read_by_validator
from schemagen.json_schema.explanations import Misfit, shown
from schemagen.json_schema.patterns import TooCostlyError, shared_time_limit
from schemagen.json_schema.validation import Validator, misfits
from schemagen.model import ToolSpec
from schemagen.providers import argument_codec, get_provider
from schemagen.providers.dialects.codec import Codec, UndecodableError

Convert = Callable[[dict[str, Any]], dict[str, Any]]

_Accepted = tuple[dict[str, Any], dict[str, Any] | None]
"""The arguments as JSON data, and as keyword arguments if judging had to make those."""
_MAX_MENDED_VALUES = 1_000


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
        self._codec = cache(self._make_codec)
        self.may_run_user_code = self._fast_path is None or bool(self._default_makers)

    def read(self, arguments: Any, provider: str | None, converts: bool = True) -> dict[str, Any]:
        """The keyword arguments or, without `converts`, JSON data under the exported keys, for a framework to convert.

        Raises `InvalidArgumentsError`, or whatever a user's validator raises.
        """
        if type(arguments) is not str or len(arguments) > MAX_ARGUMENT_CHARACTERS:
            arguments = arguments_text(arguments)  # Ordinary text is spared this call, for the fast path's sake.
        values = None
        if converts and self._fast_path is not None and (provider is None or self._codec(provider) is None):
            try:  # noqa: SIM105 - `suppress` would take as long as the fast path does.
                values = self._fast_path(arguments)
            except ValidationError:
                pass
        if values is None:
            values = self._judge(arguments, provider, converts=converts)
        if self._default_makers and converts:
            for name, make_default in self._default_makers.items():
                if name not in values:
                    values[name] = make_default(values)
        return values

    def _make_codec(self, provider: str | None) -> Codec | None:
        """None where the provider's model writes arguments as the plain schema has them."""
        codec = argument_codec(self._spec, provider) if provider else None
        return codec if codec and codec.changes_arguments else None

    @cached_property
    def _records(self) -> Records:
        return Records(self._schema, self._slots, self._converter.core_schema)

    def _judge(self, arguments: str, provider: str | None, *, converts: bool) -> dict[str, Any]:
        try:
            with shared_time_limit():
                data, values = self._accepted(parse(arguments_text(arguments)), provider)
                if not converts:
                    return data
                try:
                    return self._convert(data) if self._convert else values or self._converter.convert(data)
                except ValidationError as error:
                    raise refusal_of(error, data) from None
        except TooCostlyError as error:
            raise refusal([Misfit((), str(error))]) from None

    def _accepted(self, data: Any, provider: str | None) -> _Accepted:
        try:
            fitted = self._fitted(data, provider)
            self._records.require_nothing_hidden(fitted)
        except RecursionError:
            raise InvalidArgumentsError("the arguments are nested too deeply to check. Send a flatter value.") from None
        except InvalidArgumentsError:
            if mended := self._mended_by_validators(data, self._codec(provider)):
                return mended
            raise
        return self._converter.with_exact_numbers(fitted), None

    def _mended_by_validators(self, data: Any, codec: Codec | None) -> _Accepted | None:
        """Accept a refused call after all, if a user's validator reads and mends each refused value."""
        # A validator could unpack a hidden field from text, where nothing would see it.
        if not self._converter.has_raw_validators or self._records.has_hidden_keys:
            return None
        try:
            data = self._as_exported(data, codec)
            faults = Validator(self._schema).faults(data, self._schema, limit=_MAX_MENDED_VALUES + 1)
        except (InvalidArgumentsError, RecursionError):
            return None
        if len(faults) > _MAX_MENDED_VALUES:
            return None
        if not all(is_read_by_validator(self._converter.core_schema, fault.path) for fault in faults):
            return None
        data = self._converter.with_exact_numbers(data)
        try:
            return data, self._converter.convert(data, strict=True)
        except (ValidationError, TypeError, AttributeError, LookupError):  # A validator may expect the right type.
            return None

    def _as_exported(self, data: Any, codec: Codec | None) -> Any:
        data = decoded(data, codec)
        self._converter.require_affordable(data)
        return self._records.as_exported(data)

    def _fitted(self, data: Any, provider: str | None) -> dict[str, Any]:
        """The arguments as the plain schema has them. Coercion is tried only on a call that is refused without it."""
        codec = self._codec(provider)
        try:
            return self._require_fit(decoded(data, codec))
        except InvalidArgumentsError:
            may_change_case = provider and get_provider(provider).for_tool(self._spec).dialect.may_change_enum_case
            if not self._coerce and not may_change_case:
                raise
        if self._coerce:
            data = without_client_keys(data, self._schema)
        if codec is not None or not isinstance(data, dict):
            data = coerced(data, codec.schema if codec else self._schema, only_case=not self._coerce)
        return self._require_fit(coerced(self._as_exported(data, codec), self._schema, only_case=not self._coerce))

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


def decoded(data: Any, codec: Codec | None) -> dict[str, Any]:
    """The arguments as an object, with a provider's re-encodings undone. Raises `InvalidArgumentsError`."""
    if isinstance(data, str) and data.lstrip().startswith("{"):
        raise InvalidArgumentsError(
            "the arguments were encoded twice, as JSON text in a string. Send the object itself."
        )
    if not isinstance(data, dict):
        raise InvalidArgumentsError(f"the arguments must be a JSON object, not {shown(data)}.")
    try:
        plain: dict[str, Any] = codec.decode(data) if codec else data
    except UndecodableError as error:
        raise refusal([Misfit(error.path, str(error))]) from None
    return plain
