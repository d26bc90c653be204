"""Read a callable that has been imported."""

import ast
import functools
import inspect
import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any

from schemagen.annotations.names import Namespace, deferred_names, signature_of, type_parameters
from schemagen.annotations.normalise import PLAIN_TYPES, UnsupportedTypeError, expand_alias
from schemagen.decorator import LOCALS_ATTRIBUTE, OPTIONS_ATTRIBUTE
from schemagen.model import Options, Places, Span, TextRefusal
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy, with_model_fields
from schemagen.readers.injection import is_injected
from schemagen.readers.reading import Invocation, Reading
from schemagen.readers.spec import read_declaration
from schemagen.readers.wrappers import Unwrapped, unwrap
from schemagen.syntax import FunctionNode, parsed_file, places_of
from schemagen.text import name_words


def read_callable(
    thing: Any,
    policy: Policy,
    *,
    options: Options | None = None,
    hidden: Collection[str] = (),
    unbound: bool = False,
) -> Reading:
    """`options` replace the marker's, `hidden` parameters are injected, and an `unbound` method loses its first."""
    unwrapped = unwrap(thing)
    callee, function = unwrapped.callee, unwrapped.function
    if not callable(callee) or isinstance(callee, type):
        raise TypeError(
            f"a tool is a function, a method or a callable object, not {_described(thing)}; "
            "for the marked functions of a module or an instance, use Toolset.collect(...)"
        )
    try:
        signature = signature_of(callee)
    except ValueError:
        raise TypeError(f"{thing!r} has no signature to read: wrap it in a typed function") from None

    namespace = _namespace_of(function)
    bound = {name for partial in unwrapped.partials for name in partial.keywords}
    parameters = [*_bound_by_position(unwrapped, signature)]
    for parameter in list(signature.parameters.values())[unbound:]:
        declared = _declare(parameter, namespace, policy.injected_types, hidden)
        parameters.append(declared._replace(bound=True, injected=False) if parameter.name in bound else declared)

    is_async = inspect.iscoroutinefunction(callee) or inspect.iscoroutinefunction(type(callee).__call__)
    injected = {item.name: item.default is EMPTY for item in parameters if item.injected}
    positional = tuple(
        (item.name, item.default)
        for item in parameters
        if item.kind is inspect.Parameter.POSITIONAL_ONLY and not item.bound
    )
    name, docstring = _name_and_docstring(callee, function)
    refusal = None
    if docstring is None and sys.flags.optimize >= 2:
        node = _node_of(function)
        docstring, refusal = (ast.get_docstring(node, clean=False), None) if node else (None, TextRefusal.STRIPPED)
    options = options or Options(**unwrapped.options)
    returned = signature.return_annotation
    declaration = Declaration(
        function_name=name,
        docstring=docstring,
        parameters=tuple(with_model_fields(parameters, unwrapped.arguments_model)),
        returns=lambda: (expand_alias(returned, namespace), ()),
        namespace=namespace,
        options=options,
        rough_places=_rough_places(function),
        find_places=functools.partial(_places, function),
        invocation=Invocation(callee, is_async, injected, positional),
        text_refusal=None if options.description else refusal,
    )
    return read_declaration(declaration, policy)


def _described(thing: Any) -> str:
    return f"the class {thing.__name__}" if isinstance(thing, type) else f"a {type(thing).__name__} object"


def _declare(
    parameter: inspect.Parameter, namespace: Namespace, injected_types: Collection[str], hidden: Collection[str]
) -> DeclaredParameter:
    name, annotation, default = parameter.name, parameter.annotation, parameter.default
    if type(annotation) is type and annotation in PLAIN_TYPES and (default is EMPTY or type(default) in PLAIN_TYPES):
        return DeclaredParameter(name, parameter.kind, annotation, default, name in hidden)
    try:
        annotation = expand_alias(annotation, namespace)
        injected = name in hidden or is_injected(annotation, default, injected_types)
    except (UnsupportedTypeError, NameError) as error:
        # An injected type need not make sense at run time, as when a class is only generic in its stubs.
        injected = name in hidden or "Injected[" in str(annotation)
        reason = f"has a type alias that fails with {error!r}" if isinstance(error, NameError) else str(error)
        return DeclaredParameter(name, parameter.kind, Any, default, injected, error=reason)
    return DeclaredParameter(name, parameter.kind, annotation, default, injected)


def _bound_by_position(unwrapped: Unwrapped, signature: inspect.Signature) -> Iterator[DeclaredParameter]:
    """The parameters that a partial has removed from the signature. The docstring still speaks of them."""
    if any(partial.args for partial in unwrapped.partials):
        for name, parameter in signature_of(unwrapped.partials[-1].func).parameters.items():
            if name not in signature.parameters:
                yield DeclaredParameter(name, parameter.kind, Any, EMPTY, bound=True)


def _name_and_docstring(callee: Any, function: Any) -> tuple[str, str | None]:
    while isinstance(callee, functools.partial) and not hasattr(callee, "__name__"):
        callee = callee.func
    if isinstance(name := getattr(callee, "__name__", None), str):
        return name, callee.__doc__
    return "_".join(name_words(type(callee).__name__)), function.__doc__ or type(callee).__doc__


def _namespace_of(function: Any) -> Namespace:
    module = getattr(function, "__globals__", {})
    local = {**deferred_names(function), **getattr(function, LOCALS_ATTRIBUTE, {}), **type_parameters(function)}
    owner_name, is_method, _ = getattr(function, "__qualname__", "").partition(".")
    owner = module.get(owner_name) if is_method else None
    return Namespace(module, local, vars(owner) if isinstance(owner, type) else None)


def _node_of(function: Any) -> FunctionNode | None:
    code = getattr(function, "__code__", None)
    node = code and parsed_file(code.co_filename, function.__globals__).functions.get(code.co_firstlineno)
    return node if node and node.name == function.__code__.co_name else None


def _rough_places(function: Any) -> Places:
    code = getattr(function, "__code__", None)
    if code is None:
        return Places("<unknown>", Span.at(1))
    return Places(code.co_filename, Span.at(code.co_firstlineno))


def _places(function: Any) -> Places:
    node = _node_of(function)
    if node is None:
        return _rough_places(function)
    file = function.__code__.co_filename
    return places_of(node, file, parsed_file(file, function.__globals__).lines)


def marked_tools(holder: Any) -> list[Any]:
    """The marked functions of a module, or the marked methods of an instance, in source order."""
    if isinstance(holder, ModuleType):
        # A package also offers what it re-exports, from wherever that is.
        is_package = hasattr(holder, "__path__")
        found = [(value, unwrap(value)) for value in list(vars(holder).values()) if _may_be_tool(value)]
        found = [(value, inner) for value, inner in found if is_package or _belongs_to(inner, holder)]
    else:
        owner = holder if isinstance(holder, type) else type(holder)
        members = {name: value for cls in reversed(owner.__mro__) for name, value in vars(cls).items()}
        names = [name for name, value in members.items() if _may_be_tool(value) and unwrap(value).marker_options]
        found = [(getattr(holder, name), unwrap(members[name])) for name in names]
    distinct = {(id(inner.function), *map(id, inner.partials)): (value, inner) for value, inner in reversed(found)}
    marked = [pair for pair in reversed(distinct.values()) if pair[1].marker_options]
    files = list(dict.fromkeys(origin_of(inner)[0] for _, inner in marked))
    marked.sort(key=lambda pair: (files.index(origin_of(pair[1])[0]), origin_of(pair[1])[1]))
    return [value for value, _ in marked]


def _may_be_tool(value: Any) -> bool:
    return not issubclass(type(value), type | ModuleType)


def _belongs_to(inner: Unwrapped, module: ModuleType) -> bool:
    if inner.partials:  # A partial has no module, and one that was marked itself is meant as a tool.
        return OPTIONS_ATTRIBUTE in vars(inner.partials[0])
    return getattr(inner.function, "__module__", None) == module.__name__


def origin_of(inner: Unwrapped) -> tuple[str, int]:
    code = getattr(inner.function, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else ("", 0)
