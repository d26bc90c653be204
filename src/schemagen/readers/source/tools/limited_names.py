"""Whether a function keeps a value within bounds, or to a list, by itself or through a helper."""

import ast
from collections.abc import Iterable, Iterator

from schemagen.readers.source.effects.callees import callees_of, receivers, slot_of
from schemagen.readers.source.effects.references import key_of
from schemagen.readers.source.names.resolver import Resolver
from schemagen.readers.source.scoping.cursors import Cursor
from schemagen.readers.source.scoping.scopes import Function, Scope
from schemagen.syntax import FunctionNode, last_name, parameter_nodes
from schemagen.text import name_words, words

MAX_STEPS = 3
"""How many copies and helpers a value is followed through."""

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_CHECKING_WORDS = frozenset("bound bounded cap check checked clamp clamped clip ensure min validate validated".split())
_TIDYING_METHODS = frozenset("casefold lower replace strip upper".split())
_COMPLAINTS = frozenset("invalid must unknown unrecognized unsupported".split())


def limited_names(function: Function, names: Iterable[str], resolver: Resolver) -> frozenset[str]:
    """Those of the names that a function clamps, or holds against a bound or a list and then refuses or replaces.

    The project's functions to which it passes one are read too. Any other is judged by its name, such as
    `validate_limit`.
    """
    return frozenset(name for name in names if _is_limited(name, function.body, resolver, MAX_STEPS, seen=set()))


def _is_limited(name: str, body: Scope, resolver: Resolver, steps: int, seen: set[tuple[str, Scope]]) -> bool:
    if steps < 0:
        return False
    for cursor, scope in body.mentions(name):
        if not isinstance(cursor.node, ast.Name) or not isinstance(cursor.node.ctx, ast.Load):
            continue
        value = _tidied(cursor)
        takers = list(_takers_of(value, scope, resolver))
        unseen = [taker for taker in takers if taker not in seen]
        seen.update(unseen)
        if any(_is_limited(taker, inner, resolver, steps - 1, seen) for taker, inner in unseen):
            return True
        if not takers and _is_checked_here(value):
            return True
    return False


def _tidied(cursor: Cursor) -> Cursor:
    """The widest expression that is still the value, such as `kind.strip().lower()`, `int(kind)` or `kind or "pie"`."""
    while parent := cursor.parent:
        match parent.node:
            case ast.Attribute(attr=method) if method in _TIDYING_METHODS and parent.parent:
                cursor = parent.parent
            case ast.Call(func=ast.Name(id="int" | "float" | "str")) | ast.BoolOp(op=ast.Or()):
                cursor = parent
            case _:
                break
    return cursor


def _takers_of(value: Cursor, scope: Scope, resolver: Resolver) -> Iterator[tuple[str, Scope]]:
    """The variable, or the parameters of the project's functions, that a value goes to, each with its scope."""
    if value.parent and isinstance(value.parent.node, ast.keyword):
        value = value.parent
    match value.parent and value.parent.node:
        case ast.Assign(targets=[ast.Name(id=copy)]):
            yield copy, scope
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))]):
            yield from _parameters_named(key, scope.outermost)
        case ast.Dict(keys=keys, values=values):
            for written, item in zip(keys, values, strict=True):
                if item is value.node:
                    yield from _parameters_named(key_of(written), scope.outermost)
        case ast.Call() as call:
            for callee in callees_of(resolver, call.func, scope):
                for receiver in receivers(callee, slot_of(value.node, call)):
                    yield receiver.name, callee.body


def _parameters_named(key: str, module: Scope) -> Iterator[tuple[str, Scope]]:
    """Where a value that is put under a key may go, in a tool that ends with `ACTIONS[action](**kwargs)`."""
    if not module.module.lines_with("(**"):
        return
    for statement in module.statements:
        if isinstance(statement, FunctionNode) and any(node.arg == key for node in parameter_nodes(statement)):
            yield key, module.child(statement)


def _is_checked_here(value: Cursor) -> bool:
    """Whether the statement that holds a value checks it, clamps it or complains of it."""
    comparison = None
    inner = value
    while (outer := inner.parent) and not isinstance(inner.node, ast.stmt):
        match outer.node:
            case ast.Call(func=ast.Name(id="len")):
                return False
            case ast.Call(func=callee) if not _CHECKING_WORDS.isdisjoint(name_words(last_name(callee))):
                return True
            case ast.JoinedStr() if _complains_of(inner.node, outer.node):
                return True
            case ast.Compare(left=left, ops=[operator, *_]) if left is value.node or isinstance(operator, _ORDERINGS):
                comparison = operator
            case ast.Assert():
                return isinstance(comparison, (ast.In, *_ORDERINGS))
            case ast.If():
                return _limits(outer.node, comparison)
            case ast.Match(cases=[*_, ast.match_case(pattern=ast.MatchAs(pattern=None), body=body)]):
                return _refuses(body)
        inner = outer
    return False


def _complains_of(field: ast.AST, text: ast.JoinedStr) -> bool:
    """Whether an f-string names a value just after a complaint, as in f"Unknown action: {action}"."""
    for before, piece in zip(text.values, text.values[1:], strict=False):
        if piece is field and isinstance(before, ast.Constant):
            return not _COMPLAINTS.isdisjoint(words(str(before.value)))
    return False


def _limits(branch: ast.If, comparison: ast.cmpop | None) -> bool:
    """Whether an `if` that makes this comparison of a value lets only some values through."""
    ending = branch.body[-1]
    if isinstance(comparison, _ORDERINGS):
        return isinstance(ending, ast.Raise | ast.Return | ast.Assign)
    if isinstance(comparison, ast.NotIn):
        return isinstance(ending, ast.Raise | ast.Return)
    return isinstance(comparison, ast.Eq | ast.In) and _refuses(branch.orelse)


def _refuses(statements: list[ast.stmt]) -> bool:
    """Whether a block ends by raising, or by returning a complaint."""
    match statements:
        case [*_, ast.Raise()]:
            return True
        case [*_, ast.Return(value=ast.expr() as value)]:
            texts = [str(part.value) for part in ast.walk(value) if isinstance(part, ast.Constant)]
            said = words(" ".join(texts))
            return "error" in said or not _COMPLAINTS.isdisjoint(said)
    return False
