"""Take a parameter or field apart: its type and constraints, its descriptions, its names and its default."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

from schemagen.annotations.forms import is_doc, is_field_info, is_skip_marker
from schemagen.annotations.values import alias_keys, to_json_data

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

NO_DEFAULT = inspect.Parameter.empty
_AnnotatedType: Any = type(Annotated[int, None])
_NEEDS_BACKTRACKING = r"\(\?<?[=!]|\(\?P=|\\[1-9Z]"
_OPTIONS_OF_THE_TYPE = ("title", "examples", "json_schema_extra", "discriminator")


class FieldOptions:
    """An item of `Annotated` that pydantic takes for `Field(**options)`, and that can be made without loading it."""

    __is_annotated_types_grouped_metadata__ = True

    def __init__(self, **options: Any) -> None:
        self.options = options

    def __iter__(self) -> Iterator[object]:
        yield make_field(**self.options)


def make_field(**options: Any) -> Any:
    """Call pydantic's `Field`, loading pydantic if need be."""
    from pydantic import Field

    return Field(**options)


class Metadata(NamedTuple):
    """What `Annotated` and `Field` add to a type."""

    constraints: tuple[Any, ...] = ()
    descriptions: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    default_source: "FieldInfo | None" = None
    """The last `Field` that gives a default or a factory."""


class Slot(NamedTuple):
    """A parameter, or a field of a class."""

    name: str
    annotation: Any
    descriptions: tuple[str, ...]
    keys: tuple[str, ...]
    """The names that a call may use. The first is exported."""
    required: bool
    default: Any = NO_DEFAULT
    make_default: Callable[[dict[str, Any]], Any] | None = None
    """Where a `Field` holds the default, so that Python cannot supply it: makes it, given the other values."""

    @property
    def is_hidden(self) -> bool:
        """Whether `SkipJsonSchema` keeps it from the model, and a default lets the function do without it."""
        return not self.required and is_skipped(self.annotation)


def is_skipped(annotation: Any) -> bool:
    """Whether an annotation is `SkipJsonSchema[T]`."""
    return isinstance(annotation, _AnnotatedType) and any(map(is_skip_marker, annotation.__metadata__))


def read_slot(name: str, annotation: Any, default: Any) -> Slot:
    """Read a parameter or field. `annotation` is resolved at its top level; `default` may be a `Field(...)`."""
    items: list[Any] = []
    if isinstance(annotation, _AnnotatedType):
        annotation, *items = get_args(annotation)
    if is_field_info(default):
        items.append(default)
        default = NO_DEFAULT
    if not items:
        return Slot(name, annotation, (), (name,), default is NO_DEFAULT, default)

    metadata = read_metadata(items)
    make_default = None
    if default is NO_DEFAULT and metadata.default_source is not None:
        make_default = partial(_make_default, metadata.default_source)
        if metadata.default_source.default_factory is None:
            default = metadata.default_source.default
    return Slot(
        name=name,
        annotation=annotate(annotation, metadata.constraints),
        descriptions=metadata.descriptions,
        keys=metadata.aliases or (name,),
        required=default is NO_DEFAULT and make_default is None,
        default=default,
        make_default=make_default,
    )


def _make_default(info: "FieldInfo", given: dict[str, Any]) -> Any:
    return info.get_default(call_default_factory=True, validated_data=given)


def default_keyword(default: Any, *, tuples_as_objects: bool = True) -> dict[str, Any]:
    """The `default` of a schema. It is empty where there is no default, or one without a JSON form."""
    try:
        return {} if default is NO_DEFAULT else {"default": to_json_data(default, tuples_as_objects=tuples_as_objects)}
    except ValueError:
        return {}


def read_metadata(items: Iterable[Any]) -> Metadata:
    """Sort the items of an `Annotated` into what belongs to the type and what belongs to the field."""
    constraints: list[Any] = []
    descriptions: list[str] = []
    aliases: tuple[str, ...] = ()
    default_source = None
    for item in items:
        if is_field_info(item):
            constraints += [*item.metadata, *_options_of_the_type(item)]
            descriptions += [*_as_texts(item.description), *deprecation_text(item)]
            aliases = alias_keys(item.validation_alias or item.alias) or aliases
            if not item.is_required():
                default_source = item
        elif isinstance(item, str) or is_doc(item):
            descriptions += _as_texts(getattr(item, "documentation", item))
        else:
            constraints.append(item)
    return Metadata(
        constraints=(*constraints, *_compiled_patterns(constraints)),
        descriptions=tuple((inspect.cleandoc(text) if "\n" in text else text).strip() for text in descriptions),
        aliases=aliases,
        default_source=default_source,
    )


def _as_texts(description: object) -> list[str]:
    """A description as a list of one text, or of none. A lazy translation is text, and a mere repr is not."""
    return [] if not description or type(description).__str__ is object.__str__ else [str(description)]


def deprecation_text(info: "FieldInfo") -> list[str]:
    """The sentence for a field that is deprecated with a message."""
    return [] if isinstance(info.deprecated, bool | None) else [f"Deprecated: {info.deprecation_message}"]


def _options_of_the_type(info: "FieldInfo") -> Iterator[Any]:
    """The parts of a `Field`, other than its description, that belong to the type rather than to the field."""
    for option in _OPTIONS_OF_THE_TYPE:
        if (value := getattr(info, option)) is not None:
            yield FieldOptions(**{option: value})
    if info.deprecated:
        yield FieldOptions(json_schema_extra={"deprecated": True})


def _compiled_patterns(constraints: Iterable[Any]) -> Iterator[Any]:
    """Compile each pattern that needs backtracking, so that Python's engine takes it. pydantic's would refuse it."""
    for constraint in constraints:
        pattern = getattr(constraint, "pattern", None)
        if isinstance(pattern, str) and re.search(_NEEDS_BACKTRACKING, pattern):
            yield make_field(pattern=re.compile(pattern))


def annotate(annotation: Any, metadata: Iterable[Any]) -> Any:
    """`Annotated[annotation, *metadata]`, or the annotation itself if there is no metadata."""
    items = tuple(metadata)
    return Annotated[annotation, *items] if items else annotation


def alias_field(name: str, keys: tuple[str, ...]) -> list[Any]:
    """The metadata that makes a TypedDict's key accept `keys` in place of `name`."""
    if keys == (name,):
        return []
    from pydantic import AliasChoices

    return [make_field(validation_alias=AliasChoices(*keys))]


def texts_within(annotation: Any, metadata: Iterable[Any] = ()) -> list[str]:
    """The `Doc` and bare strings in some metadata and at any depth of its annotation, which pydantic ignores."""
    items = [item for item in metadata if isinstance(item, str) or is_doc(item)]
    texts = list(read_metadata(items).descriptions) if items else []
    if isinstance(annotation, _AnnotatedType):
        return texts + texts_within(annotation.__origin__, annotation.__metadata__)
    return texts + [text for argument in get_args(annotation) for text in texts_within(argument)]
