"""Expressions to values and annotations to type objects, without `eval` and without running the project's code."""

import ast
import enum
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

from schemagen._util.limits import MAX_TYPE_DEPTH
from schemagen._util.text import clip
from schemagen.annotations.forms import deferred
from schemagen.annotations.names import Unknown, unknown
from schemagen.model import Span, Unresolved
from schemagen.source import constants
from schemagen.source.constants import NotConstantError
from schemagen.source.effects.writes import mutable_depth
from schemagen.source.installed import is_known_package
from schemagen.source.library import NOT_UNDERSTOOD, library_value
from schemagen.source.names.choosing import doubt_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping import scopes
from schemagen.source.values.classes import may_alter_attributes, remake_class
from schemagen.source.values.evaluation import MAX_SHOWN_CHARACTERS, UnreadOperandError, shown
from schemagen.source.values.expressions import evaluate_call, evaluate_subscript, evaluate_union, evaluate_value
from schemagen.syntax import dotted_name, parse_expression

MAX_STEPS = 200_000
_ITEMS_PER_STEP = 20
_ENUM_ATTRIBUTES = ("value", "name", "__members__")
_NOT_INSTALLED = (
    "Run schemagen where that package is installed, or use --import. If the program supplies it, write Injected[...]."
)


class Evaluated(NamedTuple):
    value: Any
    unresolved: tuple[Unresolved, ...]
    """What could not be read. The value has an `Unknown` in the place of each."""


class _OutOfStepsError(Exception):
    pass


class Evaluator:
    """Works out values and types. A value is known only if nothing is found to rebind or change it.

    Whatever cannot be read becomes an `Unknown`, and is reported. `output` says that the types are for results.
    """

    def __init__(self, resolver: Resolver, *, output: bool = False) -> None:
        self.resolver = resolver
        self.output = output
        self.models_with_own_schema: list[str] = []
        self._log: list[Unresolved | ast.AST] = []
        """The gaps of what is being read, and the variables and classes that it uses, which bring theirs."""
        self._logs: dict[ast.AST, list[Unresolved | ast.AST]] = {}
        self._values: dict[ast.AST, Any] = {}
        self._unfinished: dict[ast.AST, int] = {}
        """The names that are being worked out, each with the `_postponed` at its start."""
        self._postponed = 0
        """How many postponed annotations are being read. Only through one can a type contain itself."""
        self._steps = 0

    def read(self, node: ast.expr, scope: scopes.Scope, *, as_type: bool = False) -> Evaluated:
        """The value of an expression, or with `as_type` the type of an annotation."""
        self._steps = 0
        self._log = []
        try:
            value = self.annotation(node, scope) if as_type else self.value(node, scope)
        except RecursionError:
            value = self.gap("it is nested too deeply to follow", node, scope)
        except _OutOfStepsError:
            value = self.gap(f"{shown(node)} takes too many steps to work out", node, scope)
        return Evaluated(value, self._gaps_in(self._log) if self._log else ())

    def gap(
        self, reason: str, node: ast.AST, scope: scopes.Scope, name: str = "unread", *, remedy: str = ""
    ) -> Unknown:
        position = Span.at(getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1)
        self._log.append(Unresolved(reason, str(scope.module.path), position, remedy))
        return unknown(name)

    def value(self, node: ast.expr, scope: scopes.Scope) -> Any:
        if self._steps > MAX_STEPS:
            raise _OutOfStepsError
        try:
            value = self._evaluate(node, scope)
        except Exception as error:
            return self._failed(error, node, scope)
        self._steps += 1 + constants.size_of(value) // _ITEMS_PER_STEP
        return value

    def needed(self, node: ast.expr, scope: scopes.Scope) -> Any:
        value = self.value(node, scope)
        if isinstance(value, Unknown):
            raise UnreadOperandError
        return value

    def annotation(self, node: ast.expr, scope: scopes.Scope) -> Any:
        return self.as_type(self.value(node, scope), node, scope)

    def postponed_annotation(self, node: ast.expr, scope: scopes.Scope) -> Any:
        self._postponed += 1
        try:
            return self.annotation(node, scope)
        finally:
            self._postponed -= 1

    def as_type(self, value: Any, node: ast.expr, scope: scopes.Scope) -> Any:
        """A value as a type. No text may pass as one: `typing` and pydantic would `eval` it."""
        if type(value) in (list, tuple):
            return type(value)(self.as_type(item, node, scope) for item in value)
        if isinstance(value, (list, tuple, dict, set, frozenset, bytes)):
            return self.gap(f"{shown(node)} is not a type", node, scope)
        if not isinstance(value, str):
            return value
        text = clip(value, MAX_SHOWN_CHARACTERS)
        try:
            parsed = parse_expression(value)
        except SyntaxError:
            return self.gap(f"the annotation {text!r} is not Python", node, scope)
        if self._postponed > MAX_TYPE_DEPTH:
            return self.gap(f"{text} is defined through itself", node, scope)
        for part in ast.walk(parsed):
            ast.copy_location(part, node)
        return self.postponed_annotation(parsed, scope)

    def _failed(self, error: Exception, node: ast.expr, scope: scopes.Scope) -> Unknown:
        """Report why an expression has no value. Running out of stack or of steps ends the whole reading."""
        if isinstance(error, RecursionError | _OutOfStepsError):
            raise error
        if isinstance(error, UnreadOperandError):
            return unknown("unread")
        if isinstance(error, NotConstantError):
            return self.gap(f"{shown(node)} {error}", node, scope)
        # The expression is wrong, and would fail on import too.
        return self.gap(f"{shown(node)} fails with {type(error).__name__}", node, scope)

    def _evaluate(self, node: ast.expr, scope: scopes.Scope) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return self._symbol(self.resolver.lookup(node, scope), node, scope)
        match node:
            case ast.Attribute():
                return self._attribute(node, scope)
            case ast.Subscript():
                return evaluate_subscript(self, node, scope)
            case ast.BinOp(op=ast.BitOr()):
                return evaluate_union(self, node, scope)
        try:
            return evaluate_call(self, node, scope) if isinstance(node, ast.Call) else evaluate_value(self, node, scope)
        except NotConstantError as refusal:
            return self.resolver.environment.run(node, partial(self.needed, scope=scope), refusal)

    def _attribute(self, node: ast.Attribute, scope: scopes.Scope) -> Any:
        owner = self.resolver.identify(node.value, scope)
        member = self.resolver.member(owner, node.attr, into_installed=True)
        if isinstance(member, scopes.LiveValue):
            return member.value
        if self._may_be_of_enum(owner, node.attr):
            holder = self.needed(node.value, scope)
            if isinstance(holder, enum.EnumMeta) and node.attr == "__members__":
                return dict(holder.__members__)
            if isinstance(holder, enum.EnumMeta):
                return holder.__members__[node.attr]
            if isinstance(holder, enum.Enum) and node.attr in ("value", "name"):
                return getattr(holder, node.attr)
        if self._may_be_altered(owner, node.attr):
            raise NotConstantError("may be altered when its class is made")
        return self._symbol(member, node, scope)

    def _may_be_altered(self, owner: scopes.Symbol, attribute: str) -> bool:
        cls = self.resolver.enter(owner)
        if not isinstance(cls, scopes.Class):
            return False
        member = self.resolver.member(cls, attribute, into_installed=True)
        return isinstance(member, scopes.Assignment) and may_alter_attributes(self, cls)

    def _may_be_of_enum(self, owner: scopes.Symbol, attribute: str) -> bool:
        """Whether an attribute may be an enum's member, or a member's value, which the new class gives."""
        owner = self.resolver.enter(owner)
        if attribute in _ENUM_ATTRIBUTES and isinstance(owner, scopes.Assignment | scopes.LiveValue | scopes.Opaque):
            return True
        if isinstance(owner, scopes.External):
            return isinstance(library_value(owner.dotted), enum.EnumMeta)
        bases = self.resolver.lineage(owner, into_installed=True) if isinstance(owner, scopes.Class) else []
        return any(isinstance(base, scopes.External) and base.dotted.startswith("enum.") for base in bases)

    def _symbol(self, symbol: scopes.Symbol, node: ast.expr, scope: scopes.Scope) -> Any:
        if doubt := doubt_of(symbol):
            # A package's name may show that a framework injects the parameter.
            name = symbol.dotted if isinstance(symbol, scopes.External) else dotted_name(node)
            return self.gap(f"{shown(node)} {doubt.value}", node, scope, name)
        match symbol:
            case scopes.External():
                return self._external(symbol, node, scope)
            case scopes.LiveValue(value):
                return value
            case scopes.Opaque(reason):
                return self.gap(reason, node, scope, dotted_name(node))
            case scopes.Assignment():
                return self._variable(symbol, node, scope)
            case scopes.Class(node=cls):
                return self._once(cls, cls.name, partial(remake_class, self, symbol), node, scope)
            case scopes.Argument():
                return self.gap(f"{shown(node)} is an argument of the enclosing function", node, scope)
        return self.gap(f"{shown(node)} is not a constant or a type", node, scope, dotted_name(node))

    def _variable(self, assignment: scopes.Assignment, node: ast.expr, scope: scopes.Scope) -> Any:
        value = self._once(assignment.value, assignment.name, partial(self._assigned, assignment), node, scope)
        if mutable_depth(value) < 0:
            return value
        if assignment.scope.is_class and isinstance(node, ast.Attribute):
            return self.gap(f"{shown(node)} can be changed through any instance or subclass", node, scope)
        if self.resolver.writes.changes(assignment, value):
            return self.gap(f"{shown(node)} {scopes.Doubt.CHANGED.value}", node, scope, dotted_name(node))
        return value

    def _assigned(self, assignment: scopes.Assignment) -> Any:
        if not assignment.is_type_statement:
            return self.value(assignment.value, assignment.scope)
        alias = library_value("typing.TypeAliasType")
        return alias(assignment.name, self.postponed_annotation(assignment.value, assignment.scope))

    def _external(self, symbol: scopes.External, node: ast.expr, scope: scopes.Scope) -> Any:
        dotted = symbol.dotted
        value = library_value(dotted)
        if value is Self and isinstance(scope.node, ast.ClassDef) and scope.parent:
            return self._symbol(scopes.Class(scope.node, scope.parent), node, scope)
        if value is NOT_UNDERSTOOD:
            value = self.resolver.environment.external_value(dotted)
        if value is not NOT_UNDERSTOOD:
            return value
        installed = self.resolver.enter(symbol)
        if installed != symbol:
            return self._installed(installed, dotted, node, scope)
        remedy = ""
        if dotted.startswith(("os.environ", "os.getenv")):
            reason = "depends on the environment"
        elif dotted.startswith("builtins."):
            reason = "gives a value that is only known at run time"
        elif is_known_package(dotted):
            reason = "is not among the names of its package that are read from source"
        else:
            reason = "is not defined in the project, nor in the source of an installed package"
            remedy = _NOT_INSTALLED
        return self.gap(f"{dotted.removeprefix('builtins.')} {reason}", node, scope, dotted, remedy=remedy)

    def _installed(self, symbol: scopes.Symbol, dotted: str, node: ast.expr, scope: scopes.Scope) -> Any:
        """A name from an installed package. What stops it from being read is reported where the project uses it."""
        start = len(self._log)
        value = self._symbol(symbol, node, scope)
        causes = self._gaps_in(self._log[start:])
        if not causes or self.resolver.installed.package_of(scope.module.path):
            return value
        del self._log[start:]
        stand_in = self.gap(f"{dotted} cannot be read from its package: {causes[0].reason}", node, scope, dotted)
        # Its bases may show that a framework injects it.
        return Unknown(dotted, (value,), {}) if isinstance(value, Unknown) else stand_in

    def _once(self, key: ast.AST, name: str, work_out: Callable[[], Any], node: ast.expr, scope: scopes.Scope) -> Any:
        """The value of a variable or a class, which is worked out once and may refer to itself as a type."""
        if self._unfinished.get(key) == self._postponed:
            return self.gap(f"{name} is defined through itself", node, scope)
        self._log.append(key)
        if key in self._unfinished:
            return deferred(name, lambda: self._values.get(key, Any))
        if key not in self._values:
            self._unfinished[key] = self._postponed
            outer_log, self._log = self._log, []
            self._logs[key] = self._log
            try:
                self._values[key] = work_out()
            except Exception as error:
                self._values[key] = self._failed(error, node, scope)
            finally:
                self._log = outer_log
                del self._unfinished[key]
        return self._values[key]

    def _gaps_in(self, log: list[Unresolved | ast.AST]) -> tuple[Unresolved, ...]:
        """Each gap once, in the order of reading. The classes that a log names may lead back to one another."""
        seen: dict[Unresolved | ast.AST, None] = {}
        pending = log[::-1]
        while pending:
            entry = pending.pop()
            if entry not in seen and isinstance(entry, ast.AST):
                pending += reversed(self._logs[entry])
            seen[entry] = None
        return tuple(entry for entry in seen if isinstance(entry, Unresolved))
