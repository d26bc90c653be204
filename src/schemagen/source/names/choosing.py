"""Which of a name's several bindings a use of it sees."""

import ast
import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from schemagen.source.library import library_name
from schemagen.source.scoping.scopes import (
    Assignment,
    Binding,
    Definition,
    Doubt,
    External,
    Function,
    Import,
    LoopVariable,
    Module,
    Opaque,
    Scope,
    Symbol,
)
from schemagen.syntax import dotted_name, statements_in

_DOUBTABLE = (Assignment, Definition, External, Module)
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def doubted(symbol: Symbol, name: str, doubt: Doubt = Doubt.REBOUND) -> Symbol:
    """The symbol, marked as uncertain. Discovery can still follow it, but it has no known value."""
    return replace(symbol, doubt=doubt) if isinstance(symbol, _DOUBTABLE) else Opaque(f"{name} {doubt.value}")


def doubt_of(symbol: Symbol) -> Doubt | None:
    return symbol.doubt if isinstance(symbol, _DOUBTABLE) else None


def is_same(first: Symbol, second: Symbol) -> bool:
    """Whether two symbols surely stand for one thing, as `typing.Self` and `typing_extensions.Self` do."""
    if doubt_of(first) or doubt_of(second):
        return False
    if isinstance(first, External) and isinstance(second, External):
        return (library_name(first.dotted) or first.dotted) == (library_name(second.dotted) or second.dotted)
    return first == second


def runs_before(binding: Binding, use: ast.expr | None) -> bool:
    """Whether a binding's statement ends before a use in the same scope. None is a use after the scope has run."""
    statement = binding.statement
    if use is None or statement is None:
        return True
    return (statement.end_lineno or 0, statement.end_col_offset or 0) <= (use.lineno, use.col_offset)


def is_unconditional(binding: Binding, scope: Scope) -> bool:
    return binding.statement is None or binding.statement in getattr(scope.node, "body", ())


def choose_binding(
    name: str, bindings: list[Binding], scope: Scope, use: ast.expr | None, resolve: Callable[[Binding], Symbol]
) -> Symbol:
    """What a name stands for at `use`. Where that depends on how the program runs, a likely binding with a doubt."""
    if len(bindings) > 1:
        bindings = _reachable(bindings, scope) or bindings
    first = bindings[0]
    if len(bindings) == 1:
        return resolve(first)
    if isinstance(first.target, Import):
        return _choose_import(name, bindings, scope, resolve)
    if isinstance(first.target, Function):
        return _choose_function(name, bindings, scope, use)
    if use and (variable := _variable_of_loop_around(use, bindings)):
        return variable
    return doubted(resolve(first), name)


def _choose_import(name: str, bindings: list[Binding], scope: Scope, resolve: Callable[[Binding], Symbol]) -> Symbol:
    first = resolve(bindings[0])
    others = [binding for binding in bindings[1:] if not is_same(resolve(binding), first)]
    if not others:
        return first
    cannot_fail = isinstance(first, External) and library_name(first.dotted) is not None
    if cannot_fail and all(_is_fallback_for(bindings[0], binding, scope) for binding in others):
        return first
    return doubted(first, name)


def _is_fallback_for(tried: Binding, fallback: Binding, scope: Scope) -> bool:
    """Whether `fallback` runs only if the import that is alone in a `try` fails."""
    for statement in scope.statements:
        if isinstance(statement, ast.Try) and statement.body == [tried.statement]:
            return any(fallback.statement in list(statements_in(handler.body)) for handler in statement.handlers)
    return False


def _choose_function(name: str, bindings: list[Binding], scope: Scope, use: ast.expr | None) -> Symbol:
    """The last `def` before the use. A later binding matters only where a loop may bring it round."""
    earlier = [binding for binding in bindings if runs_before(binding, use)] or bindings
    functions = [binding.target for binding in earlier if isinstance(binding.target, Definition)]
    last = earlier[-1]
    is_surely_last = last.target is functions[-1] and (len(earlier) == 1 or is_unconditional(last, scope))
    comes_round = len(earlier) < len(bindings) and use is not None and _is_in_loop(use, scope)
    return functions[-1] if is_surely_last and not comes_round else doubted(functions[-1], name)


def _is_in_loop(use: ast.expr, scope: Scope) -> bool:
    loops = [statement for statement in scope.statements if isinstance(statement, ast.For | ast.AsyncFor | ast.While)]
    return any(_contains(loop, use) for loop in loops)


def _variable_of_loop_around(use: ast.expr, bindings: list[Binding]) -> LoopVariable | None:
    """The variable of the `for` that holds the use, if nothing else in that loop binds the name."""
    for binding in bindings:
        loop = binding.statement
        if not (isinstance(binding.target, LoopVariable) and isinstance(loop, ast.For) and _contains(loop, use)):
            continue
        inside = [other for other in bindings if other.statement is None or _contains(loop, other.statement)]
        if len(inside) == 1 and not _contains(loop.iter, use):
            return binding.target
    return None


def _contains(outer: ast.stmt | ast.expr, inner: ast.stmt | ast.expr) -> bool:
    start = (outer.lineno, outer.col_offset)
    end = (outer.end_lineno or 0, outer.end_col_offset or 0)
    return start <= (inner.lineno, inner.col_offset) < end


def _reachable(bindings: list[Binding], scope: Scope) -> list[Binding]:
    """The bindings that are not in a branch for another version of Python."""
    skipped: set[ast.stmt] = set()
    for statement in scope.statements:
        if not isinstance(statement, ast.If):
            continue
        if (outcome := _version_test(statement.test)) is not None:
            skipped.update(statements_in(statement.orelse if outcome else statement.body))
    return [binding for binding in bindings if binding.statement not in skipped]


def _version_test(test: ast.expr) -> bool | None:
    """The outcome of a test such as `sys.version_info >= (3, 12)`. None for any other test."""
    match test:
        case ast.Compare(
            left=left,
            ops=[comparison],
            comparators=[ast.Tuple(elts=[ast.Constant(value=int(major)), ast.Constant(value=int(minor))])],
        ) if dotted_name(left) == "sys.version_info" and type(comparison) in _COMPARISONS:
            return _COMPARISONS[type(comparison)](sys.version_info, (major, minor))
    return None
