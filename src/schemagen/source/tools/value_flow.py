"""Where an argument's value goes: into copies, dicts and the project's functions."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from schemagen.source.effects.callees import Callee, Slot, callees_of, receivers, slot_of
from schemagen.source.effects.references import key_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.cursors import Cursor
from schemagen.source.scoping.scopes import Assignment, Class, Function, Instance, Mention, Scope
from schemagen.syntax import FunctionNode, parameter_nodes

_TIDYING_METHODS = frozenset("casefold lower replace strip upper".split())


@dataclass(frozen=True)
class Variable:
    name: str
    scope: Scope

    def reads(self) -> list[Mention]:
        return [found for found in self.scope.mentions(self.name) if _is_read(found.cursor.node)]


@dataclass(frozen=True)
class Entry:
    """What any dict of a scope has under a key, as in `arguments["limit"]`."""

    key: str
    scope: Scope

    def reads(self) -> list[Mention]:
        return self.scope.lookups(self.key)


Holder = Variable | Entry


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def tidied(cursor: Cursor) -> Cursor:
    """The widest expression that is still the value, such as `kind.strip().lower()`, `int(kind)` or `kind or "pie"`."""
    while parent := cursor.parent:
        match parent.node:
            case ast.Attribute(attr=method) if method in _TIDYING_METHODS and parent.parent:
                cursor = parent.parent
            case ast.Call(func=ast.Name(id="int" | "float" | "str")) | ast.BoolOp(op=ast.Or()):
                cursor = parent
            case ast.IfExp(test=test) if test is not cursor.node:
                cursor = parent
            case _:
                break
    return cursor


def next_holders(value: Cursor, scope: Scope, resolver: Resolver) -> Iterator[Holder]:
    """The variable, the entry, or the parameters of the project's functions, that a value goes to."""
    if value.parent and isinstance(value.parent.node, ast.keyword):
        value = value.parent
    match value.parent and value.parent.node:
        case ast.Assign(targets=[ast.Name(id=copy)]) | ast.AnnAssign(target=ast.Name(id=copy)):
            yield Variable(copy, scope)
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))]):
            yield from _holders_of_key(key, scope.outermost)
        case ast.Dict(keys=keys, values=values):
            for written, item in zip(keys, values, strict=True):
                if item is value.node:
                    yield from _holders_of_key(key_of(written), scope.outermost)
        case ast.Call() as call:
            for callee, slot in _callees(call, slot_of(value.node, call), scope, resolver):
                yield from (Variable(receiver.name, callee.body) for receiver in receivers(callee, slot))


def _holders_of_key(key: str, module: Scope) -> Iterator[Holder]:
    """Where a value that is put under a key may be taken out, also by a call such as `ACTIONS[action](**kwargs)`."""
    yield Entry(key, module)
    if not module.module.lines_with("(**"):
        return
    for statement in module.statements:
        if isinstance(statement, FunctionNode) and any(node.arg == key for node in parameter_nodes(statement)):
            yield Variable(key, module.child(statement))


def _callees(call: ast.Call, slot: Slot, scope: Scope, resolver: Resolver) -> Iterator[tuple[Callee, Slot]]:
    """The functions that get an argument of a call: the called one, and `fetch` in `to_thread(fetch, limit)`."""
    for callee in _functions_behind(call.func, scope, resolver):
        yield callee, slot
    for position, node in enumerate(call.args[: slot.position]):
        if not isinstance(node, ast.Name | ast.Attribute):
            continue
        passed_on = slot
        if slot.position is not None:
            passed_on = Slot(position=slot.position - position - 1)
        for callee in _functions_behind(node, scope, resolver):
            yield callee, passed_on


def _functions_behind(node: ast.expr, scope: Scope, resolver: Resolver) -> list[Callee]:
    """As `callees_of`, and a method of what a function says that it returns, as in `get_client().fetch`."""
    if callees := callees_of(resolver, node, scope):
        return callees
    if not isinstance(node, ast.Attribute):
        return []
    cls = _declared_class(node.value, scope, resolver)
    if cls is None:
        return []
    method = resolver.member(Instance(cls), node.attr)
    if not isinstance(method, Function):
        return []
    return [Callee(method.node, method.scope, is_bound=True)]


def _declared_class(node: ast.expr, scope: Scope, resolver: Resolver) -> Class | None:
    """The return type of the function whose result an expression is, or holds."""
    symbol = resolver.identify(node, scope)
    if isinstance(symbol, Assignment):
        node, scope = symbol.value, symbol.scope
    if isinstance(node, ast.Await):
        node = node.value
    if not isinstance(node, ast.Call):
        return None
    factory = resolver.identify(node.func, scope)
    if not isinstance(factory, Function) or factory.node.returns is None:
        return None
    declared = resolver.identify(factory.node.returns, factory.scope)
    if not isinstance(declared, Class):
        return None
    return declared
