"""What a function does with a value: keeps it within bounds or to a list, or leaves that to other code."""

import ast
import builtins
from collections.abc import Iterator

from schemagen._util.text import name_words, words
from schemagen.model.spec import Handling
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.cursors import Cursor
from schemagen.source.scoping.scopes import Class, External, Function, Mention, Scope, is_static
from schemagen.source.tools.registrations import Registration
from schemagen.syntax import last_name, parameter_nodes

MAX_STEPS = 4
"""How many copies and helpers a value is followed through."""

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_CHECKING_WORDS = frozenset("bound bounded cap check checked clamp clamped clip ensure min validate validated".split())
_COMPLAINTS = frozenset("invalid must unknown unrecognized unsupported".split())
_TIDYING_METHODS = frozenset("casefold lower replace strip upper".split())
_LOCAL_CALLS = frozenset([*vars(builtins), "debug", "info", "warning", "error", "dumps"]) - {"dict"}


def handling_of(name: str, registration: Registration, resolver: Resolver, *, tool_name: str) -> Handling:
    """How a tool treats an argument, by itself or through the project's functions."""
    handling = Handling.UNCHECKED
    reads = _first_reads(name, registration, tool_name)
    for _ in range(MAX_STEPS + 1):
        holders = []
        for cursor, scope in reads:
            value = _tidied(cursor)
            if holder := _next_holder(value, scope, resolver):
                holders.append(holder)
                value = value.parent or value  # A helper may only convert it, for the call around it.
            elif _makes_an_enum(value, scope, resolver) or _is_checked_here(value):
                return Handling.CHECKED
            if _is_handed_on(value):
                handling = Handling.HANDED_ON
        reads = [read for holder in dict.fromkeys(holders) for read in reads_of(*holder)]
    return handling


def reads_of(name: str, scope: Scope) -> list[Mention]:
    """Where a variable is read."""
    mentions = scope.mentions(name)
    return [each for each in mentions if isinstance(node := each.cursor.node, ast.Name) and type(node.ctx) is ast.Load]


def _first_reads(name: str, registration: Registration, tool_name: str) -> list[Mention]:
    """Where an argument is read. A schema that is written by hand has a handler, most likely in the same file.

    That is either a function with the tool's name, or one that is given all the arguments as a dict.
    """
    function = registration.function
    if function is None:
        module = registration.scope.outermost
        return [read for read in reads_of(name, module) if tool_name in read.scope.names] or module.lookups(name)
    return reads_of(name, function.body) or function.body.lookups(name)


def _tidied(cursor: Cursor) -> Cursor:
    """The widest expression that is still the value, such as `kind.strip().lower()`, `int(kind)` or `kind or "pie"`."""
    while parent := cursor.parent:
        match parent.node:
            case ast.Attribute(attr=method) if method in _TIDYING_METHODS and parent.parent:
                cursor = parent.parent
            case ast.Call(func=ast.Name(id="int" | "float" | "str")) | ast.BoolOp(op=ast.Or()) | ast.keyword():
                cursor = parent
            case ast.IfExp(test=test) if test is not cursor.node:
                cursor = parent
            case _:
                break
    return cursor


def _next_holder(value: Cursor, scope: Scope, resolver: Resolver) -> tuple[str, Scope] | None:
    """The variable, or the parameter of one of the project's functions, that a value goes to."""
    match value.parent and value.parent.node:
        case ast.Assign(targets=[ast.Name(id=copy)]) | ast.AnnAssign(target=ast.Name(id=copy)):
            return copy, scope
        case ast.Call(func=func, args=arguments) if isinstance(callee := resolver.identify(func, scope), Function):
            names = [parameter.arg for parameter in parameter_nodes(callee.node)]
            positional = names[1:] if callee.scope.is_class and not is_static(callee.node) else names
            by_position: dict[ast.AST, str] = dict(zip(arguments, positional, strict=False))
            name = value.node.arg if isinstance(value.node, ast.keyword) else by_position.get(value.node)
            return (name, callee.body) if name and name in names else None
    return None


def _enclosing(value: Cursor) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node from a value up to its statement, with the node that holds it."""
    while value.parent and not isinstance(value.node, ast.stmt):
        yield value.node, value.parent.node
        value = value.parent


def _is_handed_on(value: Cursor) -> bool:
    """Whether a value goes into a call that cannot be followed, or into something that is built for one."""
    for _, outer in _enclosing(value):
        match outer:
            case ast.Call(func=callee) if last_name(callee) not in _LOCAL_CALLS:
                return True
            case ast.Assign(targets=[ast.Subscript() | ast.Attribute()]):
                return True
            case ast.Assign(value=ast.Dict() | ast.JoinedStr()) | ast.AnnAssign(value=ast.Dict()):
                return True
    return False


def _makes_an_enum(value: Cursor, scope: Scope, resolver: Resolver) -> bool:
    """Whether a value is given to an enum, as in `Colour(name)`, which raises for any that it does not have."""
    call = value.parent and value.parent.node
    callee = resolver.identify(call.func, scope) if isinstance(call, ast.Call) else None
    bases = resolver.lineage(callee) if isinstance(callee, Class) else ()
    return any(isinstance(base, External) and base.dotted.startswith("enum.") for base in bases)


def _is_checked_here(value: Cursor) -> bool:
    """Whether the statement that holds a value checks it, clamps it or complains of it."""
    comparison = None
    for inner, outer in _enclosing(value):
        match outer:
            case ast.Call(func=ast.Name(id="len")):
                return False
            case ast.Call(func=callee) if not _CHECKING_WORDS.isdisjoint(name_words(last_name(callee))):
                return True
            case ast.JoinedStr() if _complains_of(inner, outer):
                return True
            case ast.Compare(left=left, ops=[operator, *_]) if left is value.node or isinstance(operator, _ORDERINGS):
                comparison = operator
            case ast.Assert():
                return isinstance(comparison, (ast.In, *_ORDERINGS))
            case ast.If():
                return _limits(outer, comparison)
            case ast.Match(cases=[*_, ast.match_case(pattern=ast.MatchAs(pattern=None), body=body)]):
                return refuses(body)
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
    return isinstance(comparison, ast.Eq | ast.In) and refuses(branch.orelse)


def refuses(statements: list[ast.stmt]) -> bool:
    """Whether a block ends by raising, or by returning a complaint."""
    match statements:
        case [*_, ast.Raise()]:
            return True
        case [*_, ast.Return(value=ast.expr() as value)]:
            texts = [str(part.value) for part in ast.walk(value) if isinstance(part, ast.Constant)]
            said = words(" ".join(texts))
            return "error" in said or not _COMPLAINTS.isdisjoint(said)
    return False
