"""Read a callable, or a framework's tool object, that has been imported."""

import ast
import functools
import inspect
import sys
from collections.abc import Collection, Sequence
from typing import Any

from schemagen._util.text import name_words
from schemagen.annotations.forms import UnsupportedTypeError, expand_alias, is_field_info
from schemagen.annotations.members import mentions_pydantic_1
from schemagen.annotations.names import Namespace, enclosed_names, signature_of, type_parameters
from schemagen.decorator import LOCALS_ATTRIBUTE
from schemagen.model import Options, Origin, TextRefusal
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Invocation, Policy, Reading
from schemagen.readers.injection import is_injected, is_injected_default, is_plain, markers_of
from schemagen.readers.live_source import exact_places, function_node, rough_places
from schemagen.readers.spec import read_declarations
from schemagen.readers.wrappers import Unwrapped, unwrap


def read_callables(things: Sequence[Any], policy: Policy) -> list[Reading]:
    """Read several tools, which is quicker than reading each alone."""
    return read_declarations([declare_callable(thing, policy) for thing in things], policy)


def declare_callable(
    thing: Any, policy: Policy, options: Options | None = None, hidden: Collection[str] = (), *, unbound: bool = False
) -> Declaration:
    """What a function, or anything that wraps one, declares. Raises `TypeError` for something that is no tool.

    `options` replace the marker's, and the `hidden` parameters are injected too. An `unbound` method has no instance,
    so its first parameter is left out.
    """
    unwrapped = unwrap(thing)
    signature = _signature_of(thing, unwrapped)
    function_name, docstring = _name_and_docstring(unwrapped)
    namespace = _namespace_of(unwrapped.function)
    hidden = {*hidden, *_hidden_by_framework(unwrapped, signature)}
    parameters = _bound_by_position(unwrapped, signature)
    declared = list(signature.parameters.values())
    bound = {name for partial in unwrapped.partials for name in partial.keywords}
    for parameter in declared[1:] if unbound else declared:
        read = _declare(parameter, namespace, policy.injected_types, hidden)
        parameters.append(read._replace(bound=True, injected=False) if parameter.name in bound else read)
    schema = unwrapped.tool_object and unwrapped.tool_object.schema
    if schema is not None and not isinstance(schema, dict):
        from schemagen.readers.given_schemas import is_python_schema, with_given_parameters

        if not is_python_schema(schema):
            raise TypeError(f"the schema of {function_name} is neither a JSON Schema nor a pydantic 2 model")
        parameters = with_given_parameters(parameters, schema)

    returns = signature.return_annotation  # The tool keeps this, and need not keep the whole signature.
    declaration = Declaration(
        function_name=function_name,
        docstring=docstring,
        parameters=tuple(parameters),
        returns=lambda: (expand_alias(returns, namespace), ()),
        namespace=namespace,
        options=options or Options(**unwrapped.options),
        rough_places=rough_places(unwrapped.function),
        find_places=functools.partial(exact_places, unwrapped),
        invocation=_invocation(unwrapped, parameters, returns, namespace),
        schema=schema if isinstance(schema, dict) else None,
    )
    if unwrapped.framework is None and options is None and mentions_pydantic_1(returns, namespace):
        declaration = declaration._replace(origin=Origin(returns_pydantic_1=True))
    if declaration.docstring is None and sys.flags.optimize >= 2:
        return _with_stripped_docstring(declaration, unwrapped.function)
    return declaration


def _signature_of(thing: Any, unwrapped: Unwrapped) -> inspect.Signature:
    described = f"the class {thing.__name__}" if isinstance(thing, type) else f"a {type(thing).__name__} object"
    if unwrapped.framework and unwrapped.tool_object is None:
        raise TypeError(
            f"{described} comes from {unwrapped.framework.name}, and is not a kind of tool that can be read; "
            "pass its function, or for a toolkit use Toolset.collect(...)"
        )
    if not callable(unwrapped.callee) or isinstance(unwrapped.callee, type):
        raise TypeError(
            f"a tool is a function, a method or a callable object, not {described}; "
            "for the marked functions of a module or an instance, use Toolset.collect(...)"
        )
    try:
        return signature_of(unwrapped.callee)
    except ValueError:
        raise TypeError(f"{thing!r} has no signature to read: wrap it in a typed function") from None


def _hidden_by_framework(unwrapped: Unwrapped, signature: inspect.Signature) -> list[str]:
    """The parameters that a framework supplies, whatever their types."""
    framework, tool_object = unwrapped.framework, unwrapped.tool_object
    if framework is None or tool_object is None:
        return []
    untyped = [name for name, parameter in signature.parameters.items() if parameter.annotation is EMPTY]
    by_name = [name for name in untyped if name in framework.injected_if_untyped]
    return [*tool_object.hidden, *framework.injected_names, *by_name]


def _declare(
    parameter: inspect.Parameter, namespace: Namespace, injected_types: Collection[str], hidden: Collection[str]
) -> DeclaredParameter:
    name, annotation, default = parameter.name, parameter.annotation, parameter.default
    if is_plain(annotation, default):
        return DeclaredParameter(name, parameter.kind, annotation, default, name in hidden)
    try:
        annotation = expand_alias(annotation, namespace)
        injected = name in hidden or is_injected(annotation, default, injected_types)
    except (UnsupportedTypeError, NameError) as error:
        reason = f"has a type alias that fails with {error!r}" if isinstance(error, NameError) else str(error)
        # An injected type need not make sense at run time, as when a class is only generic in its stubs.
        injected = name in hidden or "Injected[" in str(annotation)
        return DeclaredParameter(name, parameter.kind, Any, default, injected, error=reason)
    return DeclaredParameter(name, parameter.kind, annotation, default, injected)


def _bound_by_position(unwrapped: Unwrapped, signature: inspect.Signature) -> list[DeclaredParameter]:
    """The parameters that a partial has removed from the signature. The docstring still speaks of them."""
    if not any(partial.args for partial in unwrapped.partials):
        return []
    whole = signature_of(unwrapped.partials[-1].func).parameters
    removed = [name for name in whole if name not in signature.parameters]
    return [DeclaredParameter(name, whole[name].kind, Any, EMPTY, bound=True) for name in removed]


def _invocation(
    unwrapped: Unwrapped, parameters: Sequence[DeclaredParameter], returns: Any, namespace: Namespace
) -> Invocation:
    callee = unwrapped.callee
    if unwrapped.tool_object and unwrapped.tool_object.call:
        callee = unwrapped.tool_object.call
        if unwrapped.tool_object.schema is not None:
            parameters = ()  # The call supplies whatever else the function takes.
    injected = [parameter for parameter in parameters if parameter.injected]
    positional = [parameter for parameter in parameters if parameter.kind is inspect.Parameter.POSITIONAL_ONLY]
    return Invocation(
        function=callee,
        is_async=_is_async(callee) or (not inspect.isfunction(callee) and _is_async(type(callee).__call__)),
        injected={parameter.name: _must_be_given(parameter.default) for parameter in injected},
        positional=tuple((parameter.name, parameter.default) for parameter in positional if not parameter.bound),
        injected_markers={parameter.name: markers_of(parameter.annotation) for parameter in injected},
        returns=returns,
        namespace=namespace,
        framework_layer=unwrapped.framework_layer,
    )


def _is_async(function: Any) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _must_be_given(default: Any) -> bool:
    """Whether an injected parameter has no default that the function could use. A marker object is none."""
    return default is EMPTY or is_field_info(default) or is_injected_default(default)


def _name_and_docstring(unwrapped: Unwrapped) -> tuple[str, str | None]:
    if unwrapped.tool_object and unwrapped.tool_object.cls:
        return unwrapped.tool_object.cls.__name__, None  # No framework sends a tool class's docstrings.
    callee = unwrapped.callee
    while isinstance(callee, functools.partial) and not hasattr(callee, "__name__"):
        callee = callee.func
    name = getattr(callee, "__name__", None)
    if not isinstance(name, str):
        return "_".join(name_words(type(callee).__name__)), unwrapped.function.__doc__ or type(callee).__doc__
    return name, _inherited_docstring(callee, unwrapped.function) if callee.__doc__ is None else callee.__doc__


def _inherited_docstring(callee: Any, function: Any) -> str | None:
    """The docstring of the method that one without a docstring overrides."""
    owner = getattr(callee, "__self__", None) or _class_around(function)
    if owner is None:
        return None
    for base in (owner if isinstance(owner, type) else type(owner)).__mro__[:-1]:
        overridden = vars(base).get(callee.__name__)
        if overridden is not None and isinstance(docstring := unwrap(overridden).function.__doc__, str):
            return docstring
    return None


def _class_around(function: Any) -> type | None:
    """The class that a function was defined in, if its module holds that class."""
    *class_names, _ = getattr(function, "__qualname__", "").split(".")
    names = getattr(function, "__globals__", {})
    owner = None
    for name in class_names:
        owner = names.get(name)
        if not isinstance(owner, type):
            return None
        names = vars(owner)
    return owner


def _with_stripped_docstring(declaration: Declaration, function: Any) -> Declaration:
    """Under -OO, take the docstring from source."""
    if node := function_node(function):
        return declaration._replace(docstring=ast.get_docstring(node, clean=False))
    return declaration._replace(text_refusal=None if declaration.options.description else TextRefusal.STRIPPED)


def _namespace_of(function: Any) -> Namespace:
    module = getattr(function, "__globals__", {})
    local = {**enclosed_names(function), **getattr(function, LOCALS_ATTRIBUTE, {}), **type_parameters(function)}
    owner = _class_around(function)
    return Namespace(module, local, fallback=None if owner is None else vars(owner))
