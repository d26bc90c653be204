"""What a return type says of each part of a result, above all which fields are sent.

Annotations are read only as far as a result leads into them, so one that cannot be read costs only its own part.
"""

import dataclasses
import inspect
from collections.abc import Awaitable, Callable, ItemsView, Iterable, Iterator, Mapping, Set
from functools import cache, cached_property, lru_cache, partial
from types import GenericAlias
from typing import Annotated, Any, ForwardRef, Literal, NamedTuple, NewType, TypeVar, get_args, get_origin

from pydantic import PlainSerializer, Secret, SecretBytes, SecretStr, SerializeAsAny, WrapSerializer

from schemagen.annotations.fields import annotate
from schemagen.annotations.forms import UNIONS, UnsupportedTypeError, is_alias, is_typed_dict, is_unpack, resolve_text
from schemagen.annotations.names import Namespace, Unknown, type_parameters
from schemagen.annotations.records import declared_fields, decorators_in, without_qualifiers
from schemagen.annotations.values import alias_keys, is_named_tuple
from schemagen.calls.foreign_results import is_foreign_result

_ARRAY_MODULES = ("builtins", "collections", "collections.abc")
_SECRETS = (Secret, SecretStr, SecretBytes)
_WRITERS = {"FieldSerializer", "ModelSerializer", "ComputedField"}
_MAX_NESTED_TYPES = 1_000  # A recursive alias has no end of them.
_MASK = PlainSerializer(lambda text: str(SecretStr(str(text))))


class _Scope(NamedTuple):
    """Where an annotation is written."""

    namespace: Namespace
    tool_namespace: Namespace
    records: dict[Any, "Record"]
    """The classes of this tool that have been read."""
    bound: Mapping[Any, "DeclaredType"]
    """What each type variable stands for."""
    whole: Callable[[], "DeclaredType"]
    in_model: bool = False
    """Whether it belongs to a pydantic class, whose serialiser will write the value."""


class Writer(NamedTuple):
    """A serialiser that no model applies, and the type that it wraps."""

    serialiser: PlainSerializer | WrapSerializer
    wrapped: "DeclaredType"


class _Choice(NamedTuple):
    """One member of a union, or else the whole type."""

    cls: Any
    arguments: tuple[Any, ...] = ()
    in_model: bool = False
    writer: Writer | None = None


class Record(NamedTuple):
    """A model, dataclass, TypedDict or NamedTuple, as it is sent."""

    cls: Any
    fields: dict[str, "DeclaredType"]
    keys: dict[str, "DeclaredType"]
    """Its fields by every key that a mapping may use in its place."""
    required: frozenset[str]
    is_open: bool
    in_model: bool
    computed: tuple[str, ...] = ()
    excluded: Set[str] = frozenset()
    """The keys of the fields that are not sent, and so not among `fields`."""
    has_serialisers: Callable[[], bool] = bool
    """Whether it has serialisers of its own, which only an object of the class would get."""


class DeclaredType:
    """The type that is declared for one place in a result."""

    def __init__(self, scope: _Scope, read: Callable[[], Iterable[_Choice]] = tuple) -> None:
        self._scope = scope
        self._read = read
        # Each object of a long list asks these.
        self.own: Callable[[Any], Record | None] = cache(self._own)
        self.positions: Callable[[int], list[DeclaredType]] = lru_cache(self._positions)
        self.record_of: Callable[[Any], Record | None] = cache(self._record_of)
        self.expects: Callable[[type], bool] = cache(self._expects)
        self.has_other_class_in_model: Callable[[Any], bool] = cache(self._has_other_class_in_model)

    @cached_property
    def _choices(self) -> list[_Choice]:
        try:
            return list(self._read())
        except (UnsupportedTypeError, NameError, RecursionError):
            return []

    @cached_property
    def _classes(self) -> list[_Choice]:
        return [choice for choice in self._choices if isinstance(choice.cls, type)]

    @cached_property
    def _arrays(self) -> list[_Choice]:
        return [choice for choice in self._classes if _shape_of(choice.cls) is Iterable]

    @cached_property
    def records(self) -> list[Record]:
        records = [_record(choice, self._scope) for choice in self._classes if _is_record(choice.cls)]
        return [record for record in records if record.keys]

    @cached_property
    def has_serialiser(self) -> bool:
        """Whether a function of the author's writes the value, and so must get it as it is."""
        return any(choice.cls is PlainSerializer for choice in self._choices)

    @cached_property
    def has_writers(self) -> bool:
        return any(choice.writer for choice in (*self._choices, *self.items._choices))

    def writer_for(self, value: Any) -> Writer | None:
        """That of the member which fits a value best. Any doubt goes to a writer, since it may be a mask."""
        best = max(self._choices, key=lambda choice: (_fit(choice, value), choice.writer is not None))
        if best.writer and best.writer.serialiser is _MASK and isinstance(value, _SECRETS):
            return None  # It masks itself.
        is_lone_item = not _fit(best, value) and self.items is not self and self.items.has_writers
        return best.writer or (self.items.writer_for(value) if is_lone_item else None)

    def _expects(self, cls: type) -> bool:
        """Whether it has a place for a mapping or an object that stands for none of its records."""
        if not self._choices or (self._maps and issubclass(cls, Mapping)):
            return True
        takes_it = (Any, None, *cls.__mro__)  # None is what a type variable without a bound gives.
        return any(it.cls in takes_it or isinstance(it.cls, Unknown) for it in self._choices)

    @cached_property
    def loose(self) -> "DeclaredType":
        """The type for a value that has no place here: any class that is named within this type or the tool's."""
        choices = _choices_within([self, self._scope.whole()])
        records = dict.fromkeys(_Choice(it.cls, it.arguments) for it in choices if _shape_of(it.cls) is Record)
        loose = DeclaredType(self._scope, lambda: [*records, _Choice(Any)])
        loose.values = loose
        return loose

    @cached_property
    def is_array(self) -> bool:
        """Whether it asks for a plain list or tuple, in which a row has no place for its labels."""
        return any(choice.cls.__module__ in _ARRAY_MODULES for choice in self._arrays)

    @cached_property
    def unknown(self) -> "DeclaredType":
        """A type that says nothing."""
        return DeclaredType(self._scope) if self._choices else self

    @cached_property
    def items(self) -> "DeclaredType":
        """The type of a list's items. A generator is often declared by its item alone."""
        if not self._arrays:
            return self
        kinds = [it.arguments if it.cls is tuple else it.arguments[:1] for it in self._arrays]
        return self._union(kind for arguments in kinds for kind in arguments if kind is not ...)

    def _positions(self, length: int) -> list["DeclaredType"]:
        """The type of each item, if it may be a tuple whose items have types of their own."""
        tuples = [_stretched(choice.arguments, length) for choice in self._arrays if choice.cls is tuple]
        fitting = [kinds for kinds in tuples if len(kinds) == length]
        others = [choice.arguments[0] for choice in self._arrays if len(choice.arguments) == 1]
        return [self._union([*kinds, *others]) for kinds in zip(*fitting, strict=True)]

    @cached_property
    def _maps(self) -> list[_Choice]:
        return [choice for choice in self._classes if _shape_of(choice.cls) is Mapping]

    @cached_property
    def keys(self) -> "DeclaredType":
        return self._union(choice.arguments[0] for choice in self._maps if len(choice.arguments) == 2)

    @cached_property
    def values(self) -> "DeclaredType":
        return self._union(choice.arguments[1] for choice in self._maps if len(choice.arguments) == 2)

    def _union(self, members: Iterable["DeclaredType"]) -> "DeclaredType":
        kinds = list(members)
        choices = [choice for kind in kinds for choice in kind._choices]
        return kinds[0] if len(kinds) == 1 else DeclaredType(self._scope, lambda: choices)

    def _has_other_class_in_model(self, cls: type) -> bool:
        """Whether a model's serialiser would take an object of this class for one of another."""
        return any(choice.in_model and choice.cls is not cls for choice in self._classes if _is_record(choice.cls))

    def _record_of(self, cls: Any) -> Record | None:
        """The nearest declared class of an object. One that names no fields leaves it to the object's own."""
        for base in cls.__mro__:
            for choice in self._classes:
                if _is_record(base) and _stands_for(choice.cls, base):
                    declared = choice._replace(cls=base) if isinstance(choice.cls, Unknown) else choice
                    record = _record(declared, self._scope)
                    config = getattr(base, "__pydantic_config__", None) or getattr(base, "model_config", {})
                    return record if record.keys and not config.get("polymorphic_serialization") else self.own(cls)
        return None

    def _own(self, cls: Any) -> Record | None:
        """The record of an object's own class, if it has fields."""
        return _record(_Choice(cls), self._scope) if _is_record(cls) else None

    def record_like(self, members: Mapping[Any, Any]) -> Record | None:
        """The declared class that a mapping, or an object of an unrelated class, stands for."""
        if not self.records:
            return None

        def likeness(record: Record) -> tuple[bool, bool, int]:
            shared = [key for key in record.keys if key in members]
            has_tags = all(record.keys[key]._admits(members[key]) for key in shared)
            return bool(shared) and has_tags, record.required.issubset(shared), len(shared)

        nearest = max(self.records, key=likeness)
        has_tags, is_whole, shared_keys = likeness(nearest)
        fits_a_map = self._maps and all(self.values.expects(type(member)) for member in members.values())
        if fits_a_map and len(members) > shared_keys and members.keys().isdisjoint(nearest.excluded):
            return None  # As for an error beside an id in `Order | dict[str, Any]`, whose other member takes it whole.
        takes_any_mapping = self._maps or any(choice.cls in (Any, object) for choice in self._classes)
        return nearest if shared_keys and (not takes_any_mapping or (has_tags and is_whole)) else None

    def is_lone_value(self, members: Mapping[Any, Any]) -> bool:
        """Whether a mapping stands for one of the records that it should hold, as its scalars give away."""
        if not self.values.records:
            return False
        scalars = {key: each for key, each in members.items() if isinstance(each, str | int | float)}
        strays = {key: each for key, each in scalars.items() if not self.values.expects(type(each))}
        return self.values.record_like(strays) is not None

    def labelled(self, value: Any) -> dict[str, Any] | None:
        """A plain tuple under the names of the NamedTuple that it stands for."""
        for record in self.records if type(value) is tuple and not self.is_array else ():
            if is_named_tuple(record.cls) and len(record.fields) == len(value):
                return dict(zip(record.fields, value, strict=True))
        return None

    def _admits(self, value: Any) -> bool:
        """Whether a value is among the tags, if this is a `Literal`."""
        if not self._choices or not isinstance(value, str | int):
            return True
        return any(choice.cls is not Literal or value in choice.arguments for choice in self._choices)


def return_type(annotation: Any, namespace: Namespace) -> DeclaredType:
    """The type of a function's whole result."""
    whole: DeclaredType = _declared(annotation, _Scope(namespace, namespace, records={}, bound={}, whole=lambda: whole))
    return whole


def is_record_class(cls: type) -> bool:
    """Whether a class is a pydantic model or a dataclass."""
    return hasattr(cls, "__pydantic_decorators__") or dataclasses.is_dataclass(cls)


def _is_record(cls: type) -> bool:
    return (is_record_class(cls) or is_typed_dict(cls) or is_named_tuple(cls)) and not is_foreign_result(cls)


def _shape_of(cls: Any) -> Any:
    """`Record`, `Mapping` or `Iterable`, whose classes may stand in for one another. None for any other."""
    if not isinstance(cls, type) or issubclass(cls, str | bytes):
        return None
    if _is_record(cls):
        return Record
    if issubclass(cls, Mapping):
        return Mapping
    return Iterable if hasattr(cls, "__iter__") or hasattr(cls, "__aiter__") else None


def _fit(choice: _Choice, value: Any) -> int:
    """3 if it lists a value, 2 if it is the value's class, 1 if the value may stand in for it, and else 0."""
    if choice.cls is Literal:
        return 3 if isinstance(value, str | int) and value in choice.arguments else 0
    if choice.cls in type(value).__mro__:
        return 2
    if shape := _shape_of(type(value)):
        return choice.cls is Any or _shape_of(choice.cls) in (shape, Record if shape is Mapping else shape)
    return choice.cls is Any or (choice.cls is float and type(value) is int)


def _choices_within(kinds: list[DeclaredType]) -> Iterator[_Choice]:
    """The members of these types, and of their type arguments and fields at any depth."""
    for kind in kinds:
        yield from kind._choices
        nested = [each for choice in kind._choices for each in choice.arguments if isinstance(each, DeclaredType)]
        nested += [field for record in kind.records for field in record.fields.values()]
        kinds += [each for each in nested if len(kinds) < _MAX_NESTED_TYPES and each not in kinds]


def _unpacked(arguments: Iterable[Any]) -> Iterator[Any]:
    """A tuple's arguments with each `*tuple[...]` opened, so that `...` follows the one that may be repeated."""
    for each in arguments:
        if is_unpack(each) or getattr(each, "__unpacked__", False) is True:
            yield from _unpacked(get_args(get_args(each)[0] if is_unpack(each) else each))
        else:
            yield each


def _stretched(arguments: tuple[Any, ...], length: int) -> tuple[Any, ...]:
    if ... not in arguments:
        return arguments
    at = arguments.index(...) - 1
    return arguments[:at] + arguments[at : at + 1] * (length - len(arguments) + 2) + arguments[at + 2 :]


def _stands_for(declared: Any, cls: type) -> bool:
    if isinstance(declared, Unknown):  # A local class, under postponed annotations.
        return declared.__name__.rpartition(".")[2] == cls.__name__
    return cls in (declared, getattr(declared, "__pydantic_generic_metadata__", {}).get("origin"))


def _declared(annotation: Any, scope: _Scope) -> DeclaredType:
    if isinstance(annotation, TypeVar) and annotation in scope.bound:
        return scope.bound[annotation]
    return DeclaredType(scope, partial(_choices_of, annotation, scope))


def _choices_of(annotation: Any, scope: _Scope) -> Iterator[_Choice]:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if isinstance(annotation, str | ForwardRef):
        yield from _choices_of(resolve_text(annotation, scope.namespace), scope)
    elif isinstance(annotation, TypeVar) and annotation in scope.bound:
        yield from scope.bound[annotation]._choices
    elif isinstance(annotation, TypeVar) or origin in UNIONS:
        for member in arguments or annotation.__constraints__ or [annotation.__bound__]:
            yield from _choices_of(member, scope)
    elif isinstance(annotation, NewType):
        yield from _choices_of(annotation.__supertype__, scope)
    elif origin is Annotated:
        serialisers = [item for item in arguments if isinstance(item, PlainSerializer | WrapSerializer)]
        inner = _declared(Any if any(type(item) is SerializeAsAny for item in arguments) else arguments[0], scope)
        if serialisers and scope.in_model:
            yield _Choice(PlainSerializer)
        elif serialisers:
            for choice in inner._choices or [_Choice(Any)]:
                yield choice._replace(writer=Writer(serialisers[-1], inner))
        else:
            yield from inner._choices
    elif origin is Literal:
        yield _Choice(Literal, arguments)
    elif origin is ItemsView and arguments:
        yield _Choice(Iterable, (_declared(GenericAlias(tuple, arguments), scope),))
    else:
        kinds = tuple(each if each is ... else _declared(each, scope) for each in _unpacked(arguments))
        yield from _named_choices(origin, kinds, scope)


def _named_choices(origin: Any, arguments: tuple[Any, ...], scope: _Scope) -> Iterator[_Choice]:
    if is_alias(origin):
        namespace = Namespace(scope.namespace.of_module(origin.__module__).module, type_parameters(origin))
        bound = dict(zip(origin.__type_params__, arguments, strict=False))
        yield from _choices_of(origin.__value__, scope._replace(namespace=namespace, bound=bound))
    elif not inspect.isclass(origin):
        yield _Choice(origin, arguments)
    elif arguments and (issubclass(origin, Awaitable) or is_foreign_result(origin)):
        yield from arguments[-1]._choices
    elif is_foreign_result(origin) and origin.__name__ == "ToolMessage":
        yield _Choice(Any)  # Its content is sent in its place.
    elif issubclass(origin, _SECRETS):
        yield _Choice(origin, writer=Writer(_MASK, DeclaredType(scope)))
    else:
        yield _Choice(origin, arguments, scope.in_model)
    if getattr(origin, "__pydantic_root_model__", False):  # A tool may return the bare root.
        root = origin.model_fields["root"]
        yield from _choices_of(annotate(root.annotation, root.metadata), scope)
    if _shape_of(origin) in (Mapping, Iterable):
        for base in vars(origin).get("__orig_bases__", ()):  # As in `class Users(list[User])`.
            bound = dict(zip(getattr(base, "__parameters__", ()), arguments, strict=False))
            yield from _choices_of(base, scope._replace(bound=bound))


def _record(choice: _Choice, outer: _Scope) -> Record:
    cls = choice.cls
    if hasattr(cls, "__pydantic_decorators__"):
        choice = choice._replace(in_model=False)
    if choice not in outer.records:
        scope = outer._replace(namespace=outer.tool_namespace.of_class(cls), in_model=choice.in_model)
        scope = scope._replace(bound=_type_arguments(cls, choice.arguments, scope))
        read = _read_pydantic_class if hasattr(cls, "__pydantic_decorators__") else _read_plain_class
        outer.records[choice] = read(cls, scope)
    return outer.records[choice]


def _type_arguments(cls: Any, arguments: tuple[DeclaredType, ...], scope: _Scope) -> dict[Any, DeclaredType]:
    bound = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        given = tuple(_declared(argument, scope._replace(bound=bound)) for argument in get_args(base))
        if inspect.isclass(origin := get_origin(base) or base):
            bound = bound | _type_arguments(origin, given, scope)
    return bound


def _read_plain_class(cls: Any, outer: _Scope) -> Record:
    # Only pydantic applies its decorators, such as `@field_serializer`, so it writes such a class as it would a model.
    is_decorated = bool(decorators_in(cls) & _WRITERS) and dataclasses.is_dataclass(cls) and not outer.in_model
    scope = outer._replace(in_model=outer.in_model or is_decorated)
    fields, required = {}, set()
    for field in (declared := declared_fields(cls, scope.tool_namespace, is_output=True)):
        try:
            field = without_qualifiers(field)
        except UnsupportedTypeError:
            field = field._replace(annotation=Any)
        if field.is_excluded and not scope.in_model:
            continue
        fields[field.name] = _declared(field.annotation, scope._replace(namespace=field.namespace))
        if not field.optional and field.default is inspect.Parameter.empty:
            required.add(field.name)
    is_open = getattr(cls, "__pydantic_config__", {}).get("extra") == "allow"
    excluded = {field.name for field in declared} - fields.keys()
    return Record(cls, fields, fields, frozenset(required), is_open, outer.in_model, (), excluded, lambda: is_decorated)


def _read_pydantic_class(cls: Any, outer: _Scope) -> Record:
    scope = outer._replace(in_model=True)
    all_infos = getattr(cls, "__pydantic_fields__", {})
    infos = {name: info for name, info in all_infos.items() if not info.exclude}
    decorators = cls.__pydantic_decorators__
    written = {name for each in decorators.field_serializers.values() for name in each.info.fields}
    fields = {}
    aliases = [each.info.alias for each in decorators.computed_fields.values() if each.info.alias]
    keys = dict.fromkeys([*decorators.computed_fields, *aliases], DeclaredType(scope))
    for name, info in infos.items():
        if decorators.model_serializers or written & {name, "*"}:
            fields[name] = DeclaredType(scope, lambda: [_Choice(PlainSerializer)])
        else:
            fields[name] = _declared(annotate(info.annotation, info.metadata), scope)
        keys |= dict.fromkeys(_keys_of(name, info), fields[name])
    required = frozenset(name for name, info in infos.items() if info.is_required() and not info.serialization_alias)
    # The keys that these send are not their fields.
    has_other_keys = bool(decorators.model_serializers) or getattr(cls, "__pydantic_root_model__", False)
    is_open = has_other_keys or getattr(cls, "model_config", {}).get("extra") == "allow"

    @cache
    def has_serialisers() -> bool:
        within = _choices_within([*fields.values()])
        return any(info.exclude_if for info in infos.values()) or any(it.cls is PlainSerializer for it in within)

    computed = tuple(decorators.computed_fields)
    excluded = {key for name, info in all_infos.items() for key in _keys_of(name, info)} - keys.keys()
    return Record(cls, fields, keys, required, is_open, outer.in_model, computed, excluded, has_serialisers)


def _keys_of(name: str, info: Any) -> list[str]:
    return [key for key in (name, info.alias, info.serialization_alias, *alias_keys(info.validation_alias)) if key]
