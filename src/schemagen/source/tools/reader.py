"""A registration found in source to a `ToolSpec`."""

import ast
import enum
import inspect
import re
import sys
from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from functools import partial
from types import NoneType
from typing import Any

from schemagen.annotations.forms import expand_alias, is_field_info, is_model_class
from schemagen.annotations.names import NO_NAMES
from schemagen.frameworks import Option
from schemagen.frameworks._unnamed import CUSTOM
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Places, Span, Unresolved
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy, Reading
from schemagen.readers.injection import is_injected, markers_of
from schemagen.readers.live_source import class_places
from schemagen.readers.spec import read_declaration
from schemagen.source.names.choosing import doubt_of
from schemagen.source.names.environment import STATIC
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class, Doubt, Function, Scope, Symbol
from schemagen.source.tools import alterations
from schemagen.source.tools.options import Settings, read_settings
from schemagen.source.tools.origins import origin_of_registration
from schemagen.source.tools.registrations import SPREAD, Registration
from schemagen.source.tools.schema_reader import read_definition, read_with_schema
from schemagen.source.values.classes import known_or_opaque
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import FunctionNode, dotted_name, parameter_defaults, places_of, span_of

_CONTEXT = re.compile(r"(?:ctx|[cC]ontext)\Z")


class SourceReader:
    """Reads tools without running anything."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        # What a decorator or a base class does is told by its source, also where its module has been imported.
        is_static = resolver.environment is STATIC
        self._source_resolver = resolver if is_static else Resolver(resolver.index, writes=resolver.writes)
        # An origin is only for the rules, which judge by the changes in a name's own file.
        self._origin_resolver = self._source_resolver if resolver.writes.stays_in_file else Resolver(resolver.index)
        self._evaluator = Evaluator(resolver)
        self._output_evaluator = Evaluator(resolver, output=True)

    def read(self, registrations: Sequence[Registration], policy: Policy, *, overrides_set: bool) -> list[Reading]:
        """Read tools. `overrides_set` says that the user chose `policy.require`, so a `Toolset`'s own gives way."""
        # Each step is taken for all the tools before the next, for the reason that `read_drafts` gives.
        evaluator = self._evaluator
        settings = [read_settings(evaluator, each, policy, overrides_set=overrides_set) for each in registrations]
        parameters = list(map(partial(_read_parameters, evaluator), registrations, settings))
        readings = list(map(self._read, registrations, settings, parameters))
        return list(map(self._with_origin, readings, registrations, settings, parameters))

    def _with_origin(
        self, reading: Reading, registration: Registration, settings: Settings, parameters: list[DeclaredParameter]
    ) -> Reading:
        if settings.is_overridable or self._is_reached_through_changed_variable(registration):
            registration = replace(registration, is_conditional=True)  # It can be checked, but not exported.
        origin = origin_of_registration(reading, registration, settings, parameters, self._origin_resolver)
        name_unread = origin.name_unread or _has_unread_name(registration, settings)
        return reading.changed(origin=origin._replace(name_unread=name_unread))

    def _read(self, registration: Registration, settings: Settings, parameters: list[DeclaredParameter]) -> Reading:
        declaration = self._declaration(registration, settings, parameters)
        if whole := read_definition(self._evaluator, registration, declaration, settings.policy):
            return whole
        if settings.schema:
            return read_with_schema(self._evaluator, registration, declaration, settings)
        return read_declaration(declaration, settings.policy)

    def _declaration(
        self, registration: Registration, settings: Settings, parameters: list[DeclaredParameter]
    ) -> Declaration:
        places = _places_of(registration)
        if isinstance(registration.node, ast.ClassDef) and settings.schema:
            places = _with_field_places(places, self._source_resolver.identify(*settings.schema))
        declaration = Declaration(
            function_name=_name_of(registration),
            docstring=None,
            parameters=tuple(parameters),
            returns=lambda: self._returned_type(registration.function),
            options=settings.options,
            rough_places=places,
            text_unread=not settings.unread.isdisjoint((Option.DESCRIPTION, SPREAD)),
            unresolved=settings.unresolved,
        )
        if isinstance(registration.node, FunctionNode):
            declaration = self._with_docstring(declaration, Function(registration.node, registration.scope))
            if registration.framework.sends_schema_docstring and settings.schema and not settings.options.description:
                model = self._source_resolver.identify(*settings.schema)
                if declaration.docstring is None and isinstance(model, Class):
                    declaration = declaration._replace(docstring=ast.get_docstring(model.node, clean=False))
            changes = self._changes_of(registration)
            if settings.schema and settings.options.name and settings.options.description:
                # The definition takes nothing from the function, so no decorator can change it.
                changes = [change for change in changes if change.is_rebinding]
            return _with_changes(declaration, changes)
        has_name = settings.options.name or Option.NAME in settings.unread
        if isinstance(registration.node, ast.ClassDef) and not has_name:
            declaration = declaration.with_gaps(_gap_at(declaration, "its name is only given when an instance is made"))
            return declaration._replace(text_unread=not settings.options.description)
        return declaration

    def _returned_type(self, function: Function | None) -> tuple[Any, tuple[Unresolved, ...]]:
        if function is None or function.node.returns is None:
            return EMPTY, ()
        annotation, gaps = self._output_evaluator.read(function.node.returns, function.scope, as_type=True)
        return expand_alias(annotation, NO_NAMES), gaps  # The evaluator leaves no text to look up.

    def _with_docstring(self, declaration: Declaration, function: Function) -> Declaration:
        """Add the function's docstring, or that of the method which it overrides."""
        docstring = ast.get_docstring(function.node, clean=False)
        if docstring is not None or not function.scope.is_class:
            return declaration._replace(docstring=docstring)
        source = alterations.docstring_source(self._source_resolver, function)
        if isinstance(source, Function):
            return declaration._replace(docstring=ast.get_docstring(source.node, clean=False))
        if source is None or declaration.options.description:
            return declaration
        gap = _gap_at(declaration, "it may inherit its docstring from a base class that cannot be read")
        return declaration.with_gaps(gap)._replace(text_unread=True)

    def _changes_of(self, registration: Registration) -> list[alterations.FunctionChange]:
        """What makes a function differ from its `def` by the time it is registered."""
        function = registration.function
        assert function
        changes = alterations.function_changes(self._source_resolver, function, registration.decorators)
        for decorator in registration.applied:
            changes += alterations.changes_by_decorator(self._source_resolver, decorator.node, decorator.scope)
        is_only_marked = registration.framework is SCHEMAGEN and not registration.is_listing
        is_taken_last = is_only_marked and not registration.is_in_branch
        if is_taken_last and (change := alterations.later_rebinding(self._source_resolver, function)):
            changes.append(change)
        return changes

    def _is_reached_through_changed_variable(self, registration: Registration) -> bool:
        """What other files do to a variable is known only now that all are summarised."""
        doubts = [doubt_of(self._resolver.follow(node, scope)) for node, scope in registration.variables]
        return Doubt.CHANGED in doubts or Doubt.REBOUND in doubts


def _has_unread_name(registration: Registration, settings: Settings) -> bool:
    """Whether a tool may have another name than the one that it is listed under."""
    if isinstance(registration.node, FunctionNode):
        return Option.NAME in settings.unread or (SPREAD in settings.unread and settings.options.name is None)
    return settings.options.name is None


def _name_of(registration: Registration) -> str:
    """The name of a tool's function or class. A literal has that of what it stands in."""
    if isinstance(registration.node, FunctionNode | ast.ClassDef):
        return registration.node.name
    return next(filter(None, registration.scope.names), registration.scope.module.path.stem)


def _places_of(registration: Registration) -> Places:
    node, module = registration.node, registration.scope.module
    if isinstance(node, FunctionNode):
        return places_of(node, str(module.path), module.lines)
    if isinstance(node, ast.ClassDef):
        return class_places(node, str(module.path), module.lines)
    # One literal may make a tool in each turn of a loop, and the name shows which is meant.
    name = registration.options.get(Option.NAME)
    span = span_of(name.node if name and name.scope is registration.scope else node, module.lines)
    return Places(str(module.path), span, header_lines=tuple(sorted({node.lineno, span.line})))


def _with_field_places(places: Places, model: Symbol) -> Places:
    """Let findings about a parameter point to its field, where the model stands in the tool's own file."""
    if not isinstance(model, Class) or str(model.scope.module.path) != places.file:
        return places
    fields = [statement for statement in model.node.body if isinstance(statement, ast.AnnAssign)]
    spans = {dotted_name(field.target): span_of(field.target, model.scope.module.lines) for field in fields}
    return places._replace(parameters=spans, signature_end=model.node.end_lineno or 0)


def _gap_at(declaration: Declaration, reason: str) -> Unresolved:
    places = declaration.rough_places
    return Unresolved(reason, places.file, Span.at(places.definition.line, places.definition.column))


def _with_changes(declaration: Declaration, changes: Sequence[alterations.FunctionChange]) -> Declaration:
    """Report each change, and keep the rules from judging what it may have replaced."""
    if {change.attribute for change in changes}.issuperset(alterations.DEFINING_ATTRIBUTES):
        reason = "something may set any of its attributes"
        changes = [change._replace(reason=reason) for change in changes]
    gaps = {each.reason: _gap_at(declaration, each.reason)._replace(remedy=each.remedy) for each in changes}
    parameters = declaration.parameters
    for change in changes:
        if change.attribute == "__signature__" or change.is_rebinding:
            parameters = tuple(_perhaps_supplied(parameter, gaps[change.reason]) for parameter in parameters)
    text_unread = declaration.text_unread or any(change.attribute == "__doc__" for change in changes)
    return declaration.with_gaps(*gaps.values())._replace(parameters=parameters, text_unread=text_unread)


def _perhaps_supplied(parameter: DeclaredParameter, gap: Unresolved) -> DeclaredParameter:
    """A decorator that edits the signature does so to hide what it supplies, which often has no annotation."""
    if parameter.annotation is not EMPTY or parameter.kind is inspect.Parameter.VAR_KEYWORD:
        return parameter
    return parameter._replace(annotation=Any, unresolved=(gap,), type_unread=True)


def _read_parameters(evaluator: Evaluator, registration: Registration, settings: Settings) -> list[DeclaredParameter]:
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
