"""The objects that tools are registered on, and the frameworks that they belong to."""

import ast
from collections.abc import Iterator

from schemagen.frameworks import Framework, framework_at
from schemagen.readers.source.registrations import location_of
from schemagen.readers.source.resolver import Resolver, unsubscripted
from schemagen.readers.source.scopes import (
    Argument,
    Assignment,
    Definition,
    External,
    Instance,
    Scope,
    Symbol,
    is_static,
)
from schemagen.readers.source.summary import Handover, Location, Server
from schemagen.syntax import FunctionNode, dotted_name, parameter_nodes, parse_expression

_MAX_STEPS = 10


def server_of(resolver: Resolver, node: ast.expr, scope: Scope) -> Server | None:
    """None for an object that arrives as an argument, or from outside the project."""
    symbol = resolver.follow(node, scope)
    call, outer = (symbol.value, symbol.scope) if isinstance(symbol, Assignment) else (node, scope)
    if not isinstance(call, ast.Call):
        return None
    if isinstance(factory := resolver.follow(call.func, outer), Definition):
        # `create_server()` is the object that the function made.
        for value, inner in _returned_by(factory):
            if isinstance(made := resolver.follow(value, inner), Assignment):
                symbol = made
    return Server(symbol.scope.module.path, symbol.scope.names, symbol.name) if isinstance(symbol, Assignment) else None


def parameter_behind(resolver: Resolver, node: ast.expr, scope: Scope) -> Location | None:
    """The parameter through which an object arrives, also where it is kept as `self.server = server`."""
    symbol = resolver.follow(node, scope)
    if isinstance(symbol, Assignment):
        symbol = resolver.follow(symbol.value, symbol.scope)
    return location_of(symbol.node, symbol.scope) if isinstance(symbol, Argument) else None


def servers_passed(resolver: Resolver, call: ast.Call, scope: Scope) -> Iterator[Handover]:
    """The servers that a call hands to a function or class of the project, as in `register(mcp)`."""
    given: dict[int | str | None, ast.expr] = {keyword.arg: keyword.value for keyword in call.keywords}
    given.update(enumerate(call.args))
    named = {key: node for key, node in given.items() if dotted_name(node)}
    servers = {key: server for key, node in named.items() if (server := server_of(resolver, node, scope))}
    callee = resolver.follow(call.func, scope) if servers else None
    if isinstance(callee, Definition) and isinstance(callee.node, ast.ClassDef):
        callee = resolver.member(callee, "__init__")
    if isinstance(callee, Definition) and isinstance(callee.node, FunctionNode):
        is_method = callee.scope.is_class and not is_static(callee.node)
        for index, parameter in enumerate(parameter_nodes(callee.node)[is_method:]):
            if server := servers.get(parameter.arg) or servers.get(index):
                yield Handover(location_of(parameter, callee.scope), server)


def framework_of(resolver: Resolver, node: ast.expr, scope: Scope, steps: int = 0) -> Framework | None:
    """The framework of an object, from the class that it was made of or annotated with."""
    if steps > _MAX_STEPS:
        return None
    sources: list[tuple[ast.expr, Scope]] = []
    match unsubscripted(node):
        case ast.Call(func=callee):
            sources = [(callee, scope)]
        case ast.BinOp(left=left, right=right):
            sources = [(left, scope), (right, scope)]
        case ast.Constant(value=str(text)) if text.isidentifier():
            sources = [(parse_expression(text), scope)]
        case ast.Name() | ast.Attribute() as name:
            symbol = resolver.follow(name, scope)
            if isinstance(symbol, External):
                return framework_at(symbol.dotted)
            sources = _sources_of(symbol)
    return next(filter(None, (framework_of(resolver, *source, steps + 1) for source in sources)), None)


def _sources_of(symbol: Symbol) -> list[tuple[ast.expr, Scope]]:
    match symbol:
        case Assignment(value=value, scope=scope):
            return [(value, scope)]
        case Argument(node=ast.arg(annotation=ast.expr() as annotation), scope=Scope(parent=Scope() as outer)):
            return [(annotation, outer)]
        case Instance(of=cls):
            return _sources_of(cls)
        case Definition(node=ast.ClassDef(bases=bases), scope=scope):
            return [(base, scope) for base in bases]
        case Definition(node=ast.FunctionDef(returns=returns), scope=scope):
            return [(returns, scope)] if returns else _returned_by(symbol)[:2]
    return []


def _returned_by(function: Definition) -> list[tuple[ast.expr, Scope]]:
    if not isinstance(function.node, FunctionNode):
        return []
    inner = function.scope.child(function.node)
    return [(item.value, inner) for item in inner.statements if isinstance(item, ast.Return) and item.value]
