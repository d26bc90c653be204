"""Follow a name to what it stands for, across modules."""

import ast
import builtins
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from schemagen.readers.source.library import star_exports
from schemagen.readers.source.modules import ModuleIndex, SourceModule, module_at
from schemagen.readers.source.scopes import (
    Argument,
    Assignment,
    Binding,
    Definition,
    External,
    Import,
    Instance,
    LiveValue,
    Module,
    Opaque,
    Scope,
    Symbol,
)
from schemagen.syntax import FunctionNode, dotted_name


class Resolver:
    def __init__(self, index: ModuleIndex) -> None:
        self.index = index
        self.imported: dict[Path, Mapping[str, Any]] = {}
        """The namespaces of modules that were imported on request. Their names are taken from there."""
        self._scopes: dict[Path, Scope] = {}
        self._imports: dict[Import, Symbol] = {}
        self._following: set[Any] = set()

    def scope_of(self, module: SourceModule) -> Scope:
        if module.path not in self._scopes:
            self.index.keep(module)
            self._scopes[module.path] = Scope(module.tree, module)
        return self._scopes[module.path]

    def lookup(self, node: ast.expr, scope: Scope) -> Symbol:
        """What a name or dotted name is bound to."""
        if isinstance(node, ast.Name):
            return self._name(node, scope)
        if isinstance(node, ast.Attribute):
            return self.member(self.follow(node.value, scope), node.attr)
        callee = self.follow(node.func, scope) if isinstance(node, ast.Call) else None
        if isinstance(callee, Definition) and isinstance(callee.node, ast.ClassDef):
            return Instance(callee)
        return Opaque("it is not a name")

    def follow(self, node: ast.expr, scope: Scope) -> Symbol:
        """As `lookup`, and on through assignments of one name to another."""
        if node in self._following:
            return Opaque(f"{dotted_name(node)} is defined through itself")
        self._following.add(node)
        try:
            symbol = self.lookup(node, scope)
            if isinstance(symbol, Assignment) and dotted_name(symbol.value) and not symbol.doubt:
                target = self.follow(symbol.value, symbol.scope)
                return symbol if isinstance(target, Opaque | Argument) else target
            return symbol
        finally:
            self._following.discard(node)

    def follow_in_body(self, node: ast.expr, scope: Scope) -> Symbol:
        """As `follow`, where a class's methods count too. In annotations they must not hide a type."""
        if scope.is_class and (bindings := scope.bindings.get(dotted_name(node))):
            return self._choose(dotted_name(node), bindings, scope, node.lineno)
        return self.follow(node, scope)

    def member(self, owner: Symbol, name: str) -> Symbol:
        match owner:
            case External(dotted):
                return External(f"{dotted}.{name}")
            case Module():
                return self._module_member(owner, name)
            case Definition(node=ast.ClassDef()):
                return self._class_member(owner, name, on_instance=False)
            case Instance(of):
                return self._class_member(of, name, on_instance=True)
            case Assignment(value=ast.Call() as call, scope=scope):
                if isinstance(made := self.follow(call, scope), Instance):
                    return self.member(made, name)
            case Argument(node=ast.arg(annotation=ast.expr() as annotation), scope=Scope(parent=Scope() as outer)):
                if isinstance(declared := self.follow(annotation, outer), Definition):
                    return self.member(Instance(declared), name)
            case LiveValue(value):
                return LiveValue(getattr(value, name)) if hasattr(value, name) else Opaque(f"there is no {name}")
        return Opaque(f"the attribute {name} is only known at run time")

    def lineage(self, cls: Definition) -> Iterator[Symbol]:
        """A class and its bases, depth first."""
        seen = set()
        pending: list[Symbol] = [cls]
        while pending:
            current = pending.pop()
            if current not in seen:
                seen.add(current)
                yield current
                if isinstance(current, Definition) and isinstance(current.node, ast.ClassDef):
                    pending += [
                        self.follow(unsubscripted(base), current.scope) for base in reversed(current.node.bases)
                    ]

    def _name(self, node: ast.Name, start: Scope) -> Symbol:
        scope: Scope | None = start
        while scope:
            if scope.parent is None and node.id in self.imported.get(scope.module.path, ()):
                return LiveValue(self.imported[scope.module.path][node.id])
            bindings = scope.bindings.get(node.id, [])
            if scope.is_class:
                bindings = [pair for pair in bindings if scope is start and _visible_in_class(*pair, node.lineno)]
            if bindings:
                return self._choose(node.id, bindings, scope, node.lineno)
            if scope.parent is None and (starred := self._starred(scope, node.id)):
                return starred
            scope = scope.parent
        return External(f"builtins.{node.id}") if hasattr(builtins, node.id) else Opaque(f"{node.id} is not defined")

    def _choose(self, name: str, bindings: list[tuple[int, Binding]], scope: Scope, line: float) -> Symbol:
        for _, binding in bindings:
            if isinstance(binding, Definition):
                scope.module.hold(binding.node)
        chosen = self._own_binding(name, bindings, scope, line)
        is_before_star = any(at > bindings[-1][0] for at, _ in scope.bindings.get("*", ()))
        if is_before_star and not name.startswith("_") and self._starred(scope, name) not in (None, chosen):
            return Opaque(f"{name} may be replaced by a later `import *`")
        return chosen

    def _own_binding(self, name: str, bindings: list[tuple[int, Binding]], scope: Scope, line: float) -> Symbol:
        first = bindings[0][1]
        if isinstance(first, Import) and all(_is_fallback(binding) for _, binding in bindings[1:]):
            return self._imported(first)
        if isinstance(first, Definition) and isinstance(first.node, FunctionNode):
            # Also where the name is rebound, as in `f = decorate(f)`.
            functions = [(at, binding) for at, binding in bindings if isinstance(binding, Definition)]
            return next((binding for at, binding in reversed(functions) if at <= line), functions[-1][1])
        doubt = f"{name} is assigned more than once" if len(bindings) > 1 else ""
        if isinstance(first, Assignment):
            doubt = doubt or (f"{name} is changed after it is assigned" if name in scope.changed_names else "")
            return replace(first, doubt=doubt) if doubt else first
        return Opaque(doubt) if doubt or isinstance(first, Import) else first

    def _imported(self, statement: Import) -> Symbol:
        if statement not in self._imports:
            self._imports[statement] = Opaque(f"{'.'.join(statement.parts)} is only imported, in a cycle")
            importer = statement.scope.module.path
            parts = statement.parts
            symbol: Symbol
            if statement.level:
                folder = importer.parents[min(statement.level, len(importer.parents)) - 1]
                symbol = Module((module_at(folder) or folder,), "." * statement.level)
            else:
                places, top, parts = self.index.top_level(parts[0], importer), parts[0], parts[1:]
                symbol = Module(tuple(places), top) if places else External(top)
            for name in parts:
                symbol = self.member(symbol, name)
            self._imports[statement] = symbol
        return self._imports[statement]

    def _module_member(self, module: Module, name: str) -> Symbol:
        dotted = _qualified(module, name)
        files = [place for place in module.places if place.suffix == ".py"]
        folders = [place.parent if place.name == "__init__.py" else place for place in module.places]
        submodules = [found for folder in folders if folder.suffix != ".py" and (found := module_at(folder / name))]
        bound: Symbol | None = None
        if files and (source := self.index.load(files[0])):
            scope = self.scope_of(source)
            bindings = scope.bindings.get(name)
            bound = self._choose(name, bindings, scope, float("inf")) if bindings else self._starred(scope, name)
        elif files:
            bound = Opaque(f"{name} comes from {files[0].name}, which cannot be parsed")
        if submodules and (bound is None or isinstance(bound, Opaque)):
            return Module(tuple(submodules), dotted)
        # A local folder that lacks the name only happens to be called like an installed package.
        return bound or External(dotted)

    def _starred(self, scope: Scope, name: str) -> Symbol | None:
        if (scope, name) in self._following:
            return None
        self._following.add((scope, name))
        try:
            for _, statement in reversed(scope.bindings.get("*", [])):
                source = self._imported(statement) if isinstance(statement, Import) else statement
                found = self.member(source, name)
                if isinstance(source, External) and star_exports(source.dotted, name):
                    return found
                if isinstance(source, Module) and found != External(_qualified(source, name)):
                    return found
            return None
        finally:
            self._following.discard((scope, name))

    def _class_member(self, cls: Definition, name: str, *, on_instance: bool) -> Symbol:
        bodies = [owner.scope.child(owner.node) for owner in self.lineage(cls) if isinstance(owner, Definition)]
        for body in bodies if on_instance else ():
            if assigned := _assigned_on_self(body, name):
                return assigned
        for body in bodies:
            if bindings := body.bindings.get(name):
                found = self._choose(name, bindings, body, float("inf"))
                if on_instance and isinstance(found, Assignment):
                    return replace(found, doubt=f"an instance can have its own {name}")
                return found
        return Opaque(f"{cls.node.name} has no attribute {name} in its source")


def _qualified(module: Module, name: str) -> str:
    return module.dotted + name if module.dotted.endswith(".") else f"{module.dotted}.{name}"


def unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


def _visible_in_class(line: int, binding: Binding, use: int) -> bool:
    return isinstance(binding.node, ast.ClassDef) if isinstance(binding, Definition) else line < use


def _is_fallback(binding: Binding) -> bool:
    """What follows a `try: import`, or stands in for an import that only type checkers run."""
    is_dummy = isinstance(binding, Assignment) and ast.unparse(binding.value) in ("None", "Any", "object")
    return is_dummy or isinstance(binding, Import)


def _assigned_on_self(body: Scope, name: str) -> Assignment | None:
    for method in (statement for statement in body.statements if isinstance(statement, FunctionNode)):
        for statement in body.child(method).statements:
            match statement:
                case (
                    ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    if dotted_name(target) == f"self.{name}":
                        return Assignment(name, value, body.child(method), doubt=f"self.{name} is set at run time")
    return None
