"""A function's parameters, from its `def`."""

import ast
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from types import NoneType
from typing import Any, NamedTuple

from schemagen.annotations.forms import expand_alias
from schemagen.annotations.names import Namespace
from schemagen.annotations.pydantic_objects import is_field_info, is_model_class
from schemagen.frameworks._unnamed import CUSTOM
from schemagen.readers.declaration import EMPTY, DeclaredParameter
from schemagen.readers.injection import is_injected, markers_of
from schemagen.source.scoping.scopes import Scope
from schemagen.source.tools.options import Settings
from schemagen.source.tools.registrations import Registration
from schemagen.source.values.classes import known_or_opaque
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import parameter_defaults

NO_NAMES = Namespace({})
"""The evaluator leaves no text in a type, so there is nothing to look up."""
_CONTEXT = re.compile(r"(?:ctx|[cC]ontext)\Z")


class _WrittenParameter(NamedTuple):
    node: ast.arg
    kind: Any
    default: ast.expr | None = None


def read_parameters(evaluator: Evaluator, registration: Registration, settings: Settings) -> list[DeclaredParameter]:
    """The parameters of a tool's function, without a method's first. A tool that has no function has none."""
    function = registration.function
    if function is None:
        return []
    written = list(_written_parameters(function.node.args))
    if registration.is_method and written and written[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del written[0]
    parameters = []
    for position, parameter in enumerate(written):
        declared = _declare(evaluator, parameter, function.scope, settings)
        if registration.framework is CUSTOM and _is_context(declared):
            declared = declared._replace(annotation=Any, unresolved=(), type_unread=False, injected=True)
        if position < registration.bound_count or declared.name in registration.bound_names:
            declared = declared._replace(bound=True, injected=False)
        parameters.append(declared)
    return parameters


def _declare(evaluator: Evaluator, written: _WrittenParameter, scope: Scope, settings: Settings) -> DeclaredParameter:
    declared = DeclaredParameter(written.node.arg, written.kind, annotation=EMPTY, default=EMPTY)
    if declared.name in settings.hidden:  # Its type does not matter, and may be a whole agent's class.
        return declared._replace(annotation=Any, injected=True)
    if written.node.annotation:
        annotation, gaps = evaluator.read(written.node.annotation, scope, as_type=True)
        annotation = expand_alias(annotation, NO_NAMES)
        declared = declared._replace(annotation=annotation, unresolved=gaps, type_unread=bool(gaps))
    default: Any = EMPTY
    if written.default:
        default, gaps = evaluator.read(written.default, scope)
        declared = declared._replace(default=known_or_opaque(default), unresolved=(*declared.unresolved, *gaps))
        if gaps and is_field_info(default):
            declared = declared._replace(type_unread=True)
    if is_injected(declared.annotation, default, settings.policy.injected_types):
        return declared._replace(injected=True)
    return declared


def _is_context(parameter: DeclaredParameter) -> bool:
    """Whether a parameter goes by the name that frameworks give their context, and has no type that JSON could fill."""
    classes = [part for part in markers_of(parameter.annotation) if isinstance(part, type) and part is not NoneType]
    if not any(_CONTEXT.search(name) for name in (parameter.name, *(cls.__name__ for cls in classes))):
        return False
    return bool(classes) and not any(map(_holds_data, classes))


def _holds_data(cls: type) -> bool:
    is_record = is_model_class(cls) or is_dataclass(cls) or issubclass(cls, dict | tuple | enum.Enum)
    return is_record or (cls is not EMPTY and cls.__module__.partition(".")[0] in sys.stdlib_module_names)


def _written_parameters(arguments: ast.arguments) -> Iterator[_WrittenParameter]:
    defaults = parameter_defaults(arguments)
    for node in arguments.posonlyargs:
        yield _WrittenParameter(node, inspect.Parameter.POSITIONAL_ONLY, defaults.get(node))
    for node in arguments.args:
        yield _WrittenParameter(node, inspect.Parameter.POSITIONAL_OR_KEYWORD, defaults.get(node))
    if arguments.vararg:
        yield _WrittenParameter(arguments.vararg, inspect.Parameter.VAR_POSITIONAL)
    for node in arguments.kwonlyargs:
        yield _WrittenParameter(node, inspect.Parameter.KEYWORD_ONLY, defaults.get(node))
    if arguments.kwarg:
        yield _WrittenParameter(arguments.kwarg, inspect.Parameter.VAR_KEYWORD)
