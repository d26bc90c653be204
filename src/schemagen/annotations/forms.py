"""The forms that an annotation takes, pydantic's objects among them. A package that is not loaded has made none."""

import sys
import types
import typing
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, ForwardRef, TypeGuard, Union, get_origin

from schemagen._util.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen.annotations.names import Namespace

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo

PLAIN_TYPES = frozenset({str, int, float, bool, type(None)})
UNIONS = (Union, types.UnionType)
_EXTENSIONS = "typing_extensions"  # It is slow to import. Until it is loaded, no annotation uses it.


class UnsupportedTypeError(Exception):
    """A type has no JSON form. The message completes "parameter x ..."."""


TOO_DEEP = f"has a type nested more than {MAX_TYPE_DEPTH} levels deep"
TOO_LARGE = f"has a type of more than {MAX_SCHEMA_NODES:,} parts"
PYDANTIC_1 = "uses pydantic 1 (import BaseModel and Field from pydantic, not from pydantic.v1)"


class Deferred(type):
    """Refers to a type that is still being built, which is how a type comes to contain itself."""

    target: Callable[[], Any]

    def __get_pydantic_core_schema__(cls, _source: object, handler: Any) -> Any:
        return handler.generate_schema(cls.target())


def deferred(name: str, target: Callable[[], Any]) -> Deferred:
    """A class that stands for what `target` will return, also to pydantic."""
    return Deferred(name, (), {"target": staticmethod(target)})


def is_alias(annotation: Any) -> bool:
    """Whether an annotation is an alias made by a `type` statement or by `TypeAliasType`, without type arguments."""
    alias_classes = (loaded("typing", "TypeAliasType"), loaded(_EXTENSIONS, "TypeAliasType"))
    return isinstance(annotation, alias_classes) and not isinstance(annotation, types.GenericAlias)


def is_doc(item: Any) -> bool:
    return isinstance(item, loaded(_EXTENSIONS, "Doc"))


def is_typed_dict(cls: Any) -> bool:
    return bool(loaded(_EXTENSIONS, "is_typeddict", typing.is_typeddict)(cls))


def is_unpack(annotation: Any) -> bool:
    return get_origin(annotation) in (typing.Unpack, loaded(_EXTENSIONS, "Unpack"))


def union_of(members: Iterable[Any]) -> Any:
    return Union[tuple(members)]  # noqa: UP007


def resolve_text(annotation: Any, namespace: Namespace) -> Any:
    """The object that a postponed annotation names. Anything else is returned as it is."""
    for _ in range(MAX_TYPE_DEPTH):
        if isinstance(annotation, ForwardRef):
            module = getattr(annotation, "__forward_module__", None)
            if module and module != namespace.module_name:
                namespace = namespace.of_module(module)
            annotation = annotation.__forward_arg__
        if not isinstance(annotation, str):
            return annotation
        try:
            annotation = namespace.evaluate(annotation)
        except Exception as error:
            raise UnsupportedTypeError(f"has an annotation that fails with {type(error).__name__}: {error}") from None
    raise UnsupportedTypeError("has a type alias that only names itself")


def expand_alias(annotation: Any, namespace: Namespace) -> Any:
    """The annotation with its outermost layer resolved, so that a default or a marker inside an alias is seen."""
    annotation = resolve_text(annotation, namespace)
    for _ in range(MAX_TYPE_DEPTH):
        if not is_alias(annotation) or get_origin(annotation.__value__) is not Annotated:
            break
        annotation = annotation.__value__
    return annotation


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
