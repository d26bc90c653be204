"""The forms that an annotation takes: unions, aliases, postponed text, and references to a type being built."""

import types
import typing
from collections.abc import Callable, Iterable
from typing import Annotated, Any, ForwardRef, Union, get_origin

from schemagen._util.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen.annotations.names import Namespace
from schemagen.annotations.pydantic_objects import loaded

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
