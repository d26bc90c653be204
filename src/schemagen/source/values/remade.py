"""What a class that was made anew can be asked for, given that its validators and factories are only placeholders."""

import dataclasses
import enum
import warnings
from collections.abc import Iterator
from typing import Any, get_args

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.annotations.forms import Deferred, is_alias
from schemagen.annotations.pydantic_objects import is_field_info, is_model_class
from schemagen.source.constants import OWN_METHODS_ATTRIBUTE, Arguments, NotConstantError, bounded

OTHER_JSON_SCHEMA_ATTRIBUTE = "__schemagen_other_json_schema__"
"""`remake_class` sets it on a model whose original gives another `model_json_schema()`."""


def makes_same_instances(cls: Any) -> bool:
    """Whether a class was made anew, and calling it gives what calling the original would."""
    if not isinstance(cls, type) or SOURCE_ATTRIBUTE not in vars(cls) or hasattr(cls, OWN_METHODS_ATTRIBUTE):
        return False
    if hasattr(cls, "__pydantic_fields__"):
        return not any(map(_is_placeholder, _parts_of(cls)))
    if dataclasses.is_dataclass(cls):
        return all(field.default_factory is dataclasses.MISSING for field in dataclasses.fields(cls))
    return issubclass(cls, enum.Enum | dict | tuple)


def own_json_schema(model: Any, arguments: Arguments) -> Any:
    """What `model_json_schema()` gives for the original of a model."""
    if arguments.values():
        raise NotConstantError("passes options that are not followed")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The author hears them from the real class.
        schema = model.model_json_schema()
    for part in _parts_of(model):
        if is_model_class(part) and hasattr(part, OTHER_JSON_SCHEMA_ATTRIBUTE):
            raise NotConstantError(f"depends on how {part.__name__} writes its own schema")
    return bounded(schema)


def _is_placeholder(part: Any) -> bool:
    """Whether pydantic would run the project's code for this part of a type."""
    if isinstance(part, type):
        return hasattr(part, OWN_METHODS_ATTRIBUTE)
    if is_field_info(part) or isinstance(part, dataclasses.Field):
        return part.default_factory not in (None, dataclasses.MISSING)
    return type(part).__module__ == "pydantic.functional_validators"


def _parts_of(cls: type) -> Iterator[Any]:
    """A class, and the types, fields and metadata inside it, at every depth."""
    expanded = set()
    pending: list[Any] = [cls]
    while pending:
        part = pending.pop()
        yield part
        if is_field_info(part):
            pending += [part.annotation, *part.metadata]
        elif not (isinstance(part, type) or is_alias(part)) or get_args(part):
            pending += get_args(part)
        elif part not in expanded:
            expanded.add(part)
            pending += _members_of(part)


def _members_of(named: Any) -> list[Any]:
    if is_alias(named):
        return [named.__value__]
    if isinstance(named, Deferred):
        return [named.target()]
    if hasattr(named, "__pydantic_fields__"):
        return list(named.__pydantic_fields__.values())
    if dataclasses.is_dataclass(named):
        return [part for field in dataclasses.fields(named) for part in (field, field.type)]
    return list(getattr(named, "__annotations__", {}).values())
