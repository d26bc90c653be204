"""A function's parameters, from its `def`."""

import ast
import enum
import inspect
import re
import sys
from collections.abc import Sequence
from dataclasses import is_dataclass
from types import NoneType
from typing import Any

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


def read_parameters(evaluator: Evaluator, registration: Registration, settings: Settings) -> list[DeclaredParameter]:
    """The parameters of a tool's function, without a method's first. A tool that has no function has none."""
    function = registration.function
    if function is None:
        return []
    written = list(_kinds_of(function.node.args).items())
    if registration.is_method and written and written[0][0] is not function.node.args.vararg:
        del written[0]
    defaults = parameter_defaults(function.node.args)
    parameters = []
    for position, (node, kind) in enumerate(written):
        declared = _declare(evaluator, node, kind, defaults.get(node), function.scope, settings)
        if registration.framework is CUSTOM and _is_context(declared):
            declared = declared._replace(annotation=Any, unresolved=(), type_unread=False, injected=True)
        if position < registration.bound_count or declared.name in registration.bound_names:
            declared = declared._replace(bound=True, injected=False)
        parameters.append(declared)
    return parameters


def _declare(
    evaluator: Evaluator, node: ast.arg, kind: Any, written_default: ast.expr | None, scope: Scope, settings: Settings
) -> DeclaredParameter:
    if node.arg in settings.hidden:  # Its type does not matter, and may be a whole agent's class.
        return DeclaredParameter(node.arg, kind, annotation=Any, default=EMPTY, injected=True)
    annotation, type_gaps = evaluator.read(node.annotation, scope, as_type=True) if node.annotation else (EMPTY, ())
    annotation = expand_alias(annotation, NO_NAMES)
    default, default_gaps = evaluator.read(written_default, scope) if written_default else (EMPTY, ())
    return DeclaredParameter(
        node.arg,
        kind,
        annotation=annotation,
        default=known_or_opaque(default),
        unresolved=(*type_gaps, *default_gaps),
        type_unread=bool(type_gaps or (default_gaps and is_field_info(default))),
        injected=is_injected(annotation, default, settings.policy.injected_types),
    )


def _is_context(parameter: DeclaredParameter) -> bool:
    """Whether a parameter goes by the name that frameworks give their context, and has no type that JSON could fill."""
    classes = [part for part in markers_of(parameter.annotation) if isinstance(part, type) and part is not NoneType]
    if not any(_CONTEXT.search(name) for name in (parameter.name, *(cls.__name__ for cls in classes))):
        return False
    return bool(classes) and not any(map(_holds_data, classes))


def _holds_data(cls: type) -> bool:
    is_record = is_model_class(cls) or is_dataclass(cls) or issubclass(cls, dict | tuple | enum.Enum)
    return is_record or (cls is not EMPTY and cls.__module__.partition(".")[0] in sys.stdlib_module_names)


def _kinds_of(arguments: ast.arguments) -> dict[ast.arg, Any]:
    """The parameters in the order that they are written, each with its kind."""
    groups: list[tuple[Sequence[ast.arg | None], Any]] = [
        (arguments.posonlyargs, inspect.Parameter.POSITIONAL_ONLY),
        (arguments.args, inspect.Parameter.POSITIONAL_OR_KEYWORD),
        ([arguments.vararg], inspect.Parameter.VAR_POSITIONAL),
        (arguments.kwonlyargs, inspect.Parameter.KEYWORD_ONLY),
        ([arguments.kwarg], inspect.Parameter.VAR_KEYWORD),
    ]
    return {node: kind for nodes, kind in groups for node in nodes if node}
