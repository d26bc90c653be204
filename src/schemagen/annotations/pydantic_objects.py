"""Recognise pydantic's objects without importing it. While it is not loaded, nothing can be one of them."""

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo


def _loaded_class(module: str, name: str) -> Any:
    """The class, or else an empty tuple, of which nothing is an instance."""
    return getattr(sys.modules.get(module), name, ())


def is_field_info(value: object) -> TypeGuard["FieldInfo"]:
    """Whether a value is what `Field(...)` returns."""
    return isinstance(value, _loaded_class("pydantic.fields", "FieldInfo"))


def is_model_class(value: object) -> TypeGuard[type["BaseModel"]]:
    return isinstance(value, type) and _loaded_class("pydantic.main", "BaseModel") in value.__mro__


def is_root_model(value: object) -> bool:
    return isinstance(value, _loaded_class("pydantic.root_model", "RootModel"))


def is_skip_marker(value: object) -> bool:
    """Whether an item of `Annotated` is the one that `SkipJsonSchema[T]` puts there."""
    return isinstance(value, _loaded_class("pydantic.json_schema", "SkipJsonSchema"))


def is_pydantic_1(value: object) -> bool:
    """Whether a value is a model class, or a `Field(...)`, of the old API that `pydantic.v1` keeps."""
    if isinstance(value, type):
        return _loaded_class("pydantic.v1.main", "BaseModel") in value.__mro__
    return isinstance(value, _loaded_class("pydantic.v1.fields", "FieldInfo"))
