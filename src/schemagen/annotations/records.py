"""Dataclasses, TypedDicts and NamedTuples, as lists of fields."""

import dataclasses
from typing import Annotated, Any, ClassVar, Final, NamedTuple, NotRequired, Required, get_args, get_origin

from schemagen.annotations.fields import NO_DEFAULT, annotate, make_field
from schemagen.annotations.forms import is_field_info, is_typed_dict, resolve_text
from schemagen.annotations.names import Namespace, own_annotations
from schemagen.annotations.values import is_named_tuple

# What pydantic reads from a dataclass field's `metadata`.
_FIELD_OPTIONS = "description title examples alias ge gt le lt multiple_of min_length max_length pattern".split()


class DeclaredField(NamedTuple):
    name: str
    annotation: Any
    namespace: Namespace
    default: Any = NO_DEFAULT
    optional: bool = False
    """Whether it may be left out although it has no default value to show."""

    @property
    def is_excluded(self) -> bool:
        """Whether `Field(exclude=True)` keeps it out of results. Its qualifiers must have been taken off."""
        items = (self.default, *getattr(self.annotation, "__metadata__", ()))
        return any(is_field_info(item) and item.exclude for item in items)


def is_record(cls: Any) -> bool:
    """Whether a class is one that we describe field by field. Those that bring their own validation are pydantic's."""
    if not isinstance(cls, type) or hasattr(cls, "__get_pydantic_core_schema__"):
        return False
    if dataclasses.is_dataclass(cls):
        return not (hasattr(cls, "__pydantic_decorators__") or decorators_in(cls))
    return is_typed_dict(cls) or is_named_tuple(cls)


def decorators_in(cls: type) -> set[str]:
    """The kinds of pydantic's decorators in a plain class, such as "FieldSerializer". They have no public class."""
    members = [member for base in cls.__mro__ for member in vars(base).values()]
    decorated = [member for member in members if type(member).__name__ == "PydanticDescriptorProxy"]
    return {type(member.decorator_info).__name__.removesuffix("Info").removesuffix("Decorator") for member in decorated}


def declared_fields(cls: Any, outer: Namespace, *, is_output: bool) -> list[DeclaredField]:
    """The fields that a record is made from or, with `is_output`, those that it holds."""
    if is_typed_dict(cls):
        namespace = outer.of_class(cls)
        written = own_annotations(cls).items()
        return [DeclaredField(name, each, namespace, optional=name in cls.__optional_keys__) for name, each in written]
    annotated: dict[str, DeclaredField] = {}
    for base in reversed(cls.__mro__[:-1]):  # Each annotation sees the names of the class that wrote it.
        namespace = outer.of_class(base)
        annotated |= {name: DeclaredField(name, each, namespace) for name, each in own_annotations(base).items()}
    if is_named_tuple(cls):
        fields = [annotated.get(name) or DeclaredField(name, Any, outer) for name in cls._fields]
        return [field._replace(default=cls._field_defaults.get(field.name, NO_DEFAULT)) for field in fields]
    stored = {field.name for field in dataclasses.fields(cls)}
    fields = []
    for name, field in cls.__dataclass_fields__.items():
        declared = annotated.get(name) or DeclaredField(name, field.type, outer.of_class(cls))
        is_passed = field.init and (name in stored or "InitVar" in str(declared.annotation))
        if name in stored if is_output else is_passed:
            fields.append(_with_field_options(declared, field))
    return fields


def _with_field_options(declared: DeclaredField, field: "dataclasses.Field[Any]") -> DeclaredField:
    """Add what `dataclasses.field(...)` says of a field."""
    options = {key: field.metadata[key] for key in _FIELD_OPTIONS if key in field.metadata}
    return declared._replace(
        annotation=annotate(declared.annotation, [make_field(**options)] if options else []),
        default=NO_DEFAULT if field.default is dataclasses.MISSING else field.default,
        optional=field.default_factory is not dataclasses.MISSING,
    )


def without_qualifiers(field: DeclaredField) -> DeclaredField:
    """The field with the type that stands under `NotRequired` and its like, and optional if they say so."""
    from typing_extensions import ReadOnly

    annotation = field.annotation
    optional = field.optional
    metadata: list[Any] = []
    while True:
        annotation = resolve_text(annotation, field.namespace)
        origin = get_origin(annotation)
        if origin in (Required, NotRequired):
            optional = origin is NotRequired
        if isinstance(annotation, dataclasses.InitVar):
            annotation = annotation.type
        elif origin is Annotated:
            annotation, *inner_metadata = get_args(annotation)
            metadata = [*inner_metadata, *metadata]
        elif origin in (Required, NotRequired, ReadOnly, Final, ClassVar):
            (annotation,) = get_args(annotation)
        else:
            return field._replace(annotation=annotate(annotation, metadata), optional=optional)


def typed_dict(name: str, fields: dict[str, Any], config: Any) -> Any:
    """A new TypedDict that pydantic validates with this `ConfigDict`."""
    from typing_extensions import TypedDict

    make: Any = TypedDict
    cls = make(name, fields)
    cls.__pydantic_config__ = config
    return cls
