"""Take a parameter or field apart: its type and constraints, its descriptions, its names and its default."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from pydantic import AliasChoices, Field
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined
from typing_extensions import Doc

from schemagen.annotations.values import alias_keys

NO_DEFAULT = inspect.Parameter.empty
_NEEDS_BACKTRACKING = re.compile(r"\(\?<?[=!]|\(\?P=|\\[1-9Z]")


class Metadata(NamedTuple):
    """What `Annotated` and `Field` add to a type."""

    constraints: tuple[Any, ...] = ()
    descriptions: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    default_source: FieldInfo | None = None


class Slot(NamedTuple):
    """A parameter, or a field of a class."""

    name: str
    annotation: Any
    descriptions: tuple[str, ...]
    keys: tuple[str, ...]
    required: bool
    default: Any = NO_DEFAULT
    make_default: Callable[[dict[str, Any]], Any] | None = None


def read_metadata(items: Iterable[Any]) -> Metadata:
    constraints: list[Any] = []
    descriptions: list[str] = []
    aliases: tuple[str, ...] = ()
    default_source = None
    for item in items:
        if isinstance(item, FieldInfo):
            constraints += [*item.metadata, *_schema_keywords(item)]
            descriptions += _as_texts(item.description)
            descriptions += deprecation_text(item)
            aliases = alias_keys(item.validation_alias or item.alias) or aliases
            if item.default is not PydanticUndefined or item.default_factory:
                default_source = item
        elif isinstance(item, str | Doc):
            descriptions += _as_texts(item if isinstance(item, str) else item.documentation)
        else:
            constraints.append(item)
    constraints += [Field(pattern=re.compile(pattern)) for pattern in _backtracking_patterns(constraints)]
    cleaned = tuple(inspect.cleandoc(text).strip() if "\n" in text else text.strip() for text in descriptions)
    return Metadata(tuple(constraints), cleaned, aliases, default_source)


def _as_texts(description: object) -> list[str]:
    """A lazy translation stands for text. The repr of any other object describes nothing."""
    return [str(description)] if description and type(description).__str__ is not object.__str__ else []


def deprecation_text(info: FieldInfo) -> list[str]:
    return [] if isinstance(info.deprecated, bool | None) else [f"Deprecated: {info.deprecation_message}"]


def _schema_keywords(info: FieldInfo) -> list[Any]:
    """The parts of a `Field`, other than its description, that belong to the type rather than to the field."""
    given = {name: getattr(info, name) for name in ("title", "examples", "json_schema_extra", "discriminator")}
    parts = [Field(**{name: value}) for name, value in given.items() if value is not None]
    return [*parts, Field(json_schema_extra={"deprecated": True})] if info.deprecated else parts


def _backtracking_patterns(constraints: Iterable[Any]) -> list[str]:
    # pydantic's default engine refuses these; a compiled pattern makes it use Python's.
    patterns = (getattr(constraint, "pattern", None) for constraint in constraints)
    return [pattern for pattern in patterns if isinstance(pattern, str) and _NEEDS_BACKTRACKING.search(pattern)]


def read_slot(name: str, annotation: Any, default: Any) -> Slot:
    """`annotation` is resolved at its top level; `default` may be a `Field(...)`."""
    extras: list[Any] = []
    if get_origin(annotation) is Annotated:
        annotation, *extras = get_args(annotation)
    if isinstance(default, FieldInfo):
        extras.append(default)
        default = NO_DEFAULT
    if not extras:
        return Slot(name, annotation, (), (name,), default is NO_DEFAULT, default)

    metadata = read_metadata(extras)
    make_default = None
    if default is NO_DEFAULT and (source := metadata.default_source):
        default = NO_DEFAULT if source.default is PydanticUndefined else source.default

        def make_default(given: dict[str, Any]) -> Any:
            return source.get_default(call_default_factory=True, validated_data=given)

    required = default is NO_DEFAULT and make_default is None
    annotation = annotate(annotation, metadata.constraints)
    return Slot(name, annotation, metadata.descriptions, metadata.aliases or (name,), required, default, make_default)


def annotate(annotation: Any, metadata: Iterable[Any]) -> Any:
    items = tuple(metadata)
    return Annotated[annotation, *items] if items else annotation


def alias_field(name: str, keys: tuple[str, ...]) -> list[Any]:
    """The metadata that makes a TypedDict's key accept `keys` in place of `name`."""
    return [] if keys == (name,) else [Field(validation_alias=AliasChoices(*keys))]


def texts_within(annotation: Any) -> list[str]:
    """The `Doc` and bare strings at any depth of an annotation, which pydantic ignores."""
    arguments = get_args(annotation)
    if get_origin(annotation) is Annotated:
        own = read_metadata(item for item in arguments[1:] if isinstance(item, str | Doc)).descriptions
        return [*own, *texts_within(arguments[0])]
    return [text for argument in arguments for text in texts_within(argument)]
