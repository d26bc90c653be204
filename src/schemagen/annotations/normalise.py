"""Rewrite an annotation into the form whose schema and validation lose nothing that the author wrote."""

import collections.abc
import dataclasses
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, ForwardRef, Literal, LiteralString, NewType, TypeVar, get_args, get_origin

from schemagen._util.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen._util.text import merge_texts
from schemagen.annotations import forms
from schemagen.annotations.fields import FieldOptions, Slot, annotate, read_metadata, read_slot
from schemagen.annotations.forms import is_model_class, is_pydantic_1
from schemagen.annotations.names import Namespace, Unknown, type_parameters
from schemagen.annotations.records import declared_fields, is_record, without_qualifiers
from schemagen.annotations.table import table_schema

_READ_AS: dict[Any, Any] = {collections.abc.Iterable: list, collections.abc.Collection: list, LiteralString: str}
"""The forms that are read as another type, with the same type arguments. The function receives that type."""
_NO_DATA = {type: "a class", collections.abc.Callable: "a callable"}
_CONTAINERS = (list, dict, *forms.UNIONS)

TypeArguments = Mapping[Any, Any]
"""What each type variable stands for."""


@dataclasses.dataclass(eq=False)
class _NamedType:
    """A class or alias that has been met. It is rewritten once, and may refer to itself."""

    identity: Any
    """What tells it from others of its name, such as its type arguments. It need not be hashable."""
    is_recursive: bool = False
    rewritten: Any = None
    """None while that is under way."""
    unknown: Sequence[str] = ()


class Normaliser:
    """Rewrites the annotations of one tool. `unknown` collects the names that could not be resolved.

    Text and aliases are resolved, type variables are filled in, and a dataclass, TypedDict or NamedTuple gets a
    stand-in. With `is_output`, the types are those of a result.
    """

    def __init__(self, *, is_output: bool = False) -> None:
        self._is_output = is_output
        self.unknown: list[str] = []
        self._named: dict[str, list[_NamedType]] = {}
        self._depth = self._nodes = 0

    def slot(self, name: str, annotation: Any, default: Any, namespace: Namespace) -> Slot:
        """Read a parameter. Raises `UnsupportedTypeError`."""
        self._depth = self._nodes = 0
        return self._slot(name, annotation, default, namespace, {})

    def slots_of(self, record: Any, namespace: Namespace) -> list[Slot]:
        """Read the fields of a dataclass, TypedDict or NamedTuple."""
        self._depth = 0
        arguments = [self._visit(argument, namespace, {}) for argument in get_args(record)]
        return self._fields(get_origin(record) or record, arguments, namespace)

    def _slot(self, name: str, annotation: Any, default: Any, namespace: Namespace, bound: TypeArguments) -> Slot:
        if is_pydantic_1(default):
            raise forms.UnsupportedTypeError(forms.PYDANTIC_1)
        try:
            slot = read_slot(name, annotation, None if isinstance(default, Unknown) else default)
        except (TypeError, AttributeError):  # `typing` refuses to add a Field's constraints to it.
            raise forms.UnsupportedTypeError("has an annotation that is not a type") from None
        if slot.is_hidden:
            return slot  # The model never sends it, so its type need not have a JSON form.
        rewritten = self._visit(slot.annotation, namespace, bound)
        return slot if rewritten is slot.annotation else slot._replace(annotation=rewritten)

    def _visit(self, annotation: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        self._nodes += 1
        if type(annotation) is type and annotation in forms.PLAIN_TYPES:
            return annotation
        self._depth += 1
        if self._depth > MAX_TYPE_DEPTH:
            raise forms.UnsupportedTypeError(forms.TOO_DEEP)
        if self._nodes > MAX_SCHEMA_NODES:
            raise forms.UnsupportedTypeError(forms.TOO_LARGE)
        origin = get_origin(annotation)
        if origin is None:
            rewritten = self._visit_name(annotation, namespace, bound)
        elif origin is Annotated:
            rewritten = self._visit_annotated(annotation, namespace, bound)
        else:
            rewritten = self._visit_generic(annotation, origin, namespace, bound)
        self._depth -= 1
        return rewritten

    def _visit_name(self, annotation: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        if annotation is None:
            return type(None)
        if isinstance(annotation, Unknown):
            self.unknown.append(annotation.__name__)
            return Any
        if isinstance(annotation, str | ForwardRef | forms.Deferred):
            return self._visit_reference(annotation, namespace, bound)
        if isinstance(annotation, TypeVar):
            return self._visit_variable(annotation, namespace, bound)
        if isinstance(annotation, NewType):
            return self._visit(annotation.__supertype__, namespace, bound)
        if not hasattr(annotation, "__module__") or not isinstance(annotation, Hashable):
            raise forms.UnsupportedTypeError("has an annotation that is not a type")
        if forms.is_alias(annotation) or is_record(annotation):
            return self._visit_definition(annotation, [], namespace)
        if annotation is type:
            raise forms.UnsupportedTypeError("is a class, which has no JSON form")
        return _READ_AS.get(annotation, annotation)

    def _visit_variable(self, variable: TypeVar, namespace: Namespace, bound: TypeArguments) -> Any:
        if variable in bound:
            return bound[variable]
        choices = variable.__constraints__ or (variable.__bound__ or Any,)
        return forms.union_of(self._visit(choice, namespace, bound) for choice in choices)

    def _visit_reference(self, reference: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        if isinstance(reference, forms.Deferred):
            name = reference.__name__
            identity = target = reference.target()
        else:
            name = getattr(reference, "__forward_arg__", reference)
            target = forms.resolve_text(reference, namespace)
            identity = namespace.module_name
        if get_origin(target) is None or bound:
            return self._visit(target, namespace, bound)
        return self._once(name, identity, lambda: self._visit(target, namespace, bound), is_class=False)

    def _visit_annotated(self, annotation: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        given, *items = get_args(annotation)
        self.unknown += [item.__name__ for item in items if isinstance(item, Unknown)]
        metadata = read_metadata(item for item in items if not isinstance(item, Unknown))
        inner = self._visit(given, namespace, bound)
        if inner is given and _are_same(metadata.constraints, items):
            return annotation
        constraints = list(metadata.constraints)
        if metadata.descriptions:
            constraints.append(FieldOptions(description=merge_texts(metadata.descriptions)))
        return annotate(inner, constraints)

    def _visit_generic(self, annotation: Any, origin: Any, namespace: Namespace, bound: TypeArguments) -> Any:
        if origin is Literal:
            return annotation
        if origin in _NO_DATA:
            raise forms.UnsupportedTypeError(f"is {_NO_DATA[origin]}, which has no JSON form")
        given = get_args(annotation)
        if origin in forms.UNIONS and not self._is_output and given[1:] != (type(None),):
            arguments = self._visit_branches(given, namespace, bound)
        else:
            arguments = [each if each is ... else self._visit(each, namespace, bound) for each in given]
        if origin in _READ_AS:
            return _subscripted(_READ_AS[origin], arguments) if arguments else _READ_AS[origin]
        if origin not in _CONTAINERS and (forms.is_alias(origin) or is_record(origin)):
            return self._visit_definition(origin, arguments, namespace)
        return annotation if _are_same(arguments, given) else _subscripted(origin, arguments)

    def _visit_branches(self, branches: Sequence[Any], namespace: Namespace, bound: TypeArguments) -> list[Any]:
        """A parameter's union loses the branches that only Python code could pass, unless just None would be left."""
        data = [each for each in branches if (get_origin(each) or each) not in tuple(_NO_DATA)]
        visited = [self._visit(branch, namespace, bound) for branch in (data if _has_value(data) else branches)]
        if len(visited) == 1 or visited[1:] == [type(None)]:
            return visited
        sendable = [branch for branch in visited if not _is_opaque(branch)]
        return sendable if _has_value(sendable) else visited

    def _visit_definition(self, definition: Any, arguments: list[Any], namespace: Namespace) -> Any:
        """Rewrite a record class or a `type` alias, given its type arguments."""
        is_class = not forms.is_alias(definition)
        rewrite = partial(self._rewrite_record if is_class else self._rewrite_alias, definition, arguments, namespace)
        return self._once(definition.__name__, [definition, *arguments], rewrite, is_class=is_class)

    def _rewrite_alias(self, definition: Any, arguments: list[Any], namespace: Namespace) -> Any:
        own_namespace = Namespace(namespace.of_module(definition.__module__).module, type_parameters(definition))
        bound = dict(zip(definition.__type_params__, arguments, strict=False))
        return self._visit(definition.__value__, own_namespace, bound)

    def _rewrite_record(self, definition: Any, arguments: list[Any], namespace: Namespace) -> Any:
        from schemagen.annotations.stand_ins import input_stand_in, output_stand_in

        slots = self._fields(definition, arguments, namespace)
        return output_stand_in(definition, slots) if self._is_output else input_stand_in(definition, slots)

    def _fields(self, cls: Any, arguments: list[Any], namespace: Namespace) -> list[Slot]:
        bound = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
        for base in vars(cls).get("__orig_bases__", ()):
            inherited = zip(getattr(get_origin(base), "__parameters__", ()), get_args(base), strict=False)
            bound |= {variable: self._visit(argument, namespace, bound) for variable, argument in inherited}
        slots = []
        for declared in declared_fields(cls, namespace, is_output=self._is_output):
            field = without_qualifiers(declared)
            if self._is_output and field.is_excluded:
                continue
            slot = self._slot(field.name, field.annotation, field.default, field.namespace, bound)
            slots.append(slot._replace(required=False) if field.optional else slot)
        return slots

    def _once(self, name: str, identity: Any, rewrite: Callable[[], Any], *, is_class: bool) -> Any:
        """Rewrite a named type, unless that has been done or is under way."""
        namesakes = self._named.setdefault(name, [])
        for named in namesakes:
            if named.identity is identity or named.identity == identity:
                return self._reuse(name, named)

        named = _NamedType(identity)
        namesakes.append(named)
        already_unknown = len(self.unknown)
        try:
            rewritten = rewrite()
            if not is_class and not named.is_recursive:
                return rewritten  # It is forgotten, so that each use counts towards the limit on size.
            named.rewritten = rewritten if is_class else _recursive_alias(name, rewritten)
        finally:
            if named.rewritten is None:
                namesakes.remove(named)
        named.unknown = self.unknown[already_unknown:]
        return named.rewritten

    def _reuse(self, name: str, named: _NamedType) -> Any:
        if named.rewritten is not None:
            self.unknown += named.unknown[:1]
            return named.rewritten
        named.is_recursive = True
        return forms.deferred(name, lambda: named.rewritten)


def _has_value(branches: Sequence[Any]) -> bool:
    return any(branch is not type(None) for branch in branches)


def _is_opaque(annotation: Any) -> bool:
    """Whether a rewritten type is no data at all. A record or a model with such a field is data, and is reported."""
    cls = get_origin(annotation) or annotation
    if cls is Annotated or cls in forms.UNIONS or not isinstance(cls, type) or table_schema(annotation) is not None:
        return False
    from schemagen.annotations.generator import is_unknown_to_pydantic

    is_data = (
        isinstance(cls, forms.Deferred) or dataclasses.is_dataclass(cls) or is_model_class(cls) or is_pydantic_1(cls)
    )
    return not is_data and (is_unknown_to_pydantic(cls) or any(map(_is_opaque, get_args(annotation))))


def _recursive_alias(name: str, value: Any) -> Any:
    from typing_extensions import TypeAliasType

    members = get_args(value) if get_origin(value) in forms.UNIONS else [value]
    if any(isinstance(member, forms.Deferred) for member in members):
        raise forms.UnsupportedTypeError(f"has the type alias {name}, which is defined as itself")
    make_alias: Any = TypeAliasType
    return make_alias(name, value)


def _subscripted(origin: Any, arguments: list[Any]) -> Any:
    try:
        return forms.union_of(arguments) if origin in forms.UNIONS else origin[tuple(arguments)]
    except TypeError as error:
        raise forms.UnsupportedTypeError(f"has an annotation that is not a valid type: {error}") from None


def _are_same(new: Sequence[Any], old: Sequence[Any]) -> bool:
    return len(new) == len(old) and all(map(operator.is_, new, old))
