"""Follow a name to what it stands for, across modules and through base classes."""

import ast
import re
from typing import TypeGuard

from schemagen.source.effects.references import ANY, ITEM
from schemagen.source.effects.writes import WriteFinder
from schemagen.source.installed import InstalledPackages, is_known_package
from schemagen.source.modules import ModuleIndex, SourceModule
from schemagen.source.names.choosing import doubted
from schemagen.source.names.environment import STATIC, Environment
from schemagen.source.names.variables import Variables
from schemagen.source.scoping import scopes
from schemagen.syntax import FunctionNode, dotted_name, unsubscripted

MAX_NAMES_IN_CHAIN = 60
_SET_ON_SELF = re.compile(r"self\.(\w+)\s*(?:=(?!=)|:.*[=\[(])")


class Resolver:
    """Answers what names stand for. It reads files only through its index, and remembers answers only in itself.

    A symbol has a `doubt` when something may rebind its name, or change the container that it holds.
    """

    def __init__(
        self, index: ModuleIndex, environment: Environment = STATIC, writes: WriteFinder | None = None
    ) -> None:
        """`writes` replaces the search for changes within each name's own file."""
        self.index = index
        self.environment = environment
        self.installed = InstalledPackages(index)
        self.writes = writes or WriteFinder(self)
        self.variables = Variables(index, environment, self.installed, self.writes)
        self._lineages: dict[tuple[scopes.Class, bool], list[scopes.Symbol]] = {}
        self._following: set[object] = set()

    def lookup(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol:
        """What a name or dotted name is bound to."""
        return self._doubted_if_changed(self._bound_to(node, scope))

    def follow(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol:
        """As `lookup`, and on through assignments of one name to another."""
        return self._doubted_if_changed(self.identify(node, scope))

    def identify(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol:
        """As `follow`, without the costly search for changes to a container's items."""
        if not self._start_following(node):
            return scopes.Opaque(f"{dotted_name(node)} is defined through itself, or through too many names")
        try:
            symbol = self._bound_to(node, scope)
            if not _is_alias(symbol):
                return symbol
            target = self.identify(symbol.value, symbol.scope)
            return symbol if isinstance(target, scopes.Opaque | scopes.Argument) else target
        finally:
            self._following.discard(node)

    def follow_in_body(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol:
        """As `follow`, where a class's methods count too. In annotations they must not hide a type."""
        name = dotted_name(node)
        if scope.is_class and name in scope.bindings:
            return self._doubted_if_changed(self.variables.chosen(name, scope.bindings[name], scope, node))
        return self.follow(node, scope)

    def member(self, owner: scopes.Symbol, name: str, *, into_installed: bool = False) -> scopes.Symbol:
        """An attribute of a symbol. `into_installed` also searches a class's bases in installed packages."""
        return self._doubted_if_changed(self._member(owner, name, into_installed=into_installed))

    def enter(self, symbol: scopes.Symbol) -> scopes.Symbol:
        """What an `External` is in the source of its installed package. Anything else is returned as it is.

        The standard library and the known frameworks are never entered. The first use loads griffe.
        """
        seen = set()
        while isinstance(symbol, scopes.External) and not symbol.doubt and symbol not in seen:
            seen.add(symbol)
            if is_known_package(symbol.dotted):
                break
            package, *names = symbol.dotted.split(".")
            found: scopes.Symbol | None = self.installed.find(package)
            if found is None:
                break
            for position, name in enumerate(names, 1):
                if isinstance(found, scopes.Module) and position < len(names):
                    found = self.variables.module_below(found, name)
                else:
                    found = self.member(found, name, into_installed=True)
            symbol = self.follow(found.value, found.scope) if _is_alias(found) else found
        return symbol

    def lineage(self, cls: scopes.Class, *, into_installed: bool = False) -> list[scopes.Symbol]:
        """A class and its bases, in the order that Python searches them."""
        key = (cls, into_installed)
        if key in self._lineages:
            return self._lineages[key]
        if not cls.node.bases or not self._start_following(key):
            return [cls]
        try:
            lineages = [
                self._lineage_of_base(base, cls.scope, into_installed=into_installed) for base in cls.node.bases
            ]
        finally:
            self._following.discard(key)
        self._lineages[key] = [cls, *(base for base in _merged_bases(lineages) if base != cls)]
        return self._lineages[key]

    def _bound_to(self, node: ast.expr, scope: scopes.Scope) -> scopes.Symbol:
        if isinstance(node, ast.Name):
            return self.variables.named(node, scope) or scopes.Opaque(f"{node.id} is not defined")
        if isinstance(node, ast.Attribute):
            return self._member(self.identify(node.value, scope), node.attr, into_installed=False)
        if isinstance(node, ast.Call) and isinstance(callee := self.identify(node.func, scope), scopes.Class):
            return scopes.Instance(callee)
        return scopes.Opaque("it is not a name")

    def _member(self, owner: scopes.Symbol, name: str, *, into_installed: bool) -> scopes.Symbol:
        match owner:
            case scopes.External() | scopes.Module():
                return self.variables.member(owner, name)
            case scopes.Class():
                found = self._class_member(owner, name, into_installed=into_installed)
                return doubted(found, name) if owner.doubt and not isinstance(found, scopes.Opaque) else found
            case scopes.Instance(of):
                return self._instance_member(of, name, into_installed=into_installed)
            case scopes.Assignment(value=ast.Call() as call, scope=scope):
                made = self.identify(call, scope)
                if isinstance(made, scopes.Instance):
                    return self._instance_member(made.of, name, into_installed=into_installed)
            case scopes.Argument(
                node=ast.arg(annotation=ast.expr() as annotation), scope=scopes.Scope(parent=scopes.Scope() as outer)
            ):
                declared = self.identify(annotation, outer)
                if isinstance(declared, scopes.Class):
                    return self._instance_member(declared, name, into_installed=into_installed)
            case scopes.LiveValue(value):
                return self.environment.member(value, name)
        return scopes.Opaque(f"the attribute {name} is only known at run time")

    def _doubted_if_changed(self, symbol: scopes.Symbol) -> scopes.Symbol:
        if not isinstance(symbol, scopes.Assignment) or symbol.doubt or not _is_container(symbol.value):
            return symbol
        return doubted(symbol, symbol.name, scopes.Doubt.CHANGED) if (ITEM,) in self.writes.into(symbol) else symbol

    def _start_following(self, key: object) -> bool:
        """False if this would go round in a circle, or deeper than Python's stack allows."""
        if key in self._following or len(self._following) >= MAX_NAMES_IN_CHAIN:
            return False
        self._following.add(key)
        return True

    def _lineage_of_base(self, node: ast.expr, scope: scopes.Scope, *, into_installed: bool) -> list[scopes.Symbol]:
        base = self.follow(unsubscripted(node), scope)
        base = self.enter(base) if into_installed else base
        return self.lineage(base, into_installed=into_installed) if isinstance(base, scopes.Class) else [base]

    def _class_member(self, cls: scopes.Class, name: str, *, into_installed: bool) -> scopes.Symbol:
        lineage = self.lineage(cls, into_installed=into_installed)
        for position, owner in enumerate(lineage):
            if not isinstance(owner, scopes.Class) or name not in owner.body.bindings:
                continue
            found = self.variables.chosen(name, owner.body.bindings[name], owner.body, use=None)
            searched = lineage[: position + 1]
            if isinstance(found, scopes.Assignment) and any(self._may_set(base, name) for base in searched):
                return doubted(found, name)
            return found
        return scopes.Opaque(f"{cls.node.name} gives its attribute {name} no value in its source")

    def _may_set(self, cls: scopes.Symbol, name: str) -> bool:
        """Whether a class may come to have another value for an attribute than the one found."""
        if not isinstance(cls, scopes.Class):
            return False
        writes = self.writes.into(cls)
        return (name,) in writes or (ANY,) in writes or _is_set_on_a_class(name, cls.scope.outermost)

    def _instance_member(self, cls: scopes.Class, name: str, *, into_installed: bool) -> scopes.Symbol:
        for owner in self.lineage(cls, into_installed=into_installed):
            if isinstance(owner, scopes.Class) and (assigned := _assigned_on_self(owner.body, name)):
                return assigned
        found = self._class_member(cls, name, into_installed=into_installed)
        return doubted(found, name, scopes.Doubt.PER_INSTANCE) if isinstance(found, scopes.Assignment) else found


def _is_alias(symbol: scopes.Symbol) -> TypeGuard[scopes.Assignment]:
    """Whether a variable surely holds just what another name does."""
    return isinstance(symbol, scopes.Assignment) and not symbol.doubt and bool(dotted_name(symbol.value))


def _is_container(node: ast.expr) -> bool:
    """Whether an expression makes a list, dict or set. The evaluator seeks changes to other values itself."""
    match node:
        case ast.BinOp(left=left, right=right):
            return _is_container(left) or _is_container(right)
        case ast.Call(func=ast.Name(id="list" | "dict" | "set")):
            return True
    return isinstance(node, ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp)


def _merged_bases(lineages: list[list[scopes.Symbol]]) -> list[scopes.Symbol]:
    """Python's method resolution order, from that of each base. Bases that Python would refuse keep their order."""
    if len(lineages) == 1:
        return lineages[0]
    remaining = [list(lineage) for lineage in lineages]
    merged = []
    while remaining:
        heads = [lineage[0] for lineage in remaining]
        free = [head for head in heads if not any(head in lineage[1:] for lineage in remaining)]
        chosen = (free or heads)[0]
        merged.append(chosen)
        remaining = [[base for base in lineage if base != chosen] for lineage in remaining]
        remaining = [lineage for lineage in remaining if lineage]
    return merged


def _assigned_on_self(body: scopes.Scope, name: str) -> scopes.Assignment | None:
    """The first `self.name = value` in a class's methods."""
    if name not in body.module.derived(_names_set_on_self):
        return None
    for method in body.statements:
        if not isinstance(method, FunctionNode):
            continue
        for statement in body.child(method).statements:
            match statement:
                case (
                    ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
                ) if dotted_name(target) == f"self.{name}":
                    return scopes.Assignment(name, value, body.child(method), doubt=scopes.Doubt.PER_INSTANCE)
    return None


def _names_set_on_self(source: SourceModule) -> frozenset[str]:
    return frozenset(_SET_ON_SELF.findall(source.text))


def _is_set_on_a_class(name: str, module: scopes.Scope) -> bool:
    """Whether a file sets an attribute of that name through `cls`, `type(self)` or `self.__class__`."""
    for (node, _), _ in module.mentions(name):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            owner = ast.unparse(node.value)
            if owner == "cls" or owner.startswith("type(") or owner.endswith(".__class__"):
                return True
    return False
