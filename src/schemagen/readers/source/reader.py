"""A registration found in source to a `ToolSpec`."""

import ast
from collections.abc import Iterator
from inspect import Parameter as Kind
from typing import Any

from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import expand_alias
from schemagen.annotations.pydantic_objects import is_field_info
from schemagen.frameworks import Delivery
from schemagen.frameworks._unnamed import CUSTOM, UNKNOWN_SERVER
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Origin, Span, Unresolved
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy, with_model_fields
from schemagen.readers.injection import is_injected
from schemagen.readers.reading import Reading
from schemagen.readers.source.classes import known_or_opaque
from schemagen.readers.source.evaluator import Evaluator
from schemagen.readers.source.functions import function_changes
from schemagen.readers.source.options import Settings, read_settings
from schemagen.readers.source.registrations import Registration
from schemagen.readers.source.resolver import Resolver
from schemagen.readers.source.scopes import Definition, is_static
from schemagen.readers.spec import read_declaration
from schemagen.syntax import FunctionNode, places_of

# The evaluator leaves no text in a type, so there is nothing to look up.
_NO_NAMES = Namespace({})


class SourceReader:
    def __init__(self, resolver: Resolver) -> None:
        self.evaluator = Evaluator(resolver)
        self._output_evaluator = Evaluator(resolver, output=True)

    def read(self, registration: Registration, policy: Policy, *, overrides_set: bool) -> Reading:
        """Read a tool. `overrides_set` says that the user chose `policy.require`, so a `Toolset`'s own gives way."""
        settings = read_settings(self.evaluator, registration, policy, overrides_set=overrides_set)
        return with_origin(self._read(registration, settings), registration, settings.delivery)

    def _read(self, registration: Registration, settings: Settings) -> Reading:
        node, module = registration.node, registration.scope.module
        parameters = with_model_fields(list(self._parameters(registration, settings)), settings.arguments_model)
        changes = dict(self._run_time_changes(registration))
        if gap := changes.get("__signature__"):  # That is how a decorator hides the parameters which it supplies.
            parameters = [
                item._replace(annotation=Any, unresolved=(gap,), type_unread=True) if item.annotation is EMPTY else item
                for item in parameters
            ]

        def returns() -> tuple[Any, tuple[Unresolved, ...]]:
            if node.returns is None:
                return EMPTY, ()
            annotation, gaps = self._output_evaluator.read(node.returns, registration.scope, as_type=True)
            return expand_alias(annotation, _NO_NAMES), gaps

        places = places_of(node, str(module.path), module.lines)
        declaration = Declaration(
            function_name=node.name,
            docstring=ast.get_docstring(node, clean=False),
            parameters=tuple(parameters),
            returns=returns,
            namespace=_NO_NAMES,
            options=settings.options,
            rough_places=places,
            find_places=lambda: places,
            text_unread="__doc__" in changes or not settings.unread.isdisjoint(("description", "**", "args_schema")),
            unresolved=(*settings.unresolved, *changes.values()),
        )
        return read_declaration(declaration, settings.policy)

    def _parameters(self, registration: Registration, settings: Settings) -> Iterator[DeclaredParameter]:
        scope = registration.scope
        signature = list(_signature_of(registration.node))
        if is_method(registration) and signature and signature[0][1] is not Kind.VAR_POSITIONAL:
            del signature[0]
        for index, (argument, kind, default_node) in enumerate(signature):
            annotation: Any = EMPTY
            default: Any = EMPTY
            gaps: tuple[Unresolved, ...] = ()
            if argument.annotation:
                annotation, gaps = self.evaluator.read(argument.annotation, scope, as_type=True)
            type_unread = bool(gaps)
            if default_node:
                default, more = self.evaluator.read(default_node, scope)
                gaps += more
                type_unread |= bool(more) and is_field_info(default)
            name = argument.arg
            bound = index < registration.bound_count or name in registration.bound_names
            annotation = expand_alias(annotation, _NO_NAMES)
            injected = name in settings.hidden or is_injected(annotation, default, settings.policy.injected_types)
            default = known_or_opaque(default)
            yield DeclaredParameter(name, kind, annotation, default, injected and not bound, bound, gaps, type_unread)

    def _run_time_changes(self, registration: Registration) -> Iterator[tuple[str, Unresolved]]:
        """Where the project replaces the function's docstring or signature, by the attribute that it sets."""
        node, scope = registration.node, registration.scope
        for change in function_changes(self.evaluator.resolver, Definition(node, scope)):
            if change.attribute:
                place = Span.at(node.lineno, node.col_offset + 1)
                yield change.attribute, Unresolved(change.reason, str(scope.module.path), place)


def with_origin(reading: Reading, registration: Registration, delivery: Delivery | None) -> Reading:
    """Add to a reading what only its registration and its body can tell."""
    spec = reading.brief_spec
    group = spec.places.file
    if registration.is_conditional:
        group += f":{registration.node.lineno}"
    elif registration.scope.is_class:
        group += ":" + ".".join(registration.scope.names)
    dropped: set[int] = set()
    cuts_docstrings = delivery is not None and spec.options.description is None
    if delivery and cuts_docstrings:
        dropped = delivery.dropped_lines(spec.docstring.lines)
    origin = Origin(
        dropped_lines=frozenset(dropped),
        cuts_docstrings=cuts_docstrings,
        may_cut_docstrings=delivery is not None or registration.framework in (UNKNOWN_SERVER, CUSTOM),
        returned_kinds=returned_kinds(registration),
        groups=registration.holders | {group},
    )
    if registration.framework is not SCHEMAGEN:
        origin = origin._replace(framework=registration.framework.name)
    return reading.changed(origin=origin)


def is_method(registration: Registration) -> bool:
    return registration.scope.is_class and not is_static(registration.node)


def _signature_of(node: FunctionNode) -> Iterator[tuple[ast.arg, Any, ast.expr | None]]:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for index, (argument, default) in enumerate(zip(positional, defaults, strict=True)):
        yield (
            argument,
            Kind.POSITIONAL_ONLY if index < len(arguments.posonlyargs) else Kind.POSITIONAL_OR_KEYWORD,
            default,
        )
    if arguments.vararg:
        yield arguments.vararg, Kind.VAR_POSITIONAL, None
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield argument, Kind.KEYWORD_ONLY, default
    if arguments.kwarg:
        yield arguments.kwarg, Kind.VAR_KEYWORD, None


def returned_kinds(registration: Registration) -> frozenset[str]:
    """Whether the function's literal `return` statements give "text", "structure" or both."""
    statements = registration.scope.child(registration.node).statements
    return frozenset(kind for item in statements if isinstance(item, ast.Return) for kind in _kinds_of(item.value))


def _kinds_of(node: ast.expr | None) -> list[str]:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr() | ast.BinOp(left=ast.Constant(value=str())):
            return ["text"]
        case ast.Dict() | ast.List() | ast.DictComp() | ast.ListComp() | ast.Call(func=ast.Name(id="dict" | "list")):
            return ["structure"]
        case ast.IfExp(body=body, orelse=orelse):
            return _kinds_of(body) + _kinds_of(orelse)
    return []
