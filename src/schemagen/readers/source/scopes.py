"""What each name in a module, class or function is bound to, as far as its statements say."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from schemagen.readers.source.modules import SourceModule
from schemagen.syntax import FunctionNode, dotted_name, parameter_nodes, statements_in

_MUTATORS = "add append clear discard extend insert pop remove reverse setdefault sort update".split()
_CHANGED_IN_FUNCTION = re.compile(
    r"\n[ \t]++(?:global +(\w+(?: *, *\w+)*) *(?=[#;\n]|\Z)"
    rf"|([A-Z_][A-Z\d_]*+)(?:\.(?:{'|'.join(_MUTATORS)})\(|\[.*\] = ))"
)


@dataclass(frozen=True)
class Import:
    """An import statement's name, not yet followed."""

    level: int
    parts: tuple[str, ...]
    scope: Scope


@dataclass(frozen=True)
class External:
    """Something outside the project, by its dotted name."""

    dotted: str


@dataclass(frozen=True)
class Module:
    places: tuple[Path, ...]
    """Its file; or the folders, for a namespace package."""
    dotted: str


@dataclass(frozen=True)
class Definition:
    node: FunctionNode | ast.ClassDef
    scope: Scope


@dataclass(frozen=True)
class Assignment:
    name: str
    value: ast.expr
    scope: Scope
    is_type_statement: bool = False
    doubt: str = ""
    """Why the name may not hold this value when it is used."""


@dataclass(frozen=True)
class LoopVariable:
    iterable: ast.expr
    scope: Scope


@dataclass(frozen=True)
class Argument:
    node: ast.arg
    scope: Scope


@dataclass(frozen=True)
class Instance:
    """An object of a class in the project, such as `self`."""

    of: Definition


@dataclass(frozen=True, eq=False)
class LiveValue:
    """A value that is at hand: from an imported module, or a comprehension's variable."""

    value: Any


@dataclass(frozen=True)
class Opaque:
    reason: str


Symbol = External | Module | Definition | Assignment | LoopVariable | Argument | Instance | LiveValue | Opaque
Binding = Symbol | Import


class Scope:
    def __init__(self, node: ast.AST, module: SourceModule, parent: Scope | None = None) -> None:
        self.node = node
        self.module = module
        self.parent = parent
        self._children: dict[ast.AST, Scope] = {}

    def child(self, node: FunctionNode | ast.ClassDef) -> Scope:
        if node not in self._children:
            self._children[node] = Scope(node, self.module, self)
        return self._children[node]

    def forget(self, node: ast.stmt) -> None:
        self._children.pop(node, None)

    def with_values(self, values: dict[str, Any]) -> Scope:
        inner = Scope(ast.Module([], []), self.module, self)
        inner.bindings = {name: [(0, LiveValue(value))] for name, value in values.items()}
        return inner

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the definitions that lead here from the module."""
        return (*self.parent.names, getattr(self.node, "name", "")) if self.parent else ()

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return list(statements_in(getattr(self.node, "body", [])))

    @cached_property
    def bindings(self) -> dict[str, list[tuple[int, Binding]]]:
        """Every binding of each name, with its line."""
        found: dict[str, list[tuple[int, Binding]]] = {}
        for parameter in getattr(self.node, "type_params", ()):
            found[parameter.name] = [(0, Opaque(f"{parameter.name} is a type parameter"))]
        if isinstance(self.node, FunctionNode):
            found |= {name: [(0, binding)] for name, binding in self._parameters(self.node)}
        for statement in self.statements:
            for name, binding in self._bound_by(statement):
                found.setdefault(name, []).append((statement.lineno, binding))
        return found

    @cached_property
    def changed_names(self) -> set[str]:
        """The names whose values this scope changes in place, or that a function rebinds or changes."""
        changed = set()
        for statement in self.statements:
            match statement:
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method))):
                    changed |= {name} if method in _MUTATORS else set()
                case ast.Assign(targets=targets) | ast.Delete(targets=targets):
                    changed |= {_changed_through(target) for target in targets}
                case ast.AugAssign(target=target):
                    changed.add(_changed_through(target))
        if self.parent is None:  # By the text, since the functions' trees may have been shed.
            changed.update(re.findall(r"\w+", " ".join(map(" ".join, _CHANGED_IN_FUNCTION.findall(self.module.text)))))
        return changed

    def _parameters(self, node: FunctionNode) -> Iterator[tuple[str, Binding]]:
        for index, argument in enumerate(parameter_nodes(node)):
            outer = self.parent
            if index == 0 and outer and outer.parent and isinstance(outer.node, ast.ClassDef) and not is_static(node):
                yield argument.arg, Instance(Definition(outer.node, outer.parent))
            else:
                yield argument.arg, Argument(argument, self)

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, Binding]]:
        match statement:
            case ast.Import() | ast.ImportFrom():
                yield from self._imported(statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield statement.name, Definition(statement, self)
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    yield from self._assigned(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                yield from self._assigned(target, value)
            case ast.For(target=ast.Name(id=name), iter=iterable):
                yield name, LoopVariable(iterable, self)
            case ast.For(target=target) | ast.AugAssign(target=target):
                yield from self._assigned(target, None)
            case ast.With(items=items) | ast.AsyncWith(items=items):
                for item in items:
                    yield from self._assigned(item.optional_vars, None)
            case _ if type(statement).__name__ == "TypeAlias":  # A node that Python 3.11 lacks.
                alias_node: Any = statement
                name = alias_node.name.id
                yield name, Assignment(name, alias_node.value, Scope(statement, self.module, self), True)

    def _imported(self, statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Binding]]:
        for alias in statement.names:
            parts = tuple(alias.name.split("."))
            if isinstance(statement, ast.Import):
                yield alias.asname or parts[0], Import(0, parts if alias.asname else parts[:1], self)
            else:
                module = tuple(statement.module.split(".")) if statement.module else ()
                yield alias.asname or alias.name, Import(statement.level, module + parts * (alias.name != "*"), self)

    def _assigned(self, target: ast.expr | None, value: ast.expr | None) -> Iterator[tuple[str, Binding]]:
        if isinstance(target, ast.Name):
            yield target.id, Assignment(target.id, value, self) if value else Opaque(f"{target.id} is computed")
        elif isinstance(target, ast.Tuple | ast.List):
            values: list[Any] = value.elts if isinstance(value, ast.Tuple) else []
            is_paired = len(values) == len(target.elts) and not any(isinstance(item, ast.Starred) for item in values)
            for index, item in enumerate(target.elts):
                yield from self._assigned(item, values[index] if is_paired else None)
        elif isinstance(target, ast.Starred):
            yield from self._assigned(target.value, None)


def _changed_through(target: ast.expr) -> str:
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
        if isinstance(target, ast.Name):
            return target.id
    return ""


def is_static(node: FunctionNode) -> bool:
    return any(dotted_name(decorator) == "staticmethod" for decorator in node.decorator_list)
