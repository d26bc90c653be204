"""Which of a name's several bindings a use of it sees."""

import ast
from collections.abc import Callable
from dataclasses import replace

from schemagen.source.library import library_name
from schemagen.source.scoping import scopes

_DOUBTABLE = (scopes.Assignment, scopes.Definition, scopes.External, scopes.Module)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def doubted(symbol: scopes.Symbol, name: str, doubt: scopes.Doubt = scopes.Doubt.REBOUND) -> scopes.Symbol:
    """The symbol, marked as uncertain. Discovery can still follow it, but it has no known value."""
    return replace(symbol, doubt=doubt) if isinstance(symbol, _DOUBTABLE) else scopes.Opaque(f"{name} {doubt.value}")


def doubt_of(symbol: scopes.Symbol) -> scopes.Doubt | None:
    return symbol.doubt if isinstance(symbol, _DOUBTABLE) else None


def is_same(first: scopes.Symbol, second: scopes.Symbol) -> bool:
    """Whether two symbols surely stand for one thing, as `typing.Self` and `typing_extensions.Self` do."""
    if doubt_of(first) or doubt_of(second):
        return False
    if isinstance(first, scopes.External) and isinstance(second, scopes.External):
        return (library_name(first.dotted) or first.dotted) == (library_name(second.dotted) or second.dotted)
    return first == second


def runs_before(binding: scopes.Binding, use: ast.expr | None) -> bool:
    """Whether a binding's statement ends before a use in the same scope. None is a use after the scope has run."""
    statement = binding.statement
    if use is None or statement is None:
        return True
    return (statement.end_lineno or 0, statement.end_col_offset or 0) <= (use.lineno, use.col_offset)


def is_unconditional(binding: scopes.Binding, scope: scopes.Scope) -> bool:
    return binding.statement is None or binding.statement in getattr(scope.node, "body", ())


def choose_binding(
    name: str,
    bindings: list[scopes.Binding],
    scope: scopes.Scope,
    use: ast.expr | None,
    resolve: Callable[[scopes.Binding], scopes.Symbol],
) -> scopes.Symbol:
    """What a name stands for at `use`. Where that depends on how the program runs, a likely binding with a doubt."""
    first = bindings[0]
    if len(bindings) == 1:
        return resolve(first)
    if isinstance(first.target, scopes.Import):
        symbol = resolve(first)
        return symbol if all(is_same(resolve(other), symbol) for other in bindings[1:]) else doubted(symbol, name)
    if isinstance(first.target, scopes.Function):
        return _choose_function(name, bindings, scope, use)
    if use and (variable := _variable_of_loop_around(use, bindings)):
        return variable
    return doubted(resolve(first), name)


def _choose_function(
    name: str, bindings: list[scopes.Binding], scope: scopes.Scope, use: ast.expr | None
) -> scopes.Symbol:
    """The last `def` before the use. A later binding matters only where a loop may bring it round."""
    earlier = [binding for binding in bindings if runs_before(binding, use)] or bindings
    functions = [binding.target for binding in earlier if isinstance(binding.target, scopes.Definition)]
    last = earlier[-1]
    is_surely_last = last.target is functions[-1] and (len(earlier) == 1 or is_unconditional(last, scope))
    comes_round = len(earlier) < len(bindings) and use is not None and _loops_around(use, scope)
    return functions[-1] if is_surely_last and not comes_round else doubted(functions[-1], name)


def _loops_around(use: ast.expr, scope: scopes.Scope) -> list[ast.stmt]:
    return [each for each in scope.statements if isinstance(each, _LOOPS) and _contains(each, use)]


def is_rebound_after(use: ast.expr, scope: scopes.Scope, name: str) -> bool:
    """Whether a variable gets another value once a use of it has run, further down or in a loop's next turn."""
    bindings = scope.bindings.get(name, [])
    later = [each for each in bindings[1:] if is_unconditional(each, scope) and not runs_before(each, use)]
    if not all(isinstance(each.target, scopes.Import) for each in later):  # People repeat an import.
        return True
    inner = [place for _, place in bindings if place and (place.col_offset or isinstance(place, _LOOPS))]
    return bool(inner) and any(_contains(loop, place) for loop in _loops_around(use, scope) for place in inner)


def _variable_of_loop_around(use: ast.expr, bindings: list[scopes.Binding]) -> scopes.LoopVariable | None:
    """The variable of the `for` that holds the use, if nothing else in that loop binds the name."""
    for binding in bindings:
        loop = binding.statement
        if not (isinstance(binding.target, scopes.LoopVariable) and isinstance(loop, ast.For) and _contains(loop, use)):
            continue
        inside = [other for other in bindings if other.statement is None or _contains(loop, other.statement)]
        if len(inside) == 1 and not _contains(loop.iter, use):
            return binding.target
    return None


def _contains(outer: ast.stmt | ast.expr, inner: ast.stmt | ast.expr) -> bool:
    start = (outer.lineno, outer.col_offset)
    end = (outer.end_lineno or 0, outer.end_col_offset or 0)
    return start <= (inner.lineno, inner.col_offset) < end
