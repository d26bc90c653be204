"""Recognise pydantic's objects without importing it. While it is not loaded, nothing can be one of them."""

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo


def loaded(module: str, name: str, default: Any = ()) -> Any:
    """What a module has, if it is loaded. Nothing is an instance of the empty tuple that stands in for a class."""
    return getattr(sys.modules[module], "__dict__", {}).get(name, default) if module in sys.modules else default


def is_field_info(value: object) -> TypeGuard["FieldInfo"]:
    """Whether a value is what `Field(...)` returns."""
    return isinstance(value, loaded("pydantic.fields", "FieldInfo"))


def is_model_class(value: object) -> TypeGuard[type["BaseModel"]]:
    return isinstance(value, type) and loaded("pydantic.main", "BaseModel") in value.__mro__


def is_skip_marker(value: object) -> bool:
    """Whether an item of `Annotated` is the one that `SkipJsonSchema[T]` puts there."""
    return isinstance(value, loaded("pydantic.json_schema", "SkipJsonSchema"))


def is_pydantic_1(value: object) -> bool:
    """Whether a value is a model class, or a `Field(...)`, of the old API that `pydantic.v1` keeps."""
    if isinstance(value, type):
        return loaded("pydantic.v1.main", "BaseModel") in value.__mro__
    return isinstance(value, loaded("pydantic.v1.fields", "FieldInfo"))
