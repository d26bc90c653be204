"""Walk what a tool returned beside its declared type: use up its generators, and choose what is sent of each object."""

import copy
import dataclasses
import inspect
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from functools import lru_cache, partial
from itertools import chain, count, repeat
from typing import Annotated, Any

from pydantic import PlainSerializer, TypeAdapter, ValidationError, WrapSerializer

from schemagen.calls.declared import DeclaredType, Record, Writer, is_record_class
from schemagen.calls.foreign_results import is_foreign_result, read_foreign_result
from schemagen.results.media import DataWithMedia
from schemagen.results.result import Result
from schemagen.results.serialise import AsClass, UnsendableResultError, converter_for, labelled, serialise

_SCALARS = frozenset({str, int, float, bool, type(None)})
_CHUNK_SIZE = 65_536

Forms = tuple[Any, Any]
"""A value as the program keeps it, with its generators used up, and as it is sent. Mostly both are the value itself."""


class TooManyMembersError(Exception):
    """A value is sure to be too large, and may never end."""


class Walk:
    """One walk through a result.

    Attributes:
        withheld: The names of the fields that are not sent.
        has_stopped: Whether a generator was left unfinished, because it had given `max_generated` characters.
    """

    def __init__(self, *, max_generated: float = math.inf, max_members: float = math.inf) -> None:
        self.withheld: set[str] = set()
        self.has_stopped = False
        self._characters_left = max_generated
        self._members_left = max_members
        self._stray: DeclaredType | None = None
        """Within a value that has no place in its type, the classes that the type names. They come first."""

    def visit(self, value: Any, declared: DeclaredType) -> Forms:
        """Raises `TooManyMembersError`, `UnsendableResultError`, or whatever a generator raises."""
        kind = type(value)
        may_be_written = declared.has_writers and value is not None and not isinstance(value, Iterator)
        if may_be_written and (writer := declared.writer_for(value)):
            kept = self.visit(value, writer.wrapped)[0] if isinstance(writer.serialiser, WrapSerializer) else value
            return kept, _adapter_for(writer).dump_python(kept, mode="json")
        if kind in _SCALARS:
            return value, value
        if kind is dict or (isinstance(value, Mapping) and not is_record_class(kind)):
            record = declared.record_like(value)
            if record or (declared.expects(kind) and not declared.is_lone_value(value)):
                return self._visit_mapping(value, declared, record)
            return self._visit_stray(value, declared)
        if kind is list:
            return self._visit_items(value, declared)
        if is_foreign_result(kind):
            return self.visit(read_foreign_result(value), declared)
        if isinstance(value, io.IOBase):
            return (self._contents_of(value, declared.unknown),) * 2
        if isinstance(value, Iterator):
            items = self._use_up(value, declared.items)
            return [kept for kept, _ in items], [sent for _, sent in items]
        if kind is Result:
            return self._visit_result(value, declared)
        if is_record_class(kind):
            return self._visit_object(value, declared)
        return self._visit_other(value, declared)

    def _visit_other(self, value: Any, declared: DeclaredType) -> Forms:
        if (row := labelled(value) or declared.labelled(value)) is not None:
            return self._visit_row(value, row, declared)
        if isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, str | bytes | DataWithMedia):
            return (value, value) if isinstance(value, bytearray | memoryview) else self._visit_items(value, declared)
        if not declared.expects(type(value)) and declared.loose.records and (convert := converter_for(type(value))):
            return value, self.visit(convert(value), declared)[1]  # Such as a data frame in place of a list.
        return value, value

    def take(self, item: Any, declared: DeclaredType) -> Forms:
        """Visit one item of a generator, which may never end."""
        characters_left = self._characters_left
        kept, sent = self.visit(item, declared)
        if characters_left < math.inf:
            self._characters_left = characters_left - serialise(sent).size - 1
            self.has_stopped = self.has_stopped or self._characters_left < 0
        return kept, sent

    def _visit_stray(self, value: Any, declared: DeclaredType) -> Forms:
        """Hold a value of another shape than its type, such as one object for a list, to the classes that are named."""
        outer, self._stray = self._stray, declared.loose
        forms = self.visit(value, declared.loose)
        self._stray = outer
        return forms

    def _use_up(self, items: Iterator[Any], declared: DeclaredType) -> list[Forms]:
        taken = []
        for item in items:
            taken.append(self.take(item, declared))
            if self.has_stopped:
                if hasattr(items, "close"):
                    items.close()
                break
        return taken

    def _contents_of(self, file: Any, declared: DeclaredType) -> Any:
        """All that a buffer holds, even if it was not rewound, or what is left to read of another file."""
        if isinstance(file, io.BytesIO | io.StringIO):
            return file.getvalue()
        empty = file.read(0)
        return empty.join(chunk for chunk, _ in self._use_up(iter(partial(file.read, _CHUNK_SIZE), empty), declared))

    def _changes(self, members: Iterable[tuple[Any, Any, DeclaredType]], size: int) -> Forms:
        """What replaces some members in each form, by their keys."""
        self._members_left -= size
        if self._members_left < 0:
            raise TooManyMembersError
        kept, sent = {}, {}
        for key, member, declared in members:
            is_plain = type(member) in _SCALARS and not declared.has_writers
            if is_plain or (declared.has_serialiser and not isinstance(member, Iterator)):
                continue
            for_program, for_model = self.visit(member, declared)
            if for_program is not member:
                kept[key] = for_program
            if for_model is not member:
                sent[key] = for_model
        return kept, sent

    def _visit_items(self, items: Any, declared: DeclaredType) -> Forms:
        kinds = chain(declared.positions(len(items)), repeat(declared.items))
        kept, sent = self._changes(zip(count(), items, kinds), len(items))
        return _with_items(items, kept), _with_items(items, sent)

    def _visit_mapping(self, members: Mapping[Any, Any], declared: DeclaredType, record: Record | None) -> Forms:
        kinds = record.keys if record else {}
        shown = members
        if record and (withheld := members.keys() & record.excluded if record.is_open else members.keys() - kinds):
            self.withheld.update(map(str, withheld))
            shown = {key: member for key, member in members.items() if key not in withheld}
        others = declared.values
        kept, sent = self._changes(((key, each, kinds.get(key, others)) for key, each in shown.items()), len(shown))
        for_program, for_model = {**members, **kept} if kept else members, {**shown, **sent} if sent else shown
        if record and record.has_serialisers():
            return for_program, self._visit_object(_made_of(for_program, record), declared)[1]
        if not record and declared.keys.has_writers:
            return for_program, {self.visit(key, declared.keys)[1]: each for key, each in for_model.items()}
        return for_program, for_model

    def _visit_row(self, value: Any, row: dict[str, Any], declared: DeclaredType) -> Forms:
        record = declared.record_of(type(value)) or declared.record_like(row) or declared.items.record_like(row)
        if record is None and declared.is_array:
            kept, sent = self._visit_items(tuple(row.values()), declared)
        else:
            kept, sent = self._visit_mapping(row, declared, record or declared.own(type(value)))
            kept = tuple(kept.values())
        is_same = all(new is old for new, old in zip(kept, row.values(), strict=True))
        return value if is_same else getattr(value, "_make", tuple)(kept), sent

    def _visit_result(self, result: Result, declared: DeclaredType) -> Forms:
        """Hold the data of a returned `Result` to the type of the tool that made it, and to this one's."""
        data = result._sendable_data()
        kept, sent = self.visit(data, declared.unknown if declared.record_of(Result) else declared)
        fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
        return result if kept is data else dataclasses.replace(result, data=kept), fields | {"data": sent}

    def _visit_object(self, value: Any, declared: DeclaredType) -> Forms:
        own = declared.own(type(value))
        assert own
        members = _members_of(value, own)
        nearest = (self._stray and self._stray.record_of(type(value))) or declared.record_of(type(value))
        alike = None if nearest else declared.record_like(members)
        if not (nearest or alike or declared.expects(type(value))):
            return self._visit_stray(value, declared)
        record = nearest or alike or own
        withheld = set() if record is own else {*members, *own.computed} - record.keys.keys()
        self.withheld |= withheld
        shown = {name: member for name, member in members.items() if name not in withheld}
        visited = ((name, member, record.keys.get(name, declared.unknown)) for name, member in shown.items())
        kept, sent = self._changes(visited, len(shown))

        for_program = _with_fields(value, kept)
        if alike and alike.has_serialisers():
            return for_program, self._visit_object(_made_of(members | kept, alike), declared)[1]
        writer = nearest or own
        is_pydantic = hasattr(writer.cls, "__pydantic_serializer__")
        is_whole = record is own and (is_pydantic or not own.excluded)
        is_own = is_whole and not declared.has_other_class_in_model(type(value))
        if (sent or not is_own) if is_pydantic else writer.has_serialisers():
            # What a subclass excludes stays out, although its base's serialiser would send it.
            excluded = writer.fields.keys() - own.fields.keys() if nearest else withheld
            adapter = None if is_pydantic else _class_adapter(writer.cls)
            for_model: Any = AsClass(writer.cls, _with_fields(value, sent), excluded, kept=for_program, adapter=adapter)
        elif is_own or (writer.in_model and inspect.isabstract(writer.cls)):
            for_model = _with_fields(value, sent)
        elif writer.in_model:  # A model's serialiser needs an object, and in a union goes by its exact class.
            stored = dict.fromkeys(writer.fields) | shown | sent
            is_exact = writer.cls is type(value) and not sent
            for_model = value if is_exact else _filled(object.__new__(writer.cls), stored)
        else:
            for_model = shown | sent
        return for_program, for_model


@lru_cache(maxsize=1024)
def _adapter_for(writer: Writer) -> TypeAdapter[Any]:
    """What applies a serialiser. The handler that pydantic gives it is our own walk of the wrapped type."""

    def handle(value: Any) -> Any:
        written = serialise(Walk().visit(value, writer.wrapped)[1])
        if written.media:
            raise UnsendableResultError("Media cannot pass through a WrapSerializer")
        return written.data

    # On the same type, one serialiser would replace the other.
    return TypeAdapter(Annotated[Annotated[Any, PlainSerializer(handle)] | None, writer.serialiser])


@lru_cache(maxsize=1024)
def _class_adapter(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls | None, config={"arbitrary_types_allowed": True})  # A bare class would refuse a config.


def _made_of(members: Mapping[Any, Any], record: Record) -> Any:
    """The object that a mapping stands for, made as FastAPI would make it."""
    adapter = _class_adapter(record.cls)
    try:
        return adapter.validate_python(members, by_name=True, extra=None if record.is_open else "ignore")
    except ValidationError as error:  # Its text has the values.
        raise UnsendableResultError from error


def _members_of(value: Any, own: Record) -> dict[str, Any]:
    """An object's fields. They are read from its `__dict__`, since reading a deprecated one would warn."""
    stored = getattr(value, "__dict__", {})
    members = {name: stored[name] if name in stored else getattr(value, name, None) for name in own.fields}
    return members | (getattr(value, "__pydantic_extra__", None) or {})


def _with_items(items: Any, changes: dict[int, Any]) -> Any:
    if not changes:
        return items
    replaced = [changes.get(index, item) for index, item in enumerate(items)]
    return tuple(replaced) if isinstance(items, tuple) else replaced


def _with_fields(value: Any, changes: dict[str, Any]) -> Any:
    if not changes:
        return value
    return _filled(copy.copy(value), changes) if dataclasses.is_dataclass(value) else value.model_copy(update=changes)


def _filled(instance: Any, fields: dict[str, Any]) -> Any:
    for name, member in fields.items():
        object.__setattr__(instance, name, member)  # It may be frozen.
    return instance
