"""The ways in which code gets hold of a module's variables without naming them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from schemagen.source.effects.references import ANY, NAMESPACE, Reference, Steps
from schemagen.source.modules import SourceModule
from schemagen.source.scoping.scopes import Mention, Scope, module_scope
from schemagen.syntax import dotted_name

_CALLS = ("globals()", "vars()", "locals()", "exec(")
_MODULE_BY_NAME = ("sys.modules", "modules[", "import_module(", "__import__(")
_CLUES = ("als()", "vars()", "exec(", "modules", "import_")
"""Each of the above contains one of these, so that fewer searches rule out most files."""
_MODULE_GETTERS = ("modules", "modules.get", "import_module", "__import__")


class NamespaceUses(NamedTuple):
    mentions: list[tuple[Mention, Reference]]
    """The expressions that hold the module or its variables."""
    writes: list[Steps]


class ModuleByName(NamedTuple):
    """An expression such as `sys.modules["config"]`."""

    mention: Mention
    name: ast.expr


def own_namespace_uses(source: SourceModule) -> NamespaceUses:
    """Where a file reaches its own variables through `globals()`, `sys.modules[__name__]` or the like."""
    module = module_scope(source)
    uses = NamespaceUses(mentions=[], writes=[])
    if not may_reach_namespace(source):
        return uses
    for written in _CALLS:
        if source.lines_with(written):
            _add_calls(uses, written.partition("(")[0], module)
    for mention, name in modules_by_name(module):
        if dotted_name(name) == "__name__":
            uses.mentions.append((mention, Reference()))
    return uses


def _add_calls(uses: NamespaceUses, function: str, module: Scope) -> None:
    for (node, above), scope in module.mentions(function):
        if not (isinstance(node, ast.Name) and above and isinstance(above.node, ast.Call) and above.node.func is node):
            continue
        if function != "globals" and scope is not module:
            continue
        if function == "exec" and len(above.node.args) == 1:
            uses.writes.append((ANY,))
        elif not above.node.args:
            uses.mentions.append((Mention(above, scope), Reference((NAMESPACE,))))


def may_reach_namespace(source: SourceModule) -> bool:
    """Whether a file may get at its own or another module's variables without naming them."""
    return any(map(source.lines_with, _CLUES)) and any(map(source.lines_with, (*_MODULE_BY_NAME, *_CALLS)))


def modules_by_name(module: Scope) -> Iterator[ModuleByName]:
    if not may_reach_namespace(module.module):
        return
    lines = sorted({number for written in _MODULE_BY_NAME for number in module.module.lines_with(written)})
    for (node, above), scope in module.nodes_on(lines):
        if above is None or not dotted_name(node).endswith(_MODULE_GETTERS):
            continue
        match above.node:
            case ast.Subscript(value=getter, slice=name) | ast.Call(func=getter, args=[name, *_]) if getter is node:
                yield ModuleByName(Mention(above, scope), name)
