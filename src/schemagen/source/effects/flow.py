"""Follow one object through aliases, containers, calls and returns, and note where something is written into it."""

import ast
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from schemagen.source.effects.callees import Callee, Names, Slot, callees_of, receivers, slot_of
from schemagen.source.effects.project_text import NAMESPACE_GETTERS, ProjectText, builtin_calls
from schemagen.source.effects.references import (
    ANY,
    CALL,
    ITEM,
    ITEM_METHODS,
    MUTATING_METHODS,
    Reference,
    Steps,
    key_of,
    library_result,
    library_write,
    passed_on,
)
from schemagen.source.scoping.scopes import Argument, Assignment, Class, External, Import, Mention, Scope
from schemagen.syntax import FunctionNode, dotted_name, parameter_defaults

MAX_USES_FOLLOWED = 5_000
MAX_CONTENTS_OF_VARIABLE = 8
"""A loop such as `node = node.next` would never end."""
MAX_HOLDERS = 3
"""How deep in other containers an object is followed."""
_ANY_WRITE = {(ITEM,), (ANY,)}
_Found = TypeVar("_Found")


class Flow:
    """One search, which takes no account of the order in which statements run, or of which caller a function has.

    Without a project it stays in one file, and finds what that shows. With one it crosses files, and code that cannot
    be followed counts as changing what it gets. Other packages' functions are taken to leave their arguments alone.
    """

    def __init__(self, names: Names, project: ProjectText | None, matters: Callable[[Reference], bool]) -> None:
        """`matters` says which parts of the object are worth following. Most are text, which goes everywhere."""
        self.follows_defaults = True
        self.trusts_other_files = True
        self._matters = matters
        self._names = names
        self._project = project
        self._writes: set[Steps] = set()
        self._pending: deque[tuple[Mention, Reference]] = deque()
        self._seen: dict[tuple[str, object], set[Reference]] = {}

    def run(self, enough: Steps | None = None) -> set[Steps]:
        """Follow all that was added, nearest first, and give the writes into the object. It stops at `enough`."""
        for _ in range(MAX_USES_FOLLOWED):
            if not self._pending or enough in self._writes:
                return self._writes
            self._step(*self._pending.popleft())
        return self._writes | _ANY_WRITE

    def add(self, mentions: Iterable[Mention], reference: Reference | None) -> None:
        """Follow expressions that hold the object, or a part of it."""
        if reference and len(reference.holders) > MAX_HOLDERS:
            self._escape(reference)
        elif reference:
            self._pending += [(mention, reference) for mention in mentions]

    def add_variable(self, name: str, scope: Scope, reference: Reference) -> None:
        """Follow every use of a variable that holds the object."""
        owner = scope.owner_of(name)
        if not self._is_new(name, owner, reference):
            return
        self.add(owner.uses_of(name), reference)
        if owner.is_class:
            self._add_attribute(name, owner, reference)
        elif owner.parent is None and self._project:
            self.add(builtin_calls(owner, *NAMESPACE_GETTERS), reference.held(name))
            if self._is_new(name, self._project, reference):
                self.add(self._project.module_attributes(name), reference)
                for alias, importer in self._project.imports_of(name):
                    self.add_variable(alias, importer, reference)

    def assign(self, target: ast.expr, scope: Scope, reference: Reference) -> None:
        """Follow a target that has come to hold the object."""
        match target:
            case ast.Name(id=name):
                self.add_variable(name, scope, reference)
            case ast.Attribute(attr=name):
                self._add_attribute(name, scope, reference)
            case ast.Subscript(value=container, slice=key):
                self._store_in(container, scope, reference.held(key_of(key)))
            case ast.Starred(value=rest):
                self.assign(rest, scope, reference.held())
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                has_star = any(isinstance(inner, ast.Starred) for inner in targets)
                for position, inner in enumerate(targets):
                    if part := reference.item(ANY if has_star else str(position)):
                        self.assign(inner, scope, part)

    def _add_attribute(self, name: str, scope: Scope, reference: Reference) -> None:
        """Follow every attribute of that name, whatever object it is read from."""
        if self._is_new(f".{name}", scope.outermost, reference):
            self.add(self._or_give_up((self._project or scope.outermost).attributes_named(name)), reference)

    def _or_give_up(self, namesakes: list[_Found] | None) -> list[_Found]:
        if namesakes is None:
            self._writes |= _ANY_WRITE
            self._pending.clear()
        return namesakes or []

    def _store_in(self, container: ast.expr, scope: Scope, reference: Reference) -> None:
        """Follow a container that the object is put into. `reference` is what the container then holds."""
        self.assign(container, scope, reference)
        if isinstance(container, ast.Name):
            bindings = scope.owner_of(container.id).bindings.get(container.id, ())
            if any(isinstance(binding.target, Argument | Import) for binding in bindings):
                self._escape(reference)  # The container belongs to a caller or to another file.

    def _write(self, reference: Reference, step: str | None, key: str = ANY) -> None:
        """Note that an attribute or an item is set, in an expression that holds `reference`."""
        if step and not reference.holders:
            written = reference.item(key) if step == ITEM else reference.attribute(step)
            self._writes.add((written or reference).path)

    def _escape(self, reference: Reference) -> None:
        """Note that code which cannot be followed gets the object, and so may change its items."""
        if self._project:
            self._writes.add((*reference.path, ITEM))

    def _is_new(self, name: str, place: object, reference: Reference) -> bool:
        """Whether a variable has yet to be followed with this content."""
        seen = self._seen.setdefault((name, place), set())
        if reference in seen:
            return False
        if len(seen) >= MAX_CONTENTS_OF_VARIABLE:
            self._escape(reference)
            return False
        seen.add(reference)
        return True

    def _step(self, mention: Mention, reference: Reference) -> None:
        """See what the node above an expression does with it."""
        (node, above), scope = mention
        if above is None:
            return
        if isinstance(above.node, ast.AugAssign) and above.node.target is node:
            self._write(reference, ITEM)  # `+=` changes a list in place.
        if is_set(node):
            return
        outer = Mention(above, scope)
        match above.node:
            case ast.Attribute(attr=name):
                self._through_attribute(name, outer, reference)
            case ast.Subscript(value=container, slice=key) if container is node:
                self._write(reference, ITEM if is_set(above.node) else None, key_of(key))
                self.add([outer], reference.copied() if isinstance(key, ast.Slice) else reference.item(key_of(key)))
            case _ if not self._matters(reference):
                pass
            case ast.Call(func=callee) if callee is node:
                self.add([outer], reference.any_item() if reference.holders[:1] == (CALL,) else None)
            case ast.Call():
                self._into_call(outer, node, reference)
            case ast.keyword(arg=name) if above.parent:
                self._into_call(Mention(above.parent, scope), above.node, reference if name else reference.any_item())
            case ast.stmt() | ast.NamedExpr() | ast.Yield() | ast.YieldFrom() | ast.comprehension() | ast.arguments():
                self._into_binding(outer, node, reference)
            case _:
                self.add([outer], passed_on(above.node, node, reference))

    def _through_attribute(self, name: str, attribute: Mention, reference: Reference) -> None:
        (node, above), scope = attribute
        self._write(reference, name if is_set(node) else library_write(name, ANY))
        self.add([attribute], reference.attribute(name))
        if above and isinstance(above.node, ast.Call) and above.node.func is node:
            key = _text_of(above.node.args[:1], scope)
            self.add([Mention(above, scope)], library_result(name, reference, key))

    def _into_binding(self, binder: Mention, node: ast.AST, reference: Reference) -> None:
        """Follow the object into the variable that a statement or a clause gives it to, or out of its function."""
        (statement, above), scope = binder
        match statement:
            case ast.Assign(targets=targets):
                for target in targets:
                    self.assign(target, scope, reference)
            case ast.AnnAssign(target=target, value=value) | ast.NamedExpr(target=target, value=value) if value is node:
                self.assign(target, scope, reference)
                self.add([binder], reference)
            case ast.AugAssign(target=target):
                self.assign(target, scope, reference.copied())
            case ast.For(target=target) | ast.AsyncFor(target=target):
                self.assign(target, scope, reference.any_item())
            case ast.Return() if isinstance(scope.node, FunctionNode) and scope.parent:
                is_property = any("property" in dotted_name(each) for each in scope.node.decorator_list)
                self.add_variable(scope.node.name, scope.parent, reference if is_property else reference.held(CALL))
            case ast.comprehension(iter=iterable, target=target) if iterable is node:
                self.assign(target, scope, reference.any_item())  # As if the variable were the scope's own.
            case ast.arguments() if not self.follows_defaults:
                pass
            case ast.arguments() if above and isinstance(above.node, FunctionNode):
                name = next(each.arg for each, default in parameter_defaults(statement).items() if default is node)
                self.add_variable(name, scope.child(above.node), reference)
            case ast.arguments() | ast.Match() | ast.Yield() | ast.YieldFrom():
                self._escape(reference)

    def _into_call(self, result: Mention, argument: ast.AST, reference: Reference) -> None:
        """Note what a call does to one of its arguments, and follow its result if that holds the argument."""
        (call, _), scope = result
        if not isinstance(call, ast.Call):
            return
        slot = slot_of(argument, call)
        function = self._names.identify(call.func, scope)
        if scope.is_class and getattr(call.func, "id", "") in scope.bindings:
            self._escape(reference)  # Lookups pass over the functions of a class body, so that they hide no type.
        if isinstance(function, External):
            self._into_library(function.dotted.rpartition(".")[2], call, result, slot, reference)
            return
        callees = callees_of(self._names, call.func, scope)
        if not callees and isinstance(function, Class):
            self.add([result], reference.held(slot.keyword or ANY))
        elif not callees and isinstance(call.func, ast.Attribute):
            callees = self._into_method(call.func, result, slot, reference)
        elif getattr(function, "doubt", None) or not callees:
            self._escape(reference)
        self._pass_to(callees, slot, scope, reference)

    def _into_library(self, function: str, call: ast.Call, result: Mention, slot: Slot, reference: Reference) -> None:
        key = _text_of(call.args[1:2], result.scope)
        if slot.keyword:
            self.add([result], reference.held(slot.keyword) if function in ("dict", "SimpleNamespace") else None)
        elif slot.position and function in ("getattr", "next"):
            self.add([result], reference)  # It is the default.
        else:
            self.add([result], library_result(function, reference, key))
        if slot.position == 0 or function == "exec":
            self._write(reference, library_write(function, key))
        elif function in ("partial", "map") and call.args:
            given = reference.any_item() if function == "map" else reference
            self._pass_to(callees_of(self._names, call.args[0], result.scope), Slot(), result.scope, given)
        if function in ("partial", "map", "setattr") and slot.position != 0:
            self._escape(reference)

    def _into_method(self, method: ast.Attribute, result: Mention, slot: Slot, reference: Reference) -> list[Callee]:
        """Follow an argument of a method whose class source cannot tell, and give the methods that it may be."""
        if method.attr in ITEM_METHODS and slot.position != 0:
            self.add([result], reference)  # It is the default.
        if method.attr in ("extend", "update") and slot.position is not None:
            self._store_in(method.value, result.scope, reference.copied())
        elif method.attr in MUTATING_METHODS:
            self._store_in(method.value, result.scope, reference.held(slot.keyword or ANY))
        return self._or_give_up(self._project.methods_named(method.attr)) if self._project else []

    def _pass_to(self, callees: Iterable[Callee], slot: Slot, caller: Scope, reference: Reference) -> None:
        for callee in callees:
            is_elsewhere = self._project is None and callee.scope.module is not caller.module
            if is_elsewhere and not self.trusts_other_files:
                self._write(reference, ITEM)
            elif not is_elsewhere:
                for receiver in receivers(callee, slot):
                    given = reference.held() if receiver.is_variadic else reference
                    self.add_variable(receiver.name, callee.body, given)


def is_set(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _text_of(arguments: list[ast.expr], scope: Scope) -> str:
    """The text that an argument is, written out or through a variable that its file assigns once."""
    match arguments:
        case [ast.Name(id=name)]:
            owner = scope.owner_of(name)
            targets = [binding.target for binding in owner.bindings.get(name, ())]
            if len(targets) == 1 and isinstance(targets[0], Assignment) and name not in owner.names_rebound_inside:
                return key_of(targets[0].value)
    return key_of(arguments[0]) if arguments else ANY
