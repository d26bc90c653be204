"""Rewrite an annotation into the form whose pydantic schema and validation keep our promises."""

import collections.abc
import functools
import operator
import types
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ForwardRef, Literal, NewType, TypeVar, Union, get_args, get_origin

import typing_extensions
from pydantic import Field, GetCoreSchemaHandler
from typing_extensions import TypeAliasType

from schemagen.annotations.fields import Slot, annotate, read_metadata, read_slot
from schemagen.annotations.names import Namespace, Unknown, type_parameters
from schemagen.annotations.records import declared_fields, is_record, stand_in, without_qualifiers
from schemagen.annotations.values import is_named_tuple
from schemagen.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen.text import merge_texts

PLAIN_TYPES = frozenset({str, int, float, bool, type(None), Any})
UNIONS = (Union, types.UnionType)
_ALIAS_CLASSES = (TypeAliasType, getattr(typing, "TypeAliasType", TypeAliasType))
_READ_AS_LIST = (collections.abc.Iterable, collections.abc.Collection)
_CONTAINERS = (list, dict, *UNIONS)
_NEVER_DATA = (collections.abc.Callable, type)

TypeArguments = Mapping[Any, Any]


class UnsupportedTypeError(Exception):
    """A type has no JSON form. The message completes "parameter x ..."."""


class Deferred(type):
    """Refers to a type that is still being built, which is how a type comes to contain itself."""

    target: Callable[[], Any]


def deferred(name: str, target: Callable[[], Any]) -> Deferred:
    def core_schema(_source: object, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(target())

    members = {"target": staticmethod(target), "__get_pydantic_core_schema__": staticmethod(core_schema)}
    return Deferred(name, (), members)


def is_alias(annotation: Any) -> bool:
    return isinstance(annotation, _ALIAS_CLASSES) and not isinstance(annotation, types.GenericAlias)


def union_of(members: collections.abc.Iterable[Any]) -> Any:
    return Union[tuple(members)]  # noqa: UP007


def resolve_text(annotation: Any, namespace: Namespace) -> Any:
    """The object that a postponed annotation names. Anything else is returned as it is."""
    for _ in range(MAX_TYPE_DEPTH):
        if isinstance(annotation, ForwardRef):
            if module := getattr(annotation, "__forward_module__", None):
                namespace = namespace if module == namespace.module.get("__name__") else namespace.of_module(module)
            annotation = annotation.__forward_arg__
        if not isinstance(annotation, str):
            return annotation
        try:
            annotation = namespace.evaluate(annotation)
        except Exception as error:
            raise UnsupportedTypeError(f"has an annotation that fails with {type(error).__name__}: {error}") from None
    raise UnsupportedTypeError("has a type alias that only names itself")


class Normaliser:
    """Rewrites the annotations of one tool. `unknown` collects the names that could not be resolved."""

    def __init__(self, *, output: bool = False) -> None:
        self.output = output
        self.unknown: list[str] = []
        self._finished: dict[Any, tuple[Any, list[str]]] = {}
        self._unfinished: dict[Any, bool] = {}
        self._depth = 0
        self._nodes = 0

    def slot(self, name: str, annotation: Any, default: Any, namespace: Namespace) -> Slot:
        """Read a parameter. Raises `UnsupportedTypeError`."""
        self._depth = self._nodes = 0
        self._unfinished.clear()
        return self._slot(name, annotation, default, namespace, {})

    def slots_of(self, record: Any, namespace: Namespace) -> list[Slot]:
        """Read the fields of a dataclass, TypedDict or NamedTuple."""
        cls = get_origin(record) or record
        arguments = [self._visit(argument, namespace, {}) for argument in get_args(record)]
        return self._fields(cls, arguments, namespace)

    def _slot(self, name: str, annotation: Any, default: Any, namespace: Namespace, bound: TypeArguments) -> Slot:
        if isinstance(default, Unknown):
            default = None
        try:
            slot = read_slot(name, annotation, default)
        except (TypeError, AttributeError):  # `typing` refuses to add a Field's constraints to it.
            raise UnsupportedTypeError("has an annotation that is not a type") from None
        rewritten = self._visit(slot.annotation, namespace, bound)
        return slot if rewritten is slot.annotation else slot._replace(annotation=rewritten)

    def _visit(self, annotation: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        self._nodes += 1
        if type(annotation) is type and annotation in PLAIN_TYPES:
            return annotation
        self._depth += 1
        if self._depth > MAX_TYPE_DEPTH:
            raise UnsupportedTypeError(f"has a type nested more than {MAX_TYPE_DEPTH} levels deep")
        if self._nodes > MAX_SCHEMA_NODES:
            raise UnsupportedTypeError(f"has a type of more than {MAX_SCHEMA_NODES:,} parts")
        origin = get_origin(annotation)
        if origin is None:
            result = self._visit_name(annotation, namespace, bound)
        else:
            result = self._visit_generic(annotation, origin, namespace, bound)
        self._depth -= 1
        return result

    def _visit_name(self, annotation: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        if isinstance(annotation, Unknown):
            self.unknown.append(annotation.__name__)
            return Any
        if isinstance(annotation, str | ForwardRef | Deferred):
            return self._visit_reference(annotation, namespace, bound)
        if isinstance(annotation, TypeVar):
            if annotation in bound:
                return bound[annotation]
            choices = annotation.__constraints__ or (annotation.__bound__ or Any,)
            return union_of(self._visit(choice, namespace, bound) for choice in choices)
        if isinstance(annotation, NewType):
            return self._visit(annotation.__supertype__, namespace, bound)
        if annotation is typing_extensions.LiteralString:
            return str
        if annotation is type or not (annotation is None or hasattr(annotation, "__module__")):
            what = (
                "is a class, which has no JSON form" if annotation is type else "has an annotation that is not a type"
            )
            raise UnsupportedTypeError(what)
        if is_alias(annotation) or is_record(annotation):
            return self._visit_definition(annotation, [], namespace)
        return list if annotation in _READ_AS_LIST else type(None) if annotation is None else annotation

    def _visit_reference(self, reference: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        if isinstance(reference, Deferred):
            name, target = reference.__name__, reference.target()
        else:
            name, target = getattr(reference, "__forward_arg__", reference), resolve_text(reference, namespace)
        if get_origin(target) is None or bound:
            return self._visit(target, namespace, bound)
        key = (name, id(target)) if isinstance(reference, Deferred) else (name, id(namespace.module))
        return self._once(key, name, lambda: self._visit(target, namespace, bound), is_class=False)

    def _visit_generic(self, annotation: Any, origin: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        given = get_args(annotation)
        if origin is Literal:
            return annotation
        if origin in _NEVER_DATA:
            raise UnsupportedTypeError(f"is a {'class' if origin is type else 'callable'}, which has no JSON form")
        if origin is Annotated:
            self.unknown += [item.__name__ for item in given[1:] if isinstance(item, Unknown)]
            metadata = read_metadata(item for item in given[1:] if not isinstance(item, Unknown))
            described = [Field(description=merge_texts(metadata.descriptions))] if metadata.descriptions else []
            inner = self._visit(given[0], namespace, bound)
            unchanged = inner is given[0] and _same(metadata.constraints, given[1:])
            return annotation if unchanged else annotate(inner, [*metadata.constraints, *described])

        arguments = [item if item is ... else self._visit(item, namespace, bound) for item in given]
        if origin not in _CONTAINERS and (is_alias(origin) or is_record(origin)):
            return self._visit_definition(origin, arguments, namespace)
        if origin in _READ_AS_LIST:
            return types.GenericAlias(list, tuple(arguments or [Any]))
        return annotation if _same(arguments, given) else _subscripted(origin, arguments)

    def _visit_definition(self, definition: Any, arguments: list[Any], namespace: Namespace) -> Any:
        """A record class or a `type` alias, given its type arguments."""

        def build() -> Any:
            if is_alias(definition):
                own = Namespace(namespace.of_module(definition.__module__).module, type_parameters(definition))
                bound = dict(zip(definition.__type_params__, arguments, strict=False))
                return self._visit(definition.__value__, own, bound)
            slots = self._fields(definition, arguments, namespace)
            if self.output and is_named_tuple(definition):  # It is serialised as an array.
                items = (annotate(slot.annotation, [Field(description=slot.name)]) for slot in slots)
                return types.GenericAlias(tuple, tuple(items))
            return stand_in(definition, slots, output=self.output)

        is_class = not (is_alias(definition) or (self.output and is_named_tuple(definition)))
        return self._once((definition, *map(id, arguments)), definition.__name__, build, is_class=is_class)

    def _fields(self, cls: Any, arguments: list[Any], namespace: Namespace) -> list[Slot]:
        bound = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
        for base in vars(cls).get("__orig_bases__", ()):
            inherited = zip(getattr(get_origin(base), "__parameters__", ()), get_args(base), strict=False)
            bound |= {variable: self._visit(argument, namespace, bound) for variable, argument in inherited}
        slots = []
        for field in declared_fields(cls, namespace, output=self.output):
            resolve = functools.partial(resolve_text, namespace=field.namespace)
            annotation, optional = without_qualifiers(field.annotation, resolve)
            slot = self._slot(field.name, annotation, field.default, field.namespace, bound)
            is_optional = field.optional if optional is None else optional
            slots.append(slot._replace(required=False) if is_optional else slot)
        return slots

    def _once(self, key: Any, name: str, build: Callable[[], Any], *, is_class: bool) -> Any:
        """Build a named type once, and let it refer to itself."""
        if key in self._unfinished:
            self._unfinished[key] = True
            return deferred(name, lambda: self._finished[key][0])
        if key in self._finished:
            result, unknown = self._finished[key]
            self.unknown += unknown[:1]
            return result
        self._unfinished[key] = False
        known = len(self.unknown)
        result = build()
        is_recursive = self._unfinished.pop(key)
        if not is_class:
            if not is_recursive:
                return result  # Not remembered, so that each use counts towards the limit on size.
            if any(isinstance(member, Deferred) for member in _union_members(result)):
                raise UnsupportedTypeError(f"has the type alias {name}, which is defined as itself")
            result = TypeAliasType(name, result)  # type: ignore[misc]
        self._finished[key] = result, self.unknown[known:]
        return result


def _subscripted(origin: Any, arguments: list[Any]) -> Any:
    try:
        return union_of(arguments) if origin in UNIONS else origin[tuple(arguments)]
    except TypeError as error:
        raise UnsupportedTypeError(f"has an annotation that is not a valid type: {error}") from None


def _same(new: collections.abc.Sequence[Any], old: collections.abc.Sequence[Any]) -> bool:
    return len(new) == len(old) and all(map(operator.is_, new, old))


def _union_members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in UNIONS else (annotation,)


def expand_alias(annotation: Any, namespace: Namespace) -> Any:
    """The annotation with its outermost layer resolved, so that a default or a marker inside an alias is seen."""
    annotation = resolve_text(annotation, namespace)
    for _ in range(MAX_TYPE_DEPTH):
        if not (is_alias(annotation) and get_origin(annotation.__value__) is Annotated):
            break
        annotation = annotation.__value__
    return annotation
