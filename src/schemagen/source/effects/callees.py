"""The functions of the project that a call may run, and the parameters that its arguments go to."""

import ast
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from schemagen.source.scoping import scopes
from schemagen.syntax import FunctionNode

MAX_FACTORY_DEPTH = 4


class Names(Protocol):
    """The part of a resolver that following calls and changes needs."""

    def identify(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol: ...

    def member(self, owner: scopes.Symbol, name: str) -> scopes.Symbol: ...


class Callee(NamedTuple):
    node: FunctionNode
    scope: scopes.Scope
    """The scope that the function is defined in."""
    is_bound: bool = False
    """Whether Python supplies its first argument."""

    @property
    def body(self) -> scopes.Scope:
        return self.scope.child(self.node)


class Slot(NamedTuple):
    """Where an argument stands in a call. With neither field, it is spread and may go to any parameter."""

    position: int | None = None
    keyword: str | None = None


class Receiver(NamedTuple):
    """A parameter that takes an argument."""

    name: str
    is_variadic: bool = False


def callees_of(names: Names, node: ast.expr, scope: scopes.Scope, depth: int = 0) -> list[Callee]:
    """What calling an expression runs: a function, a class's `__init__`, or what a factory returned."""
    if depth > MAX_FACTORY_DEPTH:
        return []
    if isinstance(node, ast.Call):
        return _made_by(names, node, scope, depth)
    symbol = names.identify(node, scope)
    match symbol:
        case scopes.Class():
            return _method(names.member(symbol, "__init__"))
        case scopes.Function(node=function):
            return [Callee(function, symbol.scope, is_bound=_is_bound(names, node, scope, symbol))]
        case scopes.Assignment(value=value):
            return callees_of(names, value, symbol.scope, depth + 1)
    return []


def _made_by(names: Names, call: ast.Call, scope: scopes.Scope, depth: int) -> list[Callee]:
    made = names.identify(call, scope)
    if isinstance(made, scopes.Instance):
        return _method(names.member(made, "__call__"))
    factories = callees_of(names, call.func, scope, depth + 1)
    values = ((value, factory.body) for factory in factories for value in returned_values(factory))
    found = (callee for value, body in values for callee in callees_of(names, value, body, depth + 1))
    return list(dict.fromkeys(found))


def _method(symbol: scopes.Symbol) -> list[Callee]:
    return [Callee(symbol.node, symbol.scope, is_bound=True)] if isinstance(symbol, scopes.Function) else []


def _is_bound(names: Names, node: ast.expr, scope: scopes.Scope, function: scopes.Function) -> bool:
    if not function.scope.is_class or scopes.is_static(function.node):
        return False
    owner = names.identify(node.value, scope) if isinstance(node, ast.Attribute) else None
    return scopes.has_decorator(function.node, "classmethod") or not isinstance(owner, scopes.Definition)


def returned_values(function: Callee) -> Iterator[ast.expr]:
    """The expressions that a function may return, with each arm of a conditional one apart."""
    pending = function.body.returned
    while pending:
        value = pending.pop()
        if isinstance(value, ast.IfExp):
            pending += [value.body, value.orelse]
        else:
            yield value


def receivers(callee: Callee, slot: Slot) -> list[Receiver]:
    """The parameters that an argument may go to."""
    arguments = callee.node.args
    positional = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)][int(callee.is_bound) :]
    named = [*positional, *(parameter.arg for parameter in arguments.kwonlyargs)]
    if slot.keyword in named:
        return [Receiver(slot.keyword)]
    if slot.keyword:
        return _variadic(arguments.kwarg)
    if slot.position is None:
        return [*map(Receiver, named), *_variadic(arguments.vararg), *_variadic(arguments.kwarg)]
    return [Receiver(positional[slot.position])] if slot.position < len(positional) else _variadic(arguments.vararg)


def _variadic(parameter: ast.arg | None) -> list[Receiver]:
    return [Receiver(parameter.arg, is_variadic=True)] if parameter else []


def slot_of(argument: ast.AST, call: ast.Call) -> Slot:
    if isinstance(argument, ast.keyword):
        return Slot(keyword=argument.arg)
    for position, given in enumerate(call.args):
        if isinstance(given, ast.Starred):
            break
        if given is argument:
            return Slot(position=position)
    return Slot()
