"""What may be written into a variable, a function, a class or a module."""

import ast
from typing import Any, get_origin

from schemagen.source.constants import contents_of, is_data
from schemagen.source.effects.callees import Callee, Names, Receiver
from schemagen.source.effects.flow import Flow, is_set
from schemagen.source.effects.project_text import NAMESPACE_GETTERS, ProjectText, builtin_calls
from schemagen.source.effects.references import ANY, ITEM, NAMESPACE, Reference, Steps
from schemagen.source.scoping.scopes import Assignment, Definition, Scope, has_decorator
from schemagen.syntax import FunctionNode, last_name, parameter_nodes, uncalled

MAX_DEPTH = 3
"""How far the parts of an object are followed, where it is not known how deep they go."""
_PLAIN_MODULES = ("builtins", "typing", "typing_extensions")
_TEXT_ATTRIBUTES = ("__doc__", "__name__", "__qualname__", "__module__", "name", "value")


class WriteFinder:
    """Finds the writes in a name's own file or, given a project, in all of its files."""

    def __init__(self, names: Names, project: ProjectText | None = None) -> None:
        self._names = names
        self._project = project
        self.stays_in_file = project is None
        self.for_values: WriteFinder | None = None
        """Another finder, with a wider view, that answers for assigned values alone."""
        self._by_symbol: dict[tuple[Assignment | Definition, int], set[Steps]] = {}
        self._by_module: dict[Scope, set[Steps]] = {}

    def into(self, symbol: Assignment | Definition, depth: int = 0) -> set[Steps]:
        """The writes into what a definition makes, or into an assigned value and its parts down to a depth."""
        if self.for_values and isinstance(symbol, Assignment):
            return self.for_values.into(symbol, depth)
        key = symbol, depth
        if key not in self._by_symbol:
            self._by_symbol[key] = set()  # Following a call may look this name up again.
            matters = _shapes_a_definition if isinstance(symbol, Definition) else lambda part: len(part.path) <= depth
            flow = Flow(self._names, self._project, matters)
            if isinstance(symbol, Assignment):
                # A parameter whose default is a `Field` gets the argument, and an empty list is handed on to be filled.
                flow.follows_defaults = last_name(uncalled(symbol.value)) != "Field"
                flow.trusts_other_files = not (isinstance(symbol.value, ast.List) and not symbol.value.elts)
            name = symbol.name if isinstance(symbol, Assignment) else symbol.node.name
            flow.add_variable(name, symbol.scope, Reference())
            _add_other_names(flow, symbol)
            path = (*symbol.scope.names, name)
            is_local = isinstance(symbol.scope.node, FunctionNode)
            into_module = set() if is_local else self._into_module(symbol.scope.outermost)
            through_module = {_below(path, steps) for steps in into_module}
            enough = (ITEM,) if isinstance(symbol, Assignment) else None
            self._by_symbol[key] = (flow.run(enough) | through_module) - {()}
        return self._by_symbol[key]

    def changes(self, assignment: Assignment, value: Any) -> bool:
        """Whether anything may be written into a part of an assigned value that can be changed."""
        depth = mutable_depth(value)
        return any(len(steps) <= depth + 1 for steps in self.into(assignment, depth))

    def into_parameter(self, callee: Callee, receiver: Receiver) -> set[Steps]:
        """The writes that a function makes into an argument."""
        flow = Flow(self._names, self._project, _shapes_a_definition)
        flow.add_variable(receiver.name, callee.body, Reference().held() if receiver.is_variadic else Reference())
        return flow.run()

    def rebinds(self, name: str, module: Scope, *, is_assignment: bool) -> bool:
        """Whether a module's variable may be set from outside its statements.

        Code that sets variables by computed names, as from a file of settings, is taken to spare the definitions.
        """
        writes = self._into_module(module)
        if (name,) in writes or (is_assignment and (ANY,) in writes):
            return True
        # A package may offer the variable under another module's name.
        attributes = self._project.module_attributes(name) if self._project and is_assignment else []
        return any(is_set(use.cursor.node) for use in attributes)

    def _into_module(self, module: Scope) -> set[Steps]:
        """The writes whose first step is one of a module's variables, as through `globals()` or `setattr`."""
        if self._project is None:
            return set()
        if module not in self._by_module:
            flow = Flow(self._names, self._project, _shapes_a_definition)
            flow.add(self._project.uses_of_module(module), Reference())
            flow.add(builtin_calls(module, *NAMESPACE_GETTERS), Reference((NAMESPACE,)))
            self._by_module[module] = flow.run() | {(ANY,) for _ in builtin_calls(module, "exec", arguments=1)}
        return self._by_module[module]


def mutable_depth(value: Any, level: int = 0) -> int:
    """How deep a value has something that can be changed in place; -1 for nothing. Classes are judged apart."""
    if not (is_data(value) or isinstance(value, type) or get_origin(value) or type(value).__module__ in _PLAIN_MODULES):
        return level + MAX_DEPTH
    own = level if isinstance(value, list | dict | set) else -1
    return max([own, *(mutable_depth(item, level + 1) for item in contents_of(value))])


def _shapes_a_definition(part: Reference) -> bool:
    """Whether a part of a function, class or module is one through which it can be changed, and has no other name."""
    path = part.path
    if path in ((), (ITEM,)):
        return not (path and part.holders)  # An enum's members are data, once they are put into something.
    is_special = path[0] in (ANY, "Config") or path[0].startswith(("_", "model_"))
    return is_special and len(path) <= MAX_DEPTH and path[-1] not in _TEXT_ATTRIBUTES


def _add_other_names(flow: Flow, symbol: Assignment | Definition) -> None:
    """`a = b = []` gives one list two names, and a class method's first parameter is its class."""
    if isinstance(symbol, Assignment):
        for _, statement in symbol.scope.bindings.get(symbol.name, ()):
            if isinstance(statement, ast.Assign) and statement.value is symbol.value:
                for target in statement.targets:
                    flow.assign(target, symbol.scope, Reference())
    elif isinstance(symbol.node, ast.ClassDef):
        for method in symbol.node.body:
            if isinstance(method, FunctionNode) and has_decorator(method, "classmethod") and parameter_nodes(method):
                flow.add_variable(parameter_nodes(method)[0].arg, symbol.body.child(method), Reference())


def _below(variable: Steps, steps: Steps) -> Steps:
    """The rest of a write that may lead through a variable. Empty if it does not."""
    leads_there = all(step in (name, ANY) for name, step in zip(variable, steps, strict=False))
    return steps[len(variable) :] if leads_there else ()
