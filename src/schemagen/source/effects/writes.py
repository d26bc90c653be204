"""Everything that the project may write into a variable, a function, a class or a module."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from schemagen.source.effects.callees import (
    Callee,
    Names,
    Receiver,
    Slot,
    callees_of,
    comes_from_outside,
    methods_named,
    receivers,
    slot_of,
)
from schemagen.source.effects.flow import ANY_WRITE, Effects, Flow
from schemagen.source.effects.namespaces import own_namespace_uses
from schemagen.source.effects.references import (
    ANY,
    ITEM,
    ITEM_METHODS,
    MUTATING_METHODS,
    Reference,
    Steps,
    library_result,
    library_write,
)
from schemagen.source.installed import INSTALLED, InstalledPackages
from schemagen.source.modules import ModuleIndex
from schemagen.source.scoping.scopes import (
    Assignment,
    Class,
    Definition,
    External,
    Mention,
    Scope,
    has_decorator,
)
from schemagen.syntax import FunctionNode, dotted_name, parameter_nodes

MAX_CALL_DEPTH = 16
MAX_USES_IN_CALLS = 10_000
"""For one file. A compiler's visitors, say, lead all over their project, and every file would follow them anew."""
_SPREADING_METHODS = ("extend", "extendleft", "update")
_RECORD_MAKERS = ("builtins.dict", "types.SimpleNamespace")


class _Passed(NamedTuple):
    """A parameter, and the containers that its argument holds the object in."""

    function: Scope
    parameter: str
    holders: Steps


class WriteFinder:
    """Finds writes in a name's own file and in the functions that it is passed to, and adds those of other files.

    The functions of other packages are taken to leave their arguments alone, but for a few of the standard library.
    """

    def __init__(self, names: Names, index: ModuleIndex, installed: InstalledPackages) -> None:
        self.modules_being_searched: set[Scope] = set()
        self._uses_in_calls = 0
        self._names = names
        self._index = index
        self._installed = installed
        self._by_symbol: dict[Assignment | Definition, set[Steps]] = {}
        self._in_plain_sight: dict[Assignment, set[Steps]] = {}
        self._by_module: dict[Scope, list[Steps]] = {}
        self._by_parameter: dict[_Passed, Effects] = {}
        self._calls_being_followed: list[_Passed] = []

    def into(self, symbol: Assignment | Definition) -> set[Steps]:
        """The writes into the object that an assignment or a definition makes."""
        if symbol not in self._by_symbol:
            self._by_symbol[symbol] = set()  # Following a call may look this name up again.
            flow = self._new_flow()
            if isinstance(symbol, Assignment):
                self._add_assignment(flow, symbol)
            else:
                self._add_definition(flow, symbol)
            self._by_symbol[symbol] = flow.run().writes
        return self._by_symbol[symbol]

    def changes_items(self, assignment: Assignment) -> bool:
        """Whether items may be added to a container, or taken from it."""
        # Most containers that change do so in plain sight, and then no call need be followed.
        if assignment not in self._in_plain_sight:
            flow = Flow(lambda *_: None, self.from_outside)
            self._add_assignment(flow, assignment)
            self._in_plain_sight[assignment] = flow.run().writes
        return (ITEM,) in self._in_plain_sight[assignment] or (ITEM,) in self.into(assignment)

    def into_parameter(self, callee: Callee, receiver: Receiver) -> set[Steps]:
        """The writes that a function makes into an argument."""
        return self._effects_on(callee, receiver, Reference()).writes

    def through(self, mentions: Iterable[Mention], reference: Reference) -> set[Steps]:
        """The writes that start at some uses of one object."""
        flow = self._new_flow()
        for cursor, scope in mentions:
            flow.add(cursor, scope, reference)
        return flow.run().writes

    def from_outside(self, name: str, scope: Scope) -> list[Steps]:
        """The writes that reach a variable by way of its module. One with no steps rebinds the variable."""
        found = []
        for steps in self.into_module(scope.outermost):
            variable = (*scope.names, name)
            start, rest = steps[: len(variable)], steps[len(variable) :]
            if start == variable or (rest and start == (*scope.names, ANY)):
                found.append(rest)
        if package := self._installed.package_of(scope.module.path):
            found += self._into_installed(package, name)
        return found

    def sets_computed_names(self, module: Scope) -> bool:
        """Whether anything sets a variable of the module by a name that is computed."""
        return (ANY,) in self.into_module(module)

    def into_module(self, module: Scope) -> list[Steps]:
        """The writes whose first step is one of a module's variables: from other files, and through `globals()`."""
        if module not in self._by_module:
            self._by_module[module] = [tuple(name.split(".")) for name in self._index.changed_names(module.module.path)]
            uses = module.module.derived(own_namespace_uses)
            flow = self._new_flow()
            for (cursor, scope), reference in uses.mentions:
                flow.add(cursor, scope, reference)
            self.modules_being_searched.add(module)
            self._by_module[module] = [*self._by_module[module], *flow.run().writes, *uses.writes]
            self.modules_being_searched.remove(module)
        return self._by_module[module]

    def _into_installed(self, package: str, name: str) -> list[Steps]:
        """A package may offer one object under several dotted names, so only the package and the last name count."""
        found = []
        for change in self._index.changed_names(INSTALLED):
            steps = tuple(change.split("."))
            if steps[0] == package and name in steps[1:]:
                found.append(steps[steps.index(name, 1) + 1 :])
        return found

    def _new_flow(self, function: Scope | None = None) -> Flow:
        return Flow(self._follow_argument, self.from_outside, function)

    def _add_assignment(self, flow: Flow, assignment: Assignment) -> None:
        scope = assignment.scope
        flow.add_variable(assignment.name, scope, Reference())
        for binding in scope.bindings.get(assignment.name, ()):
            if isinstance(binding.statement, ast.Assign) and binding.statement.value is assignment.value:
                for target in binding.statement.targets:  # `a = b = []` gives one list two names.
                    flow.assign(target, scope, Reference())

    def _add_definition(self, flow: Flow, definition: Definition) -> None:
        node, scope = definition.node, definition.scope
        flow.add_variable(node.name, scope, Reference())
        for decorator in node.decorator_list:
            for callee in callees_of(self._names, decorator, scope):
                self._pass_to(flow, callee, Slot(position=0), Reference())
        if not isinstance(node, ast.ClassDef):
            return
        for method in node.body:
            if isinstance(method, FunctionNode) and has_decorator(method, "classmethod") and parameter_nodes(method):
                flow.add_variable(parameter_nodes(method)[0].arg, definition.body.child(method), Reference())

    def _follow_argument(self, flow: Flow, mention: Mention, reference: Reference) -> None:
        """Note what a call does to one of its arguments, and follow its result if that holds the argument."""
        (argument, above), scope = mention
        assert above and isinstance(above.node, ast.Call)
        call = above.node
        slot = slot_of(argument, call)
        if isinstance(argument, ast.keyword) and argument.arg is None:
            reference = reference.item()
        if scope.is_class and dotted_name(call.func) in scope.bindings:
            flow.escape(reference)  # Lookups pass over the functions of a class body, so that they hide no type.
        function = self._names.identify(call.func, scope)
        if isinstance(function, External):
            self._follow_into_library(flow, function.dotted, Mention(above, scope), slot, reference)
            return
        if isinstance(function, Class):
            flow.add(above, scope, reference.held(slot.keyword or ANY))
        elif isinstance(function, Definition) and function.doubt:
            flow.escape(reference)
        callees = callees_of(self._names, call.func, scope)
        if not callees and not isinstance(function, Definition):
            callees = self._follow_into_unknown(flow, Mention(above, scope), slot, reference)
        for callee in callees:
            for result in self._pass_to(flow, callee, slot, reference):
                flow.add(above, scope, result)

    def _follow_into_library(self, flow: Flow, dotted: str, mention: Mention, slot: Slot, reference: Reference) -> None:
        cursor, scope = mention
        call = cursor.node
        assert isinstance(call, ast.Call)
        if dotted == "functools.partial" and slot.position != 0 and call.args:
            for callee in callees_of(self._names, call.args[0], scope):
                self._pass_to(flow, callee, Slot(keyword=slot.keyword), reference)
        elif dotted == "builtins.map" and slot.position and call.args:
            self._pass_each_to(flow, call.args[0], scope, reference)
        elif dotted == "builtins.setattr" and slot.position == 2:
            flow.escape(reference)
        elif slot.position is not None:
            flow.write(reference, library_write(dotted, call, slot.position, scope) or ())
            flow.add(cursor, scope, library_result(dotted, call, slot.position, reference))
        elif dotted in _RECORD_MAKERS:
            flow.add(cursor, scope, reference.held(slot.keyword or ANY))

    def _pass_each_to(self, flow: Flow, function: ast.expr, scope: Scope, iterable: Reference) -> None:
        if isinstance(function, ast.Lambda):
            flow.escape(iterable.item())
        for callee in callees_of(self._names, function, scope):
            self._pass_to(flow, callee, Slot(), iterable.item())

    def _follow_into_unknown(self, flow: Flow, mention: Mention, slot: Slot, reference: Reference) -> list[Callee]:
        """Follow an argument of something that source cannot name, and give the methods that it may be."""
        cursor, scope = mention
        assert isinstance(cursor.node, ast.Call)
        function = cursor.node.func
        if isinstance(function, ast.Call) and self._names.identify(function.func, scope) == External("functools.wraps"):
            flow.write(reference, (ANY,))
        if not isinstance(function, ast.Attribute):
            if not comes_from_outside(self._names, function, scope):
                flow.escape(reference)
            return []
        if function.attr in MUTATING_METHODS | ITEM_METHODS:
            _follow_into_container(flow, function, mention, slot, reference)
        elif comes_from_outside(self._names, function.value, scope):
            return []
        elif scope.parent is None:
            flow.escape(reference)  # It surely runs on import, whatever it is.
        return methods_named(function.attr, scope)

    def _pass_to(self, flow: Flow, callee: Callee, slot: Slot, reference: Reference) -> list[Reference]:
        """Note what a function writes into an argument, and give what it returns of it."""
        results = []
        for receiver in receivers(callee, slot):
            effects = self._effects_on(callee, receiver, reference)
            for steps in effects.writes:
                flow.write(Reference(reference.path), steps)
            for returned in effects.returned:
                if part := Reference(reference.path).after(returned.path):
                    results.append(Reference(part.path, returned.holders))
        return results

    def _effects_on(self, callee: Callee, receiver: Receiver, reference: Reference) -> Effects:
        if receiver.is_variadic:
            reference = reference.held()
        passed = _Passed(callee.body, receiver.name, reference.holders)
        if passed in self._by_parameter:
            return self._by_parameter[passed]
        if self._calls_being_followed[-1:] == [passed]:
            return Effects()  # A call to itself does nothing that the rest of the function does not.
        if passed in self._calls_being_followed or len(self._calls_being_followed) >= MAX_CALL_DEPTH:
            return Effects(writes={(ITEM,)})
        if self._uses_in_calls >= MAX_USES_IN_CALLS:
            return Effects(writes=set(ANY_WRITE))
        self._calls_being_followed.append(passed)
        try:
            flow = self._new_flow(callee.body)
            flow.add_variable(receiver.name, callee.body, Reference(holders=reference.holders))
            self._by_parameter[passed] = flow.run()
            self._uses_in_calls += flow.uses_followed
        finally:
            self._calls_being_followed.pop()
        return self._by_parameter[passed]


def _follow_into_container(flow: Flow, method: ast.Attribute, call: Mention, slot: Slot, reference: Reference) -> None:
    """Follow an argument of a method such as `append` or `get`."""
    cursor = call.cursor
    if method.attr in ITEM_METHODS and slot.position != 0:
        flow.add(cursor, call.scope, reference)  # It is the default.
    if method.attr in _SPREADING_METHODS and slot.position is not None:
        flow.store_in(method.value, call.scope, reference.copied())
    elif method.attr in MUTATING_METHODS:
        flow.store_in(method.value, call.scope, reference.held(slot.keyword or ANY))
