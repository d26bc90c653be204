"""Dataclasses, TypedDicts and NamedTuples, as lists of fields."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Final, NamedTuple, NotRequired, Optional, Required, get_args, get_origin

from pydantic import AfterValidator, ConfigDict, Field
from pydantic.dataclasses import is_pydantic_dataclass
from typing_extensions import ReadOnly, TypedDict, is_typeddict

from schemagen.annotations.class_docs import ORIGIN_ATTRIBUTE
from schemagen.annotations.fields import NO_DEFAULT, Slot, alias_field, annotate
from schemagen.annotations.names import Namespace, own_annotations
from schemagen.annotations.values import is_named_tuple, to_json_data
from schemagen.text import merge_texts

# What pydantic reads from a dataclass field's `metadata`.
_FIELD_OPTIONS = "description title examples alias ge gt le lt multiple_of min_length max_length pattern".split()


class DeclaredField(NamedTuple):
    name: str
    annotation: Any
    namespace: Namespace
    default: Any = NO_DEFAULT
    optional: bool = False
    """Whether it may be left out although it has no default value to show."""


def is_record(cls: Any) -> bool:
    """Whether a class is one that we describe field by field. Those that bring their own validation are pydantic's."""
    if not isinstance(cls, type) or hasattr(cls, "__get_pydantic_core_schema__"):
        return False
    if dataclasses.is_dataclass(cls):
        has_validators = any(type(value).__module__.startswith("pydantic._") for value in vars(cls).values())
        return not (is_pydantic_dataclass(cls) or has_validators)
    return is_typeddict(cls) or is_named_tuple(cls)


def declared_fields(cls: Any, outer: Namespace, *, output: bool) -> Iterator[DeclaredField]:
    namespace = outer.of_class(cls)
    if is_typeddict(cls):
        for name, annotation in own_annotations(cls).items():
            yield DeclaredField(name, annotation, namespace, optional=name in cls.__optional_keys__)
        return

    annotations = {
        name: (annotation, outer.of_class(base))
        for base in reversed(cls.__mro__)
        if base is not object
        for name, annotation in own_annotations(base).items()
    }
    if is_named_tuple(cls):
        for name in cls._fields:
            annotation, seen = annotations.get(name, (Any, namespace))
            yield DeclaredField(name, annotation, seen, cls._field_defaults.get(name, NO_DEFAULT))
        return

    stored = {field.name for field in dataclasses.fields(cls)}
    for name, field in cls.__dataclass_fields__.items():
        annotation, seen = annotations.get(name, (field.type, namespace))
        if (name in stored) if output else (field.init and (name in stored or "InitVar" in str(annotation))):
            default = NO_DEFAULT if field.default is dataclasses.MISSING else field.default
            if options := {key: field.metadata[key] for key in _FIELD_OPTIONS if key in field.metadata}:
                annotation = Annotated[annotation, Field(**options)]
            yield DeclaredField(name, annotation, seen, default, field.default_factory is not dataclasses.MISSING)


def without_qualifiers(annotation: Any, resolve: Callable[[Any], Any]) -> tuple[Any, bool | None]:
    """The type under `NotRequired` and its like, and whether they say that the field is optional."""
    optional = None
    metadata: list[Any] = []
    while True:
        annotation = resolve(annotation)
        origin = get_origin(annotation)
        if isinstance(annotation, dataclasses.InitVar):
            annotation = annotation.type
        elif origin is Annotated:
            annotation, *inner = get_args(annotation)
            metadata[:0] = inner
        elif origin in (Required, NotRequired, ReadOnly, Final, ClassVar):
            optional = {Required: False, NotRequired: True}.get(origin, optional)
            (annotation,) = get_args(annotation)
        else:
            return annotate(annotation, metadata), optional


def stand_in(cls: Any, slots: Sequence[Slot], *, output: bool) -> Any:
    """An annotation that validates a JSON object into `cls`.

    pydantic reads these classes itself, but it refuses `typing.TypedDict` on Python 3.11, cannot see names that
    only type checkers import, and drops a NamedTuple's field names.
    """
    fields = {}
    for slot in slots:
        metadata = [] if output else [*alias_field(slot.name, slot.keys), *_default_field(slot)]
        metadata += [Field(description=merge_texts(slot.descriptions))] if slot.descriptions else []
        may_be_null = output and slot.default is None  # As in `note: str = None`.
        annotation = annotate(Optional[slot.annotation] if may_be_null else slot.annotation, metadata)  # noqa: UP045
        always_there = slot.required or (output and not is_typeddict(cls))
        fields[slot.name] = annotation if always_there else NotRequired[annotation]
    twin = typed_dict(cls.__name__, fields, getattr(cls, "__pydantic_config__", ConfigDict()))
    setattr(twin, ORIGIN_ATTRIBUTE, cls)

    def construct(values: dict[str, Any]) -> Any:
        for slot in slots:
            if slot.make_default and slot.name not in values:
                values[slot.name] = slot.make_default(values)
        return cls(**values)

    return twin if output else Annotated[twin, AfterValidator(construct)]


def typed_dict(name: str, fields: dict[str, Any], config: ConfigDict) -> Any:
    make: Any = TypedDict
    twin = make(name, fields)
    twin.__pydantic_config__ = config
    return twin


def _default_field(slot: Slot) -> list[Any]:
    if slot.default is NO_DEFAULT:
        return []
    try:
        return [Field(json_schema_extra={"default": to_json_data(slot.default)})]
    except ValueError:
        return []
