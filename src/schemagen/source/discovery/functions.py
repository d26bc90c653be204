"""The function that an expression stands for, under partials and decorators."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from schemagen.source.discovery.candidates import Candidate
from schemagen.source.discovery.known_names import is_library_name
from schemagen.source.discovery.values import ValueFinder
from schemagen.source.effects.callees import callees_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class, Function, Scope
from schemagen.source.tools.registrations import Registration, ScopedExpr


def functions_in(finder: ValueFinder, value: Candidate) -> Iterator[Registration | Candidate]:
    """The functions that a value from `finder` stands for, and the values that lead to none."""
    resolver = finder.resolver
    symbol = resolver.follow(value.node, value.scope)
    if isinstance(symbol, Function):
        yield Registration(
            symbol.node,
            symbol.scope,
            doubt=symbol.doubt,
            is_conditional=value.is_conditional,
            variables=(*value.variables, value.written),
        )
        return
    call = value.node
    if not isinstance(call, ast.Call) or not call.args:
        yield value
    elif is_library_name(resolver, call.func, value.scope, "functools.partial"):
        for found in _functions_at(finder, value.at(call.args[0])):
            yield _with_bound_arguments(found, call)
    elif _is_decoration(resolver, call, value.scope):
        for found in _functions_at(finder, value.inside(call.args[0])):
            if isinstance(found, Registration):
                yield replace(found, applied=(*found.applied, ScopedExpr(call.func, value.scope)))
            else:
                yield value
    else:
        yield value


def _functions_at(finder: ValueFinder, start: Candidate) -> Iterator[Registration | Candidate]:
    for value in finder.values(start):
        yield from functions_in(finder, value)


def _with_bound_arguments(found: Registration | Candidate, partial: ast.Call) -> Registration | Candidate:
    if not isinstance(found, Registration):
        return found
    names = found.bound_names | {keyword.arg for keyword in partial.keywords if keyword.arg}
    return replace(found, bound_count=found.bound_count + len(partial.args) - 1, bound_names=names)


def _is_decoration(resolver: Resolver, call: ast.Call, scope: Scope) -> bool:
    """Whether a call may be a decorator of the project at work. What it does is judged when the tool is read."""
    callee = resolver.identify(call.func, scope)
    if isinstance(callee, Class):
        return False
    return bool(callees_of(resolver, call.func, scope))
