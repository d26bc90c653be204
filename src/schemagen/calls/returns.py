"""Make what a tool returned ready to send: use up its generators, then check its JSON form and its size."""

import asyncio
import dataclasses
import io
import json
import math
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import Any

from pydantic_core import from_json

from schemagen._util.text import to_json
from schemagen.calls.failures import UnsendableResultError
from schemagen.calls.mcp_results import from_mcp_value, is_mcp_value
from schemagen.results.media import media_within, without_media
from schemagen.results.result import RESULT_TOO_LARGE, ToolError
from schemagen.results.serialise import json_bytes, json_data, needs_no_conversion

_SCALARS = frozenset({str, int, float, bool, type(None)})
_ITEMS_BETWEEN_PAUSES = 1_000
_CHUNK_SIZE = 65_536


def sendable(returned: Any, max_size: float) -> Any:
    """The returned value in a form that can be serialised any number of times. Most values are already in it.

    Raises:
        ToolError: It is too large, or it is an MCP result that is marked as an error.
        UnsendableResultError: It has no JSON form.
    """
    if max_size == math.inf and needs_no_conversion(returned):
        return returned
    try:
        data = _Materialiser(max_size).materialise(returned)
    except RecursionError as error:
        raise UnsendableResultError from error
    if _size_when_sent(data, max_size) > max_size:
        raise _too_large(max_size)
    return data


async def gather_items(items: AsyncIterator[Any], max_size: float) -> list[Any]:
    """Use up an async generator. Raises `ToolError` once it has given too much."""
    materialiser = _Materialiser(max_size)
    gathered = []
    try:
        async for item in items:
            gathered.append(materialiser.materialise_item(item))
            if len(gathered) % _ITEMS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)  # A generator that never awaits would keep the loop to itself.
    finally:
        if hasattr(items, "aclose"):
            await items.aclose()
    return gathered


class _Materialiser:
    """Replaces the iterators, files and MCP types within a value. It stops once the value is sure to be too large."""

    def __init__(self, max_size: float) -> None:
        self._max_size = max_size
        self._members_seen = 0
        self._size_of_items = 0

    def materialise(self, value: Any) -> Any:
        """The value itself, unless something within it has to be replaced."""
        if type(value) in _SCALARS:
            return value
        if isinstance(value, dict):
            members = self._materialise_members(value.values())
            if members is None:
                return value
            return dict(zip(value, members, strict=True))
        if isinstance(value, list | tuple):
            return self._materialise_members(value) or value
        if is_mcp_value(value):
            return from_mcp_value(value)
        if isinstance(value, io.IOBase):
            return self._contents_of(value)
        if isinstance(value, Iterator):
            return self._use_up(value)
        if not _has_iterator_field(value):
            return value
        if hasattr(value, "__pydantic_serializer__"):  # Only that knows which fields are sent, and how.
            return _json_data_of(value)
        return self.materialise({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})

    def materialise_item(self, item: Any) -> Any:
        """Materialise one item of a generator, which may never end."""
        item = self.materialise(item)
        if self._max_size < math.inf:
            self._size_of_items += len(_json_text(item)) + _size_of_media(item) + 1
            if self._size_of_items > self._max_size:
                raise _too_large(self._max_size)
        return item

    def _materialise_members(self, members: Iterable[Any]) -> list[Any] | None:
        """The materialised members, or None if none has changed."""
        replaced = list(members)
        self._members_seen += len(replaced)
        if self._members_seen > self._max_size:
            raise _too_large(self._max_size)
        has_changed = False
        for index, member in enumerate(replaced):
            if type(member) not in _SCALARS:
                replaced[index] = self.materialise(member)
                has_changed = has_changed or replaced[index] is not member
        if not has_changed:
            return None
        return replaced

    def _contents_of(self, file: Any) -> Any:
        """All that a buffer holds, even if it was not rewound, or what is left to read of another file."""
        if isinstance(file, io.BytesIO | io.StringIO):
            return file.getvalue()
        empty = file.read(0)
        chunks = iter(partial(file.read, _CHUNK_SIZE), empty)
        return empty.join(self._use_up(chunks))

    def _use_up(self, items: Iterator[Any]) -> list[Any]:
        # The items of an inner generator are counted again as part of the outer one's.
        inner = _Materialiser(self._max_size)
        try:
            return [inner.materialise_item(item) for item in items]
        except ToolError:
            if hasattr(items, "close"):
                items.close()
            raise


def _has_iterator_field(value: Any) -> bool:
    """Whether a model or dataclass holds an iterator, at any depth."""
    try:
        return _holds_iterator(value)
    except RecursionError:  # It holds itself, which its own serialiser may know how to handle.
        return False


def _holds_iterator(value: Any) -> bool:
    for part in _parts_of(value):
        if type(part) not in _SCALARS and (isinstance(part, Iterator) or _holds_iterator(part)):
            return True
    return False


def _parts_of(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    if hasattr(type(value), "__pydantic_fields_set__"):
        return [vars(value).get(name) for name in type(value).model_fields]
    if dataclasses.is_dataclass(type(value)):
        return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    return ()


def _size_when_sent(data: Any, max_size: float) -> int:
    """Count the characters of the JSON text and of the media's Base64. The count is exact only near the limit."""
    text = _json_text(without_media(data))
    media_size = _size_of_media(data)
    # What is sent has a space after each comma and colon, which makes it at most twice as long.
    if len(text) + media_size <= max_size < 2 * len(text) + media_size:
        text = to_json(json.loads(text))
    return len(text) + media_size


def _size_of_media(data: Any) -> int:
    return sum(4 * math.ceil(len(media.data) / 3) for media in media_within(data))


def _json_text(value: Any) -> str:
    try:
        text = json_bytes(value)
        from_json(text, allow_inf_nan=False)  # Not all that can be written can be read, such as very deep nesting.
    except Exception as error:  # A class's own serialiser may raise anything.
        raise UnsendableResultError from error
    return text.decode()


def _json_data_of(value: Any) -> Any:
    try:
        return json_data(value)
    except Exception as error:
        raise UnsendableResultError from error


def _too_large(max_size: float) -> ToolError:
    hint = (
        f"The tool ran and may have done its work, but its result is longer than the limit of {max_size:,} "
        "characters. If it only reads, ask for less."
    )
    return ToolError(RESULT_TOO_LARGE, hint=hint)
