"""Defaults that a function's own tests refuse."""

import ast
import contextlib
from collections.abc import Sequence

from schemagen.model import ToolSpec
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Function
from schemagen.source.tools.handling import refuses
from schemagen.syntax import last_name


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
                case ast.Try(body=body, handlers=handlers) if all(refuses(each.body) for each in handlers):
                    return self.is_refused([*body, *rest])
                case ast.If(test=test, body=body, orelse=orelse) if (holds := self._holds(test)) is not None:
                    return self.is_refused([*(body if holds else orelse), *rest], was_tested=True)
                case ast.Assert(test=test) if self._holds(test) is False:
                    return True
                case ast.Match(subject=subject, cases=[*named, last]) if self._value_of(subject) is not None:
                    patterns = (part for case in named for part in ast.walk(case.pattern))
                    values = [getattr(part.value, "value", None) for part in patterns if type(part) is ast.MatchValue]
                    is_unnamed = all(isinstance(value, str) for value in values) and self._value not in values
                    return is_unnamed and type(last.pattern) is ast.MatchAs and refuses(last.body)
                case ast.Raise() | ast.Return():
                    return was_tested and refuses([statement])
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
