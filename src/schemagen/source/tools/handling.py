"""What a function does with a value: keeps it within bounds or to a list, refuses it, or leaves that to other code."""

import ast
import builtins
import contextlib
from collections.abc import Iterator, Sequence

from schemagen._util.text import name_words, words
from schemagen.model import ToolSpec
from schemagen.model.spec import Handling
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.cursors import Cursor
from schemagen.source.scoping.scopes import Assignment, Class, External, Function, Mention, Scope, is_static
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
        reads = [read for holder in dict.fromkeys(holders) for read in _reads_of(*holder)]
    return handling


def _reads_of(name: str, scope: Scope) -> list[Mention]:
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
        return [read for read in _reads_of(name, module) if tool_name in read.scope.names] or module.lookups(name)
    return _reads_of(name, function.body) or function.body.lookups(name)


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
                return _refuses(body)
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


def refused_defaults(spec: ToolSpec, function: Function, resolver: Resolver) -> frozenset[str]:
    """The parameters whose default, if it is a word, the function's own tests refuse."""
    refused = set()
    for parameter in spec.parameters:
        schema = spec.input_schema["properties"][parameter.key]
        default = schema.get("default") if isinstance(schema, dict) else None
        is_word = isinstance(default, str) and default and "enum" not in schema and "$ref" not in schema
        if is_word and _Trial(parameter.name, str(default), function, resolver).is_refused(function.node.body):
            refused.add(parameter.name)
    return frozenset(refused)


class _Trial:
    """Follows a function's statements with one value, for as long as that value alone decides the way."""

    def __init__(self, name: str, value: str, function: Function, resolver: Resolver) -> None:
        self._name = name
        self._value = value
        self._function = function
        self._resolver = resolver

    def is_refused(self, statements: Sequence[ast.stmt], *, was_tested: bool = False) -> bool:
        for position, statement in enumerate(statements):
            rest = statements[position + 1 :]
            match statement:
                case ast.Try(body=body, handlers=handlers) if all(_refuses(each.body) for each in handlers):
                    return self.is_refused([*body, *rest])
                case ast.If(test=test, body=body, orelse=orelse) if (holds := self._holds(test)) is not None:
                    return self.is_refused([*(body if holds else orelse), *rest], was_tested=True)
                case ast.Assert(test=test) if self._holds(test) is False:
                    return True
                case ast.Match(subject=subject, cases=[*named, last]) if self._value_of(subject) is not None:
                    patterns = (part for case in named for part in ast.walk(case.pattern))
                    values = [getattr(part.value, "value", None) for part in patterns if type(part) is ast.MatchValue]
                    is_unnamed = all(isinstance(value, str) for value in values) and self._value not in values
                    return is_unnamed and type(last.pattern) is ast.MatchAs and _refuses(last.body)
                case ast.Raise() | ast.Return():
                    return was_tested and _refuses([statement])
                case ast.Assign(targets=[ast.Name(id=self._name)], value=value) if tidied := self._value_of(value):
                    self._value = tidied
                case ast.Expr():
                    pass
                case _ if self._may_decide(statement):
                    return False
                case _:
                    was_tested = was_tested and isinstance(statement, ast.Assign)
        return False

    def _may_decide(self, statement: ast.stmt) -> bool:
        """Whether a statement that cannot be followed may change the value, or return for it."""
        lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
        nodes = [each.cursor.node for each in self._function.body.mentions(self._name)]
        own = [node for node in nodes if isinstance(node, ast.Name) and node.lineno in lines]
        return any(type(node.ctx) is ast.Store or not isinstance(statement, ast.Assign) for node in own)

    def _holds(self, test: ast.expr) -> bool | None:
        """Whether a comparison of the value with constants is true; None for any other test."""
        match test:
            case ast.Compare(left=left, ops=[operator], comparators=[right]) if value := self._value_of(left):
                constant = self._constant(right)
            case ast.UnaryOp(op=ast.Not(), operand=operand) if (holds := self._holds(operand)) is not None:
                return not holds
            case ast.BoolOp(op=ast.And(), values=[ast.Name(id=self._name), other]):
                return self._holds(other)
            case _:
                return None
        if isinstance(operator, ast.Eq | ast.NotEq) and isinstance(constant, str):
            return (value == constant) == isinstance(operator, ast.Eq)
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(constant, list | tuple | set) and constant:
            return (value in constant) == isinstance(operator, ast.In)
        return None

    def _value_of(self, node: ast.expr) -> str | None:
        match node:
            case ast.Name(id=self._name):
                return self._value
            case ast.Call(func=ast.Attribute(value=text, attr="lower" | "upper" | "strip" as method), args=[]):
                value = self._value_of(text)
                return value and getattr(value, method)()
        return None

    def _constant(self, node: ast.expr) -> object:
        """A literal or a constant, with a dict as its keys."""
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "keys":
            node = node.func.value
        symbol = self._resolver.follow(node, self._function.body) if isinstance(node, ast.Name) else None
        if isinstance(symbol, Assignment) and not symbol.doubt:
            node = symbol.value
        if isinstance(node, ast.Call) and last_name(node.func) in ("frozenset", "set") and node.args:
            node = node.args[0]
        if isinstance(node, ast.Dict) and all(node.keys):
            node = ast.List(list(filter(None, node.keys)), ast.Load())
        with contextlib.suppress(ValueError, TypeError):
            return ast.literal_eval(node)
        return None
