"""The values that a function keeps within bounds, or to a list, by itself or through a helper."""

import ast
from collections.abc import Callable, Iterator

from schemagen.readers.source.names.resolver import Resolver
from schemagen.readers.source.scoping.scopes import Function
from schemagen.syntax import FunctionNode, last_name
from schemagen.text import name_words, words

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_CHECKING_WORDS = frozenset("bound bounded cap check checked clamp clamped clip ensure min validate validated".split())
_TIDYING_METHODS = frozenset("casefold lower replace strip upper".split())
_REFUSAL_WORDS = frozenset("error invalid must unknown unsupported".split())


def limited_names(function: Function, resolver: Resolver) -> frozenset[str]:
    """The names that a function clamps, or holds against a bound or a list and then refuses or replaces.

    The project's functions to which it passes a parameter are read too. Any other is judged by its name, such as
    `validate_limit`.
    """
    parameters = {node.arg for node in ast.walk(function.node) if isinstance(node, ast.arg)}

    def find_helper(call: ast.Call) -> FunctionNode | None:
        if parameters.isdisjoint(map(_name_of, _arguments_of(call))):
            return None
        helper = resolver.identify(call.func, function.body)
        if isinstance(helper, Function) and not helper.scope.is_class:
            return helper.node
        return None

    return frozenset(_limited_in(function.node, find_helper))


def _arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _limited_in(function: ast.AST, find_helper: Callable[[ast.Call], FunctionNode | None]) -> set[str]:
    limited: set[str] = set()
    copies: dict[str, str] = {}
    for node in ast.walk(function):
        match node:
            case ast.Call() if helper := find_helper(node):
                limited.update(_limited_by_helper(node, helper))
            case ast.Call() if not _CHECKING_WORDS.isdisjoint(name_words(last_name(node.func))):
                for argument in _arguments_of(node):
                    limited.update(_names_in(argument))
            case ast.If():
                limited.update(_limited_by_branch(node))
            case ast.Match(cases=[*_, ast.match_case(pattern=ast.MatchAs(pattern=None), body=body)]) if _refuses(body):
                limited.add(_name_of(node.subject))
            case ast.Assign(targets=[ast.Name(id=name)]):
                copies.setdefault(name, _name_of(node.value))
    originals = {copies[name] for name in limited & copies.keys()}
    return (limited | originals) - {""}


def _limited_by_helper(call: ast.Call, helper: FunctionNode) -> Iterator[str]:
    """The names that a call passes to the parameters that the helper's own body limits."""
    positional = [parameter.arg for parameter in (*helper.args.posonlyargs, *helper.args.args)]
    arguments = dict(zip(positional, call.args, strict=False))
    arguments.update({keyword.arg: keyword.value for keyword in call.keywords if keyword.arg})
    for parameter in _limited_in(helper, find_helper=lambda _: None) & arguments.keys():
        yield _name_of(arguments[parameter])


def _limited_by_branch(branch: ast.If) -> Iterator[str]:
    stops_or_replaces = isinstance(branch.body[-1], ast.Raise | ast.Return | ast.Assign)
    for test in ast.walk(branch.test):
        if not isinstance(test, ast.Compare):
            continue
        operator = test.ops[0]
        refuses_if_absent = isinstance(operator, ast.NotIn) and isinstance(branch.body[-1], ast.Raise | ast.Return)
        refuses_otherwise = isinstance(operator, ast.Eq | ast.In) and _refuses(branch.orelse)
        if refuses_if_absent or refuses_otherwise:
            yield _name_of(test.left)
        elif isinstance(operator, _ORDERINGS) and stops_or_replaces:
            yield from _names_in(test)


def _refuses(statements: list[ast.stmt]) -> bool:
    """Whether a block ends by raising, or by returning a complaint."""
    match statements:
        case [*_, ast.Raise()]:
            return True
        case [*_, ast.Return(value=ast.expr() as value)]:
            texts = [part.value for part in ast.walk(value) if isinstance(part, ast.Constant)]
            return not _REFUSAL_WORDS.isdisjoint(words(" ".join(text for text in texts if isinstance(text, str))))
    return False


def _name_of(node: ast.expr) -> str:
    """The name in `kind`, `kind.strip().lower()`, `int(kind)` or `kind or "pie"`; empty for anything else."""
    while True:
        match node:
            case ast.Name(id=name):
                return name
            case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in _TIDYING_METHODS:
                node = inner
            case ast.Call(func=ast.Name(id="int" | "float" | "str"), args=[inner]) | ast.BoolOp(values=[inner, *_]):
                node = inner
            case _:
                return ""


def _names_in(expression: ast.AST) -> Iterator[str]:
    """The names in an expression, other than those of which it only takes the length."""
    pending = [expression]
    while pending:
        match pending.pop():
            case ast.Name(id=name):
                yield name
            case ast.Call(func=ast.Name(id="len")):
                continue
            case node:
                pending += ast.iter_child_nodes(node)
