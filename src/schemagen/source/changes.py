"""What one file may rebind or change in other files, as plain data for its summary."""

import ast
from itertools import chain
from pathlib import Path

from schemagen.source.effects.namespaces import may_reach_namespace, modules_by_name
from schemagen.source.effects.references import ANY, ITEM, Reference, Steps, shortened
from schemagen.source.effects.suspects import suspect_lines
from schemagen.source.installed import INSTALLED, is_known_package
from schemagen.source.modules import SourceModule
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.bindings import STAR
from schemagen.source.scoping.scopes import (
    Assignment,
    Class,
    External,
    Import,
    Mention,
    Module,
    Scope,
    Symbol,
    module_scope,
)
from schemagen.source.summary import Change
from schemagen.syntax import dotted_name, unsubscripted

_FIXED_VALUES = (ast.Constant, ast.JoinedStr)
_COPYING_CALLS = ("list", "dict", "set", "tuple", "frozenset", "sorted")


def changes_in(module: SourceModule, resolver: Resolver) -> tuple[Change, ...]:
    """The writes that a file may make through its imports. It is parsed only if its text suggests one.

    A change's name is a variable and the steps to what is set, joined by dots: `LIMIT`, `KINDS.[]`, `find.__doc__`.
    Raises `UnreadableFileError`.
    """
    suspects = suspect_lines(module.text)
    if not suspects and not may_reach_namespace(module):
        return ()
    scope = module_scope(module)
    origins = _Origins(resolver)
    for (name, owner), mentions in _uses_of_imports(suspects, scope).items():
        changeable = [mention for mention in mentions if not _is_of_fixed_value(mention, resolver)]
        for steps in resolver.writes.through(changeable, Reference()):
            origins.trace_imports(name, owner, steps)
    for mention, name_node in modules_by_name(scope):
        if isinstance(name_node, ast.Constant) and isinstance(name_node.value, str):
            statement = Import(level=0, parts=tuple(name_node.value.split(".")), scope=scope)
            for steps in resolver.writes.through([mention], Reference()):
                origins.trace_import(statement, steps)
    for name, *rest in resolver.writes.into_module(scope):
        if rest:
            origins.trace_namespace(name, scope, tuple(rest))
    return origins.changes()


def _uses_of_imports(suspects: dict[str, list[int]], module: Scope) -> dict[tuple[str, Scope], list[Mention]]:
    """The suspect uses where a name may be an imported one, by that name and the scope that imports it."""
    uses: dict[tuple[str, Scope], list[Mention]] = {}
    for mention in module.nodes_on(sorted(chain.from_iterable(suspects.values()))):
        node = mention.cursor.node
        if not (isinstance(node, ast.Name) and node.id in suspects):
            continue
        owner = mention.scope.owner_of(node.id)
        if owner.is_class and owner.parent and not _imports(node.id, owner):
            owner = owner.parent.owner_of(node.id)  # A class body sees the outer variable until it binds its own.
        if _imports(node.id, owner):
            uses.setdefault((node.id, owner), []).append(mention)
    return uses


def _is_of_fixed_value(mention: Mention, resolver: Resolver) -> bool:
    """Whether a use only reads text or a number, which need not be followed. Most imported constants are such."""
    (node, above), scope = mention
    assert isinstance(node, ast.Name)
    symbol = resolver.identify(node, scope)
    while isinstance(symbol, Module) and above and isinstance(above.node, ast.Attribute):
        if not isinstance(above.node.ctx, ast.Load):
            return False
        symbol = resolver.identify(above.node, scope)
        above = above.parent
    return isinstance(symbol, Assignment) and not symbol.doubt and isinstance(symbol.value, _FIXED_VALUES)


def _imports(name: str, scope: Scope) -> bool:
    bindings = scope.bindings.get(name, ())
    return STAR in scope.bindings or any(isinstance(binding.target, Import) for binding in bindings)


def _operands_it_may_be(node: ast.AST) -> list[ast.expr]:
    """The operands whose very object an expression may give."""
    match node:
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.BoolOp(values=values):
            return values
        case ast.Call(func=function, args=arguments, keywords=keywords) if dotted_name(function) not in _COPYING_CALLS:
            return [*arguments, *(keyword.value for keyword in keywords)]
    return []


def _values_named_in(expression: ast.AST) -> list[ast.AST]:
    """The names and dotted names in an expression, but for the functions and classes that it calls."""
    found = []
    pending = [expression]
    while pending:
        node = pending.pop()
        if dotted_name(node):
            found.append(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            pending += [*node.args, *node.keywords]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            pending += [node.func.value, *node.args, *node.keywords]
        else:
            pending += ast.iter_child_nodes(node)
    return found


class _Origins:
    """Traces a write back to every variable that may hold the same object."""

    def __init__(self, resolver: Resolver) -> None:
        self._changes: set[Change] = set()
        self._variables = resolver.variables
        self._named_inside: dict[ast.AST, list[ast.AST]] = {}
        self._seen: set[tuple[str | ast.AST, Scope, Steps]] = set()
        self._pending: list[tuple[str | ast.AST, Scope, Steps]] = []

    def changes(self) -> tuple[Change, ...]:
        """Follow all that was traced to its end. Chains of aliases may be longer than Python's stack allows."""
        while self._pending:
            source, scope, steps = self._pending.pop()
            if isinstance(source, str):
                self._follow_variable(source, scope, steps)
            else:
                self._follow_expression(source, scope, steps)
        return tuple(sorted(self._changes))

    def trace_imports(self, name: str, scope: Scope, steps: Steps) -> None:
        """Trace a write into a variable to the modules that it may be imported from."""
        for binding in scope.bindings.get(name, ()):
            if isinstance(binding.target, Import):
                self.trace_import(binding.target, steps)
        for star in scope.bindings.get(STAR, ()):
            source = self._variables.target_of(star)
            if isinstance(source, Module):
                self._trace_member(source, (name, *steps))

    def trace_namespace(self, name: str, module: Scope, steps: Steps) -> None:
        """As `trace_imports`, where the name may be `ANY`."""
        if name != ANY:
            self.trace_imports(name, module, steps)
            return
        for each in module.bindings:
            self.trace_imports(each, module, steps)

    def trace_import(self, statement: Import, steps: Steps) -> None:
        package, names = self._variables.import_start(statement)
        # In `from shop.cart import add`, `cart` is the module, even if `shop` has a variable of that name.
        while len(names) > 1 and isinstance(package, Module):
            inner = self._variables.submodule(package, names[0])
            if inner is None:
                break
            package, names = inner, names[1:]
        self._trace_member(package, (*names, *steps))

    def _trace_member(self, module: Symbol, steps: Steps) -> None:
        """Trace a write whose first step is a member of a module."""
        if isinstance(module, External) and not is_known_package(module.dotted):
            self._note(INSTALLED, (module.dotted, *steps))
        if not isinstance(module, Module) or not steps or steps[0] == ITEM:
            return
        name, rest = steps[0], steps[1:]
        if rest and name != ANY and (submodule := self._variables.submodule(module, name)):
            self._trace_member(submodule, rest)
        if scope := self._variables.scope_of_module(module):
            self._trace(name, scope, rest)

    def _follow_variable(self, name: str, scope: Scope, steps: Steps) -> None:
        bindings = scope.bindings.get(name, [])
        is_own = any(not isinstance(binding.target, Import) for binding in bindings)
        if is_own or not steps or name == ANY:
            self._note(scope.module.path, (*scope.names, name, *steps))
        if not steps:
            return  # Rebinding one name leaves the others that hold the same object alone.
        self.trace_namespace(name, scope, steps)
        for binding in bindings:
            if isinstance(binding.target, Assignment):
                self._trace(binding.target.value, scope, steps)
            elif isinstance(binding.target, Class) and len(steps) > 1:
                self._trace_into_class(binding.target, steps)

    def _trace_into_class(self, cls: Class, steps: Steps) -> None:
        if steps[0] in cls.body.bindings:
            self._trace(steps[0], cls.body, steps[1:])
            return
        for base in cls.node.bases:
            self._trace(unsubscripted(base), cls.scope, steps)

    def _follow_expression(self, node: ast.AST, scope: Scope, steps: Steps) -> None:
        """Trace a write into an expression's value to the variables that the expression took it from."""
        match node:
            case ast.Name(id=name):
                self._trace(name, scope.owner_of(name), steps)
                if scope.is_class and scope.parent:
                    self._trace(name, scope.parent.owner_of(name), steps)
            case ast.Attribute(value=owner, attr=attribute):
                self._trace(owner, scope, (attribute, *steps))
            case ast.Subscript(value=container):
                self._trace(container, scope, (ITEM, *steps))
            case ast.Call(func=ast.Attribute(value=container, attr="get")):
                self._trace(container, scope, (ITEM, *steps))
            case _:
                self._trace_operands(node, scope, steps)

    def _trace_operands(self, node: ast.AST, scope: Scope, steps: Steps) -> None:
        """An expression may be one of its operands. A write below its own items may reach anything that it names."""
        for operand in _operands_it_may_be(node):
            self._trace(operand, scope, steps)
        if len(steps) == 1:
            return
        if node not in self._named_inside:
            self._named_inside[node] = _values_named_in(node)
        for part in self._named_inside[node]:
            for start in range(len(steps)):
                self._trace(part, scope, steps[start:])

    def _trace(self, source: str | ast.AST, scope: Scope, steps: Steps) -> None:
        """Have a write into a variable, or into an expression's value, followed once."""
        write = source, scope, shortened(steps)
        if write not in self._seen:
            self._seen.add(write)
            self._pending.append(write)

    def _note(self, file: Path, steps: Steps) -> None:
        self._changes.add(Change(file, ".".join(steps)))
