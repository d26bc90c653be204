"""Follow one object through aliases, containers and returns, and note where something is written into it."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from schemagen.source.effects.references import (
    ANY,
    CALL,
    ITEM,
    MUTATING_METHODS,
    SHARING_METHODS,
    Reference,
    Steps,
    key_of,
    method_result,
    passed_on,
)
from schemagen.source.scoping.cursors import Cursor, cursors_on
from schemagen.source.scoping.scopes import Argument, Import, Mention, Scope
from schemagen.syntax import FunctionNode, last_name, parameter_defaults, uncalled

MAX_USES_FOLLOWED = 20_000
MAX_CONTENTS_OF_VARIABLE = 6
MAX_WRITES_OF_FUNCTION = 64
"""Each caller multiplies them by its own ways into the object, so past this a function may write anything."""

ANY_WRITE: frozenset[Steps] = frozenset({(ITEM,), (ANY,), (ITEM, ITEM), (ITEM, ANY), (ANY, ITEM), (ANY, ANY)})
_PLAIN_DECORATORS = ("cache", "cached_property", "classmethod", "lru_cache", "property", "staticmethod")


@dataclass
class Effects:
    """What some code may do with an object."""

    writes: set[Steps] = field(default_factory=set)
    returned: set[Reference] = field(default_factory=set)
    """What the function that was given the object returns of it."""


class Flow:
    """One search. It stays in one file, and takes no account of the order in which statements run."""

    def __init__(
        self,
        on_argument: Callable[["Flow", Mention, Reference], None],
        writes_elsewhere: Callable[[str, Scope], Iterable[Steps]],
        function: Scope | None = None,
    ) -> None:
        """`on_argument` follows a call's argument. `function` is the one whose parameter is followed, if any."""
        self.effects = Effects()
        self.uses_followed = 0
        self._on_argument = on_argument
        self._writes_elsewhere = writes_elsewhere
        self._function = function
        self._pending: list[tuple[Mention, Reference]] = []
        self._seen: dict[tuple[str, Scope | ast.AST], set[Reference]] = {}

    def run(self) -> Effects:
        """Follow all that was added."""
        while self._pending and self.uses_followed < MAX_USES_FOLLOWED:
            self.uses_followed += 1
            self._step(*self._pending.pop())
        if self._pending:
            self.effects.writes |= ANY_WRITE
        if self._function and len(self.effects.writes) > MAX_WRITES_OF_FUNCTION:
            self.effects.writes = set(ANY_WRITE)
        return self.effects

    def add(self, cursor: Cursor, scope: Scope, reference: Reference | None) -> None:
        """Follow an expression that holds the object, or a part of it."""
        if reference is not None:
            self._pending.append((Mention(cursor, scope), reference))

    def add_variable(self, name: str, scope: Scope, reference: Reference) -> None:
        """Follow every use of a variable that holds the object."""
        owner = scope.owner_of(name)
        if not self._is_new(name, owner, reference):
            return
        for cursor, inner in owner.mentions(name):
            # In a class body, a name means the outer variable until the class binds its own.
            if isinstance(cursor.node, ast.Name) and (
                inner is owner or inner.is_class or inner.owner_of(name) is owner
            ):
                self.add(cursor, inner, reference)
        if owner.is_class:
            self.add_attribute(name, owner, reference)
        for steps in self._writes_elsewhere(name, owner):
            self.write(reference, steps)

    def add_attribute(self, name: str, scope: Scope, reference: Reference) -> None:
        """Follow every attribute of that name in the file, whatever object it is read from."""
        module = scope.outermost
        if not self._is_new(f".{name}", module, reference):
            return
        for cursor, inner in module.mentions(name):
            if isinstance(cursor.node, ast.Attribute):
                self.add(cursor, inner, reference)

    def write(self, reference: Reference, steps: Steps) -> None:
        """Note that the last of these steps is set, in an expression that holds `reference`."""
        owner = reference.after(steps[:-1])
        if steps and owner is not None and not owner.holders and (written := owner.after(steps[-1:])):
            self.effects.writes.add(written.path)

    def escape(self, reference: Reference) -> None:
        """Note that code which cannot be followed gets the object, and so may change its items."""
        self.write(Reference(reference.path), (ITEM,))

    def assign(self, target: ast.expr, scope: Scope, reference: Reference) -> None:
        """Follow a target that has come to hold the object."""
        match target:
            case ast.Name(id=name):
                self.add_variable(name, scope, reference)
            case ast.Attribute(attr=name):
                self.add_attribute(name, scope, reference)
            case ast.Subscript(value=container, slice=key):
                self.store_in(container, scope, reference.held(key_of(key)))
            case ast.Tuple() | ast.List():
                for inner, part in _unpacked(target, reference):
                    self.assign(inner, scope, part)

    def store_in(self, container: ast.expr, scope: Scope, reference: Reference) -> None:
        """Follow a container that the object is put into. `reference` is what the container then holds."""
        self.assign(container, scope, reference)
        if not isinstance(container, ast.Name):
            return
        bindings = scope.owner_of(container.id).bindings.get(container.id, ())
        if any(isinstance(binding.target, Argument | Import) for binding in bindings):
            self.escape(reference)  # The container belongs to a caller or to another file.

    def _is_new(self, name: str, place: Scope | ast.AST, reference: Reference) -> bool:
        """Whether a variable has yet to be followed with this content."""
        seen = self._seen.setdefault((name, place), set())
        if reference in seen:
            return False
        if len(seen) >= MAX_CONTENTS_OF_VARIABLE:  # A loop such as `node = node.next` would never end.
            self.escape(reference)
            return False
        seen.add(reference)
        return True

    def _step(self, mention: Mention, reference: Reference) -> None:
        """See what the node above an expression does with it."""
        cursor, scope = mention
        node, above = cursor
        if above is None:
            return
        if isinstance(above.node, ast.AugAssign) and above.node.target is node:
            self.write(reference, (ITEM,))  # `+=` changes a list in place.
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return
        match above.node:
            case ast.Attribute() as attribute:
                self._through_attribute(attribute, above, scope, reference)
            case ast.Subscript() as subscript if subscript.value is node:
                self._through_subscript(subscript, above, scope, reference)
            case ast.Call(func=callee) if callee is node:
                self.add(above, scope, reference.called())
            case ast.Call():
                self._on_argument(self, mention, reference)
            case ast.keyword() if above.parent and isinstance(above.parent.node, ast.Call):
                self._on_argument(self, Mention(above, scope), reference)
            case ast.stmt() | ast.NamedExpr() | ast.Yield() | ast.YieldFrom():
                self._into_statement(above, node, scope, reference)
            case ast.comprehension() | ast.arguments():
                self._into_clause(above, node, scope, reference)
            case _:
                self.add(above, scope, passed_on(above.node, node, reference))

    def _through_attribute(self, attribute: ast.Attribute, cursor: Cursor, scope: Scope, reference: Reference) -> None:
        name = attribute.attr
        if not isinstance(attribute.ctx, ast.Load):
            self.write(reference, (name,))
        elif name in MUTATING_METHODS:
            self.write(reference, (ITEM,))
        elif name in ("__setattr__", "__delattr__"):
            self.write(reference, (ANY,))
        above = cursor.parent
        if name in SHARING_METHODS and above and isinstance(above.node, ast.Call) and above.node.func is attribute:
            self.add(above, scope, method_result(name, reference))
        else:
            self.add(cursor, scope, reference.attribute(name))

    def _through_subscript(self, subscript: ast.Subscript, cursor: Cursor, scope: Scope, reference: Reference) -> None:
        if isinstance(subscript.slice, ast.Slice):
            part: Reference | None = reference.copied()
        else:
            part = reference.part(ITEM, key_of(subscript.slice))
        if not isinstance(subscript.ctx, ast.Load) and not reference.holders:
            self.effects.writes.add((part or reference).path)
        self.add(cursor, scope, part)

    def _into_statement(self, cursor: Cursor, node: ast.AST, scope: Scope, reference: Reference) -> None:
        match cursor.node:
            case ast.Assign(targets=targets):
                for target in targets:
                    self.assign(target, scope, reference)
            case ast.AnnAssign(target=target, value=value) | ast.NamedExpr(target=target, value=value) if value is node:
                self.assign(target, scope, reference)
                self.add(cursor, scope, reference)
            case ast.AugAssign(target=target):
                self.assign(target, scope, reference.copied())
            case ast.For(target=target) | ast.AsyncFor(target=target):
                self.assign(target, scope, reference.item())
            case ast.Return():
                self._returned(scope, reference)
            case ast.Yield():
                self._returned(scope, reference.held())
            case ast.YieldFrom():
                self._returned(scope, reference.copied())
            case ast.Match(cases=cases):
                for case in cases:
                    self._into_pattern(case.pattern, scope, reference)

    def _into_pattern(self, pattern: ast.pattern, scope: Scope, reference: Reference) -> None:
        if isinstance(pattern, ast.MatchAs) and pattern.name:
            self.add_variable(pattern.name, scope, reference)
        for inner in ast.iter_child_nodes(pattern):
            if isinstance(inner, ast.pattern) and isinstance(pattern, ast.MatchAs | ast.MatchOr):
                self._into_pattern(inner, scope, reference)
            elif isinstance(inner, ast.pattern):
                self._into_pattern(inner, scope, reference.item())

    def _into_clause(self, cursor: Cursor, node: ast.AST, scope: Scope, reference: Reference) -> None:
        """Follow a comprehension's iterable to its variable, or a default to its parameter."""
        clause, above = cursor
        if above is None:
            return
        if isinstance(clause, ast.comprehension) and clause.iter is node:
            self._assign_inside(above, clause.target, scope, reference.item())
        elif isinstance(clause, ast.arguments):
            name = next(parameter.arg for parameter, default in parameter_defaults(clause).items() if default is node)
            if isinstance(above.node, FunctionNode):
                self.add_variable(name, scope.child(above.node), reference)
            else:
                self._assign_inside(above, ast.Name(name), scope, reference)

    def _assign_inside(self, root: Cursor, target: ast.expr, scope: Scope, reference: Reference) -> None:
        """Follow the variable of a comprehension or a lambda, which exists only under `root`."""
        if isinstance(target, ast.Tuple | ast.List):
            for inner, part in _unpacked(target, reference):
                self._assign_inside(root, inner, scope, part)
        elif isinstance(target, ast.Name) and self._is_new(target.id, root.node, reference):
            for cursor in cursors_on(scope.module.lines_with(target.id, root.node), root):
                if isinstance(cursor.node, ast.Name) and cursor.node.id == target.id:
                    self.add(cursor, scope, reference)

    def _returned(self, scope: Scope, reference: Reference) -> None:
        function, outer = scope.node, scope.parent
        if scope is self._function:
            self.effects.returned.add(reference)
            return
        if not isinstance(function, FunctionNode) or outer is None:
            return
        self.add_variable(function.name, outer, reference.held(CALL))
        is_reachable_from_other_files = outer.parent is None or outer.is_class
        if is_reachable_from_other_files and not _is_handler(function):
            self.escape(reference)


def _is_handler(function: FunctionNode) -> bool:
    """Whether a function is registered, as a tool or a route is, so that a framework and not the project calls it."""
    return any(last_name(uncalled(decorator)) not in _PLAIN_DECORATORS for decorator in function.decorator_list)


def _unpacked(targets: ast.Tuple | ast.List, reference: Reference) -> list[tuple[ast.expr, Reference]]:
    """The targets of an unpacking that may get the object, each with what it gets."""
    has_star = any(isinstance(target, ast.Starred) for target in targets.elts)
    pairs = []
    for position, target in enumerate(targets.elts):
        if isinstance(target, ast.Starred):
            pairs.append((target.value, reference.copied()))
        elif has_star:
            pairs.append((target, reference.item()))
        elif part := reference.part(ITEM, str(position)):
            pairs.append((target, part))
    return pairs
