"""What each name in a module, class or function is bound to, as far as its own file says."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from schemagen.source.modules import SourceModule
from schemagen.source.scoping.bindings import STAR, assigned_names
from schemagen.source.scoping.cursors import Cursor, cursors_on, touches
from schemagen.syntax import FunctionNode, dotted_name, parameter_nodes, statements_in


class Doubt(enum.Enum):
    """Why a name may not hold, when it is used, what source first gives it. A value follows the name in a message."""

    REBOUND = "is assigned more than once"
    CHANGED = "is changed after it is assigned"
    PER_INSTANCE = "is set at run time"


class Import(NamedTuple):
    """An import statement's name, not yet followed."""

    level: int
    """The number of dots before a relative import."""
    parts: tuple[str, ...]
    scope: Scope
    is_module: bool = True
    """Whether the last part names a module, as all the others do."""


@dataclass(frozen=True)
class External:
    """Something outside the project, by its dotted name."""

    dotted: str
    doubt: Doubt | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Module:
    places: tuple[Path, ...]
    """Its file; or the folders, for a namespace package."""
    dotted: str = field(compare=False)
    doubt: Doubt | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Definition:
    """A function or a class, and the scope that it is defined in."""

    node: FunctionNode | ast.ClassDef
    scope: Scope
    doubt: Doubt | None = field(default=None, compare=False)

    @property
    def body(self) -> Scope:
        return self.scope.child(self.node)


class Function(Definition):
    node: FunctionNode


class Class(Definition):
    node: ast.ClassDef


@dataclass(frozen=True)
class Assignment:
    name: str
    value: ast.expr
    scope: Scope
    is_type_statement: bool = False
    doubt: Doubt | None = field(default=None, compare=False)


class LoopVariable(NamedTuple):
    iterable: ast.expr
    scope: Scope


class Argument(NamedTuple):
    node: ast.arg
    scope: Scope


class Instance(NamedTuple):
    """An object of a class in the project, such as `self`."""

    of: Class


@dataclass(frozen=True, eq=False)
class LiveValue:
    """A value that is at hand: from an imported module, or a comprehension's variable."""

    value: Any


class Opaque(NamedTuple):
    """Something that source cannot tell."""

    reason: str


Symbol = External | Module | Definition | Assignment | LoopVariable | Argument | Instance | LiveValue | Opaque


class Binding(NamedTuple):
    """One place where a name gets a value."""

    target: Symbol | Import
    statement: ast.stmt | None = None
    """None for a name that is bound before its scope runs, such as a parameter."""


class Mention(NamedTuple):
    """A node with its ancestors, and the scope that its names belong to."""

    cursor: Cursor
    scope: Scope


class Scope:
    """The names of a module, class or function. It holds only facts of its own file, so all resolvers can share it."""

    def __init__(self, node: ast.AST, module: SourceModule, parent: Scope | None = None) -> None:
        self.node = node
        self.module = module
        self.parent = parent
        self._children: dict[ast.AST, Scope] = {}
        self._mentions: dict[str, list[Mention]] = {}

    def child(self, node: FunctionNode | ast.ClassDef) -> Scope:
        if node not in self._children:
            self._children[node] = Scope(node, self.module, self)
        return self._children[node]

    def with_names(self, symbols: dict[str, Symbol]) -> Scope:
        """A scope inside this one that holds the variables of a comprehension, or of one turn of a loop."""
        inner = Scope(ast.Pass(lineno=1, end_lineno=0), self.module, self)
        inner.bindings = {name: [Binding(symbol)] for name, symbol in symbols.items()}
        return inner

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @cached_property
    def outermost(self) -> Scope:
        """The module's scope."""
        return self.parent.outermost if self.parent else self

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the definitions that lead here from the module."""
        return (*self.parent.names, getattr(self.node, "name", "")) if self.parent else ()

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return list(statements_in(getattr(self.node, "body", [])))

    @property
    def returned(self) -> list[ast.expr]:
        """The values of a function's `return` statements."""
        return [item.value for item in self.statements if isinstance(item, ast.Return) and item.value]

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """Every binding of each name by this scope's own statements, in their order."""
        found = {name: [Binding(symbol)] for name, symbol in self._parameters()}
        for statement in self.statements:
            for name, target in self._bound_by(statement):
                found.setdefault(name, []).append(Binding(target, statement))
        for cursor, scope in self._nodes_near(":="):
            if isinstance(cursor.node, ast.NamedExpr) and scope is self:
                name = cursor.node.target.id
                found.setdefault(name, []).append(Binding(Opaque(f"{name} is computed")))
        return found

    @cached_property
    def outer_names(self) -> frozenset[str]:
        """The names that this scope declares `global` or `nonlocal`."""
        declarations = [each for each in self.statements if isinstance(each, ast.Global | ast.Nonlocal)]
        return frozenset(name for declaration in declarations for name in declaration.names)

    @cached_property
    def names_rebound_inside(self) -> frozenset[str]:
        """The names of this scope that a function inside it binds, through `global` or `nonlocal`."""
        keyword = "nonlocal" if self.parent else "global"
        names: set[str] = set()
        for cursor, scope in self._nodes_near(keyword):
            if isinstance(cursor.node, ast.Global | ast.Nonlocal) and scope is not self:
                names.update(name for name in cursor.node.names if name in scope.bindings)
        return frozenset(names)

    def owner_of(self, name: str) -> Scope:
        """The scope whose variable a name written here is."""
        scope = self
        while scope.parent:
            is_visible = scope is self or not scope.is_class
            if is_visible and name in scope.bindings and name not in scope.outer_names:
                return scope
            scope = scope.parent
        return scope

    def mentions(self, word: str) -> list[Mention]:
        """Where a word is a name or an attribute, in this scope and those inside it."""
        if word not in self._mentions:
            numbers = self.module.lines_with(word, self.node, is_name=True)
            on_lines = cursors_on(numbers, Cursor(self.node))
            cursors = [each for each in on_lines if getattr(each.node, "id", getattr(each.node, "attr", None)) == word]
            self._mentions[word] = [Mention(cursor, self._scope_at(cursor)) for cursor in cursors]
        return self._mentions[word]

    def uses_of(self, name: str) -> list[Mention]:
        """Where one of this scope's variables is named. A class body sees the outer one until it binds its own."""
        named = [use for use in self.mentions(name) if isinstance(use.cursor.node, ast.Name)]
        return [use for use in named if use.scope.is_class or use.scope.owner_of(name) is self]

    def attributes_named(self, name: str) -> list[Mention]:
        return [use for use in self.mentions(name) if isinstance(use.cursor.node, ast.Attribute)]

    def scopes_with(self, text: str) -> list[Scope]:
        """This scope, and those inside it that have this text."""
        lines = self.module.lines_with(text, self.node)
        definitions = [each for each in self.statements if isinstance(each, FunctionNode | ast.ClassDef)]
        inner = [self.child(definition) for definition in definitions if touches(definition, lines)]
        return [self, *(scope for child in inner for scope in child.scopes_with(text))]

    def lookups(self, key: str) -> list[Mention]:
        """Where a key is looked up, as in `arguments["limit"]` or `arguments.get("limit")`."""
        found = []
        numbers = sorted(
            {*self.module.lines_with(f'"{key}"', self.node), *self.module.lines_with(f"'{key}'", self.node)}
        )
        for cursor in cursors_on(numbers, Cursor(self.node)):
            match cursor.node:
                case (
                    ast.Subscript(slice=ast.Constant(value=text), ctx=ast.Load())
                    | ast.Call(func=ast.Attribute(attr="get" | "pop"), args=[ast.Constant(value=text), *_])
                ) if text == key:
                    found.append(Mention(cursor, self._scope_at(cursor)))
        return found

    def _nodes_near(self, text: str) -> Iterator[Mention]:
        """The `:=` and declarations on the lines that have this text, in this scope and those inside it."""
        for cursor in cursors_on(self.module.lines_with(text, self.node), Cursor(self.node)):
            if isinstance(cursor.node, ast.NamedExpr | ast.Global | ast.Nonlocal):
                yield Mention(cursor, self._scope_at(cursor))

    def _scope_at(self, cursor: Cursor) -> Scope:
        definitions = []
        while cursor.parent and cursor.parent.parent:
            is_in_body = isinstance(cursor.node, ast.stmt)
            if is_in_body and isinstance(cursor.parent.node, FunctionNode | ast.ClassDef):
                definitions.append(cursor.parent.node)
            cursor = cursor.parent
        if self.parent and not isinstance(cursor.node, ast.stmt):
            return self.parent  # Decorators, defaults and bases are evaluated outside their definition.
        scope = self
        for definition in reversed(definitions):
            scope = scope.child(definition)
        return scope

    def _parameters(self) -> Iterator[tuple[str, Symbol]]:
        for parameter in getattr(self.node, "type_params", ()):
            yield parameter.name, Opaque(f"{parameter.name} is a type parameter")
        if not isinstance(self.node, FunctionNode):
            return
        arguments = parameter_nodes(self.node)
        outer = self.parent
        if arguments and outer and outer.parent and isinstance(outer.node, ast.ClassDef) and not is_static(self.node):
            yield arguments.pop(0).arg, Instance(Class(outer.node, outer.parent))
        for argument in arguments:
            yield argument.arg, Argument(argument, self)

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, Symbol | Import]]:
        match statement:
            case ast.Expr() | ast.Return() | ast.If():
                return
            case ast.Import(names=aliases):
                for alias in aliases:
                    parts = tuple(alias.name.split("."))
                    yield alias.asname or parts[0], Import(0, parts if alias.asname else parts[:1], self)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                package = tuple(module.split(".")) if module else ()
                for alias in aliases:
                    parts = package if alias.name == STAR else (*package, alias.name)
                    yield alias.asname or alias.name, Import(level, parts, self, is_module=alias.name == STAR)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield statement.name, Function(statement, self)
            case ast.ClassDef():
                yield statement.name, Class(statement, self)
            case ast.For(target=ast.Name(id=name), iter=iterable):
                yield name, LoopVariable(iterable, self)
            case _ if type(statement).__name__ == "TypeAlias":  # A node that Python 3.11 lacks.
                written: Any = statement
                inner = Scope(statement, self.module, self)
                yield written.name.id, Assignment(written.name.id, written.value, inner, is_type_statement=True)
            case _:
                for name, value in assigned_names(statement):
                    yield name, Assignment(name, value, self) if value else Opaque(f"{name} is computed")


def module_scope(module: SourceModule) -> Scope:
    """The one scope of a file's top level. Raises `UnreadableFileError`."""
    return module.derived(_new_module_scope)


def _new_module_scope(module: SourceModule) -> Scope:
    return Scope(module.tree, module)


def is_static(node: FunctionNode) -> bool:
    return has_decorator(node, "staticmethod")


def has_decorator(node: FunctionNode, name: str) -> bool:
    return any(dotted_name(decorator) == name for decorator in node.decorator_list)
