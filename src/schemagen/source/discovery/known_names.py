"""What a name in source stands for to a framework: one of its classes or functions, or a server that has tools."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from schemagen.frameworks import Framework, framework_at, has_ending
from schemagen.source.effects.callees import Slot, callees_of, receivers
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping import scopes
from schemagen.source.summary import Handover, Location, Mount, Server
from schemagen.source.tools.registrations import ScopedExpr, location_of
from schemagen.syntax import FunctionNode, dotted_name, parameter_nodes, parse_expression, unsubscripted

MAX_STEPS = 10
MAX_RETURNS_TRIED = 2
_MOUNT_KEYWORDS = ("server", "prefix", "namespace")


class KnownName(NamedTuple):
    """Something that a framework defines."""

    framework: Framework
    dotted: str

    def ending_among(self, endings: Iterable[str]) -> str | None:
        """The longest of these that its dotted name ends with."""
        return max((ending for ending in endings if has_ending(self.dotted, ending)), key=len, default=None)


def known_name(symbol: scopes.Symbol) -> KnownName | None:
    """The framework's name for a symbol, also where the framework's own source is what is being checked."""
    if isinstance(symbol, scopes.External) and (framework := framework_at(symbol.dotted)):
        return KnownName(framework, symbol.dotted)
    if isinstance(symbol, scopes.Definition) and (module := _frameworks_own_module(symbol.scope.module.path)):
        return module._replace(dotted=".".join([module.dotted, *symbol.scope.names, symbol.node.name]))
    return None


@lru_cache(maxsize=4096)
def _frameworks_own_module(path: Path) -> KnownName | None:
    parts = path.with_suffix("").parts
    # The innermost package counts, since a repository is often named after one too.
    for start in reversed(range(len(parts) - 1)):
        dotted = ".".join(parts[start:])
        framework = framework_at(dotted)
        if framework and framework.ships_tools:
            return KnownName(framework, dotted)
    return None


def known_callee(resolver: Resolver, node: ast.expr, scope: scopes.Scope) -> KnownName | None:
    """The framework's name for what an expression names. A project's subclass counts as the framework's class."""
    symbol = resolver.identify(unsubscripted(node), scope)
    if isinstance(symbol, scopes.Class):
        return next(filter(None, map(known_name, resolver.lineage(symbol))), None)
    return known_name(symbol)


def is_library_name(resolver: Resolver, node: ast.expr, scope: scopes.Scope, *names: str) -> bool:
    """Whether an expression is one of these dotted names from outside the project."""
    symbol = resolver.identify(node, scope)
    return isinstance(symbol, scopes.External) and symbol.dotted in names


def wrapped_by(resolver: Resolver, function: FunctionNode, scope: scopes.Scope) -> ast.expr | None:
    """The function whose name, docstring and signature `@functools.wraps` gives this one."""
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call) and is_library_name(resolver, decorator.func, scope, "functools.wraps"):
            return next(iter(decorator.args), None)
    return None


def class_name(symbol: scopes.Symbol) -> str:
    """The bare name of a class, in the project or outside it."""
    return symbol.node.name if isinstance(symbol, scopes.Class) else getattr(symbol, "dotted", "").rpartition(".")[2]


def server_of(resolver: Resolver, node: ast.expr, scope: scopes.Scope) -> Server | None:
    """The variable that an object was first assigned to. None for an argument, or one from outside the project."""
    symbol = resolver.identify(node, scope)
    made = ScopedExpr(symbol.value, symbol.scope) if isinstance(symbol, scopes.Assignment) else ScopedExpr(node, scope)
    if not isinstance(made.node, ast.Call):
        return None
    factory = resolver.identify(made.node.func, made.scope)
    # `create_server()` is the object that the function made.
    for value in _returned_by(factory):
        returned = resolver.identify(value.node, value.scope)
        if isinstance(returned, scopes.Assignment):
            symbol = returned
    if not isinstance(symbol, scopes.Assignment):
        return None
    return Server(symbol.scope.module.path, symbol.scope.names, symbol.name)


def parameter_behind(resolver: Resolver, node: ast.expr, scope: scopes.Scope) -> Location | None:
    """The parameter through which an object arrives, also where it is kept as `self.server = server`."""
    symbol = resolver.identify(node, scope)
    if isinstance(symbol, scopes.Assignment):
        symbol = resolver.identify(symbol.value, symbol.scope)
    return location_of(symbol.node, symbol.scope) if isinstance(symbol, scopes.Argument) else None


def servers_passed(resolver: Resolver, call: ast.Call, scope: scopes.Scope) -> Iterator[Handover]:
    """The servers that a call hands to a function or class of the project, as in `register(mcp)`."""
    arguments = {Slot(position=position): node for position, node in enumerate(call.args)}
    arguments |= {Slot(keyword=keyword.arg): keyword.value for keyword in call.keywords if keyword.arg}
    for slot, node in arguments.items():
        server = server_of(resolver, node, scope) if dotted_name(node) else None
        if server is None:
            continue
        for callee in callees_of(resolver, call.func, scope):
            names = [receiver.name for receiver in receivers(callee, slot)]
            for parameter in parameter_nodes(callee.node):
                if parameter.arg in names:
                    yield Handover(location_of(parameter, callee.scope), server)


def read_mount(resolver: Resolver, call: ast.Call, parent_node: ast.expr, scope: scopes.Scope) -> Mount | None:
    """The mount that `parent.mount(child, ...)` makes, if both are servers of the project."""
    parent = server_of(resolver, parent_node, scope)
    child = None
    texts = []
    for node in (*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in _MOUNT_KEYWORDS)):
        child = child or server_of(resolver, node, scope)
        symbol = resolver.identify(node, scope)
        value = symbol.value if isinstance(symbol, scopes.Assignment) else node
        if isinstance(value, ast.Constant) and isinstance(value.value, str):
            texts.append(value.value)
    prefix = next(iter(texts), "")
    # A web framework's mount has a path, and leaves each server its own set.
    if parent is None or child is None or prefix.startswith("/"):
        return None
    return Mount(parent, child, f"{prefix}_" if prefix else "")


def framework_of(resolver: Resolver, written: ScopedExpr, steps: int = 0) -> Framework | None:
    """The framework of an object, from the class that it was made of or annotated with."""
    if steps > MAX_STEPS:
        return None
    scope = written.scope
    sources = []
    match unsubscripted(written.node):
        case ast.Call(func=callee):
            sources = [ScopedExpr(callee, scope)]
        case ast.BinOp(left=left, right=right):
            sources = [ScopedExpr(left, scope), ScopedExpr(right, scope)]
        case ast.Constant(value=str(text)) if text.isidentifier():
            sources = [ScopedExpr(ast.copy_location(parse_expression(text), written.node), scope)]
        case ast.Name() | ast.Attribute() as name:
            symbol = resolver.identify(name, scope)
            if isinstance(symbol, scopes.External) and (known := known_name(symbol)):
                return known.framework
            sources = _sources_of(symbol)
    return next(filter(None, (framework_of(resolver, source, steps + 1) for source in sources)), None)


def _sources_of(symbol: scopes.Symbol) -> list[ScopedExpr]:
    """The expressions that tell what class of object a symbol is, or gives."""
    match symbol:
        case scopes.Assignment(value=value, scope=scope):
            return [ScopedExpr(value, scope)]
        case scopes.Argument(
            node=ast.arg(annotation=ast.expr() as annotation), scope=scopes.Scope(parent=scopes.Scope() as outer)
        ):
            return [ScopedExpr(annotation, outer)]
        case scopes.Instance(of=cls):
            return _sources_of(cls)
        case scopes.Class(node=ast.ClassDef(bases=bases), scope=scope):
            return [ScopedExpr(base, scope) for base in bases]
        case scopes.Function(node=ast.FunctionDef(returns=ast.expr() as annotation), scope=scope):
            return [ScopedExpr(annotation, scope)]
    return _returned_by(symbol)[:MAX_RETURNS_TRIED]


def _returned_by(function: scopes.Symbol) -> list[ScopedExpr]:
    if not isinstance(function, scopes.Function):
        return []
    return [ScopedExpr(value, function.body) for value in function.body.returned]
