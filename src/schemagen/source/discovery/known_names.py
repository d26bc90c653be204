"""Which framework's class or function a name in source stands for."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from schemagen.frameworks import Framework, framework_at, has_ending
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class, Definition, External, Scope, Symbol
from schemagen.syntax import FunctionNode, unsubscripted


class KnownName(NamedTuple):
    """Something that a framework defines."""

    framework: Framework
    dotted: str

    def ending_among(self, endings: Iterable[str]) -> str | None:
        """The longest of these that its dotted name ends with."""
        return max((ending for ending in endings if has_ending(self.dotted, ending)), key=len, default=None)


def known_name(symbol: Symbol) -> KnownName | None:
    """The framework's name for a symbol, also where the framework's own source is what is being checked."""
    if isinstance(symbol, External) and (framework := framework_at(symbol.dotted)):
        return KnownName(framework, symbol.dotted)
    if not isinstance(symbol, Definition):
        return None
    parts = (*symbol.scope.module.path.with_suffix("").parts, *symbol.scope.names, symbol.node.name)
    # The innermost package counts, since a repository is often named after one too.
    for start in reversed(range(len(parts) - 2)):
        dotted = ".".join(parts[start:])
        framework = framework_at(dotted)
        if framework and framework.ships_tools:
            return KnownName(framework, dotted)
    return None


def known_callee(resolver: Resolver, node: ast.expr, scope: Scope) -> KnownName | None:
    """The framework's name for what an expression names. A project's subclass counts as the framework's class."""
    symbol = resolver.identify(unsubscripted(node), scope)
    if isinstance(symbol, Class):
        return next(filter(None, map(known_name, resolver.lineage(symbol))), None)
    return known_name(symbol)


def is_library_name(resolver: Resolver, node: ast.expr, scope: Scope, *names: str) -> bool:
    """Whether an expression is one of these dotted names from outside the project."""
    symbol = resolver.identify(node, scope)
    return isinstance(symbol, External) and symbol.dotted in names


def wrapped_by(resolver: Resolver, function: FunctionNode, scope: Scope) -> ast.expr | None:
    """The function whose name, docstring and signature `@functools.wraps` gives this one."""
    for decorator in function.decorator_list:
        match decorator:
            case ast.Call(func=callee, args=[wrapped, *_]) if is_library_name(
                resolver, callee, scope, "functools.wraps"
            ):
                return wrapped
    return None


def class_name(symbol: Symbol) -> str:
    """The bare name of a class, in the project or outside it."""
    return symbol.node.name if isinstance(symbol, Class) else getattr(symbol, "dotted", "").rpartition(".")[2]
