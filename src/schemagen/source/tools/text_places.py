"""Find the strings that hold a tool's description and those of its parameters."""

import ast
import re
from collections.abc import Iterator, Mapping

from schemagen.model import Span, ToolSpec
from schemagen.model.places import DESCRIPTION, Holder, TextPlace
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Scope
from schemagen.source.tools.options import Settings
from schemagen.source.tools.registrations import Registration, ScopedExpr, written_entries, written_properties
from schemagen.syntax import FunctionNode, first_line, last_name, parameter_defaults, parameter_nodes, span_of


def text_places(
    spec: ToolSpec, registration: Registration, settings: Settings, resolver: Resolver
) -> dict[str, TextPlace]:
    """The place of a tool's text, and that of each undescribed parameter which has a `Field` or a schema of its own."""
    places = {}
    node, written = registration.node, settings.description
    is_a_model = isinstance(node, ast.ClassDef) and spec.name == node.name and registration.function is None
    uses_docstring = isinstance(node, FunctionNode) and settings.options.description is None and not spec.text_unread
    if isinstance(node, FunctionNode | ast.ClassDef) and (is_a_model or uses_docstring):
        places[DESCRIPTION] = _docstring_place(node, registration.scope)
    elif written:
        others = (each for each in _descriptions_set(registration, resolver) if each.node is not written.node)
        other = next(others, None)
        places[DESCRIPTION] = _place(Holder.COMPUTED, *other) if other else _string_place(written, resolver)

    undescribed = [parameter.name for parameter in spec.parameters if not parameter.described]
    records = _parameter_records(registration, settings, resolver) if undescribed else {}
    for name in undescribed:
        if name in records and (place := _place_in_record(records[name], resolver)):
            places[name] = place
    return places


def _descriptions_set(registration: Registration, resolver: Resolver) -> Iterator[ScopedExpr]:
    """Each value that a tool class's methods give to its description, any of which may be the one that is sent."""
    if not isinstance(registration.node, ast.ClassDef):
        return
    lineage = resolver.lineage(Class(registration.node, registration.scope))
    for cls in [each for each in lineage if isinstance(each, Class)]:
        for method in [each for each in cls.node.body if isinstance(each, FunctionNode)]:
            keywords = method.args.kwarg.arg if method.args.kwarg else ""
            for node in ast.walk(method):
                match node:
                    case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                        if ast.unparse(target) in ("self.description", f"{keywords}['description']"):
                            yield ScopedExpr(value, cls.body)
                    case ast.Call(function, [*_, ast.Constant("description"), value]):
                        if last_name(function) in ("setattr", "__setattr__"):
                            yield ScopedExpr(value, cls.body)


def _place(holder: Holder, node: ast.expr | ast.stmt, scope: Scope) -> TextPlace:
    return TextPlace(holder, str(scope.module.path), span_of(node, scope.module.lines))


def _docstring_place(node: FunctionNode | ast.ClassDef, scope: Scope) -> TextPlace:
    match opening := node.body[0]:
        case ast.Expr(value=ast.Constant(value=str()) as docstring):
            return _place(Holder.DOCSTRING, docstring, scope)
    place = _place(Holder.BODY, opening, scope)
    line = first_line(opening) if isinstance(opening, FunctionNode | ast.ClassDef) else opening.lineno
    return place._replace(span=Span.at(line, place.span.column))


def _string_place(written: ScopedExpr, resolver: Resolver) -> TextPlace:
    """The literal behind an expression that only names it, or only trims its white space."""
    node, scope = written
    match node:
        case ast.Constant(value=str(), kind=None | "u") | ast.JoinedStr():
            return _place(Holder.STRING, node, scope)
        case ast.Call(func=ast.Attribute(value=text, attr="strip" | "lstrip" | "rstrip"), args=[]):
            return _string_place(ScopedExpr(text, scope), resolver)
        case ast.Call(func=function, args=[text]) if last_name(function) in ("dedent", "cleandoc"):
            return _string_place(ScopedExpr(text, scope), resolver)
        case ast.Name() | ast.Attribute() if isinstance(constant := resolver.identify(node, scope), Assignment):
            if _has_other_uses(constant, scope):
                return _place(Holder.SHARED, constant.value, constant.scope)
            return _string_place(ScopedExpr(constant.value, constant.scope), resolver)
    return _place(Holder.COMPUTED, node, scope)


def _has_other_uses(constant: Assignment, user: Scope) -> bool:
    """Whether a constant's own file, or the tool's, names it more often than to define, import and use it once."""
    modules = {constant.scope.module, user.module}
    lines = [module.lines[number - 1] for module in modules for number in module.lines_with(constant.name)]
    return len(re.findall(rf"\b{constant.name}\b", "\n".join(lines))) > len(modules) + 1


def _parameter_records(registration: Registration, settings: Settings, resolver: Resolver) -> dict[str, ScopedExpr]:
    """By parameter, the `Field` or the written schema that declares it."""
    function, schema = registration.function, settings.schema
    if schema is None:
        if function is None:
            return {}
        defaults = parameter_defaults(function.node.args)
        declared = {each.arg: (each.annotation, defaults.get(each)) for each in parameter_nodes(function.node)}
        return _fields_in(declared, function.scope)

    match schema.node:
        case ast.Call(func=ast.Attribute(value=named, attr="model_json_schema" | "schema")):
            schema = schema._replace(node=named)
    symbol = resolver.identify(*schema)
    if isinstance(symbol, Class):
        return _model_fields(symbol, resolver)
    return written_properties(ScopedExpr(symbol.value, symbol.scope) if isinstance(symbol, Assignment) else schema)


def _model_fields(model: Class, resolver: Resolver) -> dict[str, ScopedExpr]:
    fields: dict[str, ScopedExpr] = {}
    for cls in reversed([cls for cls in resolver.lineage(model) if isinstance(cls, Class)]):
        statements = [statement for statement in cls.node.body if isinstance(statement, ast.AnnAssign)]
        declared = {last_name(each.target): (each.annotation, each.value) for each in statements}
        fields = {name: field for name, field in fields.items() if name not in declared}
        fields |= _fields_in(declared, cls.body)
    return fields


def _fields_in(declared: Mapping[str, tuple[ast.expr | None, ast.expr | None]], scope: Scope) -> dict[str, ScopedExpr]:
    """The `Field` of each name that has one, as its default or in its `Annotated`."""
    fields = {}
    for name, (annotation, default) in declared.items():
        for node in (*getattr(getattr(annotation, "slice", None), "elts", ()), default):
            if isinstance(node, ast.Call) and last_name(node.func) == "Field":
                fields[name] = ScopedExpr(node, scope)
    return fields


def _place_in_record(record: ScopedExpr, resolver: Resolver) -> TextPlace | None:
    """The description of a call or a dict, or where it would go. None if some of its keys are not known."""
    node, scope = record
    entries = written_entries(record)
    if "description" in entries:
        return _string_place(entries["description"], resolver)
    match node:
        case ast.Call(func=function, keywords=keywords) if len(keywords) == len(entries):
            # Any other call is a helper of the project's own, which may take no description.
            return _place(Holder.CALL, node, scope) if last_name(function) in ("Field", "Schema") else None
        case ast.Dict(keys=keys) if len(keys) == len(entries) and "$ref" not in entries:
            return _place(Holder.DICT, node, scope)
    return None
