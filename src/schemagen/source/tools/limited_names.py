"""Whether a function keeps a value within bounds, or to a list, by itself or through a helper."""

import ast
from collections.abc import Iterable

from schemagen._util.text import name_words, words
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.cursors import Cursor
from schemagen.source.scoping.scopes import Class, External, Scope
from schemagen.source.tools.registrations import Registration
from schemagen.source.tools.value_flow import Entry, Holder, Variable, next_holders, tidied
from schemagen.syntax import last_name, parameter_nodes

MAX_STEPS = 4
"""How many copies and helpers a value is followed through."""

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_CHECKING_WORDS = frozenset("bound bounded cap check checked clamp clamped clip ensure min validate validated".split())
_COMPLAINTS = frozenset("invalid must unknown unrecognized unsupported".split())


def limited_names(
    registration: Registration, names: Iterable[str], resolver: Resolver, *, tool_name: str
) -> frozenset[str]:
    """Those of the names that a tool clamps, or holds against a bound or a list and then refuses or replaces.

    The project's functions to which it passes one are read too. Any other is judged by its name, such as
    `validate_limit`.
    """
    return frozenset(name for name in names if _is_limited(_first_holder(name, registration, tool_name), resolver))


def _first_holder(name: str, registration: Registration, tool_name: str) -> Holder:
    """Where an argument arrives. A schema that is written by hand has a handler, most likely in the same file.

    That is either a function with the tool's name, or one that is given all the arguments as a dict.
    """
    function = registration.function
    if function is None:
        module = registration.scope.outermost
        for found in module.mentions(name):
            if found.scope.names[-1:] == (tool_name,):
                return Variable(name, found.scope)
        return Entry(name, module)
    if any(parameter.arg == name for parameter in parameter_nodes(function.node)):
        return Variable(name, function.body)
    return Entry(name, function.body)


def _is_limited(first: Holder, resolver: Resolver) -> bool:
    seen = {first}
    holders = [first]
    for _ in range(MAX_STEPS + 1):
        further: list[Holder] = []
        for cursor, scope in (found for holder in holders for found in holder.reads()):
            value = tidied(cursor)
            takers = list(next_holders(value, scope, resolver))
            is_passed_on = any(isinstance(taker, Variable) for taker in takers)
            if _makes_an_enum(value, scope, resolver) or (not is_passed_on and _is_checked_here(value)):
                return True
            further += takers
        holders = [holder for holder in dict.fromkeys(further) if holder not in seen]
        seen.update(holders)
    return False


def _makes_an_enum(value: Cursor, scope: Scope, resolver: Resolver) -> bool:
    """Whether a value is given to an enum, as in `Colour(name)`, which raises for any that it does not have."""
    call = value.parent and value.parent.node
    if not isinstance(call, ast.Call):
        return False
    callee = resolver.identify(call.func, scope)
    if not isinstance(callee, Class):
        return False
    return any(isinstance(base, External) and base.dotted.startswith("enum.") for base in resolver.lineage(callee))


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
