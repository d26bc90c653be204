"""Expressions to values and annotations to type objects, without `eval` and without running the project's code."""

import ast
import enum
import operator
import pkgutil
import typing
from collections.abc import Callable, Iterator
from typing import Any, Self

from pydantic import BaseModel
from typing_extensions import TypeAliasType

from schemagen.annotations.names import Unknown, unknown
from schemagen.annotations.normalise import deferred, union_of
from schemagen.limits import MAX_SCHEMA_NODES, MAX_TYPE_DEPTH
from schemagen.model import Span, Unresolved
from schemagen.readers.source import constants
from schemagen.readers.source.call_expressions import evaluate_call
from schemagen.readers.source.classes import remake_class
from schemagen.readers.source.constants import NotConstantError
from schemagen.readers.source.library import NOT_UNDERSTOOD, library_value
from schemagen.readers.source.resolver import Resolver
from schemagen.readers.source.scopes import Argument, Assignment, Definition, External, LiveValue, Opaque, Scope, Symbol
from schemagen.readers.source.unresolved import UnresolvedLog
from schemagen.syntax import dotted_name, parse_expression
from schemagen.text import clip

_MAX_STEPS = 200_000
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}


class UnreadOperandError(Exception):
    """Something that an expression needs has already been reported as a gap."""


class Evaluator:
    """Whatever cannot be read becomes an `Unknown` and a gap. `output` says that the types are for results."""

    def __init__(self, resolver: Resolver, *, output: bool = False) -> None:
        self.resolver = resolver
        self.output = output
        self.unresolved = UnresolvedLog()
        self._values: dict[ast.AST, Any] = {}
        self._unfinished: dict[ast.AST, int] = {}
        self._postponed = 0
        """How many postponed annotations are being read. Only through one can a type contain itself."""
        self._type_sizes: dict[int, tuple[Any, int]] = {}
        self._steps = 0

    def read(self, node: ast.expr, scope: Scope, *, as_type: bool = False) -> tuple[Any, tuple[Unresolved, ...]]:
        self._steps = 0
        with self.unresolved.collecting() as found:
            try:
                value = self.annotation(node, scope) if as_type else self.value(node, scope)
            except RecursionError:
                value = self.gap("it is nested too deeply to follow", node, scope)
        return value, found.flattened()

    def gap(self, reason: str, node: ast.AST, scope: Scope, name: str = "unread") -> Unknown:
        position = Span.at(getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1)
        self.unresolved.add(Unresolved(reason, str(scope.module.path), position))
        return unknown(name)

    def annotation(self, node: ast.expr, scope: Scope) -> Any:
        return self.as_type(self.value(node, scope), node, scope)

    def postponed_annotation(self, node: ast.expr, scope: Scope) -> Any:
        self._postponed += 1
        try:
            return self.annotation(node, scope)
        finally:
            self._postponed -= 1

    def as_type(self, value: Any, node: ast.expr, scope: Scope) -> Any:
        """No text may pass as a type: `typing` and pydantic would `eval` it."""
        if isinstance(value, list | tuple):
            return type(value)(self.as_type(item, node, scope) for item in value)
        if isinstance(value, dict | set | frozenset | bytes):
            return self.gap(f"{_shown(node)} is not a type", node, scope)
        if not isinstance(value, str):
            return value
        try:
            parsed = parse_expression(value)
        except SyntaxError:
            return self.gap(f"the annotation {clip(value, 60)!r} is not Python", node, scope)
        if self._postponed > MAX_TYPE_DEPTH:
            return self.gap(f"{clip(value, 60)} is defined through itself", node, scope)
        for part in ast.walk(parsed):
            ast.copy_location(part, node)
        return self.postponed_annotation(parsed, scope)

    def value(self, node: ast.expr, scope: Scope) -> Any:
        self._steps += 1
        try:
            if self._steps > _MAX_STEPS:
                raise NotConstantError("takes too many steps to work out")
            return self._evaluate(node, scope)
        except UnreadOperandError:
            return unknown("unread")
        except NotConstantError as error:
            if self._steps > _MAX_STEPS and scope.parent and not hasattr(scope.node, "name"):
                raise  # Leave the comprehension, which would otherwise go on.
            return self.gap(f"{_shown(node)} {error}", node, scope)
        except RecursionError:
            raise
        except Exception as error:  # The expression is wrong, and would fail on import too.
            return self.gap(f"{_shown(node)} fails with {type(error).__name__}", node, scope)

    def needed(self, node: ast.expr, scope: Scope) -> Any:
        """The value of an operand, without which the whole expression is unread."""
        value = self.value(node, scope)
        if isinstance(value, Unknown):
            raise UnreadOperandError
        return value

    def sequence(self, nodes: list[ast.expr], scope: Scope, read: Callable[[ast.expr, Scope], Any]) -> list[Any]:
        items = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            items += constants.items_of(self.needed(node.value, scope)) if is_starred else [read(node, scope)]  # type: ignore[attr-defined]
        return items

    def _evaluate(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name():
                return self._symbol(self.resolver.lookup(node, scope), node, scope)
            case ast.Attribute():
                return self._attribute(node, scope)
            case ast.Subscript():
                return self._subscript(node, scope)
            case ast.Call():
                return evaluate_call(self, node, scope)
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return self._either(self.value(left, scope), self.value(right, scope), node, scope)
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.ListComp() | ast.GeneratorExp():
                return constants.bounded(self._container(node, scope))
        return self._operation(node, scope)

    def _container(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.List(elts=nodes) | ast.Tuple(elts=nodes) | ast.Set(elts=nodes):
                kind: Any = {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)]
                return kind(self.sequence(nodes, scope, self.needed))
            case ast.Dict(keys=keys, values=values):
                result: dict[Any, Any] = {}
                for key, item in zip(keys, values, strict=True):
                    result |= {self.needed(key, scope): self.needed(item, scope)} if key else self.needed(item, scope)
                return result
            case ast.ListComp(elt=element, generators=[loop]) | ast.GeneratorExp(elt=element, generators=[loop]):
                items, size = [], 0
                for inner in self._loop_scopes(loop, scope):
                    items.append(self.needed(element, inner))
                    constants.require_room(size := size + constants.size_of(items[-1]))
                return items
        raise NotConstantError("is only known by running it")

    def _loop_scopes(self, loop: ast.comprehension, scope: Scope) -> Iterator[Scope]:
        for item in constants.items_of(self.needed(loop.iter, scope)):
            targets, values = (
                (loop.target.elts, item) if isinstance(loop.target, ast.Tuple) else ([loop.target], [item])
            )
            inner = scope.with_values(dict(zip(map(dotted_name, targets), values, strict=True)))
            if all(self.needed(condition, inner) for condition in loop.ifs):
                yield inner

    def _operation(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.BinOp(left=left, op=op, right=right):
                return constants.operate(op, self.needed(left, scope), self.needed(right, scope))
            case ast.UnaryOp(op=unary, operand=operand):
                return constants.operate(unary, self.needed(operand, scope))
            case ast.JoinedStr(values=pieces):
                return constants.call_method(
                    "", "join", [constants.bounded(self.sequence(pieces, scope, self.needed))], {}
                )
            case ast.FormattedValue(value=inner, conversion=conversion, format_spec=specification):
                text = self.needed(specification, scope) if specification else ""
                return constants.format_field(self.needed(inner, scope), conversion, text)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return self.value(body if self.needed(test, scope) else orelse, scope)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _COMPARISONS:
                return _COMPARISONS[type(comparison)](self.needed(left, scope), self.needed(right, scope))
        raise NotConstantError("is only known by running it")

    def _either(self, left: Any, right: Any, node: ast.expr, scope: Scope) -> Any:
        if all(isinstance(side, dict | set | frozenset | int) for side in (left, right)):
            return constants.operate(ast.BitOr(), left, right)
        members = self.as_type([left, right], node, scope)
        return self._sized(lambda: union_of(members), members)

    def _subscript(self, node: ast.Subscript, scope: Scope) -> Any:
        base = self.value(node.value, scope)
        if isinstance(base, Unknown):
            return base
        if isinstance(base, str | list | tuple | dict | enum.EnumMeta):
            return base[self.needed(node.slice, scope)]
        is_tuple = isinstance(node.slice, ast.Tuple)
        nodes: list[ast.expr] = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if base is library_value("typing.Literal") or base is typing.Literal:
            values = self.sequence(nodes, scope, self.needed)
            return typing.Literal[tuple(values) if is_tuple else values[0]]
        if base is library_value("typing.Annotated") or base is typing.Annotated:
            arguments = [self.annotation(nodes[0], scope), *self.sequence(nodes[1:], scope, self.value)]
            if any(isinstance(item, type(BaseModel)) for item in arguments[1:]):
                raise NotConstantError("has a model as metadata")
        else:
            arguments = self.as_type(self.sequence(nodes, scope, self._type_argument), node, scope)
        return self._sized(lambda: base[tuple(arguments) if is_tuple else arguments[0]], arguments)

    def _type_argument(self, node: ast.expr, scope: Scope) -> Any:
        return self.sequence(node.elts, scope, self.value) if isinstance(node, ast.List) else self.value(node, scope)

    def _sized(self, make: Callable[[], Any], arguments: list[Any]) -> Any:
        """An alias that uses the one before it twice doubles in size, and `typing` hashes all of it."""
        flat = [
            inner
            for argument in arguments
            for inner in (argument if isinstance(argument, list | tuple) else [argument])
        ]
        size = 1 + sum(self._type_sizes.get(id(argument), (None, 1))[1] for argument in flat)
        if size > MAX_SCHEMA_NODES:
            raise NotConstantError(f"has more than {MAX_SCHEMA_NODES:,} parts")
        made = make()
        self._type_sizes[id(made)] = made, size
        return made

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Any:
        owner = self.resolver.follow(node.value, scope)
        if isinstance(owner, LiveValue) and self.resolver.imported:
            return getattr(owner.value, node.attr)
        if node.attr in ("value", "name", "__members__") or self._is_enum(owner):
            holder = self.needed(node.value, scope) if not isinstance(owner, External) else None
            if isinstance(holder, enum.EnumMeta):
                members: dict[str, Any] = dict(holder.__members__)
                return members if node.attr == "__members__" else members[node.attr]
            if isinstance(holder, enum.Enum):
                return holder.value if node.attr == "value" else holder.name
        if isinstance(owner, LiveValue):
            raise NotConstantError("reads an attribute")
        return self._symbol(self.resolver.member(owner, node.attr), node, scope)

    def _is_enum(self, symbol: Symbol) -> bool:
        if isinstance(symbol, Assignment) and isinstance(symbol.value, ast.Call):
            bases = [self.resolver.follow(symbol.value.func, symbol.scope)]
        else:
            bases = list(self.resolver.lineage(symbol)) if isinstance(symbol, Definition) else []
        return any(isinstance(base, External) and base.dotted.startswith("enum.") for base in bases)

    def _symbol(self, symbol: Symbol, node: ast.expr, scope: Scope) -> Any:
        match symbol:
            case LiveValue(value):
                return value
            case External(dotted):
                return self._external(dotted, node, scope)
            case Assignment(doubt=reason) | Opaque(reason) if reason:
                return self.gap(reason, node, scope, dotted_name(node))
            case Assignment():
                return self._once(symbol.value, symbol.name, lambda: self._assigned(symbol), node, scope)
            case Definition(node=ast.ClassDef() as definition):
                return self._once(
                    definition, definition.name, lambda: remake_class(self, definition, symbol.scope), node, scope
                )
            case Argument():
                return self.gap(f"{_shown(node)} is an argument of the enclosing function", node, scope)
        return self.gap(f"{_shown(node)} is not a constant or a type", node, scope, dotted_name(node))

    def _external(self, dotted: str, node: ast.expr, scope: Scope) -> Any:
        value = library_value(dotted)
        if value is Self and isinstance(scope.node, ast.ClassDef) and scope.parent:
            return self._symbol(Definition(scope.node, scope.parent), node, scope)
        if value is not NOT_UNDERSTOOD:
            return value
        if self.resolver.imported:
            return pkgutil.resolve_name(dotted)
        is_environment = dotted.startswith(("os.environ", "os.getenv"))
        reason = "depends on the environment" if is_environment else "is not defined in the project"
        return self.gap(f"{dotted.removeprefix('builtins.')} {reason}", node, scope, dotted)

    def _assigned(self, assignment: Assignment) -> Any:
        if not assignment.is_type_statement:
            return self.value(assignment.value, assignment.scope)
        return TypeAliasType(assignment.name, self.postponed_annotation(assignment.value, assignment.scope))

    def _once(self, key: ast.AST, name: str, make: Callable[[], Any], node: ast.expr, scope: Scope) -> Any:
        if key in self._unfinished:
            if self._unfinished[key] == self._postponed:
                return self.gap(f"{name} is defined through itself", node, scope)
            self.unresolved.repeat(key)
            return deferred(name, lambda: self._values.get(key, Any))
        if key not in self._values:
            self._unfinished[key] = self._postponed
            try:
                with self.unresolved.collecting(key):
                    self._values[key] = make()
            finally:
                del self._unfinished[key]
        self.unresolved.repeat(key)
        return self._values[key]


def _shown(node: ast.expr) -> str:
    return clip(" ".join(ast.unparse(node).split()), 60)
